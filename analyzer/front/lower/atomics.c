// Atomic operations: gcc's `__sync` and `__atomic` builtins, clang's `__c11_atomic` ones, and
// compound assignment to an `_Atomic` object.
#include <string.h>

#include "analyzer/front/lower/lowering.h"

typedef enum {
    FORM_LOAD,
    FORM_STORE,
    FORM_UPDATE,
    FORM_COMPARE_EXCHANGE, // The expected value is behind a pointer, and is updated on failure.
    FORM_COMPARE_AND_SWAP,
    FORM_FENCE,
    FORM_LOCK_FREE,
} Form;

enum {
    BY_POINTER = 1, // Values come and go through pointers.
    GIVES_NEW = 2,
    GIVES_SUCCESS = 4,
    ON_FLAG = 8,  // On one byte, with no value among the arguments.
    OF_ZERO = 16, // Stores zero.
    SCALES = 32,  // A pointer moves by elements.
};

typedef struct {
    const char *name; // `%s` stands for the name of an operator.
    Form form;
    uint8_t arguments;
    uint8_t order_argument; // Counted from 1, or 0 if `order` holds.
    uint8_t traits;
    MemoryOrder order;
} AtomicBuiltin;

static const AtomicBuiltin builtins[] = {
    {"__sync_fetch_and_%s", FORM_UPDATE, 2, 0, 0, ORDER_SEQUENTIAL},
    {"__sync_%s_and_fetch", FORM_UPDATE, 2, 0, GIVES_NEW, ORDER_SEQUENTIAL},
    {"__sync_lock_test_and_set", FORM_UPDATE, 2, 0, 0, ORDER_ACQUIRE},
    {"__sync_swap", FORM_UPDATE, 2, 0, 0, ORDER_SEQUENTIAL},
    {"__sync_lock_release", FORM_STORE, 1, 0, OF_ZERO, ORDER_RELEASE},
    {"__sync_bool_compare_and_swap", FORM_COMPARE_AND_SWAP, 3, 0, GIVES_SUCCESS, ORDER_SEQUENTIAL},
    {"__sync_val_compare_and_swap", FORM_COMPARE_AND_SWAP, 3, 0, 0, ORDER_SEQUENTIAL},
    {"__sync_synchronize", FORM_FENCE, 0, 0, 0, ORDER_SEQUENTIAL},
    {"__atomic_load_n", FORM_LOAD, 2, 2},
    {"__atomic_load", FORM_LOAD, 3, 3, BY_POINTER},
    {"__atomic_store_n", FORM_STORE, 3, 3},
    {"__atomic_store", FORM_STORE, 3, 3, BY_POINTER},
    {"__atomic_exchange_n", FORM_UPDATE, 3, 3},
    {"__atomic_exchange", FORM_UPDATE, 4, 4, BY_POINTER},
    {"__atomic_compare_exchange_n", FORM_COMPARE_EXCHANGE, 6, 5},
    {"__atomic_compare_exchange", FORM_COMPARE_EXCHANGE, 6, 5, BY_POINTER},
    {"__atomic_fetch_%s", FORM_UPDATE, 3, 3},
    {"__atomic_%s_fetch", FORM_UPDATE, 3, 3, GIVES_NEW},
    {"__atomic_test_and_set", FORM_UPDATE, 2, 2, ON_FLAG},
    {"__atomic_clear", FORM_STORE, 2, 2, ON_FLAG | OF_ZERO},
    {"__atomic_thread_fence", FORM_FENCE, 1, 1},
    {"__atomic_signal_fence", FORM_FENCE, 1, 0, 0, ORDER_RELAXED},
    {"__atomic_always_lock_free", FORM_LOCK_FREE, 1},
    {"__atomic_is_lock_free", FORM_LOCK_FREE, 1},
    {"__c11_atomic_init", FORM_STORE, 2, 0, 0, ORDER_RELAXED},
    {"__c11_atomic_load", FORM_LOAD, 2, 2},
    {"__c11_atomic_store", FORM_STORE, 3, 3},
    {"__c11_atomic_exchange", FORM_UPDATE, 3, 3},
    {"__c11_atomic_compare_exchange_strong", FORM_COMPARE_EXCHANGE, 5, 4},
    {"__c11_atomic_compare_exchange_weak", FORM_COMPARE_EXCHANGE, 5, 4},
    {"__c11_atomic_fetch_%s", FORM_UPDATE, 3, 3, SCALES},
    {"__c11_atomic_thread_fence", FORM_FENCE, 1, 1},
    {"__c11_atomic_signal_fence", FORM_FENCE, 1, 0, 0, ORDER_RELAXED},
    {"__c11_atomic_is_lock_free", FORM_LOCK_FREE, 1},
};

