// Initialisers: which part of an object each item is for, with designators and left-out braces.
// An automatic object is cleared and then stored to; a static one gathers constants.
#include <string.h>

#include "analyzer/front/limits.h"
#include "analyzer/front/lower/lowering.h"
#include "analyzer/front/lower/static_data.h"
#include "base/hash.h"

// The object, or one of its members or elements at any depth.
typedef struct Part {
    struct Part *parent;
    const Type *type;
    const Field *field; // NULL for an element.
    uint64_t index;     // Of the element.
    uint64_t offset;    // From the start of the object.
    Value address;      // Of an automatic part, once it is needed.
} Part;

typedef struct {
    Lowering *lowering;
    bool is_static;
    TokenRange name;
    StaticData data;
    uint64_t length; // How many elements the object has been given.
    uint64_t end;    // Nothing at or after this offset has been given a value.
    uint32_t steps;
    IntMap chosen_members; // For each union, the index of the member that was last given a value.
} Initialization;

// An item's expression is lowered once, though a range may give it to many parts.
typedef struct {
    const Node *node;
    bool is_lowered;
    Operand operand;
} Item;

static bool is_aggregate(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD || type->kind == TYPE_VECTOR;
}

static void count_steps(Initialization *state, uint32_t steps) {
    state->steps += steps;
    if (state->steps > MOST_INITIAL_VALUES) {
        reject(state->lowering, "an initialiser has more than %d values", MOST_INITIAL_VALUES);
    }
}

static Part *new_part(Initialization *state, Part part) {
    count_steps(state, 1);
    return arena_copy(state->lowering->scratch, &part, sizeof part);
}

// NULL past the end, as for member_from.
static Part *element_at(Initialization *state, Part *array, uint64_t index) {
    const Type *type = array->type;
    uint64_t size = type_size(type->target);
    if (index >=
        (type->length_kind == LENGTH_FIXED ? type->length : MOST_OBJECT_SIZE / (size ? size : 1))) {
        return NULL;
    }
    return new_part(state, (Part){.parent = array,
                                  .type = type->target,
                                  .index = index,
                                  .offset = array->offset + index * size});
}

static void clear_part(Initialization *state, Part *part);

// Turning to another member of a union takes back what the last one was given.
static void choose_member(Initialization *state, Part *whole, uint32_t index) {
    uint64_t key = hash_combine(hash_combine(0, whole->offset), whole->type->record->index);
    uint32_t chosen = index;
    if (int_map_get(&state->chosen_members, key, &chosen) && chosen != index) {
        clear_part(state, whole);
    }
    int_map_put(state->lowering->scratch, &state->chosen_members, key, index);
}

static Part *member_from(Initialization *state, Part *record, uint32_t index) {
    for (; index < record->type->record->fields.count; index++) {
        const Field *field = &record->type->record->fields.items[index];
        if (field->name || !field->is_bit_field) {
            if (field->owner->is_union) {
                choose_member(state, record, index);
            }
            return new_part(state, (Part){.parent = record,
                                          .type = field->type,
                                          .field = field,
                                          .offset = record->offset + field->offset});
        }
    }
    return NULL;
}

static Part *first_part(Initialization *state, Part *whole) {
    return whole->type->kind == TYPE_RECORD ? member_from(state, whole, 0)
                                            : element_at(state, whole, 0);
}

// The part that follows inside `braced`, or NULL.
static Part *next_part(Initialization *state, Part *part, const Part *braced) {
    for (; part && part != braced; part = part->parent) {
        Part *next = NULL;
        if (!part->field) {
            next = element_at(state, part->parent, part->index + 1);
        } else if (!part->field->owner->is_union) {
            next = member_from(state, part->parent, part->field->index + 1);
        }
        if (next) {
            return next;
        }
    }
    return NULL;
}

static Value part_address(Lowering *lowering, Part *part) {
    if (!part->parent || part->address.type) {
        return part->address;
    }
    Value whole = part_address(lowering, part->parent);
    Value index = integer_value(size_type(lowering), (int64_t)part->index);
    if (part->field) {
        part->address = emit_field(lowering->builder, whole, part->field);
    } else if (part->parent->type->kind == TYPE_VECTOR) {
        part->address = emit_offset(
            lowering->builder,
            emit_convert(lowering->builder, whole, make_pointer(lowering->types, part->type)),
            index);
    } else {
        part->address = emit_element(lowering->builder, whole, index);
    }
    return part->address;
}

