#include "analyzer/front/link/link.h"

#include <string.h>

#include "analyzer/front/link/records.h"
#include "analyzer/front/link/strength.h"
#include "analyzer/ir/attributes.h"

// A function or a global of one module.
typedef struct Symbol {
    Function *function;
    Global *global;
    uint32_t module;
    const char *external_name; // NULL unless it has external linkage.
    Strength strength;
    struct Symbol *alias;    // What an `alias` attribute makes it stand for, or NULL.
    struct Symbol *resolved; // What uses of it refer to.
    bool is_kept;
    uint32_t index; // In the program, if it is kept.
} Symbol;

typedef struct {
    Symbol *functions, *globals;
} ModuleSymbols;

typedef Vec(Symbol *) SymbolVec;

typedef struct {
    Arena *arena;
    ModuleSymbols *modules;
    SymbolVec all;
    SymbolVec pending; // Kept, but not yet searched for what they refer to.
} Linker;

static Symbol function_symbol(Function *function) {
    return (Symbol){.function = function,
                    .external_name =
                        function->linkage == LINKAGE_EXTERNAL ? function->symbol : NULL,
                    .strength = function_strength(function)};
}

static Symbol global_symbol(Global *global) {
    return (Symbol){.global = global,
                    .external_name = global->linkage == LINKAGE_EXTERNAL ? global->symbol : NULL,
                    .strength = global_strength(global)};
}

static AttributeVec *attributes_of(const Symbol *symbol) {
    return symbol->function ? &symbol->function->attributes : &symbol->global->attributes;
}

static bool is_named(const Symbol *symbol, const char *quoted) {
    const char *name = symbol->function                          ? symbol->function->symbol
                       : symbol->global->kind == GLOBAL_VARIABLE ? symbol->global->symbol
                                                                 : NULL;
    return name && strlen(quoted) == strlen(name) + 2 &&
           strncmp(quoted + 1, name, strlen(name)) == 0;
}

static void find_aliases(Symbol *symbols, uint32_t count) {
    for (Symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        const Attribute *alias = attribute_find(attributes_of(symbol), "alias");
        for (uint32_t i = 0; alias && alias->arguments.count && i < count && !symbol->alias; i++) {
            if (symbols[i].strength > STRENGTH_DECLARED &&
                is_named(&symbols[i], alias->arguments.items[0])) {
                symbol->alias = symbols[i].alias ? symbols[i].alias : &symbols[i];
                symbol->strength =
                    attribute_find(attributes_of(symbol), "weak") ? STRENGTH_WEAK : STRENGTH_STRONG;
            }
        }
    }
}

static void add_module(Linker *linker, Module *module, uint32_t index) {
    uint32_t count = module->functions.count + module->globals.count;
    Symbol *symbols = arena_array(linker->arena, Symbol, count);
    ModuleSymbols *own = &linker->modules[index];
    *own = (ModuleSymbols){symbols, symbols + module->functions.count};
    for (uint32_t i = 0; i < count; i++) {
        symbols[i] = i < module->functions.count
                         ? function_symbol(&module->functions.items[i])
                         : global_symbol(&module->globals.items[i - module->functions.count]);
        symbols[i].module = index;
        vec_push(linker->arena, &linker->all, &symbols[i]);
    }
    find_aliases(own->functions, module->functions.count);
    find_aliases(own->globals, module->globals.count);
}

static bool is_better(const Symbol *symbol, const Symbol *best) {
    if (symbol->strength != best->strength) {
        return symbol->strength > best->strength;
    }
    if (symbol->function) {
        return symbol->strength == STRENGTH_DECLARED && symbol->function->type->has_prototype &&
               !best->function->type->has_prototype;
    }
    return symbol->strength != STRENGTH_STRONG && symbol->strength != STRENGTH_WEAK &&
           type_size(symbol->global->type) > type_size(best->global->type);
}

// Functions and variables are resolved apart, so that a clash can't turn one into the other.
static void resolve(Linker *linker, bool are_functions) {
    Interner names = {0};
    SymbolVec best = {0};
    vec_each(each, &linker->all) {
        Symbol *symbol = *each;
        if (symbol->external_name && (symbol->function != NULL) == are_functions) {
            symbol->index = intern_string(linker->arena, &names, symbol->external_name);
            if (symbol->index >= best.count) {
                vec_push(linker->arena, &best, symbol);
            } else if (is_better(symbol, best.items[symbol->index])) {
                best.items[symbol->index] = symbol;
            }
        }
    }
    vec_each(each, &linker->all) {
        Symbol *symbol = *each;
        if ((symbol->function != NULL) == are_functions) {
            bool is_own =
                !symbol->external_name || symbol->strength == STRENGTH_STRONG || !best.items;
            Symbol *chosen = is_own ? symbol : best.items[symbol->index];
            symbol->resolved = chosen->alias ? chosen->alias : chosen;
        }
    }
}

