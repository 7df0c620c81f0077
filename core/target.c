#include "core/target.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

const char *target_store_path(Arena *arena, const Target *target, const char *path) {
    bool is_inside = path && path_is_below(target->directory, path);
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

static void write_project(Arena *arena, const Target *target, const Project *project,
                          json_object *object) {
    json_set_string(object, "compiler", project->compiler);
    json_object *sources = json_set_array(object, "sources");
    vec_each(unit, &project->units) {
        json_object *source = json_append_object(sources);
        json_set_string(source, "file", target_store_path(arena, target, unit->path));
        if (!same_string(unit->directory, target->directory)) {
            json_set_string(source, "directory", target_store_path(arena, target, unit->directory));
        }
        set_if_any(source, "flags", &unit->flags);
    }
    set_if_any(object, "linkFlags", &project->link_flags);
}

static void write_network(Arena *arena, const Target *target, const char *folder,
                          json_object *object) {
    const TargetNetwork *network = &target->network;
    json_object *processes = target->processes.count ? json_set_array(object, "processes") : NULL;
    vec_each(process, &target->processes) {
        json_object *entry = json_append_object(processes);
        json_set_string(entry, "name", process->name);
        write_project(arena, target, &process->project, entry);
        set_if_any(entry, "arguments", &process->arguments);
    }
    json_object *entry = json_set_object(object, "network");
    if (network->must_end) {
        json_set_bool(entry, "mustEnd", true);
    }
    if (network->cache_path) {
        json_set_strings(entry, "peers", &network->peers);
        json_set_string(entry, "peerState", network->is_shared ? "shared" : "connection");
        json_set_string(entry, "cache",
                        path_relative(arena, folder, path_resolve(arena, network->cache_path)));
    }
}

json_object *target_to_json(Arena *arena, const Target *target, const char *file) {
    json_object *object = json_object_new_object();
    const char *folder = path_directory(arena, path_resolve(arena, file));
    json_set_string(object, "directory", path_relative(arena, folder, target->directory));
    if (target->project.units.count) {
        write_project(arena, target, &target->project, object);
    }
    if (target->network.is_modelled) {
        write_network(arena, target, folder, object);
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

static Project read_project(JsonReader *reader, json_object *object, const Target *target) {
    Arena *arena = reader->arena;
    Project project = {json_read_optional_string(reader, object, "compiler"),
                       .link_flags = json_read_strings(reader, object, "linkFlags")};
    json_object *sources = json_read_optional_array(reader, object, "sources");
    for (size_t i = 0; i < json_length(sources); i++) {
        json_object *source = json_object_array_get_idx(sources, i);
        const char *folder = json_read_optional_string(reader, source, "directory");
        vec_push(arena, &project.units,
                 (Unit){target_load_path(arena, target, json_read_string(reader, source, "file")),
                        folder ? target_load_path(arena, target, folder) : target->directory,
                        json_read_strings(reader, source, "flags")});
    }
    return project;
}

// The cache lies beside the file, wherever the program is.
static TargetNetwork read_network(JsonReader *reader, json_object *object, const char *folder) {
    const char *cache = json_read_optional_string(reader, object, "cache");
    return (TargetNetwork){
        true, same_string(json_read_optional_string(reader, object, "peerState"), "shared"),
        json_has(object, "mustEnd") &&
            json_object_get_boolean(json_read_member(reader, object, "mustEnd", json_type_boolean)),
        json_read_strings(reader, object, "peers"),
        .cache_path = cache ? path_join(reader->arena, folder, cache) : NULL};
}

static void read_from(JsonReader *reader, json_object *object, const char *directory,
                      Target *target) {
    Arena *arena = reader->arena;
    *target = (Target){
        .directory = directory,
        .command = json_read_strings(reader, object, "command"),
        .binaries = json_read_strings(reader, object, "binaries"),
        .arguments = json_read_strings(reader, object, "arguments"),
    };
    target->input =
        target_load_path(arena, target, json_read_optional_string(reader, object, "input"));
    vec_each(binary, &target->binaries) {
        *binary = target_load_path(arena, target, *binary);
    }
    json_object *processes = json_read_optional_array(reader, object, "processes");
    target->project = read_project(reader, object, target);
    for (size_t i = 0; i < json_length(processes); i++) {
        json_object *entry = json_object_array_get_idx(processes, i);
        TargetProcess process = {json_read_string(reader, entry, "name"),
                                 read_project(reader, entry, target),
                                 json_read_strings(reader, entry, "arguments")};
        if (!process.project.units.count || !process.project.compiler ||
            !json_has(object, "network") || target->command.count || i + 1 >= MOST_PROCESSES) {
            json_reject(
                reader,
                "up to %d `processes` go with a `network`, and each needs sources and a compiler",
                MOST_PROCESSES - 1);
        }
        vec_push(arena, &target->processes, process);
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
    vec_each(process, &target->processes) {
        vec_each(unit, &process->project.units) {
            if (!file_exists(unit->path)) {
                return unit->path;
            }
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
    if (json_has(object, "network")) {
        target->network =
            read_network(reader, json_read_member(reader, object, "network", json_type_object),
                         path_directory(arena, path_resolve(arena, file)));
    }
}

Target target_with_overlay(Arena *arena, const Target *target, const Overlay *overlay) {
    Target own = *target;
    own.project.units = (UnitVec){0};
    vec_each(unit, &target->project.units) {
        vec_push(arena, &own.project.units, *unit);
        vec_last(&own.project.units).overlay = overlay;
    }
    return own;
}
