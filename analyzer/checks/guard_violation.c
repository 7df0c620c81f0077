// The rule `guard-violation`: an access or a call without the lock that an annotation asks for.
//
// Each function is judged by what it locks itself and what it is declared to require, so a change
// to one function can't break another. Only code that no other thread can see is exempt.
#include "analyzer/checks/lock_paths.h"
#include "analyzer/checks/rules.h"
#include "base/text.h"

typedef struct {
    LockNames names;
    Point point;
} Checker;

static bool is_resolved(const Checker *checker, const LockPath *lock, const Location *declared) {
    if (!lock->type) {
        report_notice(checker->names.survey->report, NOTICE_SKIPPED, declared,
                      "this annotation is not checked: `%s` is no variable, parameter or field",
                      lock->text);
    }
    return lock->type != NULL;
}

static const char *name_here(const Checker *checker, const LockPath *lock) {
    const Survey *survey = checker->names.survey;
    const char *name = lock_path_spell(survey->arena, survey->analysis->outlines->program,
                                       checker->point.context->outline->function, lock);
    return name ? name : lock->text;
}

static void report_breach(const Checker *checker, Action action, const char *object,
                          const char *subject, const char *message) {
    Survey *survey = checker->names.survey;
    Arena *arena = survey->report->arena;
    const char *function = checker->point.context->outline->function->name;
    Side side =
        side_alone(arena, checker->point, survey_own_locks(survey, checker->point), action, object);
    Finding finding = {RULE_GUARD_VIOLATION, .confidence = CONFIDENCE_HIGH,
                       .subject = arena_printf(survey->arena, "%s in %s", subject, function),
                       .message = message};
    survey_report(survey, finding, (const Side *[]){&side, NULL});
}

// The variable or field that an annotation is on.
typedef struct {
    const char *name;
    Location at;
} Declared;

static void check_guard(Checker *checker, const AttributeVec *attributes, Saying saying,
                        Scope scope, Declared declared) {
    Survey *survey = checker->names.survey;
    const Event *event = checker->point.event;
    const Function *function = checker->point.context->outline->function;
    bool writes = event->kind != EVENT_READ;
    vec_each(attribute, attributes) {
        if (annotation_saying(attribute) != saying || attribute->arguments.count != 1) {
            continue;
        }
        LockPath lock =
            lock_path_parse(&checker->names, scope, function->unit, attribute->arguments.items[0]);
        Holding holding = is_resolved(checker, &lock, &declared.at)
                              ? lock_path_holding(&checker->names, checker->point, &lock)
                              : HELD_EXCLUSIVE;
        if (holding >= (writes ? HELD_EXCLUSIVE : HELD_SHARED) ||
            access_is_exempt(survey, checker->point)) {
            continue;
        }
        const char *object = event->spelling ? event->spelling : declared.name;
        report_breach(
            checker, writes ? ACTION_WRITE : ACTION_READ, object, declared.name,
            arena_printf(survey->report->arena,
                         "`%s` is declared guarded by `%s`, but `%s` %s it %s", object,
                         name_here(checker, &lock), function->name, writes ? "writes" : "reads",
                         holding ? "holding that only for reading" : "without that lock"));
    }
}

// The guard of a record or an array covers all that is inside it.
static void check_address(Checker *checker, const Term *address, Saying saying) {
    Survey *survey = checker->names.survey;
    for (; address->kind == TERM_FIELD || address->kind == TERM_ELEMENT; address = address->left) {
        const Field *field = address->kind == TERM_FIELD ? address->field : NULL;
        if (field && field->attributes.count) {
            check_guard(checker, &field->attributes, saying, scope_of_field(address),
                        (Declared){field_full_name(survey->arena, field), field->at});
        }
    }
    if (address->kind == TERM_GLOBAL) {
        const Global *global = &survey->analysis->outlines->program->globals.items[address->number];
        check_guard(checker, &global->attributes, saying, (Scope){0},
                    (Declared){global->name, global->at});
    } else if (address->kind == TERM_LOAD && saying == SAYS_GUARDED) {
        check_address(checker, address->left, SAYS_TARGET_GUARDED);
    }
}

static void check_requirement(Checker *checker, const Function *callee, Saying saying,
                              const char *text) {
    Survey *survey = checker->names.survey;
    Point point = checker->point;
    LockPath lock = lock_path_parse(&checker->names, (Scope){callee}, callee->unit, text);
    if (!is_resolved(checker, &lock, &callee->at)) {
        return;
    }
    lock.address = symbol_at_call(survey->analysis->outlines, point.event, lock.address);
    Holding holding = lock_path_holding(&checker->names, point, &lock);
    bool is_kept = saying == SAYS_EXCLUDES
                       ? holding == HELD_NOT
                       : holding >= (saying == SAYS_REQUIRES ? HELD_EXCLUSIVE : HELD_SHARED);
    if (is_kept || (point.event->kind == EVENT_CALL && access_is_exempt(survey, point))) {
        return;
    }
    const char *fault = point.event->kind == EVENT_SPAWN ? "starts it as a thread"
                        : saying == SAYS_EXCLUDES        ? "calls it holding that lock"
                        : holding                        ? "calls it holding that only for reading"
                                                         : "calls it without that lock";
    report_breach(checker, ACTION_CALL, callee->name, callee->name,
                  arena_printf(survey->report->arena, "`%s` %s `%s`, but `%s` %s", callee->name,
                               saying == SAYS_EXCLUDES ? "must not be called with" : "requires",
                               name_here(checker, &lock), point.context->outline->function->name,
                               fault));
}

static void check_call(Checker *checker, const Function *callee) {
    vec_each(attribute, &callee->attributes) {
        Saying saying = annotation_saying(attribute);
        for (uint32_t i = 0;
             saying >= SAYS_REQUIRES && saying <= SAYS_EXCLUDES && i < attribute->arguments.count;
             i++) {
            if (attribute->arguments.items[i][0] != '!') {
                check_requirement(checker, callee, saying, attribute->arguments.items[i]);
            }
        }
    }
}

static void check_event(Checker *checker) {
    const Event *event = checker->point.event;
    if (event_is_access(event) && !event->is_guess) {
        check_address(checker, event->address, SAYS_GUARDED);
    }
    ContextVec callees = context_callees(checker->point.context, event);
    vec_each(callee, &callees) {
        check_call(checker, (*callee)->outline->function);
    }
    if (event->kind == EVENT_CALL && event->address->kind == TERM_FUNCTION && !callees.count) {
        const Program *program = checker->names.survey->analysis->outlines->program;
        check_call(checker, &program->functions.items[event->address->number]);
    }
}

void check_guard_annotations(Survey *survey) {
    Checker checker = {lock_names_create(survey)};
    vec_each(context, &survey->analysis->contexts->items) {
        const Outline *outline = (*context)->outline;
        if (annotations_find(&outline->function->attributes, SAYS_UNCHECKED)) {
            continue;
        }
        vec_each(event, &outline->events) {
            checker.point = (Point){*context, *event};
            if ((*event)->source && locksets_effect(survey->locksets, checker.point)) {
                check_event(&checker);
            }
        }
    }
}
