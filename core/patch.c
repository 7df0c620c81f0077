#include "core/patch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

bool edits_collide(const EditVec *left, const EditVec *right) {
    vec_each(one, left) {
        vec_each(other, right) {
            if (same_string(one->at.file, other->at.file) && one->start < other->end &&
                other->start < one->end) {
                return true;
            }
        }
    }
    return false;
}

EditVec edits_of_file(Arena *arena, const EditVec *edits, const char *path) {
    EditVec sorted = {0};
    vec_each(edit, edits) {
        if (!same_string(edit->at.file, path)) {
            continue;
        }
        vec_push(arena, &sorted, *edit);
        Edit *slot = &vec_last(&sorted);
        for (; slot > sorted.items && slot[-1].start + slot[-1].end > edit->start + edit->end;
             slot--) {
            *slot = slot[-1];
        }
        *slot = *edit;
    }
    EditVec joined = {0};
    vec_each(edit, &sorted) {
        Edit *last = joined.count ? &vec_last(&joined) : NULL;
        if (last && last->end >= edit->start) {
            last->end = edit->end;
            last->at.end_line = edit->at.end_line;
            last->at.end_column = edit->at.end_column;
            last->text = arena_printf(arena, "%s%s", last->text, edit->text);
        } else {
            vec_push(arena, &joined, *edit);
        }
    }
    return joined;
}

FileContents edits_apply(Arena *arena, const Original *original, const EditVec *edits) {
    EditVec own = edits_of_file(arena, edits, original->path);
    Text text = {.arena = arena};
    size_t done = 0;
    vec_each(edit, &own) {
        text_add_bytes(&text, original->text.data + done, edit->start - done);
        text_add(&text, edit->text);
        done = edit->end;
    }
    text_add_bytes(&text, original->text.data + done, original->text.size - done);
    return (FileContents){text_string(&text), text.length};
}

uint32_t edits_move_line(const EditVec *edits, const Location *at) {
    uint32_t line = at->line;
    vec_each(edit, edits) {
        bool is_above = edit->at.end_line < at->line ||
                        (edit->at.end_line == at->line && edit->at.end_column == 1);
        if (is_above && same_string(edit->at.file, at->file)) {
            line -= edit->at.end_line - edit->at.line;
            for (const char *next = edit->text; *next; next++) {
                line += *next == '\n';
            }
        }
    }
    return line;
}

static bool check_unchanged(Arena *arena, const Original *original, Error *error) {
    FileContents now;
    const char *name = path_for_display(arena, original->path);
    if (!file_read(arena, original->path, &now, error)) {
        return false;
    }
    if (now.size != original->text.size || memcmp(now.data, original->text.data, now.size) != 0) {
        return fail(error, "%s has changed since it was read, so nothing was applied", name);
    }
    return access(original->path, W_OK) == 0 ||
           fail(error, "%s: %s, so nothing was applied", name, strerror(errno));
}

// Returns the new file's name, even if it could not be filled.
static bool write_beside(Arena *arena, const Original *original, const EditVec *edits,
                         const char **created, Error *error) {
    FileContents text = edits_apply(arena, original, edits);
    struct stat status;
    int descriptor = file_create_beside(arena, original->path, created, error);
    if (descriptor < 0) {
        *created = NULL;
        return false;
    }
    bool done = file_write_all(descriptor, original->path, text.data, text.size, error) &&
                ((stat(original->path, &status) == 0 &&
                  (fchown(descriptor, status.st_uid, status.st_gid) == 0 || errno == EPERM) &&
                  fchmod(descriptor, status.st_mode & ALLPERMS) == 0 && fsync(descriptor) == 0) ||
                 fail(error, "%s: cannot write: %s", original->path, strerror(errno)));
    close(descriptor);
    return done;
}

// All are written before any takes its place, so that a full disk leaves no half of a patch.
bool edits_save(Arena *arena, const OriginalVec *originals, const EditVec *edits, Error *error) {
    const char **created = arena_array(arena, const char *, originals->count);
    bool done = true;
    for (uint32_t i = 0; done && i < originals->count; i++) {
        done = write_beside(arena, &originals->items[i], edits, &created[i], error);
    }
    vec_each(original, originals) {
        done = done && check_unchanged(arena, original, error);
    }
    for (uint32_t i = 0; i < originals->count; i++) {
        const char *path = originals->items[i].path;
        done = done && (rename(created[i], path) == 0 ||
                        fail(error, "%s: cannot write: %s", path, strerror(errno)));
        if (!done && created[i]) {
            unlink(created[i]);
        }
    }
    return done;
}
