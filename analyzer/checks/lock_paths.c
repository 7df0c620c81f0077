#include "analyzer/checks/lock_paths.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

LockNames lock_names_create(Survey *survey) {
    LockNames names = {survey};
    const Program *program = survey->analysis->outlines->program;
    for (uint32_t i = 0; i < program->globals.count; i++) {
        const char *name = program->globals.items[i].name;
        if (name &&
            intern_string(survey->arena, &names.global_names, name) == names.globals.count) {
            vec_push(survey->arena, &names.globals, i);
        }
    }
    return names;
}

static const char *take_name(Arena *arena, const char **next) {
    *next += strspn(*next, " ()");
    const char *start = *next;
    while (isalnum((unsigned char)**next) || **next == '_' || (unsigned char)**next >= 0x80) {
        ++*next;
    }
    const char *name = arena_strndup(arena, start, (size_t)(*next - start));
    *next += strspn(*next, " ()");
    return name;
}

static bool select_field(Symbols *symbols, const Record *record, const char *name, LockPath *path) {
    vec_each(field, &record->fields) {
        LockPath inner = {
            symbol_make(symbols, SYMBOL_OFFSET, (int64_t)field->offset, path->address, NULL),
            field->type, field, path->text};
        if (same_string(field->name, name) ||
            (!field->name && field->type->kind == TYPE_RECORD &&
             select_field(symbols, field->type->record, name, &inner))) {
            *path = inner;
            return true;
        }
    }
    return false;
}

static void follow_pointer(Symbols *symbols, LockPath *path) {
    *path = (LockPath){symbol_make(symbols, SYMBOL_LOAD, 0, path->address, NULL),
                       path->type->target, NULL, path->text};
}

static bool find_global(LockNames *names, uint32_t unit, const char *name, LockPath *path) {
    const Outlines *outlines = names->survey->analysis->outlines;
    uint32_t id = 0;
    if (!interner_find(&names->global_names, name, strlen(name), &id)) {
        return false;
    }
    const Global *globals = outlines->program->globals.items;
    uint32_t index = names->globals.items[id];
    for (uint32_t i = index; globals[index].linkage == LINKAGE_INTERNAL &&
                             globals[index].unit != unit && i < outlines->program->globals.count;
         i++) {
        bool is_visible = globals[i].unit == unit || globals[i].linkage == LINKAGE_EXTERNAL;
        index = is_visible && same_string(globals[i].name, name) ? i : index;
    }
    path->address = symbol_make(outlines->symbols, SYMBOL_STATIC, index, NULL, NULL);
    path->type = globals[index].type;
    return true;
}

// A parameter is a value, so the path starts at what it points to. Tells whether it does.
static bool find_start(LockNames *names, Scope scope, uint32_t unit, const char *name,
                       LockPath *path) {
    Symbols *symbols = names->survey->analysis->outlines->symbols;
    for (uint32_t i = 0; scope.function && i < scope.function->parameter_count; i++) {
        const Local *parameter = &scope.function->locals.items[i];
        if (same_string(parameter->name, name) && parameter->type->kind == TYPE_POINTER) {
            path->address = symbol_make(symbols, SYMBOL_PARAMETER, i, NULL, NULL);
            path->type = parameter->type->target;
            return true;
        }
    }
    path->address = scope.object;
    if (!(scope.record && select_field(symbols, scope.record, name, path)) &&
        !find_global(names, unit, name, path)) {
        *path = (LockPath){.text = path->text};
    }
    return false;
}

LockPath lock_path_parse(LockNames *names, Scope scope, uint32_t unit, const char *text) {
    Arena *arena = names->survey->arena;
    Symbols *symbols = names->survey->analysis->outlines->symbols;
    const char *next = text + strspn(text, " &*");
    LockPath path = {.text = next};
    bool is_followed = find_start(names, scope, unit, take_name(arena, &next), &path);
    while (path.type && *next) {
        bool is_arrow = starts_with(next, "->");
        if (is_arrow && !is_followed && path.type->kind == TYPE_POINTER) {
            follow_pointer(symbols, &path);
        }
        is_followed = false;
        bool selects = (is_arrow || *next == '.') && path.type->kind == TYPE_RECORD;
        next += is_arrow ? 2 : 1;
        if (!selects || !select_field(symbols, path.type->record, take_name(arena, &next), &path)) {
            return (LockPath){.text = path.text};
        }
    }
    if (path.type && path.type->kind == TYPE_POINTER && !is_followed) {
        follow_pointer(symbols, &path);
    }
    return path;
}

// A project's own lock type may wrap the real one, so that may lie anywhere inside it.
static bool is_within(const Symbol *address, const LockPath *lock) {
    return address && lock->address && symbol_base(address) == symbol_base(lock->address) &&
           (uint64_t)(symbol_offset(address) - symbol_offset(lock->address)) <
               (type_size(lock->type) ? type_size(lock->type) : 1);
}

static bool is_hold_of(const Hold *hold, const LockPath *lock) {
    if (hold->symbol && lock->address && !(hold->taken->library && hold->taken->library->state)) {
        return is_within(hold->symbol, lock);
    }
    return hold->field ? hold->field == lock->field : same_string(hold->name, lock->text);
}

