#include "analyzer/passes/cells.h"

#include "analyzer/passes/counted_loops.h"

enum {
    MOST_LEAF_FIELDS = 64
};

typedef struct {
    const Access *access;
    const Target *target;
} Touch;

typedef Vec(Touch) TouchVec;

struct CellSorter {
    Arena *arena;
    Memory *memory;
    const Contexts *contexts;
    Accesses *result;
    TouchVec *touches;  // By object.
    bool *change_hands; // By object.
    Memo field_cells, field_groups, untracked, alike;
};

// The cells of one object, while it is divided.
typedef struct {
    Arena *scratch;
    Cell **cells; // By rising offset.
    uint32_t count;
    Memo groups;
} Division;

CellSorter *cells_begin(Arena *arena, Memory *memory, const Contexts *contexts, Accesses *result) {
    CellSorter *sorter = arena_new(arena, CellSorter);
    *sorter = (CellSorter){arena,
                           memory,
                           contexts,
                           result,
                           arena_array(arena, TouchVec, memory->objects.count),
                           arena_array(arena, bool, memory->objects.count)};
    return sorter;
}

void cells_add_touch(CellSorter *sorter, const Access *access, const Target *target, bool takes) {
    vec_push(sorter->arena, &sorter->touches[target->object->index], (Touch){access, target});
    sorter->change_hands[target->object->index] |= takes;
}

static void **slot_of_group(Arena *arena, Memo *groups, const Cell *cell,
                            const AccessGroup *group) {
    return memo_slot(arena, groups, KEY(cell), KEY(group->circumstances) | group->has_start,
                     group->start, group->end);
}

// `slot` is where the cell keeps the group that is like `wanted`.
static void add_to_cell(Arena *arena, Cell *cell, void **slot, const AccessGroup *wanted,
                        const Access *access) {
    if (!*slot) {
        *slot = arena_copy(arena, wanted, sizeof *wanted);
        vec_push(arena, &cell->groups, *slot);
        cell->is_used_after_hand_off |= wanted->circumstances->is_handed_on;
    }
    AccessGroup *group = *slot;
    if (!group->accesses.count || vec_last(&group->accesses)->event != access->event) {
        vec_push(arena, &group->accesses, access);
    }
}

static Cell *add_cell(CellSorter *sorter, const Target *target, const Field *field) {
    Cell *cell = arena_new(sorter->arena, Cell);
    *cell = (Cell){target, field};
    vec_push(sorter->arena, &sorter->result->cells, cell);
    return cell;
}

static void add_by_type(CellSorter *sorter, const Access *access, const Field *field,
                        const Type *type, int *budget) {
    const Record *record = type_record(type);
    if (record) {
        for (uint32_t i = 0; *budget > 0 && i < record->fields.count; i++) {
            const Field *inner = &record->fields.items[i];
            add_by_type(sorter, access, inner, inner->type, budget);
        }
    } else if (field) {
        void **slot = memo_slot(sorter->arena, &sorter->field_cells, KEY(field));
        *slot = *slot ? *slot : add_cell(sorter, NULL, field);
        AccessGroup group = {access->circumstances, 0, UINT64_MAX, .is_by_type = true};
        add_to_cell(sorter->arena, *slot,
                    slot_of_group(sorter->arena, &sorter->field_groups, *slot, &group), &group,
                    access);
        --*budget;
    }
}

void cells_add_vague(CellSorter *sorter, const Access *access) {
    const Event *event = access->event;
    const Field *field = event->address->field;
    const Type *type = event->library ? event->address->pointee : event->source->type;
    int budget = MOST_LEAF_FIELDS;
    if (event->kind != EVENT_FREE && !event->is_guess) {
        add_by_type(sorter, access, field, type, &budget);
    }
    if ((budget == MOST_LEAF_FIELDS || budget <= 0) &&
        memo_add(sorter->arena, &sorter->untracked, KEY(event))) {
        sorter->result->untracked_count++;
    }
}

// A loop between two constants touches only that part of an array.
static void narrow_to_loop(const Access *access, AccessGroup *group) {
    const Context *context = access->visit->context;
    const Term *element = term_without_fields(access->event->address);
    int64_t first;
    int64_t end;
    if (element->kind != TERM_ELEMENT || access->event->spans_elements ||
        !counter_bounds(context->outline, element->right, access->event->block, &first, &end)) {
        return;
    }
    const Target *array = pointers_exact(context_value(context, element->left));
    if (array) {
        uint64_t base = array->offset + (uint64_t)array->displacement;
        group->start = base + (uint64_t)first * (uint64_t)element->number;
        group->end = base + (uint64_t)end * (uint64_t)element->number;
    }
}