static const struct {
    const char *name;
    Operator operation;
} operators[] = {
    {"add", OPERATOR_ADD}, {"sub", OPERATOR_SUBTRACT}, {"and", OPERATOR_AND},
    {"or", OPERATOR_OR},   {"xor", OPERATOR_XOR},      {"nand", OPERATOR_NAND},
};

typedef struct {
    const AtomicBuiltin *builtin;
    Operator operation;
    const Node *call;
    Value *arguments; // Counted from 1, as the call's children are.
    Operand place;
    MemoryOrder order;
} AtomicCall;

// A name may end in the size of its operand, as `__sync_fetch_and_add_4` does.
static bool is_end_of_name(const char *rest) {
    return rest[0] == '\0' ||
           (rest[0] == '_' && rest[1] && rest[1 + strspn(rest + 1, "12468")] == '\0');
}

static bool matches(const char *pattern, const char *name, Operator *operation) {
    size_t prefix = strcspn(pattern, "%");
    if (strncmp(pattern, name, prefix) != 0) {
        return false;
    }
    *operation = OPERATOR_EXCHANGE;
    if (!pattern[prefix]) {
        return is_end_of_name(name + prefix);
    }
    const char *suffix = pattern + prefix + strlen("%s");
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (starts_with(name + prefix, operators[i].name)) {
            const char *rest = name + prefix + strlen(operators[i].name);
            *operation = operators[i].operation;
            return starts_with(rest, suffix) && is_end_of_name(rest + strlen(suffix));
        }
    }
    return false;
}

// The place that an argument points to, spelled as the user would name it.
static Operand pointee(Lowering *lowering, const AtomicCall *atomic, uint32_t argument) {
    const Node *node = atomic->call->children[argument];
    if (node->kind == NODE_LEAF && node_token(lowering, node) == TOKEN_IDENTIFIER) {
        const Meaning *meaning =
            scope_find(lowering->scopes, SPACE_ORDINARY, name_number(lowering, node->piece->token));
        node = meaning && meaning->stands_for ? meaning->stands_for : node;
    }
    bool is_address = node->kind == NODE_PREFIX && node_token(lowering, node) == TOKEN_AMPERSAND;
    Operand place = place_at(as_pointer(lowering, atomic->arguments[argument]),
                             is_address ? node->children[0]->range : node->range);
    place.is_spelled_by_address = !is_address;
    return place;
}

// The same, taken to have the type of the atomic object.
static Operand plain_copy(Lowering *lowering, const AtomicCall *atomic, uint32_t argument) {
    Operand place = pointee(lowering, atomic, argument);
    place.value =
        convert(lowering, place.value,
                make_pointer(lowering->types,
                             make_unqualified(lowering->types, operand_type(atomic->place))));
    return place;
}

static Value argument_value(Lowering *lowering, const AtomicCall *atomic, uint32_t argument) {
    unsigned traits = atomic->builtin->traits;
    if (traits & BY_POINTER) {
        return value_of(lowering, plain_copy(lowering, atomic, argument));
    }
    return convert(lowering,
                   traits & (ON_FLAG | OF_ZERO) ? int_value(lowering->builder, !(traits & OF_ZERO))
                                                : atomic->arguments[argument],
                   operand_type(atomic->place));
}

static Value access_atomically(Lowering *lowering, const AtomicCall *atomic, Opcode opcode,
                               const Value *values, uint32_t count) {
    Instruction *access = emit_access(lowering, opcode, atomic->place, values, count);
    access->order = atomic->order;
    access->operation = opcode == OP_ATOMIC_UPDATE ? atomic->operation : access->operation;
    return access->result;
}

// The value's bytes as an integer, which is how a compare-and-exchange compares them.
static Value bits_of(Lowering *lowering, Value value) {
    if (type_is_integer(value.type) || value.type->kind == TYPE_POINTER) {
        return value;
    }
    const Type *integer = integer_of_size(lowering->types, type_size(value.type), false);
    if (!integer) {
        return emit_unknown(lowering->builder, "comparing atomic objects of this size",
                            basic(lowering, BASIC_INT), &value, 1);
    }
    return emit_load(lowering->builder, convert(lowering, as_place(lowering, plain(value)).value,
                                                make_pointer(lowering->types, integer)));
}

