#include "witness/replay/describe.h"

#include <string.h>

#include "base/text.h"
#include "witness/replay/story.h"
#include "witness/replay/wording.h"

typedef Vec(TraceSide) TraceSideVec;

static Action action_of(const Event *event, Rule rule) {
    if (rule == RULE_ASSERTION || rule == RULE_CRASH) {
        return ACTION_FAIL;
    }
    if (rule == RULE_USE_AFTER_FREE &&
        (event->flags & FLAG_FREE || !wire_touches_memory(event->kind))) {
        return event->flags & FLAG_FREE ? ACTION_FREE : ACTION_USE;
    }
    if (rule == RULE_TYPESTATE) {
        return ACTION_USE;
    }
    if (event->kind == EVENT_INPUT) {
        return ACTION_RECEIVE;
    }
    if (event->kind == EVENT_UNLOCK) {
        return ACTION_RELEASE;
    }
    if (wire_touches_memory(event->kind)) {
        return wire_writes(event->kind) ? ACTION_WRITE : ACTION_READ;
    }
    return wire_is_acquire(event->kind) ? ACTION_ACQUIRE
           : event->kind == EVENT_END   ? ACTION_END
                                        : ACTION_WAIT;
}

static void add_held_locks(const Namer *namer, const TraceSide *stood, Side *side) {
    vec_each(hold, &stood->held) {
        Named lock = name_event(
            namer, &(Event){.object = hold->lock, .site = hold->site, .kind = EVENT_LOCK});
        vec_push(namer->arena, &side->held,
                 (HeldLock){lock.spelling ? lock.spelling : "(a lock)", lock.at, hold->shared});
    }
}

static Stand stand_of(const Namer *namer, const TraceSide *stood, Rule rule) {
    const Event *event = &stood->event;
    Stand stand = {.stood = stood};
    Side *side = &stand.side;
    side->action = action_of(event, rule);
    side->thread = name_thread(namer, event->thread);
    side->spawned_at = name_site(namer, namer->trace->threads.items[event->thread].spawn_site);
    vec_each(site, &stood->stack) {
        name_frames(namer, *site, &side->path);
    }
    if (!side->path.count) {
        name_frames(namer, event->site, &side->path);
    }
    add_held_locks(namer, stood, side);
    if (event->kind == EVENT_JOIN) {
        side->object = name_thread(namer, event->object);
    } else if (event->kind != EVENT_END && event->kind != EVENT_INPUT &&
               event->kind != EVENT_OUTPUT &&
               (event->kind != EVENT_USE || event->object != WIRE_DESCRIPTORS)) {
        Named named = name_event(namer, event);
        side->at = named.at;
        side->object = named.spelling;
        stand.subject = named.subject;
    }
    // A template of C++'s library is no place to show a finding.
    vec_each(frame, &side->path) {
        if (side->at.file && starts_with(side->at.file, "/usr/include/")) {
            side->at = frame->at;
        }
    }
    if (!side->at.file && side->path.count) {
        side->at = side->path.items[0].at;
    } else if (!side->at.file && side->held.count) {
        side->at = side->held.items[0].taken_at;
    }
    return stand;
}

// The likeliest culprit comes first: a racer that holds no lock, or a thread that waits for one.
static unsigned blame(const Side *side) {
    switch (side->action) {
    case ACTION_READ:
    case ACTION_WRITE:
        return (side->held.count ? 0 : 2) + (side->action == ACTION_WRITE);
    case ACTION_ACQUIRE:
        return side->held.count ? 3 : 2;
    case ACTION_WAIT:
    case ACTION_RECEIVE:
    case ACTION_FAIL:
        return 1;
    default:
        return 0;
    }
}

static int compare_stands(const void *left_item, const void *right_item) {
    const Side *left = &((const Stand *)left_item)->side;
    const Side *right = &((const Stand *)right_item)->side;
    int order = COMPARE(!left->at.file, !right->at.file);
    order = order ? order : COMPARE(blame(right), blame(left));
    order = order ? order : location_compare(&left->at, &right->at);
    return order ? order : strverscmp(left->thread, right->thread);
}

static Finding describe(const Namer *namer, Rule rule, const TraceSideVec *sides,
                        const EventList *events) {
    Arena *arena = namer->arena;
    Finding finding = {rule, EVIDENCE_PREDICTED, .confidence = CONFIDENCE_MEDIUM};
    StandVec stands = {0};
    EventList at_fault = {0};
    vec_each(side, sides) {
        vec_push(arena, &stands, stand_of(namer, side, rule));
        vec_push(arena, &at_fault, &side->event);
    }
    if (rule != RULE_USE_AFTER_FREE && rule != RULE_TYPESTATE) {
        vec_sort(&stands, compare_stands);
    }
    wording_fill(arena, &namer->trace->fault, &stands, &finding);
    vec_each(stand, &stands) {
        vec_push(arena, &finding.sides, stand->side);
    }
    if (events) {
        story_tell(namer, events, &at_fault, &finding);
    }
    return finding;
}

