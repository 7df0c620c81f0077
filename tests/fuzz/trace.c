// Traces, through the detectors and prediction to a report. The checksum is put right first.
#include <string.h>

#include "jobs/dynamic.h"
#include "jobs/judge.h"
#include "tests/fuzz/fuzz.h"
#include "witness/trace/trace_file.h"

static const char name[] = "input.trace";

static void search(Arena *arena, FileContents file) {
    Report report = {arena};
    Recording recording;
    Error error;
    if (!recording_load(arena, fuzz_file(name, file), &recording, &(Target){0}, &error)) {
        return;
    }
    RunOptions options = {"out", .detector = file.size % (DETECTOR_ERASER + 1)};
    options.has_detector = options.detector != DETECTOR_HYBRID;
    AccessIndex accesses = {0};
    Prover prover = dynamic_prover(&report, NULL, &accesses, &options);
    prover.predicts_harm = true;
    if (judge_recording(&report, &recording, true, &error) &&
        dynamic_search(&prover, &(Launch){0}, &recording, &error) &&
        dynamic_finish(&prover, &options, &error)) {
        fuzz_render(&report);
    }
}

size_t fuzz_description_start(FileContents input) {
    static const char opening[] = "{\"program\":";
    const char *description = memmem(input.data, input.size, opening, sizeof opening - 1);
    return description ? (size_t)(description - input.data) : 0;
}

// So that a change may make the records or the description longer or shorter.
static void mend_sizes(FileContents file, WireHeader *header) {
    size_t start = fuzz_description_start(file);
    if (start) {
        header->records_end = start;
        header->description_size = file.size - start;
    }
}

void fuzz_trace(Arena *arena, FileContents input) {
    char *file = arena_copy(arena, input.data, input.size);
    WireHeader header;
    if (input.size >= sizeof header) {
        memcpy(&header, file, sizeof header);
        mend_sizes(input, &header);
        memcpy(file, &header, sizeof header);
        header.checksum = trace_file_checksum(file, input.size);
        memcpy(file, &header, sizeof header);
    }
    search(arena, (FileContents){file, input.size});
}
