// The programs that are measured: heddle's own, and those of an outside folder.
#pragma once

#include "core/project/project.h"
#include "tests/bench/measure.h"

typedef struct {
    const char *name, *directory;
    StringVec sources; // As `heddle check` takes them.
    Project project;
    bool runs;
    StringVec link_flags, arguments;
} Subject;

typedef struct {
    Arena *arena;
    const char *heddle, *scratch;
    const char *corpora; // May be NULL.
    Vec(Subject) subjects;
} Bench;

StringVec words_of(Arena *arena, const char *program, const char *rest);
void subjects_find(Bench *bench);
// At -O2, file by file.
Cost subject_compile(const Bench *bench, const Subject *subject, const StringVec *compiler);
// Returns the command that runs the program, which is empty if it does not build.
StringVec subject_build(const Bench *bench, const Subject *subject, StringVec compiler);
