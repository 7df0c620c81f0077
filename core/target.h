// PROGRAM: what to build, if anything, and how to run it. Traces and schedules store one.
#pragma once

#include "base/file.h"
#include "base/json.h"
#include "core/project/project.h"

enum {
    MOST_PROCESSES = 16 // With the main one.
};

// Another program, which runs in the same executable.
typedef struct {
    const char *name; // Letters, digits, `_` and `-`.
    Project project;
    StringVec arguments;
} TargetProcess;

typedef struct {
    bool is_modelled; // The program's sockets are those of runtime/net.
    bool is_shared;
    bool must_end;          // If `main` is left waiting for idle threads, that is a deadlock.
    StringVec peers;        // As the user gave them.
    FileContents cache;     // What stands in for them.
    const char *cache_path; // Where that is saved, or NULL.
} TargetNetwork;

typedef struct {
    const char *directory; // Resolved; the program runs here.
    Project project;       // May have no units.
    StringVec command;     // If it is empty, heddle builds the project and runs that.
    StringVec binaries; // With a command: the files built by `heddle cc` that it was seen to run.
    StringVec arguments;
    const char *input; // A file for standard input, or NULL.
    Vec(TargetProcess) processes;
    TargetNetwork network;
} Target;

static inline bool target_is_built_by_heddle(const Target *target) {
    return target->command.count == 0;
}

Target target_with_overlay(Arena *arena, const Target *target, const Overlay *overlay);

// How a stored file names a path: from the target's directory if it is below it.
const char *target_store_path(Arena *arena, const Target *target, const char *path);
const char *target_load_path(Arena *arena, const Target *target, const char *stored);

// `file` is where the JSON is kept.
json_object *target_to_json(Arena *arena, const Target *target, const char *file);
// A checkout moves, and so does a file within it. So if the program is not where the file says,
// it is looked for from the working directory, and from each folder above the file.
void target_from_json(JsonReader *reader, json_object *object, const char *file, Target *target);
// A source file or binary of the target that does not exist, or NULL.
const char *target_missing_file(const Target *target);
