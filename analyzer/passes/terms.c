#include "analyzer/passes/terms.h"

enum {
    SMALLEST_POINTER = 4
};

static bool is_quantity(const Type *type) {
    static const char *const names[] = {"size_t", "ssize_t", "off_t",
                                        "time_t", "int64_t", "uint64_t"};
    for (size_t i = 0; type->alias && i < COUNT_OF(names); i++) {
        if (type_has_alias(type, names[i])) {
            return true;
        }
    }
    return false;
}

static bool can_hold_pointer(const Type *type) {
    if (type->kind == TYPE_INTEGER && !is_quantity(type)) {
        // Of the integers, only `long` and those above it are ever as wide as a pointer.
        return type_size(type) > SMALLEST_POINTER || type_has_alias(type, "uintptr_t") ||
               type_has_alias(type, "intptr_t") || type_has_alias(type, "pthread_t");
    }
    return type->kind == TYPE_POINTER || type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY;
}

static Term *add(TermMaker *maker, Term wanted) {
    Term *term = arena_copy(maker->arena, &wanted, sizeof wanted);
    term->index = maker->outline->terms.count;
    const Term *operands[] = {term->left, term->right};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (operands[i]) {
            term->block = operands[i]->block > term->block ? operands[i]->block : term->block;
            term->uses_parameter |= operands[i]->uses_parameter;
        }
    }
    if (!term->symbol) {
        term->symbol = symbol_new_local(maker->symbols);
    }
    vec_push(maker->arena, &maker->outline->terms, term);
    return term;
}

static const Symbol *symbol_of(Symbols *symbols, const Term *term) {
    const Symbol *left = term->left ? term->left->symbol : NULL;
    const Symbol *right = term->right ? term->right->symbol : NULL;
    switch (term->kind) {
    case TERM_CONSTANT:
        return symbol_make(symbols, SYMBOL_CONSTANT, term->number, NULL, NULL);
    case TERM_PARAMETER:
        return symbol_make(symbols, SYMBOL_PARAMETER, term->number, NULL, NULL);
    case TERM_GLOBAL:
        return symbol_make(symbols, SYMBOL_STATIC, term->number, NULL, NULL);
    case TERM_LIBRARY_OBJECT:
        return symbol_make(symbols, SYMBOL_STATIC, -(int64_t)KEY(term->library_object), NULL, NULL);
    case TERM_LOAD:
        return symbol_make(symbols, SYMBOL_LOAD, 0, left, NULL);
    case TERM_FIELD:
        return symbol_make(symbols, SYMBOL_OFFSET, term->number, left, NULL);
    case TERM_ELEMENT:
        return symbol_make(symbols, SYMBOL_ELEMENT, term->number, left, right);
    case TERM_OPERATION:
        return symbol_make(symbols, SYMBOL_OPERATION, term->operation, left, right);
    default:
        return NULL;
    }
}

static Term *pure(TermMaker *maker, Term wanted) {
    uint64_t kind = wanted.kind << 16 | wanted.operation << 1 | wanted.is_unsigned_comparison;
    void **slot =
        memo_slot(maker->scratch, &maker->pure, kind, (uint64_t)wanted.number, KEY(wanted.left),
                  KEY(wanted.right), KEY(wanted.field) | KEY(wanted.library_object));
    if (!*slot) {
        wanted.symbol = symbol_of(maker->symbols, &wanted);
        *slot = add(maker, wanted);
    }
    return *slot;
}

static Term typed(const TermMaker *maker, TermKind kind, const Type *type) {
    return (Term){
        .kind = kind,
        .block = maker->block,
        .may_point = !type || can_hold_pointer(type),
        .pointee = type && type->kind == TYPE_POINTER ? type->target : NULL,
    };
}

Term *term_new(TermMaker *maker, TermKind kind, const Type *type) {
    return add(maker, typed(maker, kind, type));
}

