// A system's moves as the rules of a pushdown system, and the saturating of that.
#include "mc/pushdown/search.h"

static PushdownRule rule_of(const System *system, uint32_t index) {
    const Move *move = &system->moves.items[index];
    PushdownRule rule = {0, move->from, 0, 1, {move->to, move->back}, index};
    if (move->kind >= MOVE_FAULT) {
        rule.word[0] = symbol_ending(system, index);
    }
    rule.length += (move->kind == MOVE_CALL) - (move->kind == MOVE_RETURN);
    return rule;
}

void search_add_rules(Search *search) {
    const System *system = search->system;
    Pushdown *pushdown = &search->pushdown;
    *pushdown = (Pushdown){1, symbol_ending(system, system->moves.count)};
    uint32_t *ranks = arena_array(search->arena, uint32_t, pushdown->symbol_count);
    for (uint32_t i = 0; i < system->points.count; i++) {
        ranks[i] = system->points.items[i].rank;
    }
    for (uint32_t i = 0; i < system->moves.count; i++) {
        PushdownRule rule = rule_of(system, i);
        vec_push(search->arena, &search->relations.meanings, (Meaning){i});
        vec_push(search->arena, &pushdown->rules, rule);
        if (system->points.items[rule.symbol].is_stop) {
            rule.symbol = symbol_resuming(system, rule.symbol);
            vec_push(search->arena, &pushdown->rules, rule);
        }
    }
    pushdown->ranks = ranks;
    pushdown_index(search->arena, pushdown);
}

Saturation search_saturate(Search *search, const Pushdown *pushdown, const Automaton *start,
                           bool keeps_history) {
    vec_push(search->arena, &search->scratches, arena_create());
    Saturation saturation = {vec_last(&search->scratches), pushdown, &search->weights,
                             keeps_history};
    saturate_post(&saturation, start);
    return saturation;
}

void search_close(Search *search, Saturation *saturation) {
    saturation_close(saturation);
    arena_destroy(vec_pop(&search->scratches));
}