// A function has what it requires from its start, and its caller has what it asserts after it.
static Holding holding_given(Saying saying, bool is_after_call) {
    if (is_after_call) {
        return saying == SAYS_ASSERTS ? HELD_EXCLUSIVE : HELD_NOT;
    }
    return saying == SAYS_REQUIRES || saying == SAYS_RELEASES ? HELD_EXCLUSIVE
           : saying == SAYS_REQUIRES_SHARED                   ? HELD_SHARED
                                                              : HELD_NOT;
}

static Holding holding_promised(LockNames *names, const Function *function, const Event *call,
                                const LockPath *lock) {
    Holding best = HELD_NOT;
    vec_each(attribute, &function->attributes) {
        Saying saying = annotation_saying(attribute);
        Holding given = holding_given(saying, call != NULL);
        for (uint32_t i = 0; given > best && i < attribute->arguments.count; i++) {
            LockPath promised = lock_path_parse(names, (Scope){function}, function->unit,
                                                attribute->arguments.items[i]);
            const Outlines *outlines = names->survey->analysis->outlines;
            const Symbol *address =
                call ? symbol_at_call(outlines, call, promised.address) : promised.address;
            bool is_same = lock->address ? address == lock->address
                                         : promised.field && promised.field == lock->field;
            best = is_same ? given : best;
        }
    }
    return best;
}

Holding lock_path_holding(LockNames *names, Point point, const LockPath *lock) {
    const Outlines *outlines = names->survey->analysis->outlines;
    const Outline *outline = point.context->outline;
    const Holdings *effect = locksets_effect(names->survey->locksets, point);
    Holding holding = holding_promised(names, outline->function, NULL, lock);
    for (const Hold *hold = effect->items; hold < effect->items + effect->count; hold++) {
        if (is_hold_of(hold, lock) && (hold->is_release || hold->is_certain)) {
            holding = hold->is_release ? HELD_NOT : hold->is_shared ? HELD_SHARED : HELD_EXCLUSIVE;
        }
    }
    for (uint32_t i = 0; holding == HELD_NOT && i < point.event->index; i++) {
        const Event *call = outline->events.items[i];
        const Outline *callee = event_callee(outlines, call);
        if (callee && event_dominates(outline, call, point.event)) {
            holding = holding_promised(names, callee->function, call, lock);
        }
    }
    return holding;
}

typedef struct {
    const char *text; // Of the object, or of a pointer to it.
    const Type *type; // Of the object.
    bool is_pointer;
} Spelled;

// Selects fields until it comes to `wanted`, or if that is NULL to a pointer.
static Spelled spell_fields(Arena *arena, Spelled outer, uint64_t offset, const Type *wanted) {
    while (outer.text && (offset || !(wanted ? type_same(outer.type, wanted)
                                             : outer.type->kind == TYPE_POINTER))) {
        const Field *field =
            outer.type->kind == TYPE_RECORD ? record_field_at(outer.type->record, offset) : NULL;
        if (!field) {
            return (Spelled){0};
        }
        offset -= field->offset;
        outer = field->name ? (Spelled){arena_printf(arena, "%s%s%s", outer.text,
                                                     outer.is_pointer ? "->" : ".", field->name),
                                        field->type}
                            : (Spelled){outer.text, field->type, outer.is_pointer};
    }
    return outer;
}

static Spelled spell(Arena *arena, const Program *program, const Function *function,
                     const Symbol *address, const Type *wanted) {
    const Symbol *base = symbol_base(address);
    Spelled start = {0};
    if (base->kind == SYMBOL_STATIC && base->number >= 0 && base->number < program->globals.count) {
        const Global *global = &program->globals.items[base->number];
        start = (Spelled){global->name, global->type};
    } else if (base->kind == SYMBOL_PARAMETER && function &&
               base->number < function->parameter_count) {
        const Local *parameter = &function->locals.items[base->number];
        start = parameter->type->kind == TYPE_POINTER
                    ? (Spelled){parameter->name, parameter->type->target, true}
                    : start;
    } else if (base->kind == SYMBOL_LOAD) {
        Spelled pointer = spell(arena, program, function, base->left, NULL);
        start = pointer.text && !pointer.is_pointer
                    ? (Spelled){pointer.text, pointer.type->target, true}
                    : start;
    }
    return spell_fields(arena, start, (uint64_t)symbol_offset(address), wanted);
}

const char *lock_path_spell(Arena *arena, const Program *program, const Function *function,
                            const LockPath *lock) {
    return lock->address ? spell(arena, program, function, lock->address, lock->type).text : NULL;
}

Scope scope_of_field(const Term *field) {
    return (Scope){NULL, field->field->owner, field->left->symbol};
}

bool access_is_exempt(const Survey *survey, Point point) {
    const Analysis *analysis = survey->analysis;
    const Outline *outline = point.context->outline;
    if (event_is_access(point.event) &&
        ownership_of_access(analysis->visits.ownership, outline, 0, point.event) == TENURE_FRESH) {
        return true;
    }
    const VisitVec *visits = &survey->visits[point.context->index];
    vec_each(visit, visits) {
        Moment moment;
        bool is_private =
            !survey_moment(survey, *visit, point.event, &moment) ||
            overlap_is_alone(analysis->overlap, (Stage){(*visit)->thread, moment.phase}) ||
            (event_is_access(point.event) &&
             ownership_of_access(analysis->visits.ownership, outline, (*visit)->tenures,
                                 point.event) == TENURE_FRESH);
        if (!is_private) {
            return false;
        }
    }
    return visits->count && analysis->visits.threads->items.count > 1;
}
