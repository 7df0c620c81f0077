// The functions and static variables of a unit, and how their declarations add up.
#include "analyzer/front/lower/lowering.h"
#include "analyzer/ir/attributes.h"

Value function_address(Lowering *lowering, FunctionId id) {
    const Type *type = lowering->module->functions.items[id.index].type;
    return (Value){
        .kind = VALUE_FUNCTION, .type = make_pointer(lowering->types, type), .function = id};
}

Value global_address(Lowering *lowering, GlobalId id) {
    const Type *type = lowering->module->globals.items[id.index].type;
    return (Value){.kind = VALUE_GLOBAL, .type = make_pointer(lowering->types, type), .global = id};
}

GlobalId add_global(Lowering *lowering, Global global) {
    vec_push(lowering->keep, &lowering->module->globals, global);
    return (GlobalId){lowering->module->globals.count - 1};
}

static const char *symbol_of(Lowering *lowering, const Declared *declared, const char *so_far) {
    if (!declared->extras || !declared->extras->asm_label.first) {
        return so_far;
    }
    Text label = {.arena = lowering->keep};
    decode_strings(lowering, declared->extras->asm_label, &label);
    return text_string(&label);
}

// What the name is linked to already, or NULL.
static const Meaning *find_linked(Lowering *lowering, uint32_t token, MeaningKind kind) {
    const Meaning *known = lowering->linked[name_number(lowering, token)];
    if (known && known->kind != kind) {
        give_up(lowering->failure, token, "`%s` is declared as both a function and a variable",
                kept_name(lowering, token));
    }
    return known;
}

static void add_linked(Lowering *lowering, uint32_t token, Meaning meaning) {
    lowering->linked[name_number(lowering, token)] =
        arena_copy(lowering->scopes->arena, &meaning, sizeof meaning);
}

FunctionId declare_implicitly(Lowering *lowering, uint32_t name, const Type *type) {
    const Meaning *known = find_linked(lowering, name, MEANS_FUNCTION);
    if (known) {
        return (FunctionId){known->index};
    }
    FunctionId id = {lowering->module->functions.count};
    const char *text = kept_name(lowering, name);
    vec_push(
        lowering->keep, &lowering->module->functions,
        (Function){
            .name = text,
            .symbol = text,
            .type = type,
            .is_noreturn = is_known_noreturn(text),
            .is_system = token_is_system(lowering->stream, name) || starts_with(text, "__builtin_"),
            .at = origin_location(lowering->origins, one_token(name)),
        });
    add_linked(lowering, name, (Meaning){.kind = MEANS_FUNCTION, .index = id.index});
    return id;
}

// Whether a body would give the linker no definition, for all that this declaration says.
static bool is_inline_only(const Lowering *lowering, const Declared *declared) {
    bool is_gnu =
        lowering->types->target->gnu89_inline || has_attribute(&declared->attributes, "gnu_inline");
    return declared_with(declared, TOKEN_INLINE) && declared_with(declared, TOKEN_EXTERN) == is_gnu;
}

// Links the name to its overload of the declared type, or to nothing if that one is new.
static void select_overload(Lowering *lowering, const Declared *declared) {
    ValueVec overloads = overloads_of(lowering, declared->name);
    lowering->linked[name_number(lowering, declared->name)] = NULL;
    vec_each(overload, &overloads) {
        if (type_same(overload->type->target, declared->type)) {
            add_linked(lowering, declared->name,
                       (Meaning){.kind = MEANS_FUNCTION, .index = overload->function.index});
        }
    }
}

FunctionId declare_function(Lowering *lowering, const Declared *declared) {
    if (has_attribute(&declared->attributes, "overloadable")) {
        select_overload(lowering, declared);
    }
    uint32_t known_count = lowering->module->functions.count;
    FunctionId id = declare_implicitly(lowering, declared->name, declared->type);
    Function *function = &lowering->module->functions.items[id.index];
    if (!function->is_defined &&
        (declared->type->has_prototype || !function->type->has_prototype)) {
        function->type = declared->type;
    }
    if (declared_with(declared, TOKEN_STATIC)) {
        function->linkage = LINKAGE_INTERNAL;
        function->is_noreturn &= id.index < known_count;
    }
    bool may_stay_inline = id.index == known_count || function->is_inline_only ||
                           declared_with(declared, TOKEN_EXTERN);
    function->is_inline_only = may_stay_inline && function->linkage == LINKAGE_EXTERNAL &&
                               is_inline_only(lowering, declared);
    function->symbol = symbol_of(lowering, declared, function->symbol);
    function->is_noreturn |=
        declared_with(declared, TOKEN_NORETURN) || has_attribute(&declared->attributes, "noreturn");
    function->is_weak |= has_attribute(&declared->attributes, "weak");
    attributes_merge(lowering->keep, &function->attributes, &declared->attributes.list);
    scope_declare(lowering->scopes, SPACE_ORDINARY, name_number(lowering, declared->name),
                  (Meaning){.kind = MEANS_FUNCTION, .index = id.index});
    return id;
}

static GlobalId find_or_add_global(Lowering *lowering, const Declared *declared) {
    bool is_linked = lowering->scopes->depth == 0 || declared_with(declared, TOKEN_EXTERN);
    const Meaning *known = is_linked ? find_linked(lowering, declared->name, MEANS_GLOBAL) : NULL;
    if (known) {
        return (GlobalId){known->index};
    }
    const char *name = kept_name(lowering, declared->name);
    GlobalId id =
        add_global(lowering, (Global){.kind = is_linked ? GLOBAL_VARIABLE : GLOBAL_STATIC_LOCAL,
                                      .name = name,
                                      .symbol = name,
                                      .type = declared->type});
    if (is_linked) {
        add_linked(lowering, declared->name, (Meaning){.kind = MEANS_GLOBAL, .index = id.index});
    }
    return id;
}

GlobalId declare_global(Lowering *lowering, const Declared *declared) {
    GlobalId id = find_or_add_global(lowering, declared);
    Global *global = &lowering->module->globals.items[id.index];
    bool defines = declared->initializer || !declared_with(declared, TOKEN_EXTERN);
    if (declared->initializer && global->is_defined && !global->is_tentative) {
        give_up(lowering->failure, declared->name, "`%s` is defined twice", global->name);
    }
    if (!global->at.file || declared->initializer || (defines && !global->is_defined)) {
        global->at = origin_location(lowering->origins, one_token(declared->name));
        global->is_system = token_is_system(lowering->stream, declared->name);
    }
    if (!type_is_complete(global->type)) {
        global->type = declared->type;
    }
    if (declared_with(declared, TOKEN_STATIC)) {
        global->linkage = LINKAGE_INTERNAL;
    }
    global->is_tentative =
        !declared->initializer && (global->is_defined ? global->is_tentative : defines);
    global->is_defined |= defines;
    global->is_thread_local |= declared_with(declared, TOKEN_THREAD_LOCAL);
    global->is_weak |= has_attribute(&declared->attributes, "weak");
    global->symbol = symbol_of(lowering, declared, global->symbol);
    global->alignment = declared->attributes.alignment > global->alignment
                            ? declared->attributes.alignment
                            : global->alignment;
    attributes_merge(lowering->keep, &global->attributes, &declared->attributes.list);
    scope_declare(lowering->scopes, SPACE_ORDINARY, name_number(lowering, declared->name),
                  (Meaning){.kind = MEANS_GLOBAL, .index = id.index});
    return id;
}
