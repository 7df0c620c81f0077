// Expressions over the integer variables of a pushdown system. A pointer is an integer too.
//
// Invariant: equal expressions are one object. A value is held as C would widen it to 64 bits.
#pragma once

#include "analyzer/ir/ir.h"
#include "base/map.h"

typedef struct {
    uint8_t bits;
    bool is_signed;
} Format;

#define WIDEST ((Format){64, true})

typedef enum {
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_FREE,
} TouchMode;

typedef struct {
    uint32_t size;            // In bytes.
    uint8_t bits, bit_offset; // Of the one scalar, or 0 for a whole range.
    uint8_t mode;
    uint8_t padding;
} Touch;

typedef enum {
    EXPR_NUMBER,
    EXPR_VARIABLE,  // `number` says which.
    EXPR_OPERATION, // Of two operands, in `format`.
    EXPR_CAST,      // `number` is 1 if only --bits asks for it.
    EXPR_SELECT,    // The second operand if the first is not 0, else the third.
    EXPR_STEP,      // A pointer, moved by so many times `number` bytes; see region_step.
    EXPR_ANY,       // From the first operand to the second. It is only ever a whole assignment.
    EXPR_UNKNOWN,
    // These two are gone once memory is resolved.
    EXPR_LOAD,
    EXPR_FLAW, // The MODEL_ or LIMIT_ number of what is wrong with touching the address, or 0.
} ExprKind;

typedef struct Expr Expr;

struct Expr {
    ExprKind kind;
    Operator operation;
    Format format;
    Touch touch;
    int64_t number;
    const Expr *operands[3];
    const char *unknown; // What it depends on that has no model, or NULL.

    uint32_t id;
    bool is_arithmetic; // It may have values that no variable has.
};

typedef struct {
    Arena *arena;
    IntMap by_hash;
    Vec(const Expr *) all;
} Exprs;

// These fold what they can.
const Expr *expr_make(Exprs *exprs, Expr wanted);
const Expr *expr_number(Exprs *exprs, int64_t number);
const Expr *expr_variable(Exprs *exprs, uint32_t variable);
const Expr *expr_operate(Exprs *exprs, Operator operation, Format format, const Expr *left,
                         const Expr *right);
const Expr *expr_cast(Exprs *exprs, Format format, const Expr *value);
const Expr *expr_select(Exprs *exprs, const Expr *condition, const Expr *then, const Expr *other);
const Expr *expr_unknown(Exprs *exprs, const char *what);
// These give 0 or 1, and the last two take only that.
const Expr *expr_is(Exprs *exprs, const Expr *value, int64_t number);
const Expr *expr_truth(Exprs *exprs, const Expr *value);
const Expr *expr_not(Exprs *exprs, const Expr *value);
const Expr *expr_and(Exprs *exprs, const Expr *left, const Expr *right);
const Expr *expr_or(Exprs *exprs, const Expr *left, const Expr *right);

int64_t format_wrap(Format format, int64_t value);
int64_t format_least(Format format);
int64_t format_greatest(Format format);
// A division by zero gives 0. A shift takes its count modulo the width, as the machine does.
int64_t format_operate(Format format, Operator operation, int64_t left, int64_t right);

static inline bool expr_is_number(const Expr *expr, int64_t number) {
    return expr->kind == EXPR_NUMBER && expr->number == number;
}
