// The choice among functions that <tgmath.h> asks for: through `__builtin_tgmath` under gcc, and
// through the `overloadable` attribute under clang.
#include "analyzer/front/lower/lowering.h"

enum {
    LOSSY = 100,
    IMPOSSIBLE = 100000
};

static unsigned conversion_cost(const Lowering *lowering, const Type *from, const Type *to) {
    from = promoted_type(lowering->types, from);
    if (type_same(from, to)) {
        return 0;
    }
    if (!type_is_arithmetic(from) || !type_is_arithmetic(to) || type_is_integer(to)) {
        return LOSSY;
    }
    const Type *from_part = from->kind == TYPE_COMPLEX ? from->target : from;
    const Type *to_part = to->kind == TYPE_COMPLEX ? to->target : to;
    unsigned rank =
        type_is_integer(from_part) ? basic(lowering, BASIC_DOUBLE)->rank : from_part->rank;
    if (to_part->rank < rank || (from->kind == TYPE_COMPLEX && to->kind != TYPE_COMPLEX)) {
        return LOSSY;
    }
    return 1 + 2 * (to_part->rank - rank) + (to->kind == TYPE_COMPLEX);
}

static unsigned call_cost(const Lowering *lowering, const Type *function,
                          const ValueVec *arguments) {
    if (function->parameters.count != arguments->count) {
        return IMPOSSIBLE;
    }
    unsigned cost = 0;
    for (uint32_t i = 0; i < arguments->count; i++) {
        cost += conversion_cost(lowering, arguments->items[i].type, function->parameters.items[i]);
    }
    return cost;
}

Value choose_overload(const Lowering *lowering, const ValueVec *functions,
                      const ValueVec *arguments) {
    Value best = functions->items[0];
    vec_each(function, functions) {
        if (call_cost(lowering, function->type->target, arguments) <
            call_cost(lowering, best.type->target, arguments)) {
            best = *function;
        }
    }
    return best;
}

ValueVec overloads_of(Lowering *lowering, uint32_t token) {
    ValueVec functions = {0};
    const Meaning *meaning =
        scope_find(lowering->scopes, SPACE_ORDINARY, name_number(lowering, token));
    for (; meaning && meaning->kind == MEANS_FUNCTION &&
           attribute_find(&lowering->module->functions.items[meaning->index].attributes,
                          "overloadable");
         meaning = meaning->shadowed) {
        vec_push(lowering->scratch, &functions,
                 function_address(lowering, (FunctionId){meaning->index}));
    }
    return functions;
}