static Value same_bits(Lowering *lowering, Value left, Value right) {
    left = bits_of(lowering, left);
    return apply_binary(lowering, OPERATOR_EQUAL, left, bits_of(lowering, right));
}

static Value lower_compare_exchange(Lowering *lowering, const AtomicCall *atomic) {
    Operand expected = plain_copy(lowering, atomic, 2);
    Value first = value_of(lowering, expected);
    Value values[2] = {first, argument_value(lowering, atomic, 3)};
    Value old = access_atomically(lowering, atomic, OP_COMPARE_EXCHANGE, values, 2);
    Value succeeded = same_bits(lowering, old, values[0]);
    BlockId failed = new_block(lowering->builder);
    BlockId after = new_block(lowering->builder);
    emit_branch(lowering->builder, succeeded, after, failed);
    switch_to_block(lowering->builder, failed);
    assign(lowering, expected, old);
    fall_into(lowering->builder, after);
    return convert(lowering, succeeded, basic(lowering, BASIC_BOOL));
}

static Value lower_compare_and_swap(Lowering *lowering, const AtomicCall *atomic) {
    Value expected = argument_value(lowering, atomic, 2);
    Value values[2] = {expected, argument_value(lowering, atomic, 3)};
    Value old = access_atomically(lowering, atomic, OP_COMPARE_EXCHANGE, values, 2);
    return atomic->builtin->traits & GIVES_SUCCESS
               ? convert(lowering, same_bits(lowering, old, values[0]), basic(lowering, BASIC_BOOL))
               : old;
}

// The operand by which a pointer is moved, in bytes.
static Value pointer_step(Lowering *lowering, const Type *pointer, Value count, bool scales) {
    count = convert(lowering, count, basic(lowering, lowering->types->target->difference_type));
    return scales
               ? emit_binary(lowering->builder, OPERATOR_MULTIPLY, count,
                             convert(lowering, size_of_type(lowering, pointer->target), count.type))
               : count;
}

static Value updated_value(Lowering *lowering, Operator operation, Value old, Value operand) {
    Value number = old.type->kind == TYPE_POINTER ? convert(lowering, old, operand.type) : old;
    Value result = apply_binary(lowering, operation == OPERATOR_NAND ? OPERATOR_AND : operation,
                                number, operand);
    return convert(lowering,
                   operation == OPERATOR_NAND ? apply_unary(lowering, TOKEN_TILDE, result) : result,
                   old.type);
}

static Value lower_update(Lowering *lowering, const AtomicCall *atomic) {
    unsigned traits = atomic->builtin->traits;
    const Type *type = operand_type(atomic->place);
    bool moves_pointer = type->kind == TYPE_POINTER && atomic->operation != OPERATOR_EXCHANGE;
    Value operand = moves_pointer
                        ? pointer_step(lowering, type, atomic->arguments[2], traits & SCALES)
                        : argument_value(lowering, atomic, 2);
    Value old = access_atomically(lowering, atomic, OP_ATOMIC_UPDATE, &operand, 1);
    if (traits & BY_POINTER) {
        assign(lowering, plain_copy(lowering, atomic, 3), old);
        return void_value(lowering->builder);
    }
    if (traits & ON_FLAG) {
        return convert(lowering, old, basic(lowering, BASIC_BOOL));
    }
    return traits & GIVES_NEW ? updated_value(lowering, atomic->operation, old, operand) : old;
}

