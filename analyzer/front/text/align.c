#include "analyzer/front/text/align.h"

#include "base/map.h"

enum {
    STEPS_PER_TOKEN = 100,
    MOST_MACRO_USES = 20000, // Bounds the recursion.
};

typedef struct {
    uint32_t start, end;
} Span;

typedef struct {
    Arena *arena;
    const AlignedToken *written, *output;
    uint32_t written_count, output_count;
    Provenance *result;
    bool *is_macro;        // For each written token.
    bool *is_macro_syntax; // The name, parentheses and commas of an outermost use.
    uint32_t *closers;     // Of each written opening bracket, or 0.
    IntMap dead_ends;
    int64_t steps_left;
} Aligner;

static bool same(const Aligner *aligner, uint32_t written, uint32_t output) {
    return aligner->written[written].key == aligner->output[output].key;
}

static void set_exact(Aligner *aligner, uint32_t written, uint32_t output) {
    Provenance *provenance = &aligner->result[output];
    provenance->first = provenance->last = written;
    provenance->is_exact = true;
}

static void find_macros(Aligner *aligner) {
    IntMap present = {0};
    for (uint32_t i = 0; i < aligner->output_count; i++) {
        int_map_put(aligner->arena, &present, aligner->output[i].key, 0);
    }
    IndexVec open = {0};
    for (uint32_t i = 0; i < aligner->written_count; i++) {
        const AlignedToken *token = &aligner->written[i];
        aligner->is_macro[i] =
            token_is_word(token->kind) && !int_map_get(&present, token->key, NULL);
        if (token_opens(token->kind)) {
            vec_push(aligner->arena, &open, i);
        } else if (token_closes(token->kind) && open.count) {
            aligner->closers[vec_pop(&open)] = i;
        }
    }
}

// Just past the macro's name, or past its arguments.
static uint32_t end_of_use(const Aligner *aligner, uint32_t name) {
    uint32_t next = name + 1;
    if (next < aligner->written_count && aligner->written[next].kind == TOKEN_OPEN_PAREN) {
        return aligner->closers[next] ? aligner->closers[next] + 1 : aligner->written_count;
    }
    return next;
}

static void mark_macro_syntax(Aligner *aligner, Span use) {
    int depth = 0;
    for (uint32_t i = use.start; i < use.end; i++) {
        TokenKind kind = aligner->written[i].kind;
        depth += token_nesting(kind);
        aligner->is_macro_syntax[i] =
            depth == 0 || i == use.start + 1 || (depth == 1 && kind == TOKEN_COMMA);
    }
}

// The run of equal tokens around this pair, as a span of the output.
static Span run_around(Aligner *aligner, Span uses, Span expansion, uint32_t written,
                       uint32_t output) {
    uint32_t before = 0;
    while (written - before > uses.start && output - before > expansion.start &&
           !aligner->is_macro_syntax[written - before - 1] &&
           !aligner->result[output - before - 1].is_exact &&
           same(aligner, written - before - 1, output - before - 1)) {
        before++;
    }
    uint32_t after = 0;
    while (written + after < uses.end && output + after < expansion.end &&
           !aligner->is_macro_syntax[written + after] &&
           same(aligner, written + after, output + after)) {
        after++;
    }
    aligner->steps_left -= before + after;
    return (Span){output - before, output + after};
}

// Matches the longest run of argument tokens around an output word. Returns where that run ends.
static uint32_t match_argument(Aligner *aligner, Span uses, Span expansion, uint32_t output) {
    Span best = {output, output};
    uint32_t best_written = 0;
    for (uint32_t written = uses.start; written < uses.end; written++) {
        if (same(aligner, written, output) && !aligner->is_macro_syntax[written]) {
            Span run = run_around(aligner, uses, expansion, written, output);
            if (run.end - run.start > best.end - best.start) {
                best = run;
                best_written = written - (output - run.start);
            }
        }
    }
    aligner->steps_left -= (uses.end - uses.start) / 8;
    for (uint32_t i = best.start; i < best.end; i++) {
        set_exact(aligner, best_written + (i - best.start), i);
    }
    return best.end > output ? best.end : output + 1;
}

// In `a[INDEX]` no word leads to the closing bracket, but its partner does.
static void match_closers(Aligner *aligner, Span expansion) {
    IndexVec open = {0};
    for (uint32_t i = expansion.start; i < expansion.end; i++) {
        if (token_opens(aligner->output[i].kind)) {
            vec_push(aligner->arena, &open, i);
        } else if (token_closes(aligner->output[i].kind) && open.count) {
            const Provenance *opener = &aligner->result[vec_pop(&open)];
            if (opener->is_exact && aligner->closers[opener->first]) {
                set_exact(aligner, aligner->closers[opener->first], i);
            }
        }
    }
}

// The first use of a macro that does not end before this line; failing that, all of `uses`.
static Span use_on_line(Aligner *aligner, Span uses, uint32_t line) {
    for (uint32_t i = uses.start; i < uses.end && aligner->steps_left > 0; aligner->steps_left--) {
        uint32_t end = aligner->is_macro[i] ? end_of_use(aligner, i) : i + 1;
        if (aligner->is_macro[i] && aligner->written[end - 1].line >= line) {
            bool has_neighbour = end < uses.end && aligner->written[end].line == line;
            if (!has_neighbour) {
                return (Span){i, end};
            }
            while (end < uses.end && aligner->written[end].line == line) {
                end++;
            }
            return (Span){i, end};
        }
        i = end;
    }
    return uses;
}

