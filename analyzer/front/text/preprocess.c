#include "analyzer/front/text/preprocess.h"

#include <string.h>

#include "analyzer/front/limits.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/text.h"
#include "core/project/compiler.h"

static const char *between(Arena *arena, const char *text, const char *before, const char *after) {
    const char *start = strstr(text, before);
    const char *end = start ? strstr(start + strlen(before), after) : NULL;
    return end ? arena_strndup(arena, start + strlen(before),
                               (size_t)(end - start) - strlen(before))
               : NULL;
}

// Stand-ins lie this far down in their scratch folder, so that `../config.h` stays inside it.
#define STAND_IN_FOLDER "up/up/up/up"

static bool stays_in_folder(const char *header) {
    for (const char *level = STAND_IN_FOLDER; level && starts_with(header, "../");
         level = strchr(level + 1, '/')) {
        header += strlen("../");
    }
    return header[0] && header[0] != '/' && !strstr(header, "..") && !strchr(header, '\n');
}

// The header that gcc or clang complains of, or NULL if there is none that a stand-in can replace.
static const char *missing_header(Arena *arena, const Error *error) {
    const char *name = between(arena, error->message, "fatal error: '", "' file not found");
    name = name ? name : between(arena, error->message, "fatal error: ", ": No such file");
    return name && stays_in_folder(name) ? name : NULL;
}

static bool add_stand_in(Arena *arena, const char *folder, const char *header) {
    Error ignored;
    const char *path = path_join(arena, folder, header);
    return directory_create(folder, &ignored) &&
           directory_create(path_directory(arena, path), &ignored) &&
           file_write(path, "", 0, &ignored);
}

// Whether each complaint, after the heading, is of an `#error` or of an undefined macro in an
// `#if`.
static bool stems_from_missing_macros(Arena *arena, const char *complaints) {
    for (const char *next = complaints; next; next = strchr(next + 1, '\n')) {
        const char *line = arena_strndup(arena, next + 1, strcspn(next + 1, "\n"));
        bool is_quoted = strstr(line, "error: \""); // clang gives only the directive's text.
        if (!is_quoted && !strstr(line, "#error") && !strstr(line, "missing binary operator") &&
            !strstr(line, "function-like macro") && !strstr(line, " generated.")) {
            return false;
        }
    }
    return complaints != NULL;
}

// Guessed folders are searched last, so that they can't hide a header that was found before.
static bool replace_header(Arena *arena, Unit *unit, const char *header, Preprocessed *result) {
    const char *guess =
        unit->guesses ? guesses_find_folder(arena, unit->guesses, header, unit->path) : NULL;
    const char *stand_ins = path_join(arena, result->stand_in_folder, STAND_IN_FOLDER);
    if (guess || !strings_contain(&unit->flags, stand_ins)) {
        vec_push(arena, &unit->flags, "-idirafter");
        vec_push(arena, &unit->flags, guess ? guess : stand_ins);
    }
    vec_push(arena, &result->replaced_headers, (ReplacedHeader){header, guess});
    return guess || add_stand_in(arena, stand_ins, header);
}

static bool is_replaced(const Preprocessed *result, const char *header) {
    vec_each(replaced, &result->replaced_headers) {
        if (same_string(replaced->name, header)) {
            return true;
        }
    }
    return false;
}

static bool preprocess_with_stand_ins(Arena *arena, const char *compiler, Unit *unit,
                                      Preprocessed *result, Error *error) {
    for (const char *header = missing_header(arena, error); header;
         header = missing_header(arena, error)) {
        if (result->replaced_headers.count == MOST_MISSING_HEADERS || is_replaced(result, header) ||
            !replace_header(arena, unit, header, result)) {
            return false;
        }
        if (compiler_trace_includes(arena, compiler, unit, &result->text, &result->search_path,
                                    error)) {
            return true;
        }
    }
    const char *complaints = strchr(error->message, '\n');
    if (!result->text.data || !stems_from_missing_macros(arena, complaints)) {
        return false;
    }
    result->complaints = arena_strdup(arena, complaints);
    return true;
}

// Spares gcc the work that only its own diagnostics need, which is a quarter of its time. Other
// compilers refuse these flags, so one that hides behind another name goes without.
static void add_shortcuts(Arena *arena, const char *compiler, StringVec *flags) {
    const char *program = path_find_program(arena, compiler);
    if (program && strstr(path_base_name(path_resolve(arena, program)), "gcc")) {
        vec_push(arena, flags, "-ftrack-macro-expansion=0");
        vec_push(arena, flags, "-fno-canonical-system-headers");
    }
}

bool preprocess_unit(Arena *arena, const char *compiler, const Unit *unit, Preprocessed *result,
                     Error *error) {
    Unit patched = {unit->path, unit->directory, .guesses = unit->guesses,
                    .overlay = unit->overlay};
    add_shortcuts(arena, compiler, &patched.flags);
    if (unit->guesses && unit->guesses->has_config_header) {
        vec_push(arena, &patched.flags, "-DHAVE_CONFIG_H");
    }
    vec_append(arena, &patched.flags, &unit->flags);
    *result = (Preprocessed){0};
    if (compiler_trace_includes(arena, compiler, &patched, &result->text, &result->search_path,
                                error)) {
        return true;
    }
    if (!missing_header(arena, error)) {
        return false;
    }
    Error ignored;
    bool is_done = false;
    interrupt_hold();
    const char *scratch = directory_create_scratch(arena, path_temporary(), &ignored);
    if (scratch) {
        result->stand_in_folder = path_resolve(arena, scratch);
        is_done = preprocess_with_stand_ins(arena, compiler, &patched, result, error);
        directory_remove(scratch);
    }
    interrupt_release();
    return is_done;
}

bool preprocessed_is_guessed(const Preprocessed *source, const char *path) {
    vec_each(replaced, &source->replaced_headers) {
        if (replaced->folder && path_is_below(replaced->folder, path)) {
            return true;
        }
    }
    return false;
}

bool preprocessed_lacks_headers(const Preprocessed *source) {
    vec_each(replaced, &source->replaced_headers) {
        if (!replaced->folder) {
            return true;
        }
    }
    return source->complaints != NULL;
}
