#include "mc/pushdown/relations.h"

#include <assert.h>

#include "mc/pushdown/circuits.h"

typedef struct Relation {
    bool is_built;
    BDD guard;
    BDD change; // With the guard. What it assigns is in COPY_NEXT.
    BDD breach;
    BDD lost;  // The present copies of what is assigned, or dies.
    BDD entry; // Of a call: the present values are those of the entry.
    IndexVec assigned;
} Relation;

static Circuits open_circuits(Relations *relations) {
    relations->scratch = arena_create();
    return (Circuits){relations->scratch, relations->encoding};
}

static void close_circuits(Relations *relations) {
    arena_destroy(relations->scratch);
    relations->scratch = NULL;
}

// What may breach the domain: a choice's greatest value, or else the value itself.
static const Expr *extent_of(const Assignment *assignment) {
    return assignment->value->kind == EXPR_ANY ? assignment->value->operands[1] : assignment->value;
}

static BDD assignment_relation(Circuits *circuits, const Assignment *assignment) {
    const Encoding *encoding = circuits->encoding;
    const Expr *value = assignment->value;
    uint32_t variable = assignment->variable;
    const Coding *coding = &encoding->codings[variable];
    Domain domain = encoding->system->variables.items[variable].domain;
    const Bits *next = circuit_of_variable(circuits, variable, COPY_NEXT);
    BDD is_code = coding->is_table ? DD_FALSE : DD_TRUE;
    for (uint32_t i = 0; coding->is_table && i < domain_length(domain); i++) {
        is_code = dd_or(is_code, encoding_has_code(encoding, variable, COPY_NEXT, i));
    }
    if (value->kind != EXPR_ANY) {
        return dd_and(is_code, bits_equal(next, circuit_of(circuits, value)));
    }
    return dd_without(is_code,
                      dd_or(bits_less(next, circuit_of(circuits, value->operands[0]), true),
                            bits_less(circuit_of(circuits, value->operands[1]), next, true)));
}

static BDD breach_of(Circuits *circuits, const Assignment *assignment) {
    const Variable *variable = &circuits->encoding->system->variables.items[assignment->variable];
    return assignment->is_guessed
               ? dd_not(bits_within(circuit_of(circuits, extent_of(assignment)), variable->domain))
               : DD_FALSE;
}

static BDD entry_relation(Encoding *encoding, const Relation *relation) {
    IndexVec variables = encoding_variables(encoding, OF_GLOBALS);
    vec_append(encoding->arena, &variables, &relation->assigned);
    return encoding_equal(encoding, &variables, COPY_ENTRY, COPY_NOW);
}

static const Relation *relation_of(Relations *relations, uint32_t index) {
    Encoding *encoding = relations->encoding;
    const Move *move = &encoding->system->moves.items[index];
    Relation *relation = &relations->relations[index];
    if (relation->is_built) {
        return relation;
    }
    uint32_t scope = dd_enter();
    Circuits circuits = open_circuits(relations);
    BDD guard = circuit_holds(&circuits, move->guard);
    BDD change = guard;
    BDD breach = DD_FALSE;
    IndexVec lost = {0};
    vec_append(circuits.arena, &lost, &move->dying);
    for (uint32_t i = 0; guard && i < move->assignments.count; i++) {
        const Assignment *assignment = &move->assignments.items[i];
        change = dd_and(change, assignment_relation(&circuits, assignment));
        breach = dd_or(breach, breach_of(&circuits, assignment));
        vec_push(encoding->arena, &relation->assigned, assignment->variable);
    }
    if (move->kind == MOVE_CALL) {
        relation->entry = dd_keep(entry_relation(encoding, relation));
    } else {
        vec_append(circuits.arena, &lost, &relation->assigned);
    }
    relation->is_built = true;
    relation->guard = dd_keep(guard);
    relation->change = dd_keep(dd_without(change, breach));
    relation->breach = dd_keep(dd_and(breach, guard));
    // At a fault, the values are kept for the report.
    relation->lost =
        dd_keep(move->kind >= MOVE_FAULT ? DD_TRUE : encoding_set_of(encoding, &lost, COPY_NOW));
    close_circuits(relations);
    dd_leave(scope);
    return relation;
}

