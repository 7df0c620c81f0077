#include "witness/trace/trace_file.h"

#include <string.h>

#include "base/hash.h"

static const char *const end_names[] = {
    [PROCESS_EXITED] = "exited",           [PROCESS_SIGNALLED] = "signalled",
    [PROCESS_TIMED_OUT] = "timed-out",     [PROCESS_TOO_MUCH_OUTPUT] = "too-much-output",
    [PROCESS_INTERRUPTED] = "interrupted",
};

uint64_t trace_file_checksum(const char *data, size_t size) {
    size_t field = offsetof(WireHeader, checksum);
    return hash_bytes(data + sizeof(WireHeader), size - sizeof(WireHeader),
                      hash_bytes(data, field, 0));
}

static void describe_sites(Arena *arena, const Trace *trace, const Target *target,
                           json_object *sites) {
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
}

static bool add_process(const Recording *recording, uint32_t index, const Target *target,
                        Text *file, json_object *object, Error *error) {
    Arena *arena = arena_create();
    Trace trace;
    bool done = recording_read(arena, recording, index, READ_OUTLINE, &trace, error);
    if (done) {
        Records packed = records_pack(arena, trace.records);
        text_add_bytes(file, packed.data, packed.size);
        json_set_number(object, "size", packed.size);
        json_set_number(object, "accesses", trace.header.access_count);
        json_set_number(object, "gaps", trace.header.gaps);
        json_set_number(object, "facts", trace.header.facts);
        // Without threads there is nothing to report at any of them.
        trace.sites.count =
            trace.threads.count > 1 || trace.fault.kind || !index ? trace.sites.count : 0;
        describe_sites(arena, &trace, target, json_set_array(object, "sites"));
        done = packed.form == RECORDS_PACKED || fail(error, "out of memory for packing the trace");
    }
    arena_destroy(arena);
    return done;
}

bool recording_save(const Recording *recording, const Target *target, const char *path,
                    Error *error) {
    Arena *arena = arena_create();
    const WireHeader *first = &recording->processes.items[0].header;
    WireHeader header = {WIRE_MAGIC,  TRACE_FILE_VERSION, first->follows_wall_clock,
                         first->seed, first->start_time,  .records_start = sizeof header};
    Text file = {.arena = arena};
    text_add_bytes(&file, &header, sizeof header);
    json_object *root = json_object_new_object();
    json_object_object_add(root, "program", target_to_json(arena, target, path));
    json_set_string(root, "end", end_names[recording->end]);
    json_set_number(root, "code", (uint64_t)recording->end_code);
    json_set_number(root, "seconds", (uint64_t)recording->seconds);
    json_set_number(root, "lost", recording->lost_count);
    json_set_number(root, "strays", recording->stray_count);
    json_set_number(root, "sampled", recording->sampled);
    json_object *processes = json_set_array(root, "processes");
    bool done = true;
    for (uint32_t i = 0; done && i < recording->processes.count; i++) {
        done = add_process(recording, i, target, &file, json_append_object(processes), error);
    }
    header.records_end = file.length;
    text_add(&file, json_finish(arena, root, false));
    header.description_size = file.length - header.records_end;
    memcpy(file.data, &header, sizeof header);
    header.checksum = trace_file_checksum(file.data, file.length);
    memcpy(file.data, &header, sizeof header);
    done = done && file_write(path, file.data, file.length, error);
    arena_destroy(arena);
    return done;
}

static bool check_header(const char *name, FileContents file, WireHeader *header, Error *error) {
    size_t magic_size = file.size < sizeof header->magic ? file.size : sizeof header->magic;
    if (file.size == 0 || memcmp(file.data, WIRE_MAGIC, magic_size) != 0) {
        return fail(error, "%s: not a trace; `heddle record` writes those", name);
    }
    *header = (WireHeader){0};
    memcpy(header, file.data, file.size < sizeof *header ? file.size : sizeof *header);
    if (file.size >= sizeof *header && (!header->version || header->version > TRACE_FILE_VERSION)) {
        return fail(error, "%s: the trace's format is %u, but this heddle reads up to %u", name,
                    header->version, TRACE_FILE_VERSION);
    }
    if (file.size < sizeof *header || header->records_end > file.size ||
        header->description_size > file.size - header->records_end) {
        return fail(error, "%s: the trace is truncated; record the run again", name);
    }
    return (header->records_start >= sizeof *header &&
            header->records_start <= header->records_end &&
            header->checksum == trace_file_checksum(file.data, file.size)) ||
           fail(error, "%s: the trace is damaged; record the run again", name);
}