Term *term_constant(TermMaker *maker, int64_t number) {
    return pure(maker, (Term){.kind = TERM_CONSTANT, .number = number});
}

Term *term_address(TermMaker *maker, TermKind kind, uint32_t index, const Type *pointee) {
    return pure(maker,
                (Term){.kind = kind, .number = index, .may_point = true, .pointee = pointee});
}

Term *term_library_object(TermMaker *maker, const LibraryObject *object) {
    return pure(maker,
                (Term){.kind = TERM_LIBRARY_OBJECT, .library_object = object, .may_point = true});
}

Term *term_parameter(TermMaker *maker, uint32_t position, const Type *type) {
    Term wanted = typed(maker, TERM_PARAMETER, type);
    wanted.number = position;
    wanted.uses_parameter = true;
    return pure(maker, wanted);
}

Term *term_load(TermMaker *maker, Term *address, const Type *type) {
    Term wanted = typed(maker, TERM_LOAD, type);
    wanted.left = address;
    wanted.symbol = symbol_of(maker->symbols, &wanted);
    return add(maker, wanted);
}

Term *term_field(TermMaker *maker, Term *base, int64_t offset, const Field *field) {
    if (base->kind == TERM_CONSTANT) {
        return term_constant(maker, (int64_t)((uint64_t)base->number + (uint64_t)offset));
    }
    return pure(maker, (Term){.kind = TERM_FIELD,
                              .left = base,
                              .number = offset,
                              .field = field,
                              .pointee = field ? field->type : NULL,
                              .may_point = true});
}

Term *term_element(TermMaker *maker, Term *base, Term *index, const Type *element) {
    uint64_t stride = type_size(element);
    if (base->kind == TERM_CONSTANT && base->number == 0 && index->kind == TERM_CONSTANT) {
        return term_constant(maker, (int64_t)((uint64_t)index->number * stride));
    }
    return pure(maker, (Term){.kind = TERM_ELEMENT,
                              .left = base,
                              .right = index,
                              .number = stride ? (int64_t)stride : 1,
                              .field = base->field,
                              .pointee = element,
                              .may_point = true});
}

static bool fold_comparison(Operator operation, int order) {
    switch (operation) {
    case OPERATOR_EQUAL:
        return order == 0;
    case OPERATOR_NOT_EQUAL:
        return order != 0;
    case OPERATOR_LESS:
        return order < 0;
    case OPERATOR_LESS_EQUAL:
        return order <= 0;
    case OPERATOR_GREATER:
        return order > 0;
    default:
        return order >= 0;
    }
}

bool operation_fold(Operator operation, bool is_unsigned, int64_t left, int64_t right,
                    int64_t *result) {
    if (operator_is_comparison(operation)) {
        *result = fold_comparison(operation, is_unsigned ? COMPARE((uint64_t)left, (uint64_t)right)
                                                         : COMPARE(left, right));
        return true;
    }
    // Terms have no width, so only what every width agrees on is folded.
    bool is_small =
        left > -INT32_MAX && left < INT32_MAX && right > -INT32_MAX && right < INT32_MAX;
    if (!is_small) {
        return false;
    }
    switch (operation) {
    case OPERATOR_ADD:
        *result = left + right;
        return true;
    case OPERATOR_SUBTRACT:
        *result = left - right;
        return true;
    case OPERATOR_MULTIPLY:
        *result = left * right;
        return true;
    case OPERATOR_AND:
        *result = left & right;
        return true;
    case OPERATOR_OR:
        *result = left | right;
        return true;
    case OPERATOR_DIVIDE:
    case OPERATOR_REMAINDER:
        if (left < 0 || right <= 0) {
            return false;
        }
        *result = operation == OPERATOR_DIVIDE ? left / right : left % right;
        return true;
    default:
        return false;
    }
}

