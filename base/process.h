// Running another program, from an argument vector and never through a shell.
//
// Invariant: when process_run returns, the process and its process group are gone.
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/text.h"

typedef enum {
    OUTPUT_CAPTURE,   // Into ProcessResult; more than `output_limit` bytes end the process.
    OUTPUT_KEEP_TAIL, // Both streams into ProcessResult.errors, which keeps only their end.
    OUTPUT_TO_STDERR, // Both streams to heddle's own standard error.
} ProcessOutput;

typedef enum {
    OVERSEE_WAIT,
    OVERSEE_ASK_TO_END, // With SIGTERM, to its group.
    OVERSEE_END,
} Oversight;

typedef struct {
    StringVec arguments;   // The first names the program, which is looked up in PATH.
    StringVec environment; // NAME=value, added to heddle's own.
    const char *directory; // NULL for the working directory.
    const char *input;     // A file for standard input; NULL for none.
    bool inherit_input;
    bool is_interactive;  // It handles Ctrl-C itself, so heddle goes on waiting.
    bool fixed_addresses; // Turn address space randomisation off, where that is allowed.
    ProcessOutput output;
    double timeout;      // In seconds. This limit and the next two are off when 0.
    size_t output_limit; // In bytes, for each stream.
    size_t memory_limit; // In bytes of address space.
    // Called whenever more has been captured of standard output; may be NULL.
    void (*listener)(void *context, const Text *output);
    // Called twenty times a second or more; may be NULL. It may wait on past the process's end.
    Oversight (*oversee)(void *context, bool has_ended);
    void *context;
} ProcessSpec;

typedef enum {
    PROCESS_EXITED,    // `code` is the exit status.
    PROCESS_SIGNALLED, // `code` is the signal.
    PROCESS_TIMED_OUT,
    PROCESS_TOO_MUCH_OUTPUT,
    PROCESS_INTERRUPTED, // heddle itself was told to stop.
} ProcessEnd;

typedef struct {
    ProcessEnd end;
    int code;
    Text output, errors;
} ProcessResult;

// Fails only if the program could not be started. May be called from several threads at once.
bool process_run(Arena *arena, const ProcessSpec *spec, ProcessResult *result, Error *error);

// A process that runs beside heddle, in a group of its own. The group goes when heddle does,
// however that goes, and the process also when the thread that started it does.
typedef struct {
    int pid; // 0 for none.
    int tie[2];
} Companion;

// `streams` become its input, output and errors.
bool process_start_on(Arena *arena, const ProcessSpec *spec, const int streams[3],
                      Companion *companion, Error *error);
// The same, with no input, and both other streams going to `output`.
bool process_start(Arena *arena, const ProcessSpec *spec, int output, Companion *companion,
                   Error *error);
// Ends its group, if it has been started.
void process_stop(Companion *companion);

bool process_succeeded(const ProcessResult *result);
// "exited with status 1", "was ended by SIGSEGV" and so on.
const char *process_describe_end(Arena *arena, ProcessEnd end, int code);
