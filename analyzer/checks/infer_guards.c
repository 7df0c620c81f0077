#include "analyzer/checks/infer_guards.h"

#include <string.h>

#include "analyzer/checks/lock_paths.h"
#include "analyzer/checks/readings.h"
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

typedef struct {
    Location at;
    const char *text;
} Line;

typedef Vec(Line) LineVec;

typedef struct {
    LockNames names;
    Arena *arena;
    const Program *program;
    Memo by_declaration;
    Vec(Subject *) subjects;
    Memo required; // For the guard being tried: contexts, with the lock that they must require.
    LineVec needed;
} Inference;

static void add_mention(Inference *inference, Subject wanted, const void *declaration,
                        Mention mention) {
    void **slot = memo_slot(inference->arena, &inference->by_declaration, KEY(declaration));
    if (!*slot) {
        *slot = arena_copy(inference->arena, &wanted, sizeof wanted);
        vec_push(inference->arena, &inference->subjects, *slot);
    }
    Subject *subject = *slot;
    const Event *event = mention.point.event;
    subject->is_written |=
        event->kind == EVENT_WRITE && survey_contacts(inference->names.survey, event).count;
    vec_push(inference->arena, &subject->mentions, mention);
}

static void add_access(Inference *inference, Point point) {
    const Term *address = point.event->address;
    for (; address->kind == TERM_FIELD || address->kind == TERM_ELEMENT; address = address->left) {
        const Field *field = address->kind == TERM_FIELD ? address->field : NULL;
        if (field && field->name && type_innermost(field->type)->kind != TYPE_RECORD) {
            add_mention(inference,
                        (Subject){field_full_name(inference->arena, field), field->at, field,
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
static bool can_hold(Inference *inference, Point point, const LockPath *lock, Holding wanted) {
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
             (Line){function->at, arena_printf(inference->arena, "%s: HEDDLE_REQUIRES(%s)",
                                               function->name, text)});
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

static bool obeys(Inference *inference, const Subject *subject, const char *text) {
    inference->required = (Memo){0};
    inference->needed.count = 0;
    vec_each(mention, &subject->mentions) {
        Scope scope = subject->field ? scope_of_field(mention->address) : (Scope){0};
        LockPath lock = lock_path_parse(&inference->names, scope,
                                        mention->point.context->outline->function->unit, text);
        Holding wanted = mention->point.event->kind == EVENT_READ ? HELD_SHARED : HELD_EXCLUSIVE;
        if (!lock.type || !can_hold(inference, mention->point, &lock, wanted)) {
            return false;
        }
    }
    return true;
}

// The locks that are held at one access, as an annotation on the subject could name them.
static StringVec find_candidates(Inference *inference, const Subject *subject) {
    StringVec texts = {0};
    for (uint32_t i = 0; !texts.count && i < subject->mentions.count; i++) {
        ContactVec contacts =
            survey_contacts(inference->names.survey, subject->mentions.items[i].point.event);
        const Holdings *held = contacts.count ? contacts.items[0].access->held : NULL;
        for (uint32_t j = held ? held->count : 0; j--;) {
            const Hold *hold = &held->items[j];
            const Target *target = pointers_exact(hold->targets);
            if (subject->field && hold->field && hold->field->owner == subject->field->owner) {
                vec_push(inference->arena, &texts, hold->field->name);
            } else if (target && target->object->kind == OBJECT_GLOBAL && hold->kind != LOCK_ONCE) {
                vec_push(inference->arena, &texts, hold_name(inference->arena, hold));
            }
        }
    }
    return texts;
}

static int compare_lines(const void *left_item, const void *right_item) {
    const Line *left = left_item;
    const Line *right = right_item;
    int order = location_compare(&left->at, &right->at);
    return order ? order : strcmp(left->text, right->text);
}

static void print_lines(Arena *arena, LineVec *lines, FILE *out) {
    vec_sort(lines, compare_lines);
    vec_each(line, lines) {
        if (line->at.file && (line == lines->items || compare_lines(line, line - 1) != 0)) {
            const char *text =
                arena_printf(arena, "%s:%u:%u: %s", path_for_display(arena, line->at.file),
                             line->at.line, line->at.column, line->text);
            fprintf(out, "%s\n", utf8_printable(arena, text));
        }
    }
}

void guards_infer(Survey *survey, FILE *out) {
    Arena *arena = survey->arena;
    Inference inference = {lock_names_create(survey), arena, survey->analysis->outlines->program};
    vec_each(context, &survey->analysis->contexts->items) {
        vec_each(event, &(*context)->outline->events) {
            if (event_is_access(*event) && (*event)->source && !(*event)->is_guess) {
                add_access(&inference, (Point){*context, *event});
            }
        }
    }
    LineVec lines = {0};
    vec_each(item, &inference.subjects) {
        const Subject *subject = *item;
        StringVec texts = subject->is_written && !subject->is_annotated
                              ? find_candidates(&inference, subject)
                              : (StringVec){0};
        vec_each(text, &texts) {
            if (*text && obeys(&inference, subject, *text)) {
                vec_push(arena, &lines,
                         (Line){subject->at, arena_printf(arena, "%s: HEDDLE_GUARDED_BY(%s)",
                                                          subject->name, *text)});
                vec_append(arena, &lines, &inference.needed);
                break;
            }
        }
    }
    print_lines(arena, &lines, out);
}
