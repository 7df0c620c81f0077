#include "witness/trace/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "witness/trace/events.h"
#include "witness/trace/scan.h"

enum {
    MOST_PROCESSES_OF_A_RUN = 1000000
};

const char *recording_file(Arena *arena, const char *path, uint32_t process) {
    return process ? arena_printf(arena, "%s.%u", path, process) : path;
}

const WireHeader *recording_map(const char *file, bool may_grow, size_t *size) {
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    WireHeader header;
    struct stat status;
    void *mapping = MAP_FAILED;
    if (descriptor >= 0 && read(descriptor, &header, sizeof header) == sizeof header &&
        fstat(descriptor, &status) == 0 && header.records_start >= sizeof header &&
        header.records_start <= header.records_end &&
        header.records_end <= (uint64_t)status.st_size) {
        *size = may_grow ? (size_t)status.st_size : header.records_end;
        mapping = mmap(NULL, *size, PROT_READ, MAP_SHARED, descriptor, 0);
        memory_or_exit(mapping == MAP_FAILED && errno == ENOMEM ? NULL : mapping);
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return mapping == MAP_FAILED ? NULL : mapping;
}

static bool collect_file(Arena *arena, const char *file, Recording *recording) {
    size_t size = 0;
    const WireHeader *mapped = recording_map(file, false, &size);
    unlink(file);
    if (mapped) {
        RecordedProcess process = {*mapped};
        process.records = (Records){(const uint8_t *)mapped + process.header.records_start,
                                    size - process.header.records_start, RECORDS_MAPPED};
        vec_push(arena, &recording->processes, process);
    }
    return mapped != NULL;
}

bool recording_collect(Arena *arena, const char *path, Recording *recording, Error *error) {
    if (!collect_file(arena, path, recording)) {
        return fail(error, "%s: the program removed or damaged its trace", recording->name);
    }
    uint32_t others = recording->processes.items[0].header.other_processes;
    for (uint32_t i = 1; i <= others && i < MOST_PROCESSES_OF_A_RUN; i++) {
        recording->lost_count += !collect_file(arena, recording_file(arena, path, i), recording);
    }
    recording_name_processes(arena, recording);
    return true;
}

void recording_close(Recording *recording) {
    vec_each(process, &recording->processes) {
        if (process->records.form == RECORDS_MAPPED) {
            uint64_t start = process->header.records_start;
            munmap((void *)(process->records.data - start), start + process->records.size);
        }
    }
    recording->processes.count = 0;
}

void recording_name_processes(Arena *arena, Recording *recording) {
    Tally counts = {0};
    vec_each(process, &recording->processes) {
        RecordReader reader = {process->records};
        if (record_reader_next(&reader) && reader.record.kind == NOTE_PROGRAM) {
            size_t length = reader.record.size;
            process->name = (ProcessName){arena_strndup(arena, reader.text, length),
                                          ++*tally_of(arena, &counts, reader.text, length)};
        }
        record_reader_close(&reader);
    }
}

static void name_sites(const Recording *recording, const RecordedProcess *process, Trace *trace) {
    for (uint32_t i = 1; i < trace->sites.count; i++) {
        TraceSite *site = &trace->sites.items[i];
        if (recording->symbols) {
            site->frames = symbols_frames(recording->symbols,
                                          trace->modules.items[site->module].path, site->offset);
        } else if (i < process->frames.count) {
            site->frames = process->frames.items[i];
        }
    }
}

bool recording_read(Arena *arena, const Recording *recording, uint32_t process, Reading reading,
                    Trace *trace, Error *error) {
    const RecordedProcess *recorded = &recording->processes.items[process];
    *trace = (Trace){recorded->header, recorded->records, .end = recording->end,
                     .end_code = recording->end_code, .output = recording->output};
    if (!trace_scan(arena, recording->name, reading == READ_EVENTS, trace, error)) {
        return false;
    }
    // A command's only process needs no name.
    trace->process = recording->processes.count > 1 ? recorded->name : (ProcessName){0};
    name_sites(recording, recorded, trace);
    if (reading == READ_EVENTS) {
        trace_keep_events(arena, trace);
    }
    return true;
}

static unsigned rank_of(const Trace *trace, WireFault wanted, ProcessName planned) {
    bool is_planned = planned.program && trace->process.occurrence == planned.occurrence &&
                      same_string(trace->process.program, planned.program);
    bool has_threads = trace->threads.count > 1;
    if (trace->fault.kind && (trace->fault.kind == wanted || is_planned)) {
        return 4 + 2 * (trace->fault.kind == wanted) + is_planned;
    }
    return is_planned ? 3 : !has_threads ? 0 : trace->fault.kind && !wanted ? 2 : 1;
}

bool recording_read_principal(Arena *arena, const Recording *recording, WireFault wanted,
                              ProcessName planned, Trace *trace, Error *error) {
    uint32_t best = 0;
    unsigned best_rank = 0;
    bool done = true;
    for (uint32_t i = 0; done && recording->processes.count > 1 && i < recording->processes.count;
         i++) {
        Arena *scratch = arena_create();
        done = recording_read(scratch, recording, i, READ_OUTLINE, trace, error);
        if (done && rank_of(trace, wanted, planned) > best_rank) {
            best = i;
            best_rank = rank_of(trace, wanted, planned);
        }
        arena_destroy(scratch);
    }
    return done && recording_read(arena, recording, best, READ_EVENTS, trace, error);
}
