// The functions of libc that keep their result, or their state, in one place for all threads.
#include <grp.h>
#include <netdb.h>
#include <pwd.h>
#include <time.h>

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/text.h"

// NOLINTBEGIN(bugprone-macro-parentheses): types can't be put in parentheses.
#define STRUCT_WRAPPER(Result, name, Argument)                            \
    WRAPPER(Result *, name, Argument argument) {                          \
        Result *result = __real_##name(argument);                         \
        report_hidden_write(result, result ? sizeof *result : 0, CALLER); \
        return result;                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

STRUCT_WRAPPER(struct tm, gmtime, const time_t *)
STRUCT_WRAPPER(struct tm, localtime, const time_t *)
STRUCT_WRAPPER(struct hostent, gethostbyname, const char *)
STRUCT_WRAPPER(struct protoent, getprotobyname, const char *)
STRUCT_WRAPPER(struct passwd, getpwnam, const char *)
STRUCT_WRAPPER(struct passwd, getpwuid, uid_t)
STRUCT_WRAPPER(struct group, getgrnam, const char *)
STRUCT_WRAPPER(struct group, getgrgid, gid_t)

#define TEXT_WRAPPER(name, Argument)                                        \
    WRAPPER(char *, name, Argument argument) {                              \
        char *result = __real_##name(argument);                             \
        report_hidden_write(result, text_extent(result, SIZE_MAX), CALLER); \
        return result;                                                      \
    }

TEXT_WRAPPER(asctime, const struct tm *)
TEXT_WRAPPER(ctime, const time_t *)
TEXT_WRAPPER(ttyname, int)

WRAPPER(size_t, strftime, char *to, size_t size, const char *format, const struct tm *time) {
    report_read(time, sizeof *time, CALLER);
    size_t length = __real_strftime(to, size, format, time);
    report_write(to, length ? length + 1 : 0, CALLER);
    return length;
}

// libc's own state is out of reach, so a byte here stands for it.
WRAPPER(char *, strtok, char *text, const char *separators) {
    static char position;
    report_hidden_write(&position, 1, CALLER);
    return __real_strtok(text, separators);
}

static char random_state;

WRAPPER(double, drand48, void) {
    report_hidden_write(&random_state, 1, CALLER);
    return __real_drand48();
}

WRAPPER(long, lrand48, void) {
    report_hidden_write(&random_state, 1, CALLER);
    return __real_lrand48();
}
