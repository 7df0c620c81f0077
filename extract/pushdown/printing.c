// Calls that print. What they write matters to no property, but the pointers that they follow do.
#include <string.h>

#include "base/text.h"
#include "extract/pushdown/builder.h"
#include "extract/pushdown/memory.h"

enum {
    ABSENT = -1
};

// The places of its arguments.
typedef struct {
    const char *name;
    int stream, text, format;
} Printing;

static const Printing printings[] = {
    {"printf", ABSENT, ABSENT, 0}, {"fprintf", 0, ABSENT, 1},     {"puts", ABSENT, 0, ABSENT},
    {"fputs", 1, 0, ABSENT},       {"perror", ABSENT, 0, ABSENT}, {"fputc", 1, ABSENT, ABSENT},
    {"putc", 1, ABSENT, ABSENT},   {"fwrite", 3, ABSENT, ABSENT},
};

// NULL unless the address is known to be that of a string literal.
static const char *literal_at(const Builder *builder, const Expr *address) {
    uint32_t index =
        address->kind == EXPR_NUMBER ? region_around(builder->system, address->number) : NOWHERE;
    const Global *global = index == NOWHERE ? NULL : builder->system->regions.items[index].global;
    return global && global->kind == GLOBAL_STRING && global->initial.count &&
                   address->number == region_address(index)
               ? global->initial.items[0].bytes
               : NULL;
}

// A library's own memory is taken to be readable.
static void check_byte(Builder *builder, const Expr *is_read, const Expr *address) {
    Exprs *exprs = builder->exprs;
    const Expr *flaw = expr_make(exprs, (Expr){EXPR_FLAW, .touch = {1}, .operands = {address}});
    draft_end_if(builder, expr_and(exprs, is_read, expr_is(exprs, flaw, LIMIT_COUNT)),
                 (Move){MOVE_LIMIT, .limit = "this pointer can have too many values"});
    const Expr *is_bad = expr_and(exprs, expr_truth(exprs, flaw),
                                  expr_not(exprs, expr_is(exprs, flaw, LIMIT_UNMODELLED)));
    draft_end_if(builder, expr_and(exprs, is_read, is_bad), (Move){MOVE_FAULT, .fault = flaw});
}

// Nothing is read if the argument at `switch_place` is 0. To follow a string to its end would keep
// all its characters from being sliced away.
static void check_string(Builder *builder, int place, int switch_place) {
    if (literal_at(builder, lowered_argument(builder, place))) {
        return;
    }
    builder->subject = (uint32_t)place;
    draft_pause(builder, AWAIT_PLAIN);
    check_byte(builder,
               switch_place == ABSENT
                   ? number(builder, 1)
                   : expr_truth(builder->exprs, lowered_argument(builder, switch_place)),
               lowered_argument(builder, place));
    builder->subject = 0;
    note_bound(builder, "each printed string ending within its object");
}

static void check_block(Builder *builder) {
    Exprs *exprs = builder->exprs;
    draft_pause(builder, AWAIT_PLAIN);
    const Expr *start = lowered_argument(builder, 0);
    const Expr *size = expr_operate(exprs, OPERATOR_MULTIPLY, WIDEST, lowered_argument(builder, 1),
                                    lowered_argument(builder, 2));
    const Expr *last = expr_operate(exprs, OPERATOR_SUBTRACT, WIDEST, size, number(builder, 1));
    check_byte(builder, expr_truth(exprs, size), start);
    check_byte(builder, expr_truth(exprs, size), pointer_step(builder, start, last, 1));
}

static void check_format(Builder *builder, int place) {
    const char *next = literal_at(builder, lowered_argument(builder, place));
    if (!next) {
        check_string(builder, place, ABSENT);
        note_bound(builder, "good arguments for each format that is no literal");
    }
    while (next && (next = strchr(next, '%'))) {
        int precision = ABSENT;
        bool is_empty = false;
        for (next++; *next && strchr("0123456789-+ #'.*hlLqjzt", *next); next++) {
            place += *next == '*';
            precision = *next == '*' && next[-1] == '.' ? place : precision;
            is_empty |= *next == '.' && next[1] != '*' && !strtol(next + 1, NULL, 10);
        }
        place += *next != '%' && *next != 'm';
        if (*next == 'n' || *next == '$') {
            draft_give_up(builder, "`%n` and numbered arguments in a format have no model");
        } else if (*next == 's' && !is_empty) {
            check_string(builder, place, precision);
        }
        next += *next != '\0';
    }
}

void check_printing(Builder *builder, const char *name) {
    for (const Printing *own = printings; own < printings + COUNT_OF(printings); own++) {
        if (!same_string(own->name, name)) {
            continue;
        }
        if (own->stream != ABSENT) {
            builder->subject = (uint32_t)own->stream;
            draft_fault_if(builder,
                           expr_is(builder->exprs, lowered_argument(builder, own->stream), 0),
                           MODEL_NULL_POINTER);
            builder->subject = 0;
        }
        if (own->text != ABSENT) {
            check_string(builder, own->text, same_string(name, "perror") ? own->text : ABSENT);
        } else if (own->format != ABSENT) {
            check_format(builder, own->format);
        } else if (same_string(name, "fwrite")) {
            check_block(builder);
        }
    }
}
