#include "witness/replay/harm.h"

#include "base/text.h"
#include "witness/replay/wording.h"

static Side side_of(const Namer *namer, const Event *event, const char **subject) {
    Named named = name_event(namer, event);
    Side side = {named.at,
                 event->flags & FLAG_FREE   ? ACTION_FREE
                 : wire_writes(event->kind) ? ACTION_WRITE
                                            : ACTION_READ,
                 named.spelling, name_thread(namer, event->thread),
                 name_site(namer, namer->trace->threads.items[event->thread].spawn_site)};
    name_frames(namer, event->site, &side.path);
    *subject = *subject ? *subject : named.subject;
    return side;
}

static const char *word(Arena *arena, const Finding *harm, bool rival_came_first) {
    const Side *victim = &harm->sides.items[0];
    const char *name = quoted_or(arena, victim->object, "shared memory");
    const char *own = side_function_name(victim);
    const char *rival = side_function_name(&harm->sides.items[1]);
    if (harm->rule == RULE_USE_AFTER_FREE) {
        return arena_printf(arena, "%s can be used in `%s` after `%s` has freed it", name, own,
                            rival);
    }
    if (harm->rule == RULE_ATOMICITY_VIOLATION) {
        return arena_printf(
            arena, "%s is read and then %s in `%s`, but `%s` can write it in between", name,
            victim->action == ACTION_WRITE ? "written" : "read again", own, rival);
    }
    return arena_printf(arena, "%s can be %s in `%s` %s `%s` has %s it", name,
                        harm->rule == RULE_CRASH ? "null where it is followed" : "read", own,
                        rival_came_first ? "before" : "after", rival,
                        rival_came_first ? "set" : "changed");
}

Finding harm_describe(const Namer *namer, const Model *model, Rule rule, const Goal *goal) {
    Arena *arena = namer->arena;
    Finding harm = {rule, EVIDENCE_PREDICTED, .confidence = CONFIDENCE_LOW};
    const uint32_t nodes[] = {goal->victim, goal->rival, goal->opener};
    vec_reserve(arena, &harm.sides, COUNT_OF(nodes));
    for (size_t i = 0; i < COUNT_OF(nodes) && nodes[i] != NONE; i++) {
        vec_push(arena, &harm.sides,
                 side_of(namer, model->nodes.items[nodes[i]].event, &harm.subject));
    }
    if (rule == RULE_USE_AFTER_FREE) {
        harm.subject = arena_printf(arena, "freed in %s", side_function_name(&harm.sides.items[1]));
    } else if (!harm.subject) {
        harm.subject = arena_printf(arena, "memory in %s", side_function_name(harm.sides.items));
    }
    harm.message = word(arena, &harm, goal->rival < goal->victim);
    return harm;
}

void harm_explain(Arena *arena, const Finding *harm, Finding *fault) {
    if (fault->cause.patterns.count ||
        (fault->rule != RULE_ASSERTION && fault->rule != RULE_CRASH)) {
        return;
    }
    fault->cause.rule = harm->rule == RULE_ATOMICITY_VIOLATION ? harm->rule : RULE_ORDER_VIOLATION;
    vec_push(arena, &fault->cause.patterns, harm->message);
    vec_each(side, &harm->sides) {
        if (side->at.file && !finding_touches_line(fault, &side->at)) {
            vec_push(arena, &fault->others, *side);
        }
    }
}

Post harm_post(const Namer *namer, const Model *model, const Goal *goal) {
    uint32_t index = goal->victim < goal->rival ? goal->victim : goal->rival;
    while (model->nodes.items[index].lockset && model_previous(model, index) != NONE) {
        index = model_previous(model, index);
    }
    const Event *event = model->nodes.items[index].event;
    return (Post){name_site(namer, event->site),
                  wire_is_acquire(event->kind) ? BEFORE_LOCK : BEFORE_ACCESS};
}
