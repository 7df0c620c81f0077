#include "analyzer/checks/variables.h"

#include "analyzer/annotations.h"
#include "analyzer/checks/infer_guards.h"
#include "base/text.h"

enum {
    MOST_UNGUARDED = 4,
    MOST_USERS = 64
};

typedef struct {
    Variable variable;
    const void *declaration;
    Vec(const Thread *) threads; // One for each of the variable's users.
    const Cell *cell;            // Of all that hold the variable, that with the most to tell.
    uint32_t telling;
} Profile;

typedef struct {
    Survey *survey;
    Arena *keep;
    const Program *program;
    Memo by_declaration;
    Vec(Profile *) profiles;
} Describer;

static Profile *profile_of(Describer *describer, const void *declaration, const char *name,
                           Location at, const AttributeVec *attributes) {
    Arena *arena = describer->survey->arena;
    void **slot = memo_slot(arena, &describer->by_declaration, KEY(declaration));
    if (!*slot) {
        const Attribute *guard = attributes ? annotations_find(attributes, SAYS_GUARDED) : NULL;
        Profile profile = {{name, .at = at}, declaration};
        profile.variable.declared_guard =
            guard ? strings_join(describer->keep, &guard->arguments, ", ") : NULL;
        *slot = arena_copy(arena, &profile, sizeof profile);
        vec_push(arena, &describer->profiles, *slot);
    }
    return *slot;
}

static Profile *profile_of_field(Describer *describer, const Field *field) {
    Profile *profile = profile_of(describer, field, field->name, field->at, &field->attributes);
    if (!profile->variable.subject) {
        profile->variable.subject = field_full_name(describer->keep, field);
    }
    return profile;
}

static Profile *profile_of_global(Describer *describer, uint32_t number) {
    const Global *global = &describer->program->globals.items[number];
    Profile *profile = profile_of(describer, global, global->name, global->at, &global->attributes);
    profile->variable.subject = global->name;
    profile->variable.is_thread_local = global->is_thread_local;
    return profile;
}

// NULL if the address is not that of a named field or global.
static Profile *profile_of_address(Describer *describer, const Term *address) {
    while (address->kind == TERM_ELEMENT) {
        address = address->left;
    }
    if (address->kind == TERM_FIELD) {
        return address->field && address->field->name ? profile_of_field(describer, address->field)
                                                      : NULL;
    }
    return address->kind == TERM_GLOBAL && describer->program->globals.items[address->number].name
               ? profile_of_global(describer, (uint32_t)address->number)
               : NULL;
}

static Profile *profile_of_cell(Describer *describer, const Cell *cell) {
    const Object *object = cell->target ? cell->target->object : NULL;
    if (cell->field && cell->field->name) {
        return profile_of_field(describer, cell->field);
    }
    if (object && object->name && object->kind == OBJECT_GLOBAL) {
        return profile_of_global(describer, object->number);
    }
    if (!object || !object->name || object->kind != OBJECT_LOCAL) {
        return NULL;
    }
    Profile *profile = profile_of(describer, object->term, object->name, object->at, NULL);
    profile->variable.subject = object->name;
    return profile;
}

static void add_user(Describer *describer, Profile *profile, const Thread *thread, bool writes,
                     bool is_shared) {
    uint32_t index = 0;
    while (index < profile->threads.count && profile->threads.items[index] != thread) {
        index++;
    }
    if (index == MOST_USERS) {
        return;
    }
    if (index == profile->threads.count) {
        vec_push(describer->survey->arena, &profile->threads, thread);
        vec_push(describer->keep, &profile->variable.users,
                 (VariableUser){thread_name(thread), thread_origin(thread)});
    }
    VariableUser *user = &profile->variable.users.items[index];
    user->reads |= !writes;
    user->writes |= writes;
    user->is_shared |= is_shared;
}

static void add_uses(Describer *describer, const Outline *outline, const ThreadVec *threads) {
    vec_each(item, &outline->events) {
        const Event *event = *item;
        bool locks = event->kind == EVENT_ACQUIRE || event->kind == EVENT_RELEASE;
        Profile *profile = (locks || event->kind == EVENT_READ || event->kind == EVENT_WRITE) &&
                                   event->source && event->address && !event->is_guess
                               ? profile_of_address(describer, event->address)
                               : NULL;
        if (profile) {
            profile->variable.is_lock |= locks;
            vec_push(describer->keep, &profile->variable.uses, event->source->at);
            vec_each(thread, threads) {
                add_user(describer, profile, *thread, event->kind == EVENT_WRITE, false);
            }
        }
    }
}

