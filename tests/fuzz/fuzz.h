// The fuzz targets: one function for each reader. docs/fuzzing.md describes them.
//
// Invariant: no input makes a target start a program or open a socket.
#pragma once

#include "analyzer/ir/ir.h"
#include "base/file.h"
#include "core/report.h"

// `arena` is destroyed after each input.
typedef void FuzzTarget(Arena *arena, FileContents input);

FuzzTarget fuzz_source, fuzz_trace, fuzz_schedule, fuzz_peers, fuzz_database, fuzz_config,
    fuzz_sarif, fuzz_lsp, fuzz_spin, fuzz_suppressions, fuzz_formula, fuzz_module, fuzz_edits,
    fuzz_reply, fuzz_graphs;

// Where the JSON of a trace starts; 0 in any other input.
size_t fuzz_description_start(FileContents input);
// Writes a file in the working directory, for a reader that takes a path. Returns `name`.
const char *fuzz_file(const char *name, FileContents contents);
// Reads one file of the working directory into the report's arena.
bool fuzz_load_program(const char *name, Program *program, Report *report);
// Renders the report in every format that needs no layout engine.
void fuzz_render(Report *report);
// Ends the run as a crash does, unless the promise holds.
void fuzz_require(bool holds, const char *complaint);