static void keep(Linker *linker, Symbol *symbol) {
    if (!symbol->is_kept) {
        symbol->is_kept = true;
        vec_push(linker->arena, &linker->pending, symbol);
    }
}

typedef void ValueVisitor(Linker *linker, Value *value, Symbol *target);

static void visit_value(Linker *linker, const Symbol *user, Value *value, ValueVisitor *visit) {
    const ModuleSymbols *own = &linker->modules[user->module];
    if (value->kind == VALUE_FUNCTION) {
        visit(linker, value, own->functions[value->function.index].resolved);
    } else if (value->kind == VALUE_GLOBAL) {
        visit(linker, value, own->globals[value->global.index].resolved);
    }
}

static void visit_references(Linker *linker, const Symbol *user, ValueVisitor *visit) {
    if (user->global) {
        vec_each(initial, &user->global->initial) {
            visit_value(linker, user, &initial->value, visit);
        }
        return;
    }
    vec_each(block, &user->function->blocks) {
        vec_each(instruction, &block->instructions) {
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                visit_value(linker, user, &instruction->operands[i], visit);
            }
        }
    }
}

static void keep_target(Linker *linker, Value *value, Symbol *target) {
    (void)value;
    keep(linker, target);
}

static void renumber(Linker *linker, Value *value, Symbol *target) {
    (void)linker;
    if (target->function) {
        value->function.index = target->index;
    } else {
        value->global.index = target->index;
    }
}

static bool is_root(const Symbol *symbol, const Module *module) {
    if (symbol->resolved != symbol || symbol->strength == STRENGTH_DECLARED) {
        return false;
    }
    if (module->is_borrowed) {
        return symbol->function && function_runs_unasked(symbol->function);
    }
    return symbol->function ? !symbol->function->is_system
                            : symbol->global->kind == GLOBAL_VARIABLE && !symbol->global->is_system;
}

// A declaration in another unit may be the only one that carries an annotation.
static void inherit_attributes(Arena *arena, const Symbol *symbol) {
    AttributeVec *kept = attributes_of(symbol->resolved);
    vec_each(attribute, attributes_of(symbol)) {
        if (attribute_is_annotation(attribute->name) ||
            (symbol->strength == STRENGTH_DECLARED && !attribute_find(kept, attribute->name))) {
            attributes_merge(arena, kept, &(AttributeVec){attribute, 1});
        }
    }
}

static void add_to_program(Arena *arena, const Symbol *symbol, Program *program) {
    if (symbol->function) {
        symbol->function->unit = symbol->module;
        attributes_respell(arena, symbol->function);
        vec_push(arena, &program->functions, *symbol->function);
    } else {
        symbol->global->unit = symbol->module;
        vec_push(arena, &program->globals, *symbol->global);
    }
}

void link_modules(Arena *arena, Module *modules, uint32_t count, Program *program) {
    link_records(arena, modules, count, program);
    Linker linker = {.arena = arena_create()};
    linker.modules = arena_array(linker.arena, ModuleSymbols, count);
    for (uint32_t i = 0; i < count; i++) {
        add_module(&linker, &modules[i], i);
    }
    resolve(&linker, true);
    resolve(&linker, false);
    vec_each(symbol, &linker.all) {
        if (is_root(*symbol, &modules[(*symbol)->module])) {
            keep(&linker, *symbol);
        } else if ((*symbol)->resolved != *symbol) {
            inherit_attributes(arena, *symbol);
        }
    }
    while (linker.pending.count) {
        visit_references(&linker, vec_pop(&linker.pending), keep_target);
    }
    uint32_t counts[2] = {0};
    vec_each(symbol, &linker.all) {
        if ((*symbol)->is_kept) {
            (*symbol)->index = counts[(*symbol)->function != NULL]++;
        }
    }
    vec_each(symbol, &linker.all) {
        if ((*symbol)->is_kept) {
            visit_references(&linker, *symbol, renumber);
            add_to_program(arena, *symbol, program);
        }
    }
    arena_destroy(linker.arena);
}