int64_t term_addend(const Term *term) {
    if (term->kind != TERM_OPERATION || term->operation > OPERATOR_SUBTRACT ||
        term->right->kind != TERM_CONSTANT || term->right->number == INT64_MIN) {
        return 0;
    }
    return term->operation == OPERATOR_ADD ? term->right->number : -term->right->number;
}

// Whether `left` `operation` `right` takes back the constant that `left` adds.
static bool undoes(Operator operation, const Term *left, const Term *right) {
    int64_t addend = term_addend(left);
    return addend && operation <= OPERATOR_SUBTRACT && right->kind == TERM_CONSTANT &&
           right->number == (operation == OPERATOR_ADD ? -addend : addend);
}

Term *term_operation(TermMaker *maker, Operator operation, Term *left, Term *right,
                     const Type *type) {
    if (undoes(operation, left, right)) {
        return left->left;
    }
    bool is_unsigned = operation >= OPERATOR_LESS && operation <= OPERATOR_GREATER_EQUAL &&
                       !(type->kind == TYPE_INTEGER && type->is_signed);
    int64_t folded;
    if (left->kind == TERM_CONSTANT && right->kind == TERM_CONSTANT &&
        operation_fold(operation, is_unsigned, left->number, right->number, &folded)) {
        return term_constant(maker, folded);
    }
    // Tagging and aligning keep a pointer; the difference of two pointers is none.
    bool keeps_pointer = operation == OPERATOR_ADD || operation == OPERATOR_AND ||
                         operation == OPERATOR_OR ||
                         (operation == OPERATOR_SUBTRACT && right->kind == TERM_CONSTANT);
    return pure(maker, (Term){.kind = TERM_OPERATION,
                              .operation = operation,
                              .is_unsigned_comparison = is_unsigned,
                              .left = left,
                              .right = right,
                              .may_point = keeps_pointer && left->may_point});
}

// `(struct item *)((char *)link - 8)` moves between fields, where other arithmetic stays in an
// array.
static Term *as_shift(TermMaker *maker, Term *term) {
    if (!term->right || term->right->kind != TERM_CONSTANT || !term->left->may_point ||
        term->right->number == 0 || term->right->number == INT64_MIN) {
        return term;
    }
    bool is_operation = term->kind == TERM_OPERATION;
    if ((term->kind == TERM_ELEMENT && term->number == 1) ||
        (is_operation && term->operation == OPERATOR_ADD)) {
        return term_field(maker, term->left, term->right->number, NULL);
    }
    if (is_operation && term->operation == OPERATOR_SUBTRACT) {
        return term_field(maker, term->left, -term->right->number, NULL);
    }
    return term;
}

static int64_t wrapped(int64_t number, const Type *type) {
    uint64_t size = type_size(type);
    if (size == 0 || size >= sizeof number) {
        return number;
    }
    uint64_t sign = (uint64_t)1 << (size * 8 - 1);
    uint64_t bits = (uint64_t)number & (sign * 2 - 1);
    return (int64_t)(type->is_signed ? (bits ^ sign) - sign : bits);
}

Term *term_convert(TermMaker *maker, Term *term, const Type *from, const Type *to) {
    if (to->kind == TYPE_BOOL) {
        return term_operation(maker, OPERATOR_NOT_EQUAL, term, term_constant(maker, 0), from);
    }
    if (to->kind == TYPE_FLOAT || from->kind == TYPE_FLOAT) {
        return term_new(maker, TERM_OPAQUE, to);
    }
    if (term->kind == TERM_CONSTANT) {
        return to->kind == TYPE_INTEGER ? term_constant(maker, wrapped(term->number, to)) : term;
    }
    if (to->kind == TYPE_POINTER && to->target->kind != TYPE_VOID && type_size(to->target) != 1) {
        term = as_shift(maker, term);
        term->cast_to = term->cast_to ? term->cast_to : to->target;
    }
    return term;
}

