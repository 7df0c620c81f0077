#include "analyzer/front/text/preprocess.h"

#include <string.h>

#include "analyzer/front/limits.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "core/project/compiler.h"

static const char *between(Arena *arena, const char *text, const char *before, const char *after) {
    const char *start = strstr(text, before);
    const char *end = start ? strstr(start + strlen(before), after) : NULL;
    return end ? arena_strndup(arena, start + strlen(before),
                               (size_t)(end - start) - strlen(before))
               : NULL;
}

// The header that gcc or clang complains of, or NULL. One whose name could lead out of the folder
// of stand-ins is left as an error.
static const char *missing_header(Arena *arena, const Error *error) {
    const char *name = between(arena, error->message, "fatal error: '", "' file not found");
    name = name ? name : between(arena, error->message, "fatal error: ", ": No such file");
    return name && name[0] && name[0] != '/' && !strstr(name, "..") && !strchr(name, '\n') ? name
                                                                                           : NULL;
}

static bool add_stand_in(Arena *arena, const char *folder, const char *header) {
    Error ignored;
    const char *path = path_join(arena, folder, header);
    return directory_create(path_directory(arena, path), &ignored) &&
           file_write(path, "", 0, &ignored);
}

bool preprocess_unit(Arena *arena, const char *compiler, const Unit *unit, FileContents *text,
                     StringVec *missing, Error *error) {
    if (compiler_preprocess(arena, compiler, unit, text, error)) {
        return true;
    }
    const char *header = missing_header(arena, error);
    if (!header) {
        return false;
    }
    Error ignored;
    const char *temporary = getenv("TMPDIR");
    interrupt_hold();
    const char *folder =
        directory_create_scratch(arena, temporary && temporary[0] ? temporary : "/tmp", &ignored);
    bool is_done = false;
    if (folder) {
        Unit patched = {.path = unit->path, .directory = unit->directory};
        vec_append(arena, &patched.flags, &unit->flags);
        vec_push(arena, &patched.flags, "-idirafter");
        vec_push(arena, &patched.flags, path_resolve(arena, folder));
        while (header && missing->count < MOST_MISSING_HEADERS &&
               !strings_contain(missing, header) && add_stand_in(arena, folder, header)) {
            vec_push(arena, missing, header);
            is_done = compiler_preprocess(arena, compiler, &patched, text, error);
            header = is_done ? NULL : missing_header(arena, error);
        }
        directory_remove(folder);
    }
    interrupt_release();
    return is_done;
}
