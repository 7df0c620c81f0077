#include "mc/pushdown/encoding.h"

static bool is_among(const Encoding *encoding, const Variable *variable, unsigned scopes) {
    return scopes >> variable->scope & 1 &&
           (variable->scope == SCOPE_SHARED || variable->strand == encoding->strand);
}

IndexVec encoding_variables(const Encoding *encoding, unsigned scopes) {
    IndexVec variables = {0};
    for (uint32_t i = 0; i < encoding->system->variables.count; i++) {
        if (encoding->codings[i].bits &&
            is_among(encoding, &encoding->system->variables.items[i], scopes)) {
            vec_push(encoding->arena, &variables, i);
        }
    }
    return variables;
}

// The list lasts until the next call.
static IndexVec *list_bits(Encoding *encoding, const IndexVec *variables, Copy copy) {
    encoding->scratch.count = 0;
    vec_each(variable, variables) {
        const Coding *coding = &encoding->codings[*variable];
        for (uint32_t bit = 0; bit < coding->bits; bit++) {
            vec_push(encoding->arena, &encoding->scratch, coding->slots[bit] * COPY_COUNT + copy);
        }
    }
    return &encoding->scratch;
}

BDD encoding_set_of(Encoding *encoding, const IndexVec *variables, Copy copy) {
    return dd_set(list_bits(encoding, variables, copy));
}

BDD encoding_set(Encoding *encoding, unsigned scopes, Copy copy) {
    BDD *set = &encoding->sets[encoding->strand][scopes][copy];
    if (!*set) {
        IndexVec variables = encoding_variables(encoding, scopes);
        *set = dd_keep(encoding_set_of(encoding, &variables, copy));
    }
    return *set;
}

BDD encoding_forget(Encoding *encoding, BDD diagram, unsigned scopes, Copy copy) {
    return dd_exists(diagram, encoding_set(encoding, scopes, copy));
}

BDD encoding_shared_part(Encoding *encoding, BDD weight) {
    return encoding_forget(encoding, encoding_forget(encoding, weight, OF_ALL, COPY_ENTRY),
                           OF_PRIVATE | OF_FRAME, COPY_NOW);
}

BDD encoding_rename(Encoding *encoding, BDD diagram, unsigned scopes, Copy from, Copy into) {
    bddPair **names = &encoding->renamings[scopes][from][into];
    if (*names) {
        return dd_rename(diagram, *names);
    }
    *names = bdd_newpair();
    for (uint32_t i = 0; i < encoding->system->variables.count; i++) {
        const Coding *coding = &encoding->codings[i];
        for (uint32_t bit = 0;
             scopes >> encoding->system->variables.items[i].scope & 1 && bit < coding->bits;
             bit++) {
            int first = (int)coding->slots[bit] * COPY_COUNT;
            bdd_setpair(*names, first + (int)from, first + (int)into);
        }
    }
    return dd_rename(diagram, *names);
}

BDD encoding_equal(Encoding *encoding, const IndexVec *variables, Copy left, Copy right) {
    uint32_t scope = dd_enter();
    IndexVec *bits = list_bits(encoding, variables, 0);
    BDD equal = DD_TRUE;
    vec_sort(bits, compare_indexes);
    for (uint32_t i = bits->count; i--;) {
        equal = dd_and(dd_same(bdd_ithvar((int)(bits->items[i] + left)),
                               bdd_ithvar((int)(bits->items[i] + right))),
                       equal);
    }
    return dd_leave_with(scope, equal);
}

BDD encoding_has_code(const Encoding *encoding, uint32_t variable, Copy copy, uint64_t code) {
    BDD has = DD_TRUE;
    for (uint32_t bit = 0; bit < encoding->codings[variable].bits; bit++) {
        BDD own = encoding_bit(encoding, variable, bit, copy);
        has = code >> bit & 1 ? dd_and(own, has) : dd_without(has, own);
    }
    return has;
}

BDD encoding_initial(Encoding *encoding, unsigned scopes) {
    uint32_t scope = dd_enter();
    IndexVec variables = encoding_variables(encoding, scopes);
    BDD initial = DD_TRUE;
    vec_each(index, &variables) {
        const Variable *variable = &encoding->system->variables.items[*index];
        uint32_t place = 0;
        while (encoding->codings[*index].is_table &&
               domain_at(variable->domain, place) != variable->initial) {
            place++;
        }
        uint64_t code = encoding->codings[*index].is_table ? place : (uint64_t)variable->initial;
        initial = dd_leave_with(
            scope, dd_and(initial, encoding_has_code(encoding, *index, COPY_NOW, code)));
    }
    return initial;
}

void encoding_decode(const Encoding *encoding, BDD instance, int64_t *values) {
    Arena *scratch = arena_create();
    bool *is_set = arena_array(scratch, bool, (size_t)bdd_varnum());
    for (BDD node = instance; node > DD_TRUE;) {
        is_set[bdd_var(node)] = bdd_low(node) == DD_FALSE;
        node = bdd_low(node) == DD_FALSE ? bdd_high(node) : bdd_low(node);
    }
    for (uint32_t i = 0; i < encoding->system->variables.count; i++) {
        const Coding *coding = &encoding->codings[i];
        Domain domain = encoding->system->variables.items[i].domain;
        uint64_t code = 0;
        for (uint32_t bit = 0; bit < coding->bits; bit++) {
            code |= (uint64_t)is_set[coding->slots[bit] * COPY_COUNT + COPY_NOW] << bit;
        }
        values[i] =
            coding->is_table
                ? domain_at(domain, code < domain_length(domain) ? (uint32_t)code : 0)
                : format_wrap((Format){(uint8_t)coding->bits, domain.low < 0}, (int64_t)code);
    }
    arena_destroy(scratch);
}