static void access_part(Initialization *state, Opcode opcode, Part *part, const Value *value) {
    Operand place = place_at(part_address(state->lowering, part), state->name);
    place.bit_field = part->field && part->field->is_bit_field ? part->field : NULL;
    emit_access(state->lowering, opcode, place, value, value != NULL)->is_initialization = true;
}

static void add_static(Initialization *state, const Part *part, InitialValue initial) {
    initial.offset += part->offset;
    for (; part && !initial.field; part = part->parent) {
        initial.field = part->field;
    }
    static_data_add(state->lowering->scratch, &state->data, initial);
}

static void note_extent(Initialization *state, const Part *part, uint64_t size) {
    state->end = part->offset + size > state->end ? part->offset + size : state->end;
    while (part->parent && part->parent->parent) {
        part = part->parent;
    }
    if (part->parent && part->index >= state->length) {
        state->length = part->index + 1;
    }
}

// Takes back what an earlier designator may have given to the part.
static void clear_part(Initialization *state, Part *part) {
    if (part->offset < state->end && type_size(part->type) > 0) {
        if (state->is_static) {
            add_static(state, part, (InitialValue){.type = part->type});
        } else {
            access_part(state, OP_ZERO, part, NULL);
        }
    }
    note_extent(state, part, 0);
}

static void set_value(Initialization *state, Part *part, Value value) {
    Lowering *lowering = state->lowering;
    note_extent(state, part, type_size(part->type));
    if (state->is_static && part->type->kind == TYPE_COMPLEX && value_is_number(value)) {
        value = convert(lowering, value, part->type->target);
    } else {
        value = convert(lowering, value, part->type);
    }
    InitialValue initial = {.type = value.type};
    char bytes[sizeof(__int128)];
    if (!state->is_static) {
        access_part(state, OP_STORE, part, &value);
    } else if (fold_static(&lowering->builder->draft, value, &initial.value, &initial.addend)) {
        add_static(state, part, initial);
    } else if (fold_wide(&lowering->builder->draft, value, bytes) &&
               !(part->field && part->field->is_bit_field)) {
        add_static(state, part,
                   (InitialValue){.type = make_array(lowering->types, basic(lowering, BASIC_CHAR),
                                                     LENGTH_FIXED, sizeof bytes),
                                  .bytes = arena_copy(lowering->keep, bytes, sizeof bytes)});
    } else if (!lowering->lacks_headers) {
        reject(lowering, "a static initialiser is not a constant that heddle can compute");
    }
}

static const Global *global_at(const Lowering *lowering, Operand operand) {
    return operand.is_place && operand.value.kind == VALUE_GLOBAL
               ? &lowering->module->globals.items[operand.value.global.index]
               : NULL;
}

static bool takes_string(const Lowering *lowering, const Type *type, Operand operand) {
    const Global *global = global_at(lowering, operand);
    return global && global->kind == GLOBAL_STRING && operand_type(operand)->kind == TYPE_ARRAY &&
           type->kind == TYPE_ARRAY && type->target->kind == TYPE_INTEGER &&
           type->target->size == global->type->target->size;
}

static void set_string(Initialization *state, Part *array, const Global *string) {
    Lowering *lowering = state->lowering;
    const Type *element = array->type->target;
    const char *bytes = string->initial.items[0].bytes;
    uint64_t length = string->type->length;
    if (array->type->length_kind == LENGTH_FIXED && array->type->length < length) {
        length = array->type->length;
    }
    clear_part(state, array);
    note_extent(state, array, length * element->size);
    state->length = array->parent ? state->length : length;
    if (state->is_static) {
        add_static(
            state, array,
            (InitialValue){.type = make_array(lowering->types, element, LENGTH_FIXED, length),
                           .bytes = bytes});
        return;
    }
    for (uint64_t i = 0; i < length; i++) {
        int64_t unit = 0;
        memcpy(&unit, bytes + i * element->size, element->size);
        if (unit) {
            set_value(state, element_at(state, array, i), integer_value(element, unit));
        }
    }
}

// GNU C lets a compound literal or a constant stand for a whole static record or array.
static void copy_static(Initialization *state, Part *part, const Global *source) {
    clear_part(state, part);
    note_extent(state, part, type_size(source->type));
    state->length = part->parent ? state->length : source->type->length;
    vec_each(initial, &source->initial) {
        count_steps(state, 1);
        add_static(state, part, *initial);
    }
}

static bool takes_whole(const Initialization *state, const Type *type, Operand operand) {
    const Global *global = global_at(state->lowering, operand);
    return type_same(type, operand_type(operand)) &&
           (type->kind != TYPE_ARRAY ||
            (state->is_static && global && global->kind == GLOBAL_LITERAL));
}

