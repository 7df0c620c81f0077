// What one analysis has for the editor. A worker encodes it, and the server decodes it.
//
// Locations are in the text that was analysed. All strings but paths are valid UTF-8.
#pragma once

#include "base/file.h"
#include "core/variable.h"

typedef struct {
    Location at;
    const char *text;
} Remark;

typedef struct {
    Location at;
    const char *message;
    const char *code;        // A rule's id, or what kind of notice it is.
    const char *fingerprint; // Of a finding; NULL for a notice.
    bool is_doubtful;
    bool is_skip; // A notice that something was not read.
    Vec(Remark) related;
} Problem;

typedef Vec(Problem) ProblemVec;

// A variable as hover and code actions need it.
typedef struct {
    const char *name;
    const char *text; // Markdown that also reads well as plain text.
    uint32_t weight;  // Of several for one place, the heaviest has the most to tell.
    LocationVec uses; // With its declaration.
    AnnotationVec annotations;
} Portrait;

typedef struct {
    const char *failure; // Why there are no results, or NULL.
    uint64_t damage;     // As in Inspection.
    uint32_t skip_count;
    StringVec units, strays;
    StringVec log;
    ProblemVec problems;
    Vec(Portrait) portraits;
} Outcome;

FileContents outcome_encode(Arena *arena, Outcome *outcome);
// The outcome's strings point into `bytes`.
bool outcome_decode(Arena *arena, FileContents bytes, Outcome *outcome);
