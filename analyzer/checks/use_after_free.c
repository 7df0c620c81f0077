// The rule `use-after-free`: a parent frees what a running thread uses without waiting for it, or a
// thread takes a pointer under a lock and follows it after the unlock, while another replaces the
// pointer and frees the old object.
#include "analyzer/checks/rules.h"
#include "base/text.h"

enum {
    DEEPEST_CALL = 3,
    MOST_GROUPS = 64, // Of one cell.
};

static bool also_writes(const Access *access) {
    vec_each(event, &access->visit->context->outline->events) {
        if ((*event)->kind == EVENT_WRITE) {
            return true;
        }
    }
    return false;
}

// Under a lock, a free that comes with a write most likely tells the others of it.
static bool frees_early(const AccessGroup *freeing, const AccessGroup *using) {
    const Circumstances *parent = freeing->circumstances;
    const Circumstances *child = using->circumstances;
    return !child->frees && !parent->is_counted && child->stage.thread != parent->stage.thread &&
           stage_has_not_awaited(parent->stage, parent->handshake, child->stage.thread) &&
           !(parent->guards->count && also_writes(freeing->accesses.items[0]));
}

static void report_free(Survey *survey, const Access *freeing, const Access *using,
                        const char *message, Confidence confidence) {
    Arena *arena = survey->report->arena;
    Side first = side_of_access(arena, using);
    Side second = side_of_access(arena, freeing);
    Finding finding = {
        RULE_USE_AFTER_FREE,
        .confidence = confidence,
        .subject = arena_printf(survey->arena, "freed in %s",
                                freeing->visit->context->outline->function->name),
        .message = message,
    };
    survey_report(survey, finding, (const Side *[]){&first, &second, NULL});
}

static void check_owner(Survey *survey, const Cell *cell, const AccessGroup *freeing) {
    Arena *arena = survey->report->arena;
    for (uint32_t i = 0; i < cell->groups.count && i < MOST_GROUPS; i++) {
        const AccessGroup *using = cell->groups.items[i];
        if (!frees_early(freeing, using) ||
            survey_judge_unguarded(survey, cell, freeing, using) != VERDICT_LIKELY) {
            continue;
        }
        const Access *free = freeing->accesses.items[0];
        const Access *use = using->accesses.items[0];
        const char *message = arena_printf(
            arena, "`%s` may still use `%s` here when `%s` frees it at %s, without waiting for it",
            thread_name(use->visit->thread),
            use->event->spelling ? use->event->spelling : cell_subject(arena, cell),
            thread_name(free->visit->thread), location_brief(arena, &free->event->source->at));
        report_free(survey, free, use, message, CONFIDENCE_MEDIUM);
    }
}

static const Access *find_free(Survey *survey, const Context *context, const Thread *thread,
                               const Pointers *objects, int depth) {
    vec_each(event, &context->outline->events) {
        ContactVec contacts =
            (*event)->kind == EVENT_FREE ? survey_contacts(survey, *event) : (ContactVec){0};
        vec_each(contact, &contacts) {
            if (contact->access->visit->thread == thread &&
                pointers_overlap(context_value(context, (*event)->address), objects)) {
                return contact->access;
            }
        }
        ContextVec callees = context_callees(context, *event);
        bool passes_it = false;
        vec_each(argument, &(*event)->arguments) {
            passes_it |= pointers_overlap(context_value(context, *argument), objects);
        }
        const Access *inner = passes_it && callees.count == 1 && depth < DEEPEST_CALL
                                  ? find_free(survey, callees.items[0], thread, objects, depth + 1)
                                  : NULL;
        if (inner) {
            return inner;
        }
    }
    return NULL;
}

// A section that writes anything, or hands the pointer on, may be taking the object or a reference.
static bool only_looks(const Survey *survey, const Access *load, const Hold *lock) {
    const Context *context = load->visit->context;
    vec_each(item, &context->outline->events) {
        const Event *event = *item;
        Point point = {context, event};
        bool may_claim = event->kind == EVENT_WRITE ||
                         (event->kind == EVENT_CALL && !survey_releases(survey, point, lock));
        if (may_claim && holdings_find(survey_own_locks(survey, point), lock)) {
            return false;
        }
    }
    return true;
}

static const Access *use_in(Survey *survey, const Visit *visit, const Event *source,
                            const Term *pointer) {
    const Outline *outline = visit->context->outline;
    for (uint32_t i = source->index + 1; i < outline->events.count; i++) {
        const Event *event = outline->events.items[i];
        ContactVec contacts = event_is_access(event) && term_root(event->address) == pointer
                                  ? survey_contacts(survey, event)
                                  : (ContactVec){0};
        if (contacts.count && !survey_holds_throughout(survey, visit, source, event)) {
            return contacts.items[0].access;
        }
    }
    return NULL;
}

static const Access *find_late_use(Survey *survey, const Access *load) {
    const Visit *visit = load->visit;
    const Outline *outline = visit->context->outline;
    const Access *use = use_in(survey, visit, load->event, load->event->result);
    for (uint32_t i = 0; !use && visit->caller && i < outline->graph.block_count; i++) {
        if (outline->blocks[i].returns && outline->blocks[i].operand == load->event->result) {
            use = use_in(survey, visit->caller, visit->call, visit->call->result);
        }
    }
    return use;
}

static void check_replacements(Survey *survey, const Cell *cell, const AccessGroup *loads,
                               const Access *load, const Access *use) {
    Arena *arena = survey->report->arena;
    const Pointers *objects = context_value(load->visit->context, load->event->result);
    for (uint32_t i = 0; i < cell->groups.count && i < MOST_GROUPS; i++) {
        const AccessGroup *writers = cell->groups.items[i];
        const Access *write = writers->accesses.items[0];
        Verdict verdict = write->event->kind == EVENT_WRITE && write->held->count
                              ? survey_judge_unguarded(survey, cell, loads, writers)
                              : VERDICT_SAFE;
        const Access *free = verdict == VERDICT_SAFE ? NULL
                                                     : find_free(survey, write->visit->context,
                                                                 write->visit->thread, objects, 0);
        if (free) {
            const char *message =
                arena_printf(arena,
                             "the pointer read from `%s` at %s is followed after the lock is "
                             "released, when `%s` may have replaced it and freed the object",
                             load->event->spelling, location_brief(arena, &load->event->source->at),
                             thread_name(write->visit->thread));
            report_free(survey, free, use, message,
                        verdict == VERDICT_LIKELY ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW);
        }
    }
}

static void check_borrowers(Survey *survey, const Cell *cell, const AccessGroup *loads) {
    vec_each(item, &loads->accesses) {
        const Access *load = *item;
        const Term *pointer = load->event->result;
        const Holdings *own =
            pointer && pointer->pointee && load->event->spelling && visit_is_sure(load->visit)
                ? survey_own_locks(survey, (Point){load->visit->context, load->event})
                : NULL;
        if (!own || !own->count || !only_looks(survey, load, &own->items[own->count - 1])) {
            continue;
        }
        const Access *use = find_late_use(survey, load);
        if (use) {
            check_replacements(survey, cell, loads, load, use);
        }
    }
}

void check_frees(Survey *survey) {
    vec_each(cell, &survey->analysis->accesses->cells) {
        vec_each(group, &(*cell)->groups) {
            const Circumstances *circumstances = (*group)->circumstances;
            if (circumstances->frees && (*cell)->target) {
                check_owner(survey, *cell, *group);
            } else if (!circumstances->writes && circumstances->guards->count) {
                check_borrowers(survey, *cell, *group);
            }
        }
    }
}