static void read_frames(JsonReader *reader, json_object *frames, const Target *target,
                        FrameVec *site) {
    size_t count = json_object_is_type(frames, json_type_array) ? json_length(frames) : 0;
    for (size_t i = 0; i < count; i++) {
        json_object *object = json_object_array_get_idx(frames, i);
        const char *file = json_read_string(reader, object, "file");
        Location at = {target_load_path(reader->arena, target, file),
                       (uint32_t)json_read_number(reader, object, "line", UINT32_MAX),
                       (uint32_t)json_read_number(reader, object, "column", UINT32_MAX)};
        vec_push(reader->arena, site, (Frame){json_read_string(reader, object, "function"), at});
    }
}

static void read_sites(JsonReader *reader, json_object *object, const Target *target,
                       RecordedProcess *process) {
    json_object *sites = json_read_member(reader, object, "sites", json_type_array);
    for (size_t i = 0; i < json_length(sites); i++) {
        vec_push(reader->arena, &process->frames, (FrameVec){0});
        read_frames(reader, json_object_array_get_idx(sites, i), target,
                    &vec_last(&process->frames));
    }
}

// `whole` has the file's header, and all of its records.
static void read_processes(JsonReader *reader, json_object *root, RecordedProcess whole,
                           const Target *target, Recording *recording) {
    recording->seconds = (double)json_read_number(reader, root, "seconds", UINT32_MAX);
    recording->lost_count = (uint32_t)json_read_number(reader, root, "lost", UINT32_MAX);
    recording->stray_count = (uint32_t)json_read_number(reader, root, "strays", UINT32_MAX);
    recording->sampled = (uint32_t)json_read_number(reader, root, "sampled", UINT32_MAX);
    json_object *processes = json_read_member(reader, root, "processes", json_type_array);
    for (size_t i = 0; i < json_length(processes) && !reader->failed; i++) {
        json_object *object = json_object_array_get_idx(processes, i);
        size_t size = json_read_number(reader, object, "size", whole.records.size);
        RecordedProcess process = {whole.header, {whole.records.data, size, RECORDS_PACKED}};
        process.header.access_count = json_read_number(reader, object, "accesses", INT64_MAX);
        process.header.gaps = (uint16_t)json_read_number(reader, object, "gaps", UINT16_MAX);
        process.header.facts = (uint16_t)json_read_number(reader, object, "facts", UINT16_MAX);
        read_sites(reader, object, target, &process);
        vec_push(reader->arena, &recording->processes, process);
        whole.records.data += size;
        whole.records.size -= size;
    }
    if (!reader->failed && !recording->processes.count) {
        json_reject(reader, "the trace has no process");
    }
}

static void read_description(JsonReader *reader, json_object *root, RecordedProcess whole,
                             Recording *recording, Target *target) {
    target_from_json(reader, json_read_member(reader, root, "program", json_type_object),
                     reader->name, target);
    const char *end = json_read_string(reader, root, "end");
    for (size_t i = 0; i < COUNT_OF(end_names); i++) {
        recording->end = same_string(end, end_names[i]) ? (ProcessEnd)i : recording->end;
    }
    recording->end_code = (int)json_read_number(reader, root, "code", UINT8_MAX);
    if (whole.header.version > 1) {
        read_processes(reader, root, whole, target, recording);
        return;
    }
    recording->lost_count = whole.header.other_processes;
    read_sites(reader, root, target, &whole);
    vec_push(reader->arena, &recording->processes, whole);
}

bool recording_load(Arena *arena, const char *path, Recording *recording, Target *target,
                    Error *error) {
    *recording = (Recording){path};
    FileContents file;
    RecordedProcess whole = {0};
    const WireHeader *header = &whole.header;
    if (!file_read(arena, path, &file, error) || !check_header(path, file, &whole.header, error)) {
        return false;
    }
    whole.records = (Records){(const uint8_t *)file.data + header->records_start,
                              header->records_end - header->records_start};
    json_object *root =
        json_parse(path, file.data + header->records_end, header->description_size, error);
    JsonReader reader = {arena, path, error, .failed = !root};
    if (root) {
        read_description(&reader, root, whole, recording, target);
    }
    json_object_put(root);
    if (!reader.failed) {
        recording_name_processes(arena, recording);
    }
    return !reader.failed;
}

bool trace_load(Arena *arena, const char *path, Trace *trace, Target *target, Error *error) {
    Recording recording;
    return recording_load(arena, path, &recording, target, error) &&
           recording_read_principal(arena, &recording, 0, (ProcessName){0}, trace, error);
}
