#include "witness/replay/wording.h"

#include <string.h>

#include "base/text.h"

static const char *subject_or_place(Arena *arena, const Stand *stand) {
    const Side *side = &stand->side;
    return stand->subject ? stand->subject
                          : arena_printf(arena, "%s in %s", side->object ? side->object : "memory",
                                         side_function_name(side));
}

static bool frees(const Stand *stand) {
    return stand->stood->event.flags & FLAG_FREE;
}

static const char *participle(const Stand *stand) {
    return frees(stand) ? "freed" : stand->side.action == ACTION_WRITE ? "written" : "read";
}

static const char *describe_protection(Arena *arena, const Stand *first, const Stand *second) {
    for (uint32_t i = 0; i < first->stood->held.count; i++) {
        vec_each(other, &second->stood->held) {
            if (other->lock == first->stood->held.items[i].lock) {
                return arena_printf(arena, "and both hold `%s` only for reading",
                                    first->side.held.items[i].name);
            }
        }
    }
    const Side *holder = first->side.held.count ? &first->side : &second->side;
    if (!holder->held.count) {
        return "with no lock";
    }
    return first->side.held.count && second->side.held.count
               ? "under different locks"
               : arena_printf(arena, "and only one side holds `%s`", vec_last(&holder->held).name);
}

static void word_race(Arena *arena, Stand *first, Stand *second, Finding *finding) {
    // A free races with every field of its object, which is one cause and not many.
    const Stand *cause = frees(second) || (!first->subject && !frees(first)) ? second : first;
    finding->subject = frees(cause)
                           ? arena_printf(arena, "freed in %s", side_function_name(&cause->side))
                           : subject_or_place(arena, cause);
    const char *name = first->side.object && !frees(first) ? first->side.object
                       : second->side.object               ? second->side.object
                                                           : first->side.object;
    const char *doings =
        location_same_line(&first->side.at, &second->side.at)
            ? arena_printf(arena, "%s in `%s` by two threads at once",
                           same_string(participle(first), participle(second)) ? participle(first)
                                                                              : "read and written",
                           side_function_name(&first->side))
            : arena_printf(arena, "%s in `%s` while it is %s in `%s`", participle(first),
                           side_function_name(&first->side), participle(second),
                           side_function_name(&second->side));
    finding->message = arena_printf(arena, "%s is %s, %s", quoted_or(arena, name, "shared memory"),
                                    doings, describe_protection(arena, first, second));
}

static const Stand *find_holder(const StandVec *stands, const Stand *waiter) {
    const Stand *holder = NULL;
    vec_each(stand, stands) {
        vec_each(hold, &stand->stood->held) {
            if (hold->lock == waiter->stood->event.object && (!holder || holder == waiter)) {
                holder = stand;
            }
        }
    }
    return holder;
}

static const char *describe_wait(Arena *arena, const StandVec *stands, const Stand *stand) {
    const Side *side = &stand->side;
    if (side->action == ACTION_RECEIVE) {
        return arena_printf(arena, "%s waits for input in `%s`", side->thread,
                            side_function_name(side));
    }
    if (side->action == ACTION_WAIT) {
        return arena_printf(arena, "%s waits for %s", side->thread,
                            quoted_or(arena, side->object, "another thread"));
    }
    const Stand *holder = find_holder(stands, stand);
    const char *lock = quoted_or(arena, side->object, "a lock");
    if (!holder) {
        return arena_printf(arena, "%s waits for %s", side->thread, lock);
    }
    return arena_printf(arena, "%s waits for %s, which %s %s", side->thread, lock,
                        holder == stand ? "it" : holder->side.thread,
                        holder->side.action == ACTION_END ? "held when it ended"
                        : holder == stand                 ? "already holds"
                                                          : "holds");
}