// A thread that only waits to join the stuck ones is no part of the cause, nor is an idle worker
// beside threads that wait for locks.
static bool is_bystander(const TraceSide *side, bool any_wants_lock) {
    unsigned kind = side->event.kind;
    return !side->held.count && (kind == EVENT_JOIN ||
                                 (any_wants_lock && !wire_is_acquire(kind) && kind != EVENT_INPUT));
}

static Rule keep_stuck_sides(Arena *arena, const TraceFault *fault, TraceSideVec *kept) {
    bool any_wants_lock = false;
    vec_each(side, &fault->sides) {
        any_wants_lock |= wire_is_acquire(side->event.kind);
    }
    bool all_await_signals = true;
    vec_each(side, &fault->sides) {
        if (!is_bystander(side, any_wants_lock)) {
            vec_push(arena, kept, *side);
            all_await_signals &= side->event.kind == EVENT_WAKE;
        }
    }
    if (!kept->count) {
        vec_append(arena, kept, &fault->sides);
        return RULE_DEADLOCK;
    }
    return all_await_signals ? RULE_LOST_WAKEUP : RULE_DEADLOCK;
}

Finding describe_fault(const Namer *namer) {
    const TraceFault *fault = &namer->trace->fault;
    Arena *scratch = arena_create();
    TraceSideVec sides = {0};
    Rule rule = 0;
    while (fault_of_rule(rule) != fault->kind) {
        rule++;
    }
    if (fault->kind == FAULT_DEADLOCK) {
        rule = keep_stuck_sides(scratch, fault, &sides);
    } else {
        vec_append(scratch, &sides, &fault->sides);
    }
    EventList events = {0};
    vec_each(event, &namer->trace->events) {
        vec_push(scratch, &events, event);
    }
    Finding finding = describe(namer, rule, &sides, &events);
    arena_destroy(scratch);
    return finding;
}

static TraceSideVec sides_of_goal(Arena *arena, const Model *model, const Goal *goal) {
    TraceSideVec sides = {0};
    for (uint32_t i = 0; i < goal->count; i++) {
        vec_push(arena, &sides, (TraceSide){*model->nodes.items[goal->targets[i]].event});
    }
    return sides;
}

static void find_held_locks(Arena *arena, const Model *model, uint32_t target, TraceSide *side) {
    uint32_t count = 0;
    model_lockset(model, model->nodes.items[target].lockset, &count);
    vec_each(section, &model->sections) {
        if (side->held.count == count) {
            break;
        }
        const Event *taken = model->nodes.items[section->acquire].event;
        if (taken->thread == side->event.thread && section->acquire < target &&
            section->release >= target) {
            vec_push(arena, &side->held, (TraceHold){taken->object, taken->site, section->shared});
        }
    }
}

void describe_held_locks(const Namer *namer, const Model *model, uint32_t target, Side *side) {
    TraceSide stood = {*model->nodes.items[target].event};
    find_held_locks(namer->arena, model, target, &stood);
    add_held_locks(namer, &stood, side);
}

Finding describe_witness(const Namer *namer, const Model *model, Rule rule,
                         const Witness *witness) {
    Arena *scratch = arena_create();
    TraceSideVec sides = sides_of_goal(scratch, model, &witness->goal);
    for (uint32_t i = 0; i < sides.count; i++) {
        find_held_locks(scratch, model, witness->goal.targets[i], &sides.items[i]);
    }
    EventList events = {0};
    vec_each(index, &witness->order) {
        vec_push(scratch, &events, model->nodes.items[*index].event);
    }
    Finding finding = describe(namer, rule, &sides, &events);
    arena_destroy(scratch);
    return finding;
}

Finding describe_goal(const Namer *namer, const Model *model, Rule rule, const Goal *goal) {
    TraceSideVec sides = sides_of_goal(namer->arena, model, goal);
    return describe(namer, rule, &sides, NULL);
}

Finding describe_meeting(const Namer *namer, const Meeting *meeting) {
    TraceSideVec sides = {0};
    for (int i = 0; i < 2; i++) {
        vec_push(namer->arena, &sides, (TraceSide){meeting->events[i]});
    }
    Finding finding = describe(namer, RULE_DATA_RACE, &sides, NULL);
    // Which locks each side held is not kept, only that they had none in common.
    finding.message = arena_printf(namer->arena, "%s in common", finding.message);
    return finding;
}

Finding describe_inversion(const Namer *namer, const Inversion *inversion) {
    TraceSideVec sides = {0};
    for (int i = 0; i < 2; i++) {
        vec_push(namer->arena, &sides, (TraceSide){inversion->sides[i].acquire});
        vec_push(namer->arena, &vec_last(&sides).held, inversion->sides[i].held);
    }
    return describe(namer, RULE_DEADLOCK, &sides, NULL);
}
