#include "analyzer/checks/infer_guards.h"

#include <string.h>

#include "analyzer/checks/lock_paths.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"

typedef struct {
    Point point;
    const Term *address; // That selects the field, or is the global.
} Mention;

// A variable or field, with all that accesses it.
typedef struct {
    const char *name;
    Location at;
    const Field *field;
    bool is_annotated, is_written;
    Vec(Mention) mentions;
} Subject;

struct GuardInference {
    LockNames names;
    Arena *arena;
    const Program *program;
    Memo by_declaration;
    Vec(const void *) declarations;
    Memo required; // For the guard being tried: contexts, with the lock that they must require.
    AnnotationVec needed;
};

static void add_mention(GuardInference *inference, Subject wanted, const void *declaration,
                        Mention mention) {
    void **slot = memo_slot(inference->arena, &inference->by_declaration, KEY(declaration));
    if (!*slot) {
        *slot = arena_copy(inference->arena, &wanted, sizeof wanted);
        vec_push(inference->arena, &inference->declarations, declaration);
    }
    Subject *subject = *slot;
    const Event *event = mention.point.event;
    subject->is_written |=
        event->kind == EVENT_WRITE && survey_contacts(inference->names.survey, event).count;
    vec_push(inference->arena, &subject->mentions, mention);
}

static void add_access(GuardInference *inference, Point point) {
    const Term *address = point.event->address;
    for (; address->kind == TERM_FIELD || address->kind == TERM_ELEMENT; address = address->left) {
        const Field *field = address->kind == TERM_FIELD ? address->field : NULL;
        if (field && field->name && type_innermost(field->type)->kind != TYPE_RECORD) {
            add_mention(inference,
                        (Subject){field->name, field->at, field,
                                  annotations_find(&field->attributes, SAYS_GUARDED) != NULL},
                        field, (Mention){point, address});
        }
    }
    const Global *global =
        address->kind == TERM_GLOBAL ? &inference->program->globals.items[address->number] : NULL;
    if (global && global->name && global->is_defined &&
        type_innermost(global->type)->kind != TYPE_RECORD) {
        add_mention(inference,
                    (Subject){global->name, global->at, NULL,
                              annotations_find(&global->attributes, SAYS_GUARDED) != NULL},
                    global, (Mention){point, address});
    }
}

// Whether the lock is held at the point, given that functions may require it of their callers.
static bool can_hold(GuardInference *inference, Point point, const LockPath *lock, Holding wanted) {
    Survey *survey = inference->names.survey;
    const Function *function = point.context->outline->function;
    const Holdings *effect = locksets_effect(survey->locksets, point);
    if (!effect || lock_path_holding(&inference->names, point, lock) >= wanted ||
        access_is_exempt(survey, point)) {
        return true;
    }
    const char *text = lock_path_spell(inference->arena, inference->program, function, lock);
    bool changes_it = false;
    for (uint32_t i = 0; i < effect->count; i++) {
        changes_it |= effect->items[i].symbol == lock->address;
    }
    if (!text || changes_it || function->is_address_taken || function->is_system ||
        !survey->callers[point.context->index].count) {
        return false;
    }
    if (!memo_add(inference->arena, &inference->required, point.context->outline->index,
                  KEY(lock->address))) {
        return true;
    }
    vec_push(inference->arena, &inference->needed,
             (Annotation){function->at, function->name, function->name,
                          arena_printf(survey->report->arena, "HEDDLE_REQUIRES(%s)", text),
                          .is_of_function = true});
    vec_each(context, &survey->analysis->contexts->items) {
        for (uint32_t i = 0; (*context)->outline == point.context->outline &&
                             i < survey->callers[(*context)->index].count;
             i++) {
            Point call = survey->callers[(*context)->index].items[i];
            LockPath passed = *lock;
            passed.address = symbol_at_call(survey->analysis->outlines, call.event, lock->address);
            if (!can_hold(inference, call, &passed, HELD_EXCLUSIVE)) {
                return false;
            }
        }
    }
    return true;
}

static bool obeys(GuardInference *inference, const Subject *subject, const char *text,
                  bool allows_breaches) {
    inference->required = (Memo){0};
    inference->needed.count = 0;
    vec_each(mention, &subject->mentions) {
        Scope scope = subject->field ? scope_of_field(mention->address) : (Scope){0};
        LockPath lock = lock_path_parse(&inference->names, scope,
                                        mention->point.context->outline->function->unit, text);
        Holding wanted = mention->point.event->kind == EVENT_READ ? HELD_SHARED : HELD_EXCLUSIVE;
        uint32_t needed_so_far = inference->needed.count;
        if (lock.type && can_hold(inference, mention->point, &lock, wanted)) {
            continue;
        }
        if (!lock.type || !allows_breaches) {
            return false;
        }
        inference->needed.count = needed_so_far;
        inference->required = (Memo){0};
    }
    return true;
}