const Term *term_root(const Term *term) {
    while (term->kind == TERM_FIELD || term->kind == TERM_ELEMENT) {
        term = term->left;
    }
    return term;
}

const Term *term_without_fields(const Term *term) {
    while (term->kind == TERM_FIELD) {
        term = term->left;
    }
    return term;
}

int64_t event_step(const Event *event) {
    const Term *value = event->kind == EVENT_WRITE ? event->value : NULL;
    int64_t step = value ? term_addend(value) : 0;
    return step && value->left->kind == TERM_LOAD &&
                   value->left->left->symbol == event->address->symbol
               ? step
               : 0;
}

bool term_is_setting(const Term *term) {
    if (term->kind == TERM_OPERATION && term->right->kind == TERM_CONSTANT) {
        term = term->left;
    }
    return term->kind == TERM_LOAD && term->left->kind != TERM_LOCAL;
}

static Operator mirrored(Operator operation) {
    static const Operator mirrors[] = {
        [OPERATOR_EQUAL] = OPERATOR_EQUAL,  [OPERATOR_NOT_EQUAL] = OPERATOR_NOT_EQUAL,
        [OPERATOR_LESS] = OPERATOR_GREATER, [OPERATOR_LESS_EQUAL] = OPERATOR_GREATER_EQUAL,
        [OPERATOR_GREATER] = OPERATOR_LESS, [OPERATOR_GREATER_EQUAL] = OPERATOR_LESS_EQUAL,
    };
    return mirrors[operation];
}

Test test_negated(Test test) {
    static const Operator opposites[] = {
        [OPERATOR_EQUAL] = OPERATOR_NOT_EQUAL,    [OPERATOR_NOT_EQUAL] = OPERATOR_EQUAL,
        [OPERATOR_LESS] = OPERATOR_GREATER_EQUAL, [OPERATOR_LESS_EQUAL] = OPERATOR_GREATER,
        [OPERATOR_GREATER] = OPERATOR_LESS_EQUAL, [OPERATOR_GREATER_EQUAL] = OPERATOR_LESS,
    };
    test.operation = opposites[test.operation];
    return test;
}

static bool as_comparison(const Term *term, Test *test) {
    if (term->kind != TERM_OPERATION || !operator_is_comparison(term->operation) ||
        term->is_unsigned_comparison) {
        return false;
    }
    if (term->right->kind == TERM_CONSTANT) {
        *test = (Test){term->left, term->operation, term->right->number};
    } else if (term->left->kind == TERM_CONSTANT) {
        *test = (Test){term->right, mirrored(term->operation), term->left->number};
    } else {
        return false;
    }
    return true;
}

Test term_as_test(Term *condition) {
    Test test = {condition, OPERATOR_NOT_EQUAL, 0};
    Test inner;
    while (test.constant == 0 && test.operation <= OPERATOR_NOT_EQUAL &&
           as_comparison(test.subject, &inner)) {
        test = test.operation == OPERATOR_EQUAL ? test_negated(inner) : inner;
    }
    return test;
}

uint32_t call_symbols(const Event *call, const Symbol *symbols[MOST_CALL_SYMBOLS]) {
    uint32_t count = 0;
    for (; count < call->arguments.count && count < MOST_CALL_SYMBOLS; count++) {
        symbols[count] = call->arguments.items[count]->symbol;
    }
    return count;
}

const Symbol *symbol_at_call(const Outlines *outlines, const Event *call, const Symbol *symbol) {
    if (!symbol || symbol->is_static) {
        return symbol;
    }
    Symbols *symbols = outlines->symbols;
    void **slot = memo_slot(symbols->arena, &symbols->at_calls, KEY(call), KEY(symbol));
    if (!*slot) {
        const Symbol *arguments[MOST_CALL_SYMBOLS];
        *slot =
            (void *)symbol_substitute(symbols, symbol, arguments, call_symbols(call, arguments));
    }
    return *slot;
}
