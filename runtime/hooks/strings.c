// The accesses that <string.h> makes for its caller.
#include <string.h>

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/text.h"
#include "runtime/sched/choices.h"

size_t __real_strnlen(const char *text, size_t limit);

size_t text_extent(const char *text, size_t limit) {
    if (!text || !run_is_scheduled()) {
        return 0;
    }
    size_t length = __real_strnlen(text, limit);
    return length + (length < limit);
}

void report_text(const char *text, size_t limit, uintptr_t pc) {
    report_read(text, text_extent(text, limit), pc);
}

static void report_copy(void *to, const void *from, size_t size, uintptr_t pc) {
    report_read(from, size, pc);
    report_write(to, size, pc);
}

#define COPY_WRAPPER(name)                                           \
    WRAPPER(void *, name, void *to, const void *from, size_t size) { \
        report_copy(to, from, size, CALLER);                         \
        return __real_##name(to, from, size);                        \
    }

COPY_WRAPPER(memcpy)
COPY_WRAPPER(memmove)
COPY_WRAPPER(mempcpy)

WRAPPER(void *, memset, void *to, int byte, size_t size) {
    report_write(to, size, CALLER);
    return __real_memset(to, byte, size);
}

WRAPPER(void, bzero, void *to, size_t size) {
    report_write(to, size, CALLER);
    __real_bzero(to, size);
}

// Later releases of clang call these for the copies that the compiler itself makes.
EXPORTED void *__tsan_memcpy(void *to, const void *from, size_t size) {
    report_copy(to, from, size, CALLER);
    return __real_memcpy(to, from, size);
}

EXPORTED void *__tsan_memmove(void *to, const void *from, size_t size) {
    report_copy(to, from, size, CALLER);
    return __real_memmove(to, from, size);
}

EXPORTED void *__tsan_memset(void *to, int byte, size_t size) {
    report_write(to, size, CALLER);
    return __real_memset(to, byte, size);
}

WRAPPER(int, memcmp, const void *left, const void *right, size_t size) {
    report_read(left, size, CALLER);
    report_read(right, size, CALLER);
    return __real_memcmp(left, right, size);
}

WRAPPER(void *, memchr, const void *bytes, int byte, size_t size) {
    char *found = __real_memchr(bytes, byte, size);
    report_read(bytes, found ? (size_t)(found - (const char *)bytes) + 1 : size, CALLER);
    return found;
}

WRAPPER(size_t, strlen, const char *text) {
    report_text(text, SIZE_MAX, CALLER);
    return __real_strlen(text);
}

WRAPPER(size_t, strnlen, const char *text, size_t limit) {
    report_text(text, limit, CALLER);
    return __real_strnlen(text, limit);
}

#define TEXT_COPY_WRAPPER(name)                                     \
    WRAPPER(char *, name, char *to, const char *from) {             \
        report_copy(to, from, text_extent(from, SIZE_MAX), CALLER); \
        return __real_##name(to, from);                             \
    }

TEXT_COPY_WRAPPER(strcpy)
TEXT_COPY_WRAPPER(stpcpy)

WRAPPER(char *, strncpy, char *to, const char *from, size_t size) {
    report_text(from, size, CALLER);
    report_write(to, size, CALLER);
    return __real_strncpy(to, from, size);
}

static void report_append(char *to, const char *from, size_t limit, uintptr_t pc) {
    if (run_is_scheduled()) {
        report_text(from, limit, pc);
        report_text(to, SIZE_MAX, pc);
        report_write(to + __real_strlen(to), __real_strnlen(from, limit) + 1, pc);
    }
}

WRAPPER(char *, strcat, char *to, const char *from) {
    report_append(to, from, SIZE_MAX, CALLER);
    return __real_strcat(to, from);
}

WRAPPER(char *, strncat, char *to, const char *from, size_t limit) {
    report_append(to, from, limit, CALLER);
    return __real_strncat(to, from, limit);
}

WRAPPER(char *, strdup, const char *text) {
    report_text(text, SIZE_MAX, CALLER);
    return choices_fail_allocation(CALLER) ? NULL : __real_strdup(text);
}

WRAPPER(char *, strndup, const char *text, size_t limit) {
    report_text(text, limit, CALLER);
    return choices_fail_allocation(CALLER) ? NULL : __real_strndup(text, limit);
}

// A comparison reads no further than the first difference.
static void report_comparison(const char *left, const char *right, size_t limit, char ignored_bit,
                              uintptr_t pc) {
    if (!run_is_scheduled()) {
        return;
    }
    size_t same = 0;
    while (same < limit && left[same] && right[same] &&
           (left[same] | ignored_bit) == (right[same] | ignored_bit)) {
        same++;
    }
    report_read(left, same + (same < limit), pc);
    report_read(right, same + (same < limit), pc);
}

#define COMPARISON_WRAPPERS(whole, limited, ignored_bit)                       \
    WRAPPER(int, whole, const char *left, const char *right) {                 \
        report_comparison(left, right, SIZE_MAX, ignored_bit, CALLER);         \
        return __real_##whole(left, right);                                    \
    }                                                                          \
    WRAPPER(int, limited, const char *left, const char *right, size_t limit) { \
        report_comparison(left, right, limit, ignored_bit, CALLER);            \
        return __real_##limited(left, right, limit);                           \
    }

COMPARISON_WRAPPERS(strcmp, strncmp, 0)
COMPARISON_WRAPPERS(strcasecmp, strncasecmp, 'a' - 'A')

static char *searched(const char *text, char *found, uintptr_t pc) {
    report_text(text, found ? (size_t)(found - text) + 1 : SIZE_MAX, pc);
    return found;
}

WRAPPER(char *, strchr, const char *text, int character) {
    return searched(text, __real_strchr(text, character), CALLER);
}

WRAPPER(char *, strrchr, const char *text, int character) {
    report_text(text, SIZE_MAX, CALLER);
    return __real_strrchr(text, character);
}

WRAPPER(char *, strstr, const char *text, const char *part) {
    report_text(part, SIZE_MAX, CALLER);
    return searched(text, __real_strstr(text, part), CALLER);
}

WRAPPER(char *, strpbrk, const char *text, const char *set) {
    return searched(text, __real_strpbrk(text, set), CALLER);
}

#define SPAN_WRAPPER(name)                                     \
    WRAPPER(size_t, name, const char *text, const char *set) { \
        size_t length = __real_##name(text, set);              \
        report_read(text, length + 1, CALLER);                 \
        return length;                                         \
    }

SPAN_WRAPPER(strspn)
SPAN_WRAPPER(strcspn)

WRAPPER(void, qsort, void *items, size_t count, size_t size,
        int (*compare)(const void *, const void *)) {
    report_write(items, count > 1 ? count * size : 0, CALLER);
    __real_qsort(items, count, size, compare);
}
