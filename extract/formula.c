// A parser by precedence, so that SPIN is only ever given a well-formed formula, fully bracketed.
#include "extract/formula.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum {
    DEEPEST_FORMULA = 100,
    LONGEST_FORMULA = 1500, // SPIN translates a formula in a buffer of a fixed size.
};

#define ATOM_MARK "\1" // Stands in the text for the next use of an atom.

typedef struct {
    const char *text;
    bool is_temporal;
    const char *always_of; // If it is `[] condition`: the condition.
    const FormulaNode *node;
} Term;

typedef struct {
    Arena *arena;
    const Program *program;
    Formula *formula;
    const char *next;
    Error *error;
    bool has_failed;
    unsigned depth;
} Parser;

static const struct {
    const char *written;
    int precedence;
    bool takes_formulas, is_temporal;
} operators[] = {
    {"<->", 1, true},
    {"->", 1, true},
    {"||", 2, true},
    {"&&", 3, true},
    {"U", 4, true, true},
    {"W", 4, true, true},
    {"V", 4, true, true},
    {"|", 6},
    {"&", 7},
    {"==", 8},
    {"!=", 8},
    {"<=", 9},
    {">=", 9},
    {"<", 9},
    {">", 9},
    {"+", 10},
    {"-", 10},
    {"*", 11},
};

enum {
    OPERAND_OF_ALWAYS = 5, // So that `[] x > 0` means what it seems to.
    OPERAND_OF_SIGN = 12,
};

static const FormulaNode *keep(const Parser *parser, FormulaNode node) {
    return arena_copy(parser->arena, &node, sizeof node);
}

static Term reject(Parser *parser, const char *problem) {
    if (!parser->has_failed) {
        parser->has_failed = true;
        error_set(parser->error, "--ltl: %s", problem);
    }
    return (Term){""};
}

static Term expected(Parser *parser, const char *what) {
    Arena *arena = parser->arena;
    return reject(parser, *parser->next
                              ? arena_printf(arena, "%s should come at `%.20s`", what, parser->next)
                              : arena_printf(arena, "%s is missing at the end", what));
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length && isdigit((unsigned char)text[length]))) {
        length++;
    }
    return length;
}

static void skip_space(Parser *parser) {
    parser->next += strspn(parser->next, " \t\n");
}

static bool is_at(Parser *parser, const char *token) {
    skip_space(parser);
    return starts_with(parser->next, token) &&
           (!name_length(token) || name_length(parser->next) == strlen(token));
}

static bool take_token(Parser *parser, const char *token) {
    bool is_there = is_at(parser, token);
    parser->next += is_there ? strlen(token) : 0;
    return is_there;
}

static const char *take_name(Parser *parser) {
    size_t length = name_length(parser->next);
    parser->next += length;
    return arena_strndup(parser->arena, parser->next - length, length);
}

static bool find_global(Parser *parser, const char *name, Atom *atom) {
    const Program *program = parser->program;
    unsigned found = 0;
    for (uint32_t i = 0; i < program->globals.count; i++) {
        const Global *global = &program->globals.items[i];
        if (same_string(global->name, name) && global->is_defined && !global->is_thread_local) {
            *atom = (Atom){i, .type = global->type};
            found++;
        }
    }
    if (found != 1) {
        reject(parser, arena_printf(parser->arena,
                                    found ? "the program has several globals called `%s`"
                                          : "the program has no global `%s`",
                                    name));
    }
    return found == 1;
}

static bool select_part(Parser *parser, Atom *atom) {
    if (*parser->next == '[') {
        char *end = NULL;
        uint64_t index = strtoull(parser->next + 1, &end, 10);
        if (end == parser->next + 1 || *end != ']' || atom->type->kind != TYPE_ARRAY ||
            index >= atom->type->length) {
            return false;
        }
        parser->next = end + 1;
        atom->type = atom->type->target;
        atom->offset += index * type_size(atom->type);
        return true;
    }
    parser->next++;
    const char *name = take_name(parser);
    for (uint32_t i = 0; atom->type->kind == TYPE_RECORD && i < atom->type->record->fields.count;
         i++) {
        const Field *field = &atom->type->record->fields.items[i];
        if (same_string(field->name, name) && !field->is_bit_field) {
            atom->type = field->type;
            atom->offset += field->offset;
            return true;
        }
    }
    return false;
}

static Term parse_atom(Parser *parser) {
    Formula *formula = parser->formula;
    const char *start = parser->next;
    Atom atom = {0};
    bool is_valid = find_global(parser, take_name(parser), &atom);
    while (is_valid && (*parser->next == '.' || (*parser->next == '[' && parser->next[1] != ']'))) {
        is_valid = select_part(parser, &atom);
    }
    atom.name = arena_strndup(parser->arena, start, (size_t)(parser->next - start));
    if (!is_valid || !type_is_integer(atom.type) || type_size(atom.type) > sizeof(int64_t)) {
        return reject(parser, arena_printf(parser->arena,
                                           "`%s` is not an integer; name a global, one of its "
                                           "fields, or an element at a constant index",
                                           atom.name));
    }
    uint32_t index = 0;
    while (index < formula->atoms.count &&
           !same_string(formula->atoms.items[index].name, atom.name)) {
        index++;
    }
    if (index == formula->atoms.count) {
        vec_push(parser->arena, &formula->atoms, atom);
    }
    vec_push(parser->arena, &formula->uses, index);
    return (Term){ATOM_MARK, .node = keep(parser, (FormulaNode){.is_atom = true, index})};
}

static Term parse_above(Parser *parser, int precedence);