static void learn_from(Relations *relations, const Move *move, BDD states) {
    Circuits circuits = open_circuits(relations);
    relations->has_breaches = true;
    vec_each(assignment, &move->assignments) {
        BDD breached = dd_and(states, breach_of(&circuits, assignment));
        if (breached) {
            const Bits *value = circuit_of(&circuits, extent_of(assignment));
            experience_widen(relations->experience,
                             &relations->encoding->system->variables.items[assignment->variable],
                             extent_of(assignment), bits_extreme(value, breached, false),
                             bits_extreme(value, breached, true));
        }
    }
    close_circuits(relations);
}

BDD relations_condition(Relations *relations, const Expr *condition) {
    uint32_t known = DD_TRUE;
    if (condition && !int_map_get(&relations->conditions, condition->id, &known)) {
        Circuits circuits = open_circuits(relations);
        known = (uint32_t)dd_keep(circuit_holds(&circuits, condition));
        int_map_put(relations->encoding->arena, &relations->conditions, condition->id, known);
        close_circuits(relations);
    }
    return (BDD)known;
}

static BDD return_to(Encoding *encoding, BDD upper, BDD lower) {
    return dd_exists_and(encoding_rename(encoding, upper, OF_ALL, COPY_ENTRY, COPY_MIDDLE), lower,
                         encoding_set(encoding, OF_ALL, COPY_MIDDLE));
}

static BDD follow(Relations *relations, const Extension *extension) {
    Encoding *encoding = relations->encoding;
    const Meaning *meaning = &relations->meanings.items[extension->rule->meaning];
    BDD before = dd_and(extension->first, relations_condition(relations, meaning->condition));
    if (meaning->move == NOWHERE || !before) {
        return before;
    }
    const Relation *relation = relation_of(relations, meaning->move);
    BDD breached = extension->how == BY_ENTRY ? DD_FALSE : dd_and(before, relation->breach);
    if (breached) {
        learn_from(relations, &encoding->system->moves.items[meaning->move], breached);
    }
    BDD after = dd_exists_and(before, relation->change, relation->lost);
    relations->was_made[meaning->move] |= after != DD_FALSE;
    if (extension->how == BY_SUSPENSION) {
        return encoding_rename(encoding,
                               encoding_rename(encoding, after, OF_GLOBALS, COPY_NOW, COPY_MIDDLE),
                               OF_FRAME, COPY_NEXT, COPY_MIDDLE);
    }
    if (extension->how == BY_ENTRY) {
        after = encoding_forget(encoding, encoding_forget(encoding, after, OF_ALL, COPY_ENTRY),
                                OF_FRAME, COPY_NOW);
    }
    after = relation->assigned.count ? encoding_rename(encoding, after, OF_ALL, COPY_NEXT, COPY_NOW)
                                     : after;
    return extension->how == BY_ENTRY ? dd_and(after, relation->entry) : after;
}

static Weight kept(uint32_t scope, BDD result) {
    dd_keep(result);
    dd_leave(scope);
    return result;
}

static Weight extend(void *context, const Extension *extension) {
    Relations *relations = context;
    uint32_t scope = dd_enter();
    dd_check_time();
    return kept(scope, extension->how == BY_RETURN
                           ? return_to(relations->encoding, extension->first, extension->second)
                           : follow(relations, extension));
}

static Weight combine(void *context, Weight left, Weight right) {
    (void)context;
    uint32_t scope = dd_enter();
    return kept(scope, dd_or(left, right));
}

static Weight subtract(void *context, Weight left, Weight right) {
    (void)context;
    uint32_t scope = dd_enter();
    return kept(scope, dd_without(left, right));
}

static void release(void *context, Weight weight) {
    (void)context;
    dd_release(weight);
}

