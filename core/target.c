#include "core/target.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

const char *target_store_path(Arena *arena, const Target *target, const char *path) {
    bool is_inside =
        path && (same_string(path, target->directory) || path_is_below(target->directory, path));
    return is_inside ? path_relative(arena, target->directory, path) : path;
}

const char *target_load_path(Arena *arena, const Target *target, const char *stored) {
    return stored ? path_resolve(arena, path_join(arena, target->directory, stored)) : NULL;
}

static void set_if_any(json_object *object, const char *key, const StringVec *values) {
    if (values->count) {
        json_set_strings(object, key, values);
    }
}

json_object *target_to_json(Arena *arena, const Target *target, const char *file) {
    json_object *object = json_object_new_object();
    const char *folder = path_directory(arena, path_resolve(arena, file));
    json_set_string(object, "directory", path_relative(arena, folder, target->directory));
    if (target->project.units.count) {
        json_set_string(object, "compiler", target->project.compiler);
        json_object *sources = json_set_array(object, "sources");
        vec_each(unit, &target->project.units) {
            json_object *source = json_append_object(sources);
            json_set_string(source, "file", target_store_path(arena, target, unit->path));
            if (!same_string(unit->directory, target->directory)) {
                json_set_string(source, "directory",
                                target_store_path(arena, target, unit->directory));
            }
            set_if_any(source, "flags", &unit->flags);
        }
        set_if_any(object, "linkFlags", &target->project.link_flags);
    }
    StringVec binaries = {0};
    vec_each(binary, &target->binaries) {
        vec_push(arena, &binaries, target_store_path(arena, target, *binary));
    }
    set_if_any(object, "command", &target->command);
    set_if_any(object, "binaries", &binaries);
    set_if_any(object, "arguments", &target->arguments);
    json_set_string(object, "input", target_store_path(arena, target, target->input));
    return object;
}

static void read_from(JsonReader *reader, json_object *object, const char *directory,
                      Target *target) {
    Arena *arena = reader->arena;
    *target = (Target){
        .directory = directory,
        .project.compiler = json_read_optional_string(reader, object, "compiler"),
        .project.link_flags = json_read_strings(reader, object, "linkFlags"),
        .command = json_read_strings(reader, object, "command"),
        .binaries = json_read_strings(reader, object, "binaries"),
        .arguments = json_read_strings(reader, object, "arguments"),
    };
    target->input =
        target_load_path(arena, target, json_read_optional_string(reader, object, "input"));
    vec_each(binary, &target->binaries) {
        *binary = target_load_path(arena, target, *binary);
    }
    json_object *sources = json_has(object, "sources")
                               ? json_read_member(reader, object, "sources", json_type_array)
                               : NULL;
    for (size_t i = 0; i < json_length(sources); i++) {
        json_object *source = json_object_array_get_idx(sources, i);
        const char *folder = json_read_optional_string(reader, source, "directory");
        vec_push(arena, &target->project.units,
                 (Unit){target_load_path(arena, target, json_read_string(reader, source, "file")),
                        folder ? target_load_path(arena, target, folder) : directory,
                        json_read_strings(reader, source, "flags")});
    }
    if (target->project.units.count ? !target->project.compiler : !target->command.count) {
        json_reject(reader, "`program` needs a command, or sources and a compiler");
    }
}

const char *target_missing_file(const Target *target) {
    vec_each(unit, &target->project.units) {
        if (target_is_built_by_heddle(target) && !file_exists(unit->path)) {
            return unit->path;
        }
    }
    vec_each(binary, &target->binaries) {
        if (!file_exists(*binary)) {
            return *binary;
        }
    }
    return file_is_directory(target->directory) ? NULL : target->directory;
}

void target_from_json(JsonReader *reader, json_object *object, const char *file, Target *target) {
    Arena *arena = reader->arena;
    const char *folder = path_directory(arena, path_resolve(arena, file));
    const char *stated = json_read_string(reader, object, "directory");
    read_from(reader, object, path_resolve(arena, path_join(arena, folder, stated)), target);

    StringVec places = {0};
    vec_push(arena, &places, path_resolve(arena, "."));
    for (; strcmp(folder, "/") != 0; folder = path_directory(arena, folder)) {
        vec_push(arena, &places, folder);
    }
    for (uint32_t i = 0; i < places.count && !reader->failed && target_missing_file(target); i++) {
        Target moved;
        read_from(reader, object, places.items[i], &moved);
        *target = target_missing_file(&moved) ? *target : moved;
    }
}
