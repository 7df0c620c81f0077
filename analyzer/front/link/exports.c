#include "analyzer/front/link/exports.h"

#include "base/map.h"
#include "base/text.h"

typedef struct {
    Arena *arena;
    Interner names;
    Exports exports;
    uint32_t unit;
    bool *is_function_used, *is_global_used;
} Lister;

static void mark_use(Lister *lister, const Value *value) {
    if (value->kind == VALUE_FUNCTION) {
        lister->is_function_used[value->function.index] = true;
    } else if (value->kind == VALUE_GLOBAL) {
        lister->is_global_used[value->global.index] = true;
    }
}

static void mark_uses(Lister *lister, const Module *module) {
    lister->is_function_used = arena_array(lister->arena, bool, module->functions.count);
    lister->is_global_used = arena_array(lister->arena, bool, module->globals.count);
    vec_each(global, &module->globals) {
        vec_each(initial, &global->initial) {
            mark_use(lister, &initial->value);
        }
    }
    vec_each(function, &module->functions) {
        vec_each(block, &function->blocks) {
            vec_each(instruction, &block->instructions) {
                for (uint32_t i = 0; i < instruction->operand_count; i++) {
                    mark_use(lister, &instruction->operands[i]);
                }
            }
        }
    }
}

static void add_name(Lister *lister, const char *symbol, Strength strength, bool is_used,
                     bool is_system) {
    Arena *arena = lister->arena;
    UnitNames *unit = &lister->exports.units[lister->unit];
    Export export = {intern_string(arena, &lister->names, symbol), lister->unit, strength};
    if (export.name == lister->exports.by_name.count) {
        vec_push(arena, &lister->exports.by_name, (ExportVec){0});
    }
    if (strength > STRENGTH_INLINE) {
        vec_push(arena, &unit->exports, export);
        vec_push(arena, &lister->exports.by_name.items[export.name], export);
    }
    if (is_used && strength < STRENGTH_STRONG) {
        vec_push(arena, &unit->imports, (Import){export.name, is_system});
    }
}

static Strength with_alias(Strength strength, const AttributeVec *attributes) {
    return !attribute_find(attributes, "alias") ? strength
           : attribute_find(attributes, "weak") ? STRENGTH_WEAK
                                                : STRENGTH_STRONG;
}

static void add_module(Lister *lister, const Module *module) {
    UnitNames *unit = &lister->exports.units[lister->unit];
    mark_uses(lister, module);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = &module->functions.items[i];
        Strength strength = with_alias(function_strength(function), &function->attributes);
        unit->has_constructor |= function_runs_unasked(function);
        if (function->linkage == LINKAGE_EXTERNAL) {
            unit->has_code |= strength > STRENGTH_INLINE;
            unit->has_main |= strength > STRENGTH_INLINE && same_string(function->name, "main");
            add_name(lister, function->symbol, strength, lister->is_function_used[i],
                     function->is_system);
        }
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const Global *global = &module->globals.items[i];
        if (global->linkage == LINKAGE_EXTERNAL && global->symbol) {
            add_name(lister, global->symbol,
                     with_alias(global_strength(global), &global->attributes),
                     lister->is_global_used[i], global->is_system);
        }
    }
}

Exports exports_list(Arena *arena, const Module *modules, uint32_t count) {
    Lister lister = {arena, .exports.units = arena_array(arena, UnitNames, count)};
    for (; lister.unit < count; lister.unit++) {
        add_module(&lister, &modules[lister.unit]);
    }
    return lister.exports;
}
