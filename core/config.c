#include "core/config.h"

#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"

enum {
    MOST_ARGUMENTS = 32
};

static const struct {
    const char *name;
    const char *keys; // Beside `name` and `does`.
} doings[] = {
    [DOES_LOCK] = {"lock", "lock"},
    [DOES_READ_LOCK] = {"read-lock", "lock"},
    [DOES_TRY_LOCK] = {"try-lock", "lock success"},
    [DOES_UNLOCK] = {"unlock", "lock"},
    [DOES_SPAWN] = {"spawn", "function argument handle"},
    [DOES_JOIN] = {"join", "handle"},
    [DOES_ALLOCATE] = {"allocate", ""},
    [DOES_FREE] = {"free", "block"},
};

static void check_keys(JsonReader *reader, json_object *object, const char *keys,
                       const char *where) {
    StringVec known = {0};
    words_split(reader->arena, keys, &known);
    if (!json_object_is_type(object, json_type_object)) {
        json_reject(reader, "%s must be an object", where);
        return;
    }
    json_object_object_foreach(object, key, value) {
        (void)value;
        if (!strings_contain(&known, key)) {
            json_reject(reader, "unknown key \"%s\" in %s; it takes %s", key, where,
                        strings_join(reader->arena, &known, ", "));
        }
    }
}

static unsigned read_position(JsonReader *reader, json_object *object, const char *key,
                              unsigned otherwise) {
    if (!json_has(object, key)) {
        return otherwise;
    }
    unsigned position = (unsigned)json_read_number(reader, object, key, MOST_ARGUMENTS);
    if (position == 0) {
        json_reject(reader, "\"%s\" counts arguments from 1", key);
    }
    return position;
}

static Doing read_doing(JsonReader *reader, json_object *object) {
    const char *name = json_read_string(reader, object, "does");
    StringVec names = {0};
    for (size_t i = 0; i < COUNT_OF(doings); i++) {
        if (same_string(name, doings[i].name)) {
            return (Doing)i;
        }
        vec_push(reader->arena, &names, doings[i].name);
    }
    json_reject(reader, "\"does\" is one of %s, not \"%s\"",
                strings_join(reader->arena, &names, ", "), name);
    return DOES_ALLOCATE;
}

static void read_lock(JsonReader *reader, json_object *object, ProjectFunction *function) {
    if (json_object_is_type(json_object_object_get(object, "lock"), json_type_string)) {
        function->lock_name = json_read_string(reader, object, "lock");
    } else {
        function->object = read_position(reader, object, "lock", 1);
    }
    const char *success = json_read_optional_string(reader, object, "success");
    function->succeeds_with_true = same_string(success, "nonzero");
    if (success && !function->succeeds_with_true && !same_string(success, "zero")) {
        json_reject(reader, "\"success\" is zero or nonzero, not \"%s\"", success);
    }
}

static ProjectFunction read_function(JsonReader *reader, json_object *object) {
    ProjectFunction function = {json_read_string(reader, object, "name"),
                                read_doing(reader, object)};
    check_keys(reader, object,
               arena_printf(reader->arena, "name does %s", doings[function.does].keys),
               arena_printf(reader->arena, "the entry for `%s`", function.name));
    if (reader->failed) {
        return function;
    }
    if (function.does <= DOES_UNLOCK) {
        read_lock(reader, object, &function);
    } else if (function.does == DOES_SPAWN) {
        function.function = read_position(reader, object, "function", 1);
        function.argument = read_position(reader, object, "argument", 0);
        function.handle = read_position(reader, object, "handle", 0);
        if (function.function == function.argument || function.function == function.handle ||
            (function.handle && function.handle == function.argument)) {
            json_reject(reader, "the entry for `%s` gives one argument two meanings",
                        function.name);
        }
    } else if (function.does != DOES_ALLOCATE) {
        function.object = read_position(reader, object, doings[function.does].keys, 1);
    }
    return function;
}

static void read_functions(JsonReader *reader, json_object *root, Config *config) {
    json_object *entries = json_read_optional_array(reader, root, "functions");
    StringVec names = {0};
    for (size_t i = 0; i < json_length(entries) && !reader->failed; i++) {
        ProjectFunction function = read_function(reader, json_object_array_get_idx(entries, i));
        if (strings_contain(&names, function.name)) {
            json_reject(reader, "`%s` has two entries", function.name);
        }
        vec_push(reader->arena, &names, function.name);
        vec_push(reader->arena, &config->functions, function);
    }
}

static StringVec read_paths(JsonReader *reader, json_object *root, const char *key,
                            const Config *config) {
    Arena *arena = reader->arena;
    StringVec paths = json_read_strings(reader, root, key);
    vec_each(path, &paths) {
        *path = path_resolve(arena, path_join(arena, path_directory(arena, config->path), *path));
    }
    return paths;
}

static void add_flags(Arena *arena, Config *config, const char *flag, StringVec values) {
    vec_each(value, &values) {
        vec_push(arena, &config->flags, arena_printf(arena, "%s%s", flag, *value));
    }
}

static void read_config(JsonReader *reader, json_object *root, Config *config) {
    uint64_t version = json_has(root, "version")
                           ? json_read_number(reader, root, "version", UINT32_MAX)
                           : CONFIG_VERSION;
    if (version != CONFIG_VERSION) {
        json_reject(reader, "the configuration's format is %u, but this heddle reads version %d",
                    (unsigned)version, CONFIG_VERSION);
    }
    check_keys(reader, root, "version functions include define exclude", "the file");
    if (reader->failed) {
        return;
    }
    read_functions(reader, root, config);
    add_flags(reader->arena, config, "-I", read_paths(reader, root, "include", config));
    StringVec macros = json_read_strings(reader, root, "define");
    if (strings_contain(&macros, "")) {
        json_reject(reader, "a macro in \"define\" has no name");
    }
    add_flags(reader->arena, config, "-D", macros);
    config->excluded = read_paths(reader, root, "exclude", config);
}

bool config_load(Arena *arena, Config *config, Error *error) {
    *config = (Config){0};
    const char *folder = path_resolve(arena, ".");
    while (!file_exists(path_join(arena, folder, "heddle.json"))) {
        if (strcmp(folder, "/") == 0) {
            return true;
        }
        folder = path_directory(arena, folder);
    }
    config->path = path_join(arena, folder, "heddle.json");
    const char *name = path_for_display(arena, config->path);
    json_object *root = json_parse_file(name, error);
    JsonReader reader = {arena, name, error, .failed = !root};
    if (root) {
        read_config(&reader, root, config);
    }
    json_object_put(root);
    return !reader.failed;
}

bool config_excludes(const Config *config, const char *resolved) {
    vec_each(path, &config->excluded) {
        if (path_is_below(*path, resolved)) {
            return true;
        }
    }
    return false;
}
