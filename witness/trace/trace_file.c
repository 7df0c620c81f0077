#include "witness/trace/trace_file.h"

#include <string.h>

#include "base/hash.h"

static const char *const end_names[] = {
    [PROCESS_EXITED] = "exited",           [PROCESS_SIGNALLED] = "signalled",
    [PROCESS_TIMED_OUT] = "timed-out",     [PROCESS_TOO_MUCH_OUTPUT] = "too-much-output",
    [PROCESS_INTERRUPTED] = "interrupted",
};

static uint64_t checksum_of(const char *data, size_t size) {
    size_t field = offsetof(WireHeader, checksum);
    return hash_bytes(data + sizeof(WireHeader), size - sizeof(WireHeader),
                      hash_bytes(data, field, 0));
}

static const char *describe(Arena *arena, const Trace *trace, const Target *target,
                            const char *path) {
    json_object *root = json_object_new_object();
    json_object_object_add(root, "program", target_to_json(arena, target, path));
    json_set_string(root, "end", end_names[trace->end]);
    json_set_number(root, "code", (uint64_t)trace->end_code);
    json_object *sites = json_set_array(root, "sites");
    vec_each(site, &trace->sites) {
        json_object *frames = json_object_new_array();
        json_object_array_add(sites, frames);
        vec_each(frame, &site->frames) {
            json_object *object = json_append_object(frames);
            json_set_string(object, "function", frame->function);
            json_set_string(object, "file", target_store_path(arena, target, frame->at.file));
            json_set_number(object, "line", frame->at.line);
            json_set_number(object, "column", frame->at.column);
        }
    }
    return json_finish(arena, root, false);
}

bool trace_save(const Trace *trace, FileContents recorded, const Target *target, const char *path,
                Error *error) {
    Arena *arena = arena_create();
    const char *description = describe(arena, trace, target, path);
    WireHeader header = trace->header;
    header.description_size = strlen(description);
    header.process = 1;
    size_t size = header.records_end + header.description_size;
    char *data = arena_alloc(arena, size);
    memcpy(data, recorded.data, header.records_end);
    memcpy(data + header.records_end, description, header.description_size);
    memcpy(data, &header, sizeof header);
    header.checksum = checksum_of(data, size);
    memcpy(data, &header, sizeof header);
    bool written = file_write(path, data, size, error);
    arena_destroy(arena);
    return written;
}

static void read_frames(JsonReader *reader, json_object *frames, const Target *target,
                        TraceSite *site) {
    size_t count = json_object_is_type(frames, json_type_array) ? json_length(frames) : 0;
    for (size_t i = 0; i < count; i++) {
        json_object *object = json_object_array_get_idx(frames, i);
        const char *file = json_read_string(reader, object, "file");
        Location at = {target_load_path(reader->arena, target, file),
                       (uint32_t)json_read_number(reader, object, "line", UINT32_MAX),
                       (uint32_t)json_read_number(reader, object, "column", UINT32_MAX)};
        vec_push(reader->arena, &site->frames,
                 (Frame){json_read_string(reader, object, "function"), at});
    }
}

static void read_description(JsonReader *reader, json_object *root, Trace *trace, Target *target) {
    target_from_json(reader, json_read_member(reader, root, "program", json_type_object),
                     reader->name, target);
    const char *end = json_read_string(reader, root, "end");
    for (size_t i = 0; i < COUNT_OF(end_names); i++) {
        trace->end = same_string(end, end_names[i]) ? (ProcessEnd)i : trace->end;
    }
    trace->end_code = (int)json_read_number(reader, root, "code", UINT8_MAX);
    json_object *sites = json_read_member(reader, root, "sites", json_type_array);
    for (size_t i = 0; i < json_length(sites) && i < trace->sites.count; i++) {
        read_frames(reader, json_object_array_get_idx(sites, i), target, &trace->sites.items[i]);
    }
}

bool trace_load(Arena *arena, const char *path, Trace *trace, Target *target, Error *error) {
    FileContents file;
    if (!file_read(arena, path, &file, error) || !trace_decode(arena, path, file, trace, error)) {
        return false;
    }
    const WireHeader *header = &trace->header;
    if (header->checksum != checksum_of(file.data, file.size)) {
        return fail(error, "%s: the trace is damaged; record the run again", path);
    }
    json_object *root =
        json_parse(path, file.data + header->records_end, header->description_size, error);
    JsonReader reader = {arena, path, error, .failed = !root};
    if (root) {
        read_description(&reader, root, trace, target);
    }
    json_object_put(root);
    return !reader.failed;
}
