// The external names that each unit defines and uses, as an object file would list them.
#pragma once

#include "analyzer/front/link/strength.h"
#include "analyzer/front/module.h"

typedef struct {
    uint32_t name, unit;
    Strength strength;
} Export;

typedef Vec(Export) ExportVec;

typedef struct {
    uint32_t name;
    bool is_system; // Declared in a system header, so that a library is there to define it.
} Import;

typedef struct {
    ExportVec exports;
    Vec(Import) imports; // What it uses, and does not define strongly.
    bool has_main, has_code, has_constructor;
} UnitNames;

typedef struct {
    UnitNames *units;
    Vec(ExportVec) by_name; // In the order of the units.
} Exports;

Exports exports_list(Arena *arena, const Module *modules, uint32_t count);