static void word_stuck(Arena *arena, const StandVec *stands, Finding *finding) {
    enum {
        MOST_WORDED = 3
    };
    StringVec subjects = {0};
    StringVec waits = {0};
    unsigned waiting = 0;
    vec_each(stand, stands) {
        if (stand->side.action == ACTION_END) {
            continue;
        }
        unsigned kind = stand->stood->event.kind;
        const char *subject =
            kind == EVENT_JOIN || kind == EVENT_INPUT
                ? arena_printf(arena, "%s in %s", kind == EVENT_JOIN ? "join" : "input",
                               side_function_name(&stand->side))
                : subject_or_place(arena, stand);
        if (!strings_contain(&subjects, subject)) {
            vec_push(arena, &subjects, subject);
        }
        if (waiting++ < MOST_WORDED) {
            vec_push(arena, &waits, describe_wait(arena, stands, stand));
        }
    }
    if (waiting > MOST_WORDED) {
        vec_push(arena, &waits, arena_printf(arena, "and so on, for %u threads in all", waiting));
    }
    vec_sort(&subjects, compare_strings);
    finding->subject = strings_join(arena, &subjects, ", ");
    finding->message = finding->rule == RULE_LOST_WAKEUP
                           ? arena_printf(arena, "%s, and no thread is left to signal it",
                                          describe_wait(arena, stands, &stands->items[0]))
                           : arena_printf(arena, "deadlock: %s", strings_join(arena, &waits, "; "));
}

static void word_use_after_free(Arena *arena, const Side *use, const Side *freeing,
                                Finding *finding) {
    finding->subject = arena_printf(arena, "freed in %s", side_function_name(freeing));
    finding->message = arena_printf(arena, "%s is %s in `%s` after `%s` has freed it",
                                    quoted_or(arena, use->object, "memory"),
                                    use->action == ACTION_FREE ? "freed again" : "used",
                                    side_function_name(use), side_function_name(freeing));
}

static void word_closed(Arena *arena, const Stand *use, Side *closing, Finding *finding) {
    closing->action = ACTION_CLOSE;
    finding->subject = arena_printf(arena, "closed in %s", side_function_name(closing));
    const Event *event = &use->stood->event;
    bool is_mutex = wire_is_acquire(event->kind);
    const char *used = is_mutex ? quoted_or(arena, use->side.object, "a mutex")
                       : event->kind == EVENT_USE && event->object != WIRE_DESCRIPTORS
                           ? "a stream"
                           : arena_printf(arena, "descriptor %u", (unsigned)event->size);
    finding->message = arena_printf(arena, "%s is used in `%s` after `%s` has %s it", used,
                                    side_function_name(&use->side), side_function_name(closing),
                                    is_mutex ? "destroyed" : "closed");
}

static void word_misuse(Arena *arena, Stand *stand, Finding *finding) {
    Side *side = &stand->side;
    if (side->action == ACTION_END && side->held.count) {
        finding->subject = side->held.items[0].name;
        finding->message = arena_printf(arena, "thread %s ends while it holds `%s`", side->thread,
                                        finding->subject);
    } else {
        finding->subject = subject_or_place(arena, stand);
        finding->message =
            arena_printf(arena, "%s is released in `%s` by a thread that does not hold it",
                         quoted_or(arena, side->object, "a lock"), side_function_name(side));
    }
}

void wording_fill(Arena *arena, const TraceFault *fault, StandVec *stands, Finding *finding) {
    Side *first = &stands->items[0].side;
    if (finding->rule == RULE_DATA_RACE) {
        word_race(arena, &stands->items[0], &stands->items[1], finding);
    } else if (finding->rule == RULE_ASSERTION) {
        first->object = arena_strdup(arena, fault->text);
        finding->subject = first->object;
        finding->message = arena_printf(arena, "the assertion `%s` fails in `%s`", first->object,
                                        side_function_name(first));
    } else if (finding->rule == RULE_CRASH) {
        const char *name = sigabbrev_np(fault->signal_number);
        finding->subject = side_function_name(first);
        finding->message = arena_printf(arena, "the program crashes with SIG%s in `%s`",
                                        name ? name : "NAL", side_function_name(first));
    } else if (finding->rule == RULE_USE_AFTER_FREE) {
        word_use_after_free(arena, first, &stands->items[1].side, finding);
    } else if (finding->rule == RULE_TYPESTATE) {
        word_closed(arena, &stands->items[0], &stands->items[1].side, finding);
    } else if (finding->rule == RULE_LOCK_MISUSE) {
        word_misuse(arena, &stands->items[0], finding);
    } else {
        word_stuck(arena, stands, finding);
    }
}