static void set_list(Initialization *state, Part *braced, const Node *list);

// Gives the item to the part, or to its first scalar. Returns the part that took it.
static Part *set_item(Initialization *state, Part *part, Item *item) {
    Lowering *lowering = state->lowering;
    if (item->node->kind == NODE_LIST) {
        set_list(state, part, item->node);
        return part;
    }
    if (!item->is_lowered) {
        item->operand = lower_expression(lowering, item->node);
        item->is_lowered = true;
    }
    while (is_aggregate(part->type) && !takes_whole(state, part->type, item->operand)) {
        if (takes_string(lowering, part->type, item->operand)) {
            set_string(state, part, global_at(lowering, item->operand));
            return part;
        }
        Part *first = first_part(state, part);
        if (!first) {
            return part;
        }
        part = first;
    }
    const Global *source = global_at(lowering, item->operand);
    if (state->is_static && is_aggregate(part->type) && source &&
        type_same(source->type, part->type)) {
        copy_static(state, part, source);
    } else {
        item->operand = plain(value_of(lowering, item->operand));
        set_value(state, part, item->operand.value);
    }
    return part;
}

static void gather_values(Lowering *lowering, const Node *node, ValueVec *values) {
    if (node->kind == NODE_DESIGNATED) {
        gather_values(lowering, node->children[node->count - 1], values);
    } else if (node->kind == NODE_LIST) {
        for (uint32_t i = 0; i < node->count; i++) {
            gather_values(lowering, node->children[i], values);
        }
    } else {
        vec_push(lowering->scratch, values, lower_value(lowering, node));
    }
}

// For an initialiser that does not fit the part's type, which a missing header may explain.
static Part *set_unknown(Initialization *state, Part *part, const Node *node) {
    Lowering *lowering = state->lowering;
    ValueVec values = {0};
    if (!state->is_static) {
        vec_push(lowering->scratch, &values, part_address(lowering, part));
    }
    gather_values(lowering, node, &values);
    ill_typed(lowering, "an initialiser that does not fit its type", NULL, values.items,
              values.count);
    note_extent(state, part, 0);
    return NULL;
}

static Part *find_named_part(Initialization *state, Part *part, const char *name) {
    do {
        const Field *field =
            part->type->kind == TYPE_RECORD ? find_member(part->type->record, name) : NULL;
        part = field ? member_from(state, part, field->index) : NULL;
    } while (part && !part->field->name);
    return part;
}

// Follows the designators from number `next` on. Returns the last part that was given a value.
static Part *set_designated(Initialization *state, Part *whole, const Node *pair, uint32_t next,
                            Item *item) {
    Lowering *lowering = state->lowering;
    if (next + 1 == pair->count) {
        return set_item(state, whole, item);
    }
    const Node *designator = pair->children[next];
    if (designator->kind == NODE_FIELD_DESIGNATOR) {
        Part *member = find_named_part(state, whole,
                                       kept_name(lowering, designator->children[0]->piece->token));
        return member ? set_designated(state, member, pair, next + 1, item)
                      : set_unknown(state, whole, pair);
    }
    Value first = {0};
    Value last = {0};
    if (whole->type->kind != TYPE_ARRAY ||
        !lower_integer_constant(lowering, designator->children[0], &first) ||
        !lower_integer_constant(lowering, designator->children[designator->count - 1], &last)) {
        return set_unknown(state, whole, pair);
    }
    if (last.integer > first.integer &&
        (uint64_t)last.integer - (uint64_t)first.integer > MOST_INITIAL_VALUES) {
        count_steps(state, MOST_INITIAL_VALUES + 1);
    }
    Part *part = NULL;
    for (int64_t index = first.integer; index <= last.integer; index++) {
        Part *element = element_at(state, whole, (uint64_t)index);
        if (!element) {
            return set_unknown(state, whole, pair);
        }
        part = set_designated(state, element, pair, next + 1, item);
    }
    return part;
}

static bool is_braced_string(const Lowering *lowering, const Type *type, const Node *list) {
    return type->kind == TYPE_ARRAY && type->target->kind == TYPE_INTEGER && list->count == 1 &&
           list->children[0]->kind == NODE_LEAF &&
           node_token(lowering, list->children[0]) == TOKEN_STRING;
}

