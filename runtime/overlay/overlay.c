// Preloaded into the preprocessor, so that it reads an editor's unsaved text in place of a file.
// gcc has no option for that. core/overlay.c writes the table that this reads.
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REPLACED __attribute__((visibility("default")))

enum {
    LONGEST_ENTRY = 64
};

// $HEDDLE_OVERLAY holds " DEVICE:INODE=PATH" for each file, so any name of a file finds it.
static bool find_replacement(const struct stat *status, char path[LONGEST_ENTRY]) {
    char key[LONGEST_ENTRY];
    snprintf(key, sizeof key, " %llu:%llu=", (unsigned long long)status->st_dev,
             (unsigned long long)status->st_ino);
    const char *table = getenv("HEDDLE_OVERLAY");
    const char *entry = table ? strstr(table, key) : NULL;
    if (entry) {
        entry += strlen(key);
        snprintf(path, LONGEST_ENTRY, "%.*s", (int)strcspn(entry, " "), entry);
    }
    return entry != NULL;
}

static int open_file(const char *path, int flags, va_list rest) {
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    int descriptor = (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    struct stat status;
    char replacement[LONGEST_ENTRY];
    if (descriptor < 0 || (flags & O_ACCMODE) != O_RDONLY || fstat(descriptor, &status) != 0 ||
        !find_replacement(&status, replacement)) {
        return descriptor;
    }
    close(descriptor);
    return (int)syscall(SYS_openat, AT_FDCWD, replacement, flags & ~O_NOFOLLOW, 0);
}

REPLACED int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int descriptor = open_file(path, flags, rest);
    va_end(rest);
    return descriptor;
}

REPLACED int open64(const char *path, int flags, ...) __attribute__((alias("open")));

// clang may take a file's size from its name, and read that much from its descriptor.
REPLACED int stat(const char *path, struct stat *status) {
    char replacement[LONGEST_ENTRY];
    int result = fstatat(AT_FDCWD, path, status, 0);
    return result == 0 && find_replacement(status, replacement)
               ? fstatat(AT_FDCWD, replacement, status, 0)
               : result;
}

REPLACED int stat64(const char *path, struct stat64 *status) {
    _Static_assert(sizeof(struct stat) == sizeof *status, "only 64-bit systems are supported");
    return stat(path, (struct stat *)status);
}