static void add_all_uses(Describer *describer) {
    Survey *survey = describer->survey;
    const Analysis *analysis = survey->analysis;
    ThreadVec *threads = arena_array(survey->arena, ThreadVec, analysis->outlines->count);
    Memo seen = {0};
    vec_each(visit, &analysis->visits.items) {
        uint32_t function = (*visit)->context->outline->index;
        if (memo_add(survey->arena, &seen, function, KEY((*visit)->thread))) {
            vec_push(survey->arena, &threads[function], (Thread *)(*visit)->thread);
        }
    }
    for (uint32_t i = 0; i < analysis->outlines->count; i++) {
        if (analysis->outlines->items[i] && !analysis->outlines->items[i]->function->is_system) {
            add_uses(describer, analysis->outlines->items[i], &threads[i]);
        }
    }
}

static void add_cell(Describer *describer, Profile *profile, const Cell *cell) {
    Variable *variable = &profile->variable;
    bool is_local = !cell->field && cell->target->object->kind == OBJECT_LOCAL;
    uint32_t telling = 0;
    vec_each(group, &cell->groups) {
        const Circumstances *circumstances = (*group)->circumstances;
        if (circumstances->frees || circumstances->is_guess) {
            continue;
        }
        telling += (*group)->accesses.count;
        variable->is_atomic =
            circumstances->is_atomic && (variable->is_atomic || !variable->is_shared);
        variable->is_shared = true;
        variable->is_written |= circumstances->writes;
        add_user(describer, profile, circumstances->stage.thread, circumstances->writes, true);
        for (uint32_t i = 0; is_local && i < (*group)->accesses.count; i++) {
            vec_push(describer->keep, &variable->uses,
                     (*group)->accesses.items[i]->event->source->at);
        }
    }
    if (telling > profile->telling) {
        profile->cell = cell;
        profile->telling = telling;
    }
}

static void add_unguarded(Describer *describer, Variable *variable, const Access *access) {
    Location at = moment_location(&(Moment){access->visit, access->event});
    bool is_new = variable->unguarded.count < MOST_UNGUARDED;
    vec_each(known, &variable->unguarded) {
        is_new &= !location_same_line(known, &at);
    }
    if (is_new) {
        vec_push(describer->keep, &variable->unguarded, at);
    }
}

static void find_guard(Describer *describer, Profile *profile) {
    Variable *variable = &profile->variable;
    Discipline discipline = discipline_infer(describer->survey->disciplines, profile->cell);
    const Hold *lock = discipline.lock;
    if (!lock || !discipline.guarded) {
        return;
    }
    const Target *target = pointers_exact(lock->targets);
    variable->guard = arena_strdup(describer->keep, hold_name(describer->survey->arena, lock));
    variable->guard_at = lock->field ? lock->field->at
                         : target    ? target->object->at
                                     : (Location){0};
    variable->guarded_lines = discipline.guarded;
    variable->lines = discipline.total;
    vec_each(group, &profile->cell->groups) {
        if (variable->unguarded.count < MOST_UNGUARDED && group_is_telling(*group) &&
            !group_holds(*group, lock)) {
            vec_each(access, &(*group)->accesses) {
                add_unguarded(describer, variable, *access);
            }
        }
    }
}

void variables_describe(Survey *survey, VariableVec *variables) {
    const Accesses *accesses = survey->analysis->accesses;
    Describer describer = {survey, survey->report->arena, survey->analysis->outlines->program};
    add_all_uses(&describer);
    vec_each(cell, &accesses->cells) {
        Profile *profile = profile_of_cell(&describer, *cell);
        if (profile) {
            add_cell(&describer, profile, *cell);
        }
    }
    GuardInference *inference = guard_inference_create(survey);
    vec_each(item, &describer.profiles) {
        Variable *variable = &(*item)->variable;
        if ((*item)->cell && variable->is_written && !variable->is_atomic) {
            find_guard(&describer, *item);
        }
        if (variable->guard && variable->guarded_lines * 2 > variable->lines) {
            variable->annotations =
                guard_annotations(inference, (*item)->declaration, variable->guard,
                                  variable->guarded_lines < variable->lines);
        }
        vec_push(describer.keep, variables, *variable);
    }
}