static void set_list(Initialization *state, Part *braced, const Node *list) {
    Lowering *lowering = state->lowering;
    const Type *type = braced->type;
    if (type_is_opaque(lowering->types, type) ||
        (type->kind == TYPE_RECORD && !type_is_complete(type))) {
        set_unknown(state, braced, list);
        return;
    }
    if (!is_aggregate(type) && list->count == 0) {
        set_value(state, braced, zero_of(lowering, type));
        return;
    }
    if (!is_aggregate(type) || is_braced_string(lowering, type, list)) {
        set_item(state, braced, &(Item){.node = list->children[0]});
        return;
    }
    clear_part(state, braced);
    Part *part = NULL;
    for (uint32_t i = 0; i < list->count; i++) {
        const Node *node = list->children[i];
        if (node->kind == NODE_DESIGNATED) {
            part = set_designated(state, braced, node, 0,
                                  &(Item){.node = node->children[node->count - 1]});
            continue;
        }
        part = i == 0 ? first_part(state, braced) : next_part(state, part, braced);
        if (part) { // Compilers pass over what is too many, with a warning.
            part = set_item(state, part, &(Item){.node = node});
        }
    }
}

static const Type *completed_type(const Initialization *state, const Type *type) {
    bool is_open = type->kind == TYPE_ARRAY && type->length_kind == LENGTH_UNKNOWN;
    return is_open ? make_array(state->lowering->types, type->target, LENGTH_FIXED, state->length)
                   : type;
}

static void set_object(Initialization *state, Part *object, const Node *initializer) {
    Lowering *lowering = state->lowering;
    if (initializer->kind == NODE_LIST || object->type->kind == TYPE_ARRAY) {
        set_item(state, object, &(Item){.node = initializer});
        return;
    }
    Item item = {initializer, true, lower_expression(lowering, initializer)};
    if (is_aggregate(object->type) && !takes_whole(state, object->type, item.operand)) {
        set_value(state, object, value_of(lowering, item.operand));
    } else {
        set_item(state, object, &item);
    }
}

void initialize_local(Lowering *lowering, LocalId local, const Node *initializer, TokenRange name) {
    Function *draft = &lowering->builder->draft;
    Initialization state = {.lowering = lowering, .name = name};
    Part object = {.type = function_local(draft, local)->type,
                   .address = local_address(lowering->builder, local)};
    bool is_cleared = object.type->kind == TYPE_ARRAY ||
                      (is_aggregate(object.type) && initializer->kind == NODE_LIST);
    BlockId start = lowering->builder->current;
    uint32_t position = function_block(draft, start)->instructions.count;
    if (is_cleared) {
        access_part(&state, OP_ZERO, &object, NULL);
    }
    set_object(&state, &object, initializer);
    if (is_cleared) {
        draft->locals.items[local.index].type = completed_type(&state, object.type);
        Instruction *clearing = &draft->blocks.items[start.index].instructions.items[position];
        clearing->operands[0] = local_address(lowering->builder, local);
        clearing->type = function_local(draft, local)->type;
    }
}

void initialize_global(Lowering *lowering, GlobalId global, const Node *initializer) {
    Initialization state = {.lowering = lowering, .is_static = true};
    Part object = {.type = lowering->module->globals.items[global.index].type};
    bool was_static = lowering->body.is_static;
    BlockId resumed = suspend(lowering->builder);
    lowering->body.is_static = true;
    set_object(&state, &object, initializer);
    lowering->body.is_static = was_static;
    switch_to_block(lowering->builder, resumed);
    Global *initialized = &lowering->module->globals.items[global.index];
    initialized->type = completed_type(&state, object.type);
    static_data_finish(lowering->keep, &state.data, initialized);
}

Operand lower_compound_literal(Lowering *lowering, const Node *literal) {
    const Type *type = read_type_name(lowering, literal->children[0]);
    if (type_is_variable(type) || type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION) {
        reject(lowering, "a compound literal can't have this type");
    }
    Location at = origin_location(lowering->origins, literal->range);
    if (lowering->body.result && !lowering->body.is_static) {
        LocalId local = new_local(lowering->builder, (Local){.type = type, .at = at}).local;
        initialize_local(lowering, local, literal->children[1], literal->range);
        return place_at(local_address(lowering->builder, local), literal->range);
    }
    GlobalId global = add_global(lowering, (Global){.kind = GLOBAL_LITERAL,
                                                    .type = type,
                                                    .linkage = LINKAGE_INTERNAL,
                                                    .is_defined = true,
                                                    .at = at});
    initialize_global(lowering, global, literal->children[1]);
    return place_at(global_address(lowering, global), literal->range);
}
