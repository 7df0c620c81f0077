#include "mc/pushdown/saturation.h"

#include "base/hash.h"

static uint64_t key_of(const Transition *transition) {
    return hash_combine(hash_combine(1, pair_key(transition->from, transition->to)),
                        transition->symbol);
}

uint32_t saturation_find(const Saturation *saturation, const Transition *transition) {
    uint32_t index = UINT32_MAX;
    int_map_get(&saturation->transition_of, key_of(transition), &index);
    return index;
}

static void release(const Saturation *saturation, Weight weight) {
    saturation->weights->release(saturation->weights->context, weight);
}

static Weight combine(const Saturation *saturation, Weight left, Weight right) {
    return saturation->weights->combine(saturation->weights->context, left, right);
}

static void add_to(const Saturation *saturation, Weight *weight, Weight more) {
    Weight old = *weight;
    *weight = combine(saturation, old, more);
    release(saturation, old);
}

static void enqueue(Saturation *saturation, uint32_t index) {
    const Pushdown *pushdown = saturation->pushdown;
    uint32_t symbol = saturation->automaton.transitions.items[index].symbol;
    uint64_t item =
        pair_key(pushdown->ranks && symbol != NO_SYMBOL ? pushdown->ranks[symbol] : 0, index);
    vec_push(saturation->arena, &saturation->heap, item);
    uint64_t *heap = saturation->heap.items;
    uint32_t at = saturation->heap.count - 1;
    for (; at && heap[(at - 1) / 2] > item; at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = item;
}

static uint32_t dequeue(Saturation *saturation) {
    uint64_t *heap = saturation->heap.items;
    uint32_t first = (uint32_t)heap[0];
    uint64_t item = vec_pop(&saturation->heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < saturation->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < saturation->heap.count && heap[child + 1] < heap[child];
        if (heap[child] >= item) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = item;
    return first;
}

static void add_states(Saturation *saturation, uint32_t count) {
    for (; saturation->automaton.state_count < count; saturation->automaton.state_count++) {
        vec_push(saturation->arena, &saturation->leaving, (IndexVec){0});
        vec_push(saturation->arena, &saturation->emptied, (IndexVec){0});
    }
}

static uint32_t place_of(Saturation *saturation, Transition transition) {
    Arena *arena = saturation->arena;
    uint32_t count = saturation->automaton.transitions.count;
    uint32_t index =
        int_map_get_or_put(arena, &saturation->transition_of, key_of(&transition), count);
    if (index == count) {
        transition.weight = 0;
        vec_push(arena, &saturation->automaton.transitions, transition);
        vec_push(arena, &saturation->pending, 0);
        vec_push(arena, &saturation->history, (GainVec){0});
        vec_push(arena,
                 transition.symbol == NO_SYMBOL ? &saturation->emptied.items[transition.to]
                                                : &saturation->leaving.items[transition.from],
                 index);
    }
    return index;
}

static void offer(Saturation *saturation, Transition offered, Gain gain) {
    const Weights *weights = saturation->weights;
    if (!offered.weight) {
        return;
    }
    uint32_t index = place_of(saturation, offered);
    Weight *total = &saturation->automaton.transitions.items[index].weight;
    Weight added = weights->subtract(weights->context, offered.weight, *total);
    if (added) {
        if (!saturation->pending.items[index]) {
            enqueue(saturation, index);
        }
        add_to(saturation, total, added);
        add_to(saturation, &saturation->pending.items[index], added);
    }
    if (added && saturation->keeps_history) {
        gain.time = saturation->time++;
        gain.added = combine(saturation, added, 0);
        gain.total = combine(saturation, *total, 0);
        gain.extension.first = combine(saturation, gain.extension.first, 0);
        gain.extension.second = combine(saturation, gain.extension.second, 0);
        vec_push(saturation->arena, &saturation->history.items[index], gain);
    }
    release(saturation, added);
}

static void derive(Saturation *saturation, Transition result, Gain gain) {
    result.weight = saturation->weights->extend(saturation->weights->context, &gain.extension);
    offer(saturation, result, gain);
    release(saturation, result.weight);
}

static void start_from(Saturation *saturation, const Automaton *start) {
    add_states(saturation, start->state_count);
    vec_each(transition, &start->transitions) {
        offer(saturation, *transition, (Gain){0});
    }
}

// The transition, with only that part of its weight which is still to be followed.
static Transition take_pending(Saturation *saturation, uint32_t index) {
    Transition news = saturation->automaton.transitions.items[index];
    news.weight = saturation->pending.items[index];
    saturation->pending.items[index] = 0;
    return news;
}

static uint32_t entry_state(Saturation *saturation, const PushdownRule *rule) {
    uint32_t count = saturation->automaton.state_count;
    uint32_t state = int_map_get_or_put(saturation->arena, &saturation->entry_of,
                                        pair_key(rule->next_control, rule->word[0]), count);
    if (state == count) {
        add_states(saturation, count + 1);
        vec_push(saturation->arena, &saturation->entries, (Entry){state, rule->word[0]});
    }
    return state;
}

static void follow_rules(Saturation *saturation, uint32_t index, const Transition *news) {
    const Pushdown *pushdown = saturation->pushdown;
    vec_each(number, pushdown_rules_at(pushdown, news->from, news->symbol)) {
        const PushdownRule *rule = &pushdown->rules.items[*number];
        Gain gain = {.extension = {BY_STEP, rule, news->weight}, {index}};
        Transition top = {rule->next_control, rule->length ? rule->word[0] : NO_SYMBOL, news->to};
        if (rule->length == 2) {
            top.to = entry_state(saturation, rule);
            gain.extension.how = BY_SUSPENSION;
            derive(saturation, (Transition){top.to, rule->word[1], news->to}, gain);
            gain.extension.how = BY_ENTRY;
        }
        derive(saturation, top, gain);
    }
}

static void follow_returns(Saturation *saturation, uint32_t index, const Transition *news) {
    bool is_empty = news->symbol == NO_SYMBOL;
    for (uint32_t i = 0;; i++) {
        const IndexVec *others = is_empty ? &saturation->leaving.items[news->to]
                                          : &saturation->emptied.items[news->from];
        if (i == others->count) {
            return;
        }
        uint32_t number = others->items[i];
        Transition other = saturation->automaton.transitions.items[number];
        const Transition *upper = is_empty ? news : &other;
        const Transition *lower = is_empty ? &other : news;
        derive(saturation, (Transition){upper->from, lower->symbol, lower->to},
               (Gain){.extension = {BY_RETURN, NULL, upper->weight, lower->weight},
                      {is_empty ? index : number, is_empty ? number : index}});
    }
}

void saturate_post(Saturation *saturation, const Automaton *start) {
    start_from(saturation, start);
    while (saturation->heap.count) {
        uint32_t index = dequeue(saturation);
        Transition news = take_pending(saturation, index);
        if (news.from < saturation->pushdown->control_count && news.symbol != NO_SYMBOL) {
            follow_rules(saturation, index, &news);
        } else {
            follow_returns(saturation, index, &news);
        }
        release(saturation, news.weight);
    }
}

static void call_back(Saturation *saturation, const PushdownRule *rule, uint32_t upper,
                      uint32_t lower) {
    const Transition *all = saturation->automaton.transitions.items;
    derive(
        saturation, (Transition){rule->control, rule->symbol, all[lower].to},
        (Gain){.extension = {BY_CALL, rule, all[upper].weight, all[lower].weight}, {upper, lower}});
}

static void follow_back(Saturation *saturation, const PushdownRule *rule, uint32_t index,
                        const Transition *news) {
    bool is_top = rule->next_control == news->from && rule->word[0] == news->symbol;
    if (rule->length == 1 && is_top) {
        derive(saturation, (Transition){rule->control, rule->symbol, news->to},
               (Gain){.extension = {BY_STEP, rule, news->weight}, {index}});
    }
    for (uint32_t i = 0;
         rule->length == 2 && is_top && i < saturation->leaving.items[news->to].count; i++) {
        uint32_t lower = saturation->leaving.items[news->to].items[i];
        if (saturation->automaton.transitions.items[lower].symbol == rule->word[1]) {
            call_back(saturation, rule, index, lower);
        }
    }
    uint32_t upper =
        saturation_find(saturation, &(Transition){rule->next_control, rule->word[0], news->from});
    if (rule->length == 2 && rule->word[1] == news->symbol && upper != UINT32_MAX) {
        call_back(saturation, rule, upper, index);
    }
}

void saturate_pre(Saturation *saturation, const Automaton *start) {
    const Pushdown *pushdown = saturation->pushdown;
    IndexVec *by_pushed = arena_array(saturation->arena, IndexVec, pushdown->symbol_count);
    start_from(saturation, start);
    for (uint32_t i = 0; i < pushdown->rules.count; i++) {
        const PushdownRule *rule = &pushdown->rules.items[i];
        for (uint32_t place = 0; place < rule->length; place++) {
            vec_push(saturation->arena, &by_pushed[rule->word[place]], i);
        }
        if (!rule->length) {
            derive(saturation, (Transition){rule->control, rule->symbol, rule->next_control},
                   (Gain){.extension = {BY_STEP, rule}});
        }
    }
    while (saturation->heap.count) {
        uint32_t index = dequeue(saturation);
        Transition news = take_pending(saturation, index);
        vec_each(number, &by_pushed[news.symbol]) {
            follow_back(saturation, &pushdown->rules.items[*number], index, &news);
        }
        release(saturation, news.weight);
    }
}

void saturation_close(Saturation *saturation) {
    vec_each(transition, &saturation->automaton.transitions) {
        release(saturation, transition->weight);
    }
    vec_each(gains, &saturation->history) {
        vec_each(gain, gains) {
            Weight held[] = {gain->added, gain->total, gain->extension.first,
                             gain->extension.second};
            for (size_t i = 0; i < COUNT_OF(held); i++) {
                release(saturation, held[i]);
            }
        }
    }
}