// How an annotation on the subject could name the lock, or NULL.
static const char *spell_guard(Arena *arena, const Subject *subject, const Hold *hold) {
    const Target *target = pointers_exact(hold->targets);
    if (subject->field && hold->field && hold->field->owner == subject->field->owner) {
        return hold->field->name;
    }
    return target && target->object->kind == OBJECT_GLOBAL && hold->kind != LOCK_ONCE
               ? hold_name(arena, hold)
               : NULL;
}

// The locks that are held at one access. `lock_name` may be NULL for any.
static StringVec find_candidates(GuardInference *inference, const Subject *subject,
                                 const char *lock_name) {
    Arena *arena = inference->arena;
    StringVec texts = {0};
    for (uint32_t i = 0; !texts.count && i < subject->mentions.count; i++) {
        ContactVec contacts =
            survey_contacts(inference->names.survey, subject->mentions.items[i].point.event);
        const Holdings *held = contacts.count ? contacts.items[0].access->held : NULL;
        for (uint32_t j = held ? held->count : 0; j--;) {
            const char *text = spell_guard(arena, subject, &held->items[j]);
            if (text && (!lock_name || same_string(lock_name, hold_name(arena, &held->items[j])))) {
                vec_push(arena, &texts, text);
            }
        }
    }
    return texts;
}

static int compare_annotations(const void *left_item, const void *right_item) {
    const Annotation *left = left_item;
    const Annotation *right = right_item;
    int order = location_compare(&left->at, &right->at);
    order = order ? order : strcmp(left->subject, right->subject);
    return order ? order : strcmp(left->macro, right->macro);
}

static void append_distinct(Arena *arena, AnnotationVec *distinct, AnnotationVec *all) {
    vec_sort(all, compare_annotations);
    vec_each(next, all) {
        if (next->at.file && (next == all->items || compare_annotations(next, next - 1) != 0)) {
            vec_push(arena, distinct, *next);
        }
    }
}

GuardInference *guard_inference_create(Survey *survey) {
    GuardInference *inference = arena_new(survey->arena, GuardInference);
    *inference = (GuardInference){lock_names_create(survey), survey->arena,
                                  survey->analysis->outlines->program};
    vec_each(context, &survey->analysis->contexts->items) {
        vec_each(event, &(*context)->outline->events) {
            if (event_is_access(*event) && (*event)->source && !(*event)->is_guess) {
                add_access(inference, (Point){*context, *event});
            }
        }
    }
    return inference;
}

AnnotationVec guard_annotations(GuardInference *inference, const void *declaration,
                                const char *lock_name, bool allows_breaches) {
    Arena *keep = inference->names.survey->report->arena;
    const Subject *subject = memo_find(&inference->by_declaration, KEY(declaration));
    AnnotationVec annotations = {0};
    // A declaration of the system's has no column.
    if (!subject || !subject->is_written || subject->is_annotated || !subject->at.column) {
        return annotations;
    }
    StringVec texts = find_candidates(inference, subject, lock_name);
    for (uint32_t i = 0; i < texts.count && !annotations.count; i++) {
        if (obeys(inference, subject, texts.items[i], allows_breaches)) {
            vec_push(
                keep, &annotations,
                (Annotation){subject->at, subject->name,
                             subject->field ? field_full_name(keep, subject->field) : subject->name,
                             arena_printf(keep, "HEDDLE_GUARDED_BY(%s)", texts.items[i])});
            append_distinct(keep, &annotations, &inference->needed);
        }
    }
    return annotations;
}

void guards_infer(Survey *survey, FILE *out) {
    Arena *arena = survey->arena;
    GuardInference *inference = guard_inference_create(survey);
    AnnotationVec all = {0};
    vec_each(declaration, &inference->declarations) {
        AnnotationVec some = guard_annotations(inference, *declaration, NULL, false);
        vec_append(arena, &all, &some);
    }
    AnnotationVec distinct = {0};
    append_distinct(arena, &distinct, &all);
    vec_each(next, &distinct) {
        const char *text =
            arena_printf(arena, "%s:%u:%u: %s: %s", path_for_display(arena, next->at.file),
                         next->at.line, next->at.column, next->subject, next->macro);
        fprintf(out, "%s\n", utf8_printable(arena, text));
    }
}