static Term parse_signed(Parser *parser, bool is_negation) {
    Arena *arena = parser->arena;
    Term inner = parse_above(parser, OPERAND_OF_SIGN);
    return inner.is_temporal && !is_negation
               ? reject(parser, "`-` takes a number")
               : (Term){arena_printf(arena, "(%s%s)", is_negation ? "!" : "0 - ", inner.text),
                        inner.is_temporal, NULL,
                        keep(parser, (FormulaNode){is_negation ? "!" : "-", NULL, inner.node,
                                                   inner.is_temporal})};
}

static Term parse_operand(Parser *parser) {
    Arena *arena = parser->arena;
    bool is_always = take_token(parser, "[]");
    if (is_always || take_token(parser, "<>")) {
        Term inner = parse_above(parser, OPERAND_OF_ALWAYS);
        return (Term){arena_printf(arena, "(%s %s)", is_always ? "[]" : "<>", inner.text), true,
                      is_always && !inner.is_temporal ? inner.text : NULL,
                      keep(parser, (FormulaNode){is_always ? "[]" : "<>", NULL, inner.node, true})};
    }
    bool is_negation = take_token(parser, "!");
    if (is_negation || take_token(parser, "-")) {
        return parse_signed(parser, is_negation);
    }
    if (take_token(parser, "(")) {
        Term inner = parse_above(parser, 0);
        return take_token(parser, ")") ? inner : expected(parser, "`)`");
    }
    if (isdigit((unsigned char)*parser->next)) {
        char *end = NULL;
        long long number = strtoll(parser->next, &end, 0);
        parser->next = end;
        return number >= INT32_MAX ? reject(parser, "its numbers must be below 2147483647")
                                   : (Term){arena_printf(arena, "%lld", number),
                                            .node = keep(parser, (FormulaNode){.number = number})};
    }
    if (is_at(parser, "X")) {
        return reject(parser,
                      "there is no operator X, since what one step is depends on the model");
    }
    if (is_at(parser, "true") || is_at(parser, "false")) {
        const FormulaNode *node = keep(parser, (FormulaNode){.number = is_at(parser, "true")});
        return (Term){take_name(parser), .node = node};
    }
    return name_length(parser->next) ? parse_atom(parser)
                                     : expected(parser, "a global or a number");
}

static Term combine(Parser *parser, size_t index, Term left, Term right) {
    Arena *arena = parser->arena;
    const char *written = operators[index].written;
    bool has_formula = left.is_temporal || right.is_temporal;
    if (has_formula && !operators[index].takes_formulas) {
        return reject(parser, arena_printf(arena, "`%s` takes numbers", written));
    }
    bool has_atoms[] = {strstr(left.text, ATOM_MARK), strstr(right.text, ATOM_MARK)};
    bool compares = strchr("=!<>", written[0]);
    if (!operators[index].takes_formulas &&
        (compares ? has_atoms[0] && has_atoms[1] : has_atoms[0] || has_atoms[1])) {
        parser->formula->only_compares_with_numbers = false;
    }
    const char *text = NULL;
    if (same_string(written, "->")) {
        text = arena_printf(arena, "((!%s) || %s)", left.text, right.text);
    } else if (same_string(written, "<->")) {
        text = arena_printf(arena, has_formula ? "(%s <-> %s)" : "((!%s) == (!%s))", left.text,
                            right.text);
    } else {
        text = arena_printf(arena, "(%s %s %s)", left.text, written, right.text);
    }
    // At once, since each link of a chain copies all that came before.
    if (strlen(text) > LONGEST_FORMULA) {
        return reject(parser, "the formula is too long");
    }
    bool is_temporal = has_formula || operators[index].is_temporal;
    return (Term){text, is_temporal, NULL,
                  keep(parser, (FormulaNode){written, left.node, right.node, is_temporal})};
}

static Term parse_above(Parser *parser, int precedence) {
    if (++parser->depth > DEEPEST_FORMULA) {
        return reject(parser, "the formula is nested too deeply");
    }
    Term left = parse_operand(parser);
    while (!parser->has_failed) {
        size_t index = 0;
        while (index < COUNT_OF(operators) && !is_at(parser, operators[index].written)) {
            index++;
        }
        if (index == COUNT_OF(operators) || operators[index].precedence <= precedence) {
            break;
        }
        take_token(parser, operators[index].written);
        int own = operators[index].precedence;
        // The arrows, which bind least, group to the right.
        left = combine(parser, index, left, parse_above(parser, own == 1 ? 0 : own));
    }
    parser->depth--;
    return left;
}

bool formula_parse(Arena *arena, const Program *program, const char *text, Formula *formula,
                   Error *error) {
    Parser parser = {arena, program, formula, text, error};
    formula->only_compares_with_numbers = true;
    Term term = parse_above(&parser, 0);
    skip_space(&parser);
    if (*parser.next) {
        expected(&parser, "an operator");
    }
    if (strlen(term.text) > LONGEST_FORMULA) {
        reject(&parser, "the formula is too long");
    }
    formula->root = term.node;
    formula->is_invariant = term.always_of != NULL;
    char *rest = arena_strdup(arena, term.always_of ? term.always_of : term.text);
    while (rest) {
        vec_push(arena, &formula->pieces, strsep(&rest, ATOM_MARK));
    }
    return !parser.has_failed;
}

const char *formula_text(Arena *arena, const Formula *formula) {
    Text text = {.arena = arena};
    for (uint32_t i = 0; i < formula->pieces.count; i++) {
        text_add(&text, formula->pieces.items[i]);
        text_add(&text, i < formula->uses.count
                            ? formula->atoms.items[formula->uses.items[i]].promela
                            : "");
    }
    return text_string(&text);
}