static Value lower_access(Lowering *lowering, AtomicCall *atomic) {
    atomic->place = pointee(lowering, atomic, 1);
    if (atomic->builtin->traits & ON_FLAG) {
        atomic->place.value =
            convert(lowering, atomic->place.value,
                    make_pointer(lowering->types, basic(lowering, BASIC_UNSIGNED_CHAR)));
    }
    const Type *type = operand_type(atomic->place);
    if (!type_is_complete(type) || type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
        return ill_typed(lowering, "an atomic operation on this type", lowering->types->opaque,
                         &atomic->place.value, 1);
    }
    Value value;
    switch (atomic->builtin->form) {
    case FORM_LOAD:
        value = access_atomically(lowering, atomic, OP_LOAD, NULL, 0);
        return atomic->builtin->traits & BY_POINTER
                   ? convert(lowering, assign(lowering, plain_copy(lowering, atomic, 2), value),
                             basic(lowering, BASIC_VOID))
                   : value;
    case FORM_STORE:
        value = argument_value(lowering, atomic, 2);
        return access_atomically(lowering, atomic, OP_STORE, &value, 1);
    case FORM_COMPARE_EXCHANGE:
        return lower_compare_exchange(lowering, atomic);
    case FORM_COMPARE_AND_SWAP:
        return lower_compare_and_swap(lowering, atomic);
    default:
        return lower_update(lowering, atomic);
    }
}

static Value lower_atomic_call(Lowering *lowering, AtomicCall *atomic) {
    const AtomicBuiltin *builtin = atomic->builtin;
    require_arguments(lowering, atomic->call, builtin->arguments);
    atomic->arguments = arena_array(lowering->scratch, Value, atomic->call->count);
    for (uint32_t i = 1; i < atomic->call->count; i++) {
        atomic->arguments[i] = lower_value(lowering, atomic->call->children[i]);
    }
    atomic->order = builtin->order;
    if (builtin->order_argument) {
        Value order = atomic->arguments[builtin->order_argument];
        bool is_known = order.kind == VALUE_INTEGER && order.integer >= __ATOMIC_RELAXED &&
                        order.integer <= __ATOMIC_SEQ_CST;
        atomic->order = is_known ? ORDER_RELAXED + (MemoryOrder)order.integer : ORDER_SEQUENTIAL;
    }
    if (builtin->form == FORM_FENCE) {
        emit(lowering->builder, OP_FENCE, NULL, NULL, 0)->order = atomic->order;
        return void_value(lowering->builder);
    }
    if (builtin->form == FORM_LOCK_FREE) {
        return convert(lowering,
                       apply_binary(lowering, OPERATOR_LESS_EQUAL, atomic->arguments[1],
                                    int_value(lowering->builder, sizeof(int64_t))),
                       basic(lowering, BASIC_BOOL));
    }
    return lower_access(lowering, atomic);
}

bool lower_atomic_builtin(Lowering *lowering, const char *name, const Node *call, Value *result) {
    AtomicCall atomic = {.call = call};
    for (size_t i = 0; name[0] == '_' && i < COUNT_OF(builtins); i++) {
        if (matches(builtins[i].name, name, &atomic.operation)) {
            atomic.builtin = &builtins[i];
            *result = lower_atomic_call(lowering, &atomic);
            return true;
        }
    }
    return false;
}

static Value update_by_retrying(Lowering *lowering, const AtomicCall *atomic, Value operand,
                                Value *old) {
    BlockId retry = new_block(lowering->builder);
    BlockId after = new_block(lowering->builder);
    fall_into(lowering->builder, retry);
    *old = value_of(lowering, atomic->place);
    Value updated =
        convert(lowering, apply_binary(lowering, atomic->operation, *old, operand), old->type);
    Value seen =
        access_atomically(lowering, atomic, OP_COMPARE_EXCHANGE, (Value[]){*old, updated}, 2);
    emit_branch(lowering->builder, same_bits(lowering, seen, *old), after, retry);
    switch_to_block(lowering->builder, after);
    return updated;
}

Value update_atomically(Lowering *lowering, Operand place, Operator operation, Value value,
                        Value *old) {
    AtomicCall atomic = {.operation = operation, .place = place, .order = ORDER_SEQUENTIAL};
    const Type *type = operand_type(place);
    bool adds = operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT;
    bool is_bitwise = operation >= OPERATOR_AND && operation <= OPERATOR_XOR;
    bool is_direct =
        type->kind == TYPE_POINTER ? adds : type->kind == TYPE_INTEGER && (adds || is_bitwise);
    if (!is_direct || !type_is_integer(value.type)) {
        return update_by_retrying(lowering, &atomic, value, old);
    }
    value = type->kind == TYPE_POINTER ? pointer_step(lowering, type, value, true)
                                       : convert(lowering, value, type);
    *old = access_atomically(lowering, &atomic, OP_ATOMIC_UPDATE, &value, 1);
    return updated_value(lowering, operation, *old, value);
}