static Weight meet(void *context, Weight left, Weight right) {
    const Relations *relations = context;
    uint32_t scope = dd_enter();
    dd_check_time();
    return kept(scope, dd_and(dd_and(left, right), relations->starts));
}

static Weight beneath(void *context, Weight instance) {
    Encoding *encoding = ((Relations *)context)->encoding;
    uint32_t scope = dd_enter();
    return kept(scope,
                encoding_rename(encoding, encoding_forget(encoding, instance, OF_ALL, COPY_NOW),
                                OF_ALL, COPY_ENTRY, COPY_MIDDLE));
}

static BDD pick_with(Relations *relations, BDD weight, BDD more) {
    Encoding *encoding = relations->encoding;
    BDD possible =
        dd_exists_and(weight, relations->starts, encoding_set(encoding, OF_ALL, COPY_START));
    assert(possible);
    return dd_pick(possible, dd_and(more, dd_and(encoding_set(encoding, OF_ALL, COPY_NOW),
                                                 encoding_set(encoding, OF_ALL, COPY_ENTRY))));
}

BDD relations_pick(Relations *relations, BDD weight) {
    return pick_with(relations, weight, DD_TRUE);
}

static void explain_return(Relations *relations, Extension *extension, BDD result) {
    Encoding *encoding = relations->encoding;
    BDD upper = encoding_rename(encoding, extension->first, OF_ALL, COPY_ENTRY, COPY_MIDDLE);
    BDD all = pick_with(relations, dd_and(dd_and(result, extension->second), upper),
                        encoding_set(encoding, OF_ALL, COPY_MIDDLE));
    upper = encoding_forget(encoding, encoding_forget(encoding, all, OF_ALL, COPY_ENTRY), OF_FRAME,
                            COPY_NOW);
    extension->first = dd_keep(encoding_rename(encoding, upper, OF_ALL, COPY_MIDDLE, COPY_ENTRY));
    extension->second = dd_keep(encoding_forget(encoding, all, OF_GLOBALS, COPY_NOW));
}

// The values before the move that can lead to some of `result`.
static BDD go_back(Relations *relations, Derivation how, uint32_t move, BDD result) {
    Encoding *encoding = relations->encoding;
    const Relation *relation = relation_of(relations, move);
    if (how == BY_SUSPENSION) {
        result = encoding_rename(
            encoding, encoding_rename(encoding, result, OF_GLOBALS, COPY_MIDDLE, COPY_NOW),
            OF_FRAME, COPY_MIDDLE, COPY_NEXT);
    } else {
        result = dd_and(result, encoding_equal(encoding, &relation->assigned, COPY_NOW, COPY_NEXT));
    }
    return dd_exists_and(dd_exists(result, relation->lost), relation->change,
                         encoding_set(encoding, OF_ALL, COPY_NEXT));
}

static void explain(void *context, Extension *extension, Weight result) {
    Relations *relations = context;
    uint32_t scope = dd_enter();
    if (extension->how == BY_RETURN) {
        explain_return(relations, extension, result);
    } else {
        const Meaning *meaning = &relations->meanings.items[extension->rule->meaning];
        BDD before = meaning->move == NOWHERE
                         ? result
                         : go_back(relations, extension->how, meaning->move, result);
        before = dd_and(before, relations_condition(relations, meaning->condition));
        extension->first = dd_keep(relations_pick(relations, dd_and(before, extension->first)));
    }
    dd_leave(scope);
}

BDD relations_enabled(Relations *relations, uint32_t point) {
    BDD enabled = DD_FALSE;
    vec_each(move, &relations->encoding->system->points.items[point].moves) {
        enabled = dd_or(enabled, relation_of(relations, *move)->guard);
    }
    return enabled;
}

Weights relations_open(Relations *relations) {
    const Encoding *encoding = relations->encoding;
    relations->relations = arena_array(encoding->arena, Relation, encoding->system->moves.count);
    relations->was_made = arena_array(encoding->arena, bool, encoding->system->moves.count);
    relations->starts = DD_TRUE;
    return (Weights){relations, combine, subtract, extend, release, meet, beneath, explain};
}