static void attribute_expansion(Aligner *aligner, Span uses, Span expansion) {
    Span use = uses;
    for (uint32_t i = expansion.start; i < expansion.end; i++) {
        if (i == expansion.start || aligner->output[i].line != aligner->output[i - 1].line) {
            use = use_on_line(aligner, uses, aligner->output[i].line);
        }
        bool is_one_use = end_of_use(aligner, uses.start) == uses.end;
        aligner->result[i] = (Provenance){
            .first = use.start,
            .last = use.end - 1,
            .starts_expansion = is_one_use && i == expansion.start,
            .ends_expansion = is_one_use && i + 1 == expansion.end,
        };
    }
    for (uint32_t i = uses.start; i < uses.end;) {
        uint32_t end = aligner->is_macro[i] ? end_of_use(aligner, i) : i + 1;
        if (aligner->is_macro[i]) {
            mark_macro_syntax(aligner, (Span){i, end});
        }
        i = end;
    }
    for (uint32_t i = expansion.start; i < expansion.end && aligner->steps_left > 0;) {
        bool is_name = aligner->output[i].kind == TOKEN_IDENTIFIER;
        i = is_name ? match_argument(aligner, uses, expansion, i) : i + 1;
    }
    match_closers(aligner, expansion);
}

static bool match_rest(Aligner *aligner, uint32_t written, uint32_t output, unsigned uses_passed);

// Tries each balanced expansion for the uses at `written`, the shortest first and the empty last.
static bool match_expansion(Aligner *aligner, uint32_t written, uint32_t output,
                            unsigned uses_passed) {
    Span uses = {written, written};
    while (uses.end < aligner->written_count && aligner->is_macro[uses.end]) {
        uses.end = end_of_use(aligner, uses.end);
    }
    int depth = 0;
    for (uint32_t end = output + 1; end <= aligner->output_count && --aligner->steps_left > 0;
         end++) {
        depth += token_nesting(aligner->output[end - 1].kind);
        if (depth < 0) {
            break;
        }
        if (depth == 0 && match_rest(aligner, uses.end, end, uses_passed + 1)) {
            attribute_expansion(aligner, uses, (Span){output, end});
            return true;
        }
    }
    return match_rest(aligner, uses.end, output, uses_passed + 1);
}

static bool match_rest(Aligner *aligner, uint32_t written, uint32_t output, unsigned uses_passed) {
    uint32_t run = 0;
    while (written + run < aligner->written_count && output + run < aligner->output_count &&
           same(aligner, written + run, output + run)) {
        run++;
    }
    aligner->steps_left -= run;
    uint32_t next = written + run;
    uint64_t state = pair_key(next, output + run);
    if (next < aligner->written_count) {
        if (!aligner->is_macro[next] || aligner->steps_left <= 0 || uses_passed > MOST_MACRO_USES ||
            int_map_get(&aligner->dead_ends, state, NULL)) {
            return false;
        }
        if (!match_expansion(aligner, next, output + run, uses_passed)) {
            int_map_put(aligner->arena, &aligner->dead_ends, state, 0);
            return false;
        }
    } else if (output + run < aligner->output_count) {
        return false;
    }
    for (uint32_t i = 0; i < run; i++) {
        set_exact(aligner, written + i, output + i);
    }
    return true;
}

// For unbalanced macros, and those that name themselves: all between the equal ends is one use.
static void match_ends(Aligner *aligner) {
    Span uses = {0, aligner->written_count};
    Span expansion = {0, aligner->output_count};
    while (uses.end - uses.start > 1 && expansion.start < expansion.end &&
           same(aligner, uses.start, expansion.start)) {
        set_exact(aligner, uses.start++, expansion.start++);
    }
    uint32_t first_use_end =
        aligner->is_macro[uses.start] ? end_of_use(aligner, uses.start) : uses.start + 1;
    while (uses.end > first_use_end && expansion.start < expansion.end &&
           same(aligner, uses.end - 1, expansion.end - 1)) {
        set_exact(aligner, --uses.end, --expansion.end);
    }
    attribute_expansion(aligner, uses, expansion);
}

void align_tokens(Arena *scratch, AlignedTokens written, AlignedTokens output, Provenance *result) {
    Aligner aligner = {
        .arena = scratch,
        .written = written.items,
        .written_count = written.count,
        .output = output.items,
        .output_count = output.count,
        .result = result,
    };
    uint32_t equal = 0;
    for (; equal < written.count && equal < output.count && same(&aligner, equal, equal); equal++) {
        set_exact(&aligner, equal, equal);
    }
    if (equal == output.count) {
        return;
    }
    aligner.is_macro = arena_array(scratch, bool, written.count);
    aligner.is_macro_syntax = arena_array(scratch, bool, written.count);
    aligner.closers = arena_array(scratch, uint32_t, written.count);
    find_macros(&aligner);
    int64_t steps = STEPS_PER_TOKEN * ((int64_t)written.count + output.count);
    aligner.steps_left = steps;
    if (!match_rest(&aligner, 0, 0, 0)) {
        aligner.steps_left = steps;
        match_ends(&aligner);
    }
}
