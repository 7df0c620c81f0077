// One unit, lowered but not yet linked. Its ids index its own lists.
#pragma once

#include "analyzer/front/lower/types.h"
#include "analyzer/ir/ir.h"
#include "core/report.h"

typedef struct {
    Vec(Function) functions;
    Vec(Global) globals;
    Vec(Record *) records; // Each comes before those that are defined inside it.
    MutableTypeVec record_types;
    NoticeVec notices;
    uint32_t lines;
    bool is_read; // If not, a notice says why.
    // Another program has it too, and came first. Only what this one reaches of it is linked.
    bool is_borrowed;
} Module;
