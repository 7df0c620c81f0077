// Function definitions: parameters, in either style, and the body.
#include "analyzer/front/lower/lowering.h"
#include "analyzer/ir/normalize.h"

static void bind_parameter(Lowering *lowering, uint32_t index, const Declared *parameter) {
    const Type *type = make_decayed(lowering->types, parameter->type);
    Local *local = &lowering->builder->draft.locals.items[index];
    *local = (Local){
        .type = type, .alignment = type_alignment(type), .attributes = parameter->attributes.list};
    if (type->kind == TYPE_VOID || (!type_is_complete(type) && !lowering->lacks_headers)) {
        reject(lowering, "a parameter has an incomplete type");
    }
    if (parameter->name) {
        local->name = kept_name(lowering, parameter->name);
        local->at = origin_location(lowering->origins, one_token(parameter->name));
        scope_declare(lowering->scopes, SPACE_ORDINARY, name_number(lowering, parameter->name),
                      (Meaning){.kind = MEANS_LOCAL, .index = index});
    }
}

static void retype_old_style_parameters(Lowering *lowering, const Node *declaration) {
    const Specifiers *specifiers = specifiers_of(declaration);
    const Type *base = specified_type(lowering, specifiers, false);
    for (uint32_t i = 1; i < declaration->count; i++) {
        Declared parameter = read_declarator(lowering, specifiers, base, declaration->children[i]);
        const Meaning *listed =
            scope_find(lowering->scopes, SPACE_ORDINARY, name_number(lowering, parameter.name));
        if (!listed || listed->kind != MEANS_LOCAL) {
            reject(lowering, "a declaration before the body names no parameter");
        }
        bind_parameter(lowering, listed->index, &parameter);
    }
}

// Parameters are read a second time, because the lengths of their arrays are now evaluated.
static uint32_t bind_parameters(Lowering *lowering, const Declared *declared) {
    const Node *list = declared->function;
    uint32_t count =
        declared->type->has_prototype ? declared->type->parameters.count : list->count - 1;
    for (uint32_t i = 0; i < count; i++) {
        new_local(lowering->builder, (Local){.type = basic(lowering, BASIC_INT)});
    }
    for (uint32_t i = 0; i < count; i++) {
        Declared parameter = read_parameter(lowering, list->children[i + 1]);
        bind_parameter(lowering, i, &parameter);
    }
    const Fragment *old_style = declared->extras->old_style_declarations;
    for (uint32_t i = 0; old_style && i < old_style->block->count; i++) {
        retype_old_style_parameters(lowering, old_style->block->children[i]);
    }
    return count;
}

static void return_at_end(Lowering *lowering) {
    run_cleanups(lowering, NULL);
    Value zero = int_value(lowering->builder, 0);
    bool gives_zero =
        same_string(lowering->body.name, "main") && type_same(lowering->body.result, zero.type);
    emit_return(lowering->builder, gives_zero ? zero : void_value(lowering->builder));
}

// Whether a header only speeds up or fortifies a library's function, which is better known by its
// name. An .i file without line markers does not tell which headers are the system's.
static bool is_library_shortcut(const Lowering *lowering, const Declared *declared,
                                const Function *function) {
    bool is_unmarked = lowering->stream->tokens.items[declared->name].file == 0;
    return function->is_inline_only &&
           (token_is_system(lowering->stream, declared->name) ||
            (is_unmarked && attribute_find(&function->attributes, "nothrow")));
}

// An old-style definition leaves a fitting prototype in force.
static const Type *defined_type(const Type *so_far, const Type *defined, uint32_t parameter_count) {
    bool keeps_prototype = !defined->has_prototype && so_far->parameters.count == parameter_count &&
                           type_same(so_far->target, defined->target);
    return keeps_prototype ? so_far : defined;
}

void lower_definition(Lowering *lowering, const Node *definition, FunctionId *id) {
    const Specifiers *specifiers = specifiers_of(definition);
    Declared declared = read_declarator(
        lowering, specifiers, specified_type(lowering, specifiers, false), definition->children[1]);
    if (declared.type->kind != TYPE_FUNCTION || !declared.function) {
        reject(lowering, "a body follows what is no function");
    }
    bool was_declared = lowering->linked[name_number(lowering, declared.name)] != NULL;
    FunctionId declared_id = declare_function(lowering, &declared);
    Function *function = &lowering->module->functions.items[declared_id.index];
    if (was_declared && is_library_shortcut(lowering, &declared, function)) {
        return;
    }
    if (function->is_defined && !attribute_find(&function->attributes, "gnu_inline")) {
        give_up(lowering->failure, declared.name, "it is defined twice");
    }
    *id = declared_id;
    function->at = origin_location(lowering->origins, one_token(declared.name));
    function->is_system = token_is_system(lowering->stream, declared.name);
    *lowering->builder = builder_create(lowering->scratch, lowering->types, lowering->origins,
                                        one_token(declared.name));
    lowering->body = (Body){.name = function->name, .result = declared.type->target};
    scope_open(lowering->scopes);
    uint32_t parameter_count = bind_parameters(lowering, &declared);
    const Node *body = definition->children[2];
    lower_items(lowering, body);
    lowering->builder->here = one_token(body->range.last);
    return_at_end(lowering);
    finish_jumps(lowering);
    scope_close(lowering->scopes);

    function = &lowering->module->functions.items[declared_id.index];
    function->type = defined_type(function->type, declared.type, parameter_count);
    function->parameter_count = parameter_count;
    function->is_defined = true;
    function->is_skipped = false;
    function_normalize(lowering->keep, lowering->scratch, &lowering->builder->draft, function);
}
