#include "analyzer/passes/symbols.h"

enum {
    LARGEST_SYMBOL = 32
};

static const Symbol *intern(Symbols *symbols, Symbol wanted) {
    const Symbol *left = wanted.left;
    const Symbol *right = wanted.right;
    wanted.size = 1 + (left ? left->size : 0) + (right ? right->size : 0);
    if (wanted.size > LARGEST_SYMBOL) {
        return NULL;
    }
    wanted.is_static = wanted.kind != SYMBOL_PARAMETER && (!left || left->is_static) &&
                       (!right || right->is_static);
    void **slot = memo_slot(symbols->arena, &symbols->known, wanted.kind, (uint64_t)wanted.number,
                            KEY(left), KEY(right));
    if (!*slot) {
        *slot = arena_copy(symbols->arena, &wanted, sizeof wanted);
    }
    return *slot;
}

static const Symbol *shifted(Symbols *symbols, const Symbol *symbol, uint64_t distance) {
    int64_t total = (int64_t)(distance + (uint64_t)symbol_offset(symbol));
    const Symbol *base = symbol_base(symbol);
    if (!base || total == 0) {
        return base;
    }
    return intern(symbols, (Symbol){.kind = SYMBOL_OFFSET, .number = total, .left = base});
}

const Symbol *symbol_make(Symbols *symbols, SymbolKind kind, int64_t number, const Symbol *left,
                          const Symbol *right) {
    bool is_binary = kind == SYMBOL_ELEMENT || kind == SYMBOL_OPERATION;
    if ((kind >= SYMBOL_OFFSET && !left) || (is_binary && !right)) {
        return NULL;
    }
    if (kind == SYMBOL_OFFSET) {
        return shifted(symbols, left, (uint64_t)number);
    }
    Symbol wanted = {.kind = kind, .number = number, .left = left, .right = right};
    if (kind != SYMBOL_ELEMENT) {
        return intern(symbols, wanted);
    }
    if (right->kind == SYMBOL_CONSTANT) {
        return shifted(symbols, left, (uint64_t)right->number * (uint64_t)number);
    }
    wanted.left = symbol_base(left);
    return shifted(symbols, intern(symbols, wanted), (uint64_t)symbol_offset(left));
}

const Symbol *symbol_new_local(Symbols *symbols) {
    Symbol *symbol = arena_new(symbols->arena, Symbol);
    *symbol = (Symbol){.kind = SYMBOL_LOCAL, .size = 1, .number = symbols->local_count++};
    return symbol;
}

bool symbol_mentions(const Symbol *symbol, const Symbol *part) {
    return symbol && (symbol == part || symbol_mentions(symbol->left, part) ||
                      symbol_mentions(symbol->right, part));
}

const Symbol *symbol_substitute(Symbols *symbols, const Symbol *symbol,
                                const Symbol *const *arguments, uint32_t count) {
    if (symbol && symbol->kind == SYMBOL_PARAMETER) {
        return symbol->number < count ? arguments[symbol->number] : NULL;
    }
    if (!symbol || symbol->is_static || !symbol->left) {
        return symbol;
    }
    return symbol_make(symbols, symbol->kind, symbol->number,
                       symbol_substitute(symbols, symbol->left, arguments, count),
                       symbol_substitute(symbols, symbol->right, arguments, count));
}

const Symbol *symbol_abstract(Symbols *symbols, const Symbol *symbol,
                              const Symbol *const *arguments, uint32_t count) {
    if (!symbol || symbol->kind == SYMBOL_CONSTANT) {
        return symbol;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (symbol_base(arguments[i]) == symbol) {
            const Symbol *parameter = symbol_make(symbols, SYMBOL_PARAMETER, i, NULL, NULL);
            return shifted(symbols, parameter, -(uint64_t)symbol_offset(arguments[i]));
        }
    }
    if (!symbol->left) {
        return symbol->is_static ? symbol : NULL;
    }
    return symbol_make(symbols, symbol->kind, symbol->number,
                       symbol_abstract(symbols, symbol->left, arguments, count),
                       symbol_abstract(symbols, symbol->right, arguments, count));
}
