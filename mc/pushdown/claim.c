#include "mc/pushdown/claim.h"

#include <ctype.h>
#include <string.h>

#include "base/process.h"
#include "base/text.h"

enum {
    TRANSLATION_SECONDS = 60,
    LONGEST_CLAIM = 1 << 20,
};

static const char *skeleton_of(Arena *arena, const FormulaNode *node, Claim *claim) {
    if (!node->is_temporal) {
        vec_push(arena, &claim->propositions, node);
        return arena_printf(arena, "p%u", claim->propositions.count - 1);
    }
    const char *left = node->left ? skeleton_of(arena, node->left, claim) : "";
    const char *right = skeleton_of(arena, node->right, claim);
    // `spin -f` has no weak until.
    return same_string(node->written, "W")
               ? arena_printf(arena, "(%s V (%s || %s))", right, left, right)
               : arena_printf(arena, "(%s %s %s)", left, node->written, right);
}

static const char *word_at(Arena *arena, const char *text) {
    return arena_strndup(arena, text, strcspn(text, ": \t;"));
}

static void read_claim(Arena *arena, char *text, Claim *claim) {
    Tally states = {0};
    StringVec targets = {0};
    bool follows_label = false;
    for (char *line; (line = strsep(&text, "\n"));) {
        bool is_label = isalpha((unsigned char)line[0]) && ends_with(line, ":");
        char *arrow = strstr(line, " -> ");
        if (is_label && !follows_label) {
            vec_push(arena, &claim->is_accepting, false);
        }
        if (is_label && !same_string(line, "accept_all:")) {
            vec_last(&claim->is_accepting) |= starts_with(line, "accept");
            *tally_of(arena, &states, line, strlen(line) - 1) = claim->is_accepting.count;
        } else if (arrow && starts_with(line, "\t::") && claim->is_accepting.count) {
            *arrow = '\0';
            vec_push(arena, &claim->edges,
                     (ClaimEdge){claim->is_accepting.count - 1, 0, line + strcspn(line, "(")});
            const char *jump = strstr(arrow + 1, "goto ");
            vec_push(arena, &targets, jump ? word_at(arena, jump + strlen("goto ")) : "");
        }
        follows_label = is_label;
    }
    for (uint32_t i = 0; i < targets.count; i++) {
        claim->edges.items[i].to =
            *tally_of(arena, &states, targets.items[i], strlen(targets.items[i])) - 1;
    }
}

bool claim_translate(Arena *arena, const Formula *formula, Claim *claim, Error *error) {
    *claim = (Claim){0};
    ProcessSpec spec = {.timeout = TRANSLATION_SECONDS, .output_limit = LONGEST_CLAIM};
    vec_push(arena, &spec.arguments, "spin");
    vec_push(arena, &spec.arguments, "-f");
    vec_push(arena, &spec.arguments,
             arena_printf(arena, "!(%s)", skeleton_of(arena, formula->root, claim)));
    ProcessResult result;
    if (!process_run(arena, &spec, &result, error)) {
        return false;
    }
    if (result.end == PROCESS_EXITED && !result.code) {
        read_claim(arena, arena_strdup(arena, text_string(&result.output)), claim);
    }
    return claim->is_accepting.count ||
           fail(error, "--ltl: SPIN could not translate the formula; it %s",
                process_describe_end(arena, result.end, result.code));
}

static const Expr *proposition(System *system, const FormulaNode *node) {
    Exprs *exprs = &system->exprs;
    if (!node || !node->written) {
        return node && node->is_atom ? system->atoms.items[node->number]
                                     : expr_number(exprs, node ? node->number : 0);
    }
    const Expr *left = proposition(system, node->left);
    const Expr *right = proposition(system, node->right);
    for (Operator operation = 0; operation <= OPERATOR_GREATER_EQUAL; operation++) {
        if (same_string(node->written, operator_spelling(operation))) {
            return expr_operate(exprs, operation, WIDEST, left, right);
        }
    }
    left = expr_truth(exprs, left);
    right = expr_truth(exprs, right);
    switch (node->written[0]) {
    case '!':
        return expr_not(exprs, right);
    case '&':
        return expr_and(exprs, left, right);
    case '|':
        return expr_or(exprs, left, right);
    case '-':
        return expr_or(exprs, expr_not(exprs, left), right);
    default:
        return expr_operate(exprs, OPERATOR_EQUAL, WIDEST, left, right);
    }
}

typedef struct {
    const Claim *claim;
    System *system;
    const char *next;
} Reader;

static bool take(Reader *reader, const char *token) {
    reader->next += strspn(reader->next, " ");
    bool is_there = starts_with(reader->next, token);
    reader->next += is_there ? strlen(token) : 0;
    return is_there;
}

static const Expr *read_any(Reader *reader);

static const Expr *read_operand(Reader *reader) {
    Exprs *exprs = &reader->system->exprs;
    if (take(reader, "!")) {
        return expr_not(exprs, read_operand(reader));
    }
    if (take(reader, "(")) {
        const Expr *inner = read_any(reader);
        take(reader, ")");
        return inner;
    }
    if (take(reader, "p")) {
        char *end = NULL;
        unsigned long index = strtoul(reader->next, &end, 10) % reader->claim->propositions.count;
        reader->next = end;
        return expr_truth(exprs,
                          proposition(reader->system, reader->claim->propositions.items[index]));
    }
    return expr_number(exprs, !(take(reader, "false") || take(reader, "0")) &&
                                  (take(reader, "true") || take(reader, "1")));
}

static const Expr *read_any(Reader *reader) {
    Exprs *exprs = &reader->system->exprs;
    const Expr *any = expr_number(exprs, 0);
    do {
        const Expr *all = read_operand(reader);
        while (take(reader, "&&")) {
            all = expr_and(exprs, all, read_operand(reader));
        }
        any = expr_or(exprs, any, all);
    } while (take(reader, "||"));
    return any;
}

const Expr *claim_condition(const Claim *claim, const ClaimEdge *edge, System *system) {
    return read_any(&(Reader){claim, system, edge->condition});
}