static AccessGroup group_of(Touch touch) {
    const Event *event = touch.access->event;
    AccessGroup group = {touch.access->circumstances, 0, UINT64_MAX};
    if (touch.target->displacement != ANY_ELEMENT) {
        group.start = touch.target->offset + (uint64_t)touch.target->displacement;
        group.end = event->spans_elements ? UINT64_MAX : group.start + event->size;
        group.is_exact = !event->spans_elements;
        group.has_start = touch.access->has_one_target;
    } else {
        narrow_to_loop(touch.access, &group);
    }
    return group;
}

// Accesses through unknown pointers may be of any object that has the field.
static void add_unknown_aliases(CellSorter *sorter, Cell *cell) {
    const Cell *unknown = memo_find(&sorter->field_cells, KEY(cell->field));
    for (uint32_t i = 0; unknown && i < unknown->groups.count; i++) {
        if (!unknown->groups.items[i]->circumstances->is_diffuse) {
            vec_push(sorter->arena, &cell->groups, unknown->groups.items[i]);
        }
    }
}

// A library's buffer is one cell, whatever its fields.
static uint32_t cell_offset(const Target *target) {
    return target->object->kind == OBJECT_LIBRARY ? 0 : target->offset;
}

static int compare_cells(const void *left, const void *right) {
    return COMPARE((*(Cell *const *)left)->target->offset, (*(Cell *const *)right)->target->offset);
}

static void add_to_covered_cells(Arena *arena, Division *division, Touch touch) {
    Cell *const *cells = division->cells;
    uint32_t count = division->count;
    uint32_t offset = cell_offset(touch.target);
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (cells[middle]->target->offset < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const Event *event = touch.access->event;
    AccessGroup group = group_of(touch);
    for (uint32_t i = low; i < count && cells[i]->target->offset - offset < event->size; i++) {
        add_to_cell(arena, cells[i],
                    slot_of_group(division->scratch, &division->groups, cells[i], &group), &group,
                    touch.access);
    }
}

// Records from several sites that are always accessed together need their cells only once.
static bool repeats_another(CellSorter *sorter, const Object *object, const TouchVec *touches) {
    if (object->kind != OBJECT_HEAP || !type_record(object->type)) {
        return false;
    }
    const bool *repeats = sorter->contexts->object_repeats;
    void **slot =
        memo_slot(sorter->arena, &sorter->alike, KEY(type_record(object->type)), touches->count,
                  KEY(vec_last(touches).access), repeats[object->index], object->storage != NULL);
    const TouchVec *known = *slot;
    *slot = known ? *slot : (void *)touches;
    for (uint32_t i = 0; known && i < touches->count; i++) {
        const Touch *left = &known->items[i];
        const Touch *right = &touches->items[i];
        if (left->access != right->access || left->target->offset != right->target->offset ||
            left->target->displacement != right->target->displacement) {
            return false;
        }
    }
    return known != NULL;
}

// A cell begins wherever an access does, so accesses that overlap have a cell in common.
static void divide_object(CellSorter *sorter, const Object *object, const TouchVec *touches) {
    Arena *scratch = arena_create();
    uint32_t first = sorter->result->cells.count;
    Memo offsets = {0};
    vec_each(touch, touches) {
        uint32_t offset = cell_offset(touch->target);
        if (memo_add(scratch, &offsets, offset)) {
            const Target *target = memory_target(sorter->memory, object, offset, 0);
            add_cell(sorter, target, target_field(target));
        }
    }
    Division division = {scratch, sorter->result->cells.items + first, offsets.count};
    qsort(division.cells, division.count, sizeof *division.cells, compare_cells);
    vec_each(touch, touches) {
        add_to_covered_cells(sorter->arena, &division, *touch);
    }
    for (uint32_t i = 0; i < division.count; i++) {
        division.cells[i]->changes_hands = object->storage || sorter->change_hands[object->index];
        add_unknown_aliases(sorter, division.cells[i]);
    }
    arena_destroy(scratch);
}

void cells_finish(CellSorter *sorter) {
    vec_each(object, &sorter->memory->objects) {
        const TouchVec *touches = &sorter->touches[(*object)->index];
        if (touches->count && !repeats_another(sorter, *object, touches)) {
            divide_object(sorter, *object, touches);
        }
    }
}
