#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

static bool read_open_file(Arena *arena, int descriptor, const char *path, FileContents *contents,
                           Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        return fail(error, "%s: not a regular file", path);
    }
    size_t capacity = (size_t)status.st_size;
    char *data = arena_alloc(arena, capacity + 1);
    size_t size = 0;
    while (size < capacity) {
        ssize_t count = read(descriptor, data + size, capacity - size);
        if (count == 0) {
            break;
        }
        if (count < 0 && errno != EINTR) {
            return fail(error, "%s: cannot read: %s", path, strerror(errno));
        }
        size += count > 0 ? (size_t)count : 0;
    }
    *contents = (FileContents){data, size};
    return true;
}

bool file_read(Arena *arena, const char *path, FileContents *contents, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return fail(error, "%s: cannot read: %s", path, strerror(errno));
    }
    bool done = read_open_file(arena, descriptor, path, contents, error);
    close(descriptor);
    return done;
}

bool file_write_all(int descriptor, const char *name, const void *data, size_t size, Error *error) {
    for (size_t written = 0; written < size;) {
        ssize_t count = write(descriptor, (const char *)data + written, size - written);
        if (count < 0 && errno != EINTR) {
            return fail(error, "%s: cannot write: %s", name, strerror(errno));
        }
        written += count > 0 ? (size_t)count : 0;
    }
    return true;
}

int file_create_beside(Arena *arena, const char *path, const char **created, Error *error) {
    for (unsigned attempt = 0;; attempt++) {
        *created = arena_printf(arena, "%s/.heddle-%d-%u.tmp", path_directory(arena, path),
                                (int)gettid(), attempt);
        int descriptor = open(*created, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            return descriptor;
        }
        if (errno != EEXIST) {
            error_set(error, "%s: cannot write: %s", path, strerror(errno));
            return -1;
        }
    }
}

// A device or a pipe, such as /dev/stdout, must not be replaced by a rename.
static bool write_in_place(const char *path, const void *data, size_t size, Error *error) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return fail(error, "%s: cannot write: %s", path, strerror(errno));
    }
    bool done = file_write_all(descriptor, path, data, size, error);
    close(descriptor);
    return done;
}

static bool write_and_rename(Arena *arena, const char *path, const void *data, size_t size,
                             Error *error) {
    const char *target = file_exists(path) ? path_resolve(arena, path) : path;
    const char *temporary = NULL;
    int descriptor = file_create_beside(arena, target, &temporary, error);
    if (descriptor < 0) {
        return false;
    }
    bool done = file_write_all(descriptor, path, data, size, error);
    bool closed = close(descriptor) == 0;
    if (done && (!closed || rename(temporary, target) != 0)) {
        done = fail(error, "%s: cannot write: %s", path, strerror(errno));
    }
    if (!done) {
        unlink(temporary);
    }
    return done;
}

bool file_write(const char *path, const void *data, size_t size, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return write_in_place(path, data, size, error);
    }
    Arena *scratch = arena_create();
    bool done = write_and_rename(scratch, path, data, size, error);
    arena_destroy(scratch);
    return done;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool directory_list(Arena *arena, const char *path, StringVec *names, Error *error) {
    *names = (StringVec){0};
    DIR *entries = opendir(path);
    if (!entries) {
        return fail(error, "%s: cannot read the folder: %s", path, strerror(errno));
    }
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] != '.') {
            vec_push(arena, names, arena_strdup(arena, entry->d_name));
        }
    }
    closedir(entries);
    vec_sort(names, compare_strings);
    return true;
}

static bool create_with_parents(Arena *arena, const char *path) {
    if (mkdir(path, 0777) == 0 || file_is_directory(path)) {
        return true;
    }
    const char *parent = path_directory(arena, path);
    if (errno != ENOENT || strcmp(parent, path) == 0 || !create_with_parents(arena, parent)) {
        return false;
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool directory_create(const char *path, Error *error) {
    Arena *scratch = arena_create();
    bool done = create_with_parents(scratch, path) && file_is_directory(path);
    if (!done) {
        error_set(error, "%s: cannot create the directory: %s", path, strerror(errno));
    }
    arena_destroy(scratch);
    return done;
}

const char *directory_create_scratch(Arena *arena, const char *parent, Error *error) {
    char *path = arena_printf(arena, "%s/scratch-XXXXXX", parent);
    if (!mkdtemp(path)) {
        error_set(error, "%s: cannot create a directory in it: %s", parent, strerror(errno));
        return NULL;
    }
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status;
    (void)type;
    (void)walk;
    remove(path);
    return 0;
}

void directory_remove(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
