// Making terms, and reading their structure.
//
// Invariant: constants are folded, and a pure term exists once in its function, so two uses of the
// same computation on the same values are the same Term.
#pragma once

#include "analyzer/passes/outline.h"

typedef struct {
    Arena *arena, *scratch;
    Outline *outline;
    Symbols *symbols;
    Memo pure;
    uint32_t block; // The one being outlined.
} TermMaker;

// A term that is distinct from all others. `type` is that of the value, or NULL for any pointer.
Term *term_new(TermMaker *maker, TermKind kind, const Type *type);
Term *term_constant(TermMaker *maker, int64_t number);
// The address of a global, local or function, which has the type `pointee`.
Term *term_address(TermMaker *maker, TermKind kind, uint32_t index, const Type *pointee);
Term *term_library_object(TermMaker *maker, const LibraryObject *object);
Term *term_parameter(TermMaker *maker, uint32_t position, const Type *type);
Term *term_load(TermMaker *maker, Term *address, const Type *type);
// `field` is NULL for a plain shift by bytes.
Term *term_field(TermMaker *maker, Term *base, int64_t offset, const Field *field);
Term *term_element(TermMaker *maker, Term *base, Term *index, const Type *element);
// `type` is that of the operands.
Term *term_operation(TermMaker *maker, Operator operation, Term *left, Term *right,
                     const Type *type);
// What a cast makes of the term; mostly the term itself.
Term *term_convert(TermMaker *maker, Term *term, const Type *from, const Type *to);

// Fails for what C leaves undefined.
bool operation_fold(Operator operation, bool is_unsigned, int64_t left, int64_t right,
                    int64_t *result);
// The constant that the term adds to its left operand, or 0.
int64_t term_addend(const Term *term);
// The constant that the event adds to what it overwrites, or 0.
int64_t event_step(const Event *event);
// Without the fields and elements that it selects.
const Term *term_root(const Term *term);
// Without only the fields that it selects last.
const Term *term_without_fields(const Term *term);
// Whether the term is a flag that is kept in memory, or some of its bits.
bool term_is_setting(const Term *term);
// Whether the term counts the turns of a loop.
static inline bool term_is_counter(const Term *term) {
    return term->kind == TERM_PHI && term->number != 0;
}

// A branch condition as a comparison of `subject` with a constant.
typedef struct {
    Term *subject;
    Operator operation;
    int64_t constant;
} Test;

// The test that holds exactly when the condition is not zero.
Test term_as_test(Term *condition);
Test test_negated(Test test);

enum {
    MOST_CALL_SYMBOLS = 16
};

// Lists the symbols of the call's first arguments, and returns their number.
uint32_t call_symbols(const Event *call, const Symbol *symbols[MOST_CALL_SYMBOLS]);
// A symbol of the callee's as its caller sees it, or NULL.
const Symbol *symbol_at_call(const Outlines *outlines, const Event *call, const Symbol *symbol);
