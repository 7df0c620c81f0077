#include "core/overlay.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "core/installation.h"

typedef struct {
    dev_t device;
    ino_t inode;
    FileContents text;
    int copy; // A descriptor of the text, for the compiler.
} Replacement;

struct Overlay {
    Arena *arena;
    int library; // The loader splits LD_PRELOAD at spaces, so it is named by this descriptor.
    Vec(Replacement) replacements;
};

Overlay *overlay_create(Error *error) {
    Arena *arena = arena_create();
    const char *library = installed_file(arena, "libheddle-overlay.so");
    Overlay *overlay = arena_new(arena, Overlay);
    *overlay = (Overlay){arena, open(library, O_RDONLY | O_CLOEXEC)};
    if (overlay->library < 0) {
        error_set(error, "%s: %s; install heddle again", library, strerror(errno));
        arena_destroy(arena);
        return NULL;
    }
    return overlay;
}

void overlay_destroy(Overlay *overlay) {
    if (overlay) {
        vec_each(replacement, &overlay->replacements) {
            close(replacement->copy);
        }
        close(overlay->library);
        arena_destroy(overlay->arena);
    }
}

bool overlay_add(Overlay *overlay, const char *path, FileContents text, Error *error) {
    struct stat status;
    int copy = stat(path, &status) == 0 ? memfd_create("heddle-overlay", MFD_CLOEXEC) : -1;
    if (copy < 0) {
        return fail(error, "%s: cannot take its unsaved text: %s", path, strerror(errno));
    }
    vec_push(overlay->arena, &overlay->replacements,
             (Replacement){status.st_dev, status.st_ino, text, copy});
    return file_write_all(copy, path, text.data, text.size, error);
}

bool overlay_read(const Overlay *overlay, Arena *arena, const char *path, FileContents *contents,
                  Error *error) {
    struct stat status;
    if (overlay && stat(path, &status) == 0) {
        vec_each(replacement, &overlay->replacements) {
            if (replacement->device == status.st_dev && replacement->inode == status.st_ino) {
                *contents = replacement->text;
                return true;
            }
        }
    }
    return file_read(arena, path, contents, error);
}

void overlay_add_environment(const Overlay *overlay, Arena *arena, StringVec *environment) {
    if (!overlay) {
        return;
    }
    Text table = {.arena = arena};
    text_add(&table, "HEDDLE_OVERLAY=");
    vec_each(replacement, &overlay->replacements) {
        text_printf(&table, " %llu:%llu=/proc/%d/fd/%d", (unsigned long long)replacement->device,
                    (unsigned long long)replacement->inode, getpid(), replacement->copy);
    }
    vec_push(arena, environment, text_string(&table));
    vec_push(arena, environment,
             arena_printf(arena, "LD_PRELOAD=/proc/%d/fd/%d", getpid(), overlay->library));
}
