// Calls of library functions that neither start threads nor synchronise them.
#include "base/hash.h"
#include "base/text.h"
#include "extract/pushdown/builder.h"
#include "extract/pushdown/memory.h"

static Value argument_at(const Builder *builder, int index) {
    const Instruction *call = builder->instruction;
    return index >= 0 && (uint32_t)index + 1 < call->operand_count ? call->operands[index + 1]
                                                                   : (Value){0};
}

Value argument_in(const Builder *builder, const LibraryCall *library, Role role) {
    return argument_at(builder, library_call_argument(library, role));
}

const Expr *lowered_argument(Builder *builder, int index) {
    return lowered_value(builder, argument_at(builder, index));
}

const Expr *lowered_role(Builder *builder, const LibraryCall *library, Role role) {
    return lowered_value(builder, argument_in(builder, library, role));
}

static void choose(Builder *builder, int did, const Expr *low, const Expr *high) {
    Exprs *exprs = builder->exprs;
    const SystemOptions *options = builder->options;
    unsigned bits = options->input_bits ? options->input_bits : options->bits;
    uint32_t variable = result_variable(builder);
    if (bits) {
        Format narrow = {(uint8_t)bits, did != DID_ASK || !expr_is_number(low, 0)};
        const Expr *most = number(builder, format_greatest(narrow));
        high =
            expr_select(exprs, expr_operate(exprs, OPERATOR_LESS, WIDEST, high, most), high, most);
        low = low->number < format_least(narrow) ? number(builder, format_least(narrow)) : low;
    }
    if (variable != NOWHERE) {
        draft_put(builder, variable, expr_make(exprs, (Expr){EXPR_ANY, .operands = {low, high}}));
    }
    draft_act(builder, did, variable == NOWHERE ? NULL : expr_variable(exprs, variable));
    draft_flush(builder);
}

static void choose_below(Builder *builder) {
    Exprs *exprs = builder->exprs;
    const Expr *last = expr_operate(exprs, OPERATOR_SUBTRACT, WIDEST, lowered_argument(builder, 0),
                                    number(builder, 1));
    choose(builder, DID_CHOOSE, number(builder, 0),
           expr_select(exprs, expr_operate(exprs, OPERATOR_LESS, WIDEST, last, number(builder, 0)),
                       number(builder, 0), last));
}

static void take_block(Builder *builder, const Expr *is_free, uint32_t region, const Expr *life,
                       uint32_t after) {
    Fork fork = draft_fork(builder, is_free);
    draft_put(builder, builder->system->regions.items[region].life, life);
    set_result(builder, number(builder, region_address(region)));
    draft_go(builder, after);
    draft_otherwise(builder, &fork);
}

static void let_allocation_fail(Builder *builder, uint32_t after) {
    Move draft = builder->draft;
    draft_resume(builder, &draft);
    draft_require(builder, expr_is(builder->exprs, draft_value(builder, builder->has_failed), 0));
    draft_put(builder, builder->has_failed, number(builder, 1));
    draft_act(builder, DID_ALLOCATE, number(builder, 1));
    set_result(builder, number(builder, 0));
    draft_go(builder, after);
    draft_resume(builder, &draft);
    draft_act(builder, DID_ALLOCATE, number(builder, 0));
    note_bound(builder, "one failed allocation on a path");
}

// A freed block is taken again only when the call may have no more, since that can hide a use after
// free.
void translate_allocation(Builder *builder, const Expr *size, RegionKind kind) {
    Exprs *exprs = builder->exprs;
    System *system = builder->system;
    uint64_t key = hash_combine(builder->activation->key, builder->instruction->index + (2U << 30));
    uint32_t count = 1 + experience_room(builder->experience, key);
    bool is_full = count >= builder->options->heap;
    count = is_full ? builder->options->heap : count;
    const Expr *life = expr_operate(exprs, OPERATOR_ADD, WIDEST, size, number(builder, 1));
    uint32_t after = new_point(builder);
    draft_end_if(
        builder,
        expr_operate(exprs, OPERATOR_GREATER, (Format){64}, size, number(builder, LARGEST_REGION)),
        (Move){MOVE_LIMIT, .limit = "this block can be larger than 16 MB"});
    if (kind == REGION_HEAP && builder->options->fails_allocations) {
        let_allocation_fail(builder, after);
    }
    uint32_t first = system->regions.count;
    for (uint32_t i = 0; i < (is_full ? 2 : 1) * count; i++) {
        uint32_t region = i < count ? new_region(builder, kind, hash_combine(key, i), NULL, 0)
                                    : first + i - count;
        take_block(builder,
                   expr_is(exprs, draft_value(builder, system->regions.items[region].life),
                           i < count ? 0 : -1),
                   region, life, after);
    }
    if (is_full) {
        note_bound(builder, "freed blocks used again once a call has made --heap of them");
        draft_give_up(builder,
                      arena_printf(builder->arena, "this has more than %s at once; raise --heap",
                                   counted(builder->arena, count, "block")));
    }
    draft_end_if(builder, number(builder, 1), (Move){MOVE_WISH, .wish = key});
    draft_begin(builder, after);
}

static void free_block(Builder *builder) {
    draft_pause(builder, AWAIT_ACCESS + MODE_WRITE + MODE_FREE);
    check_touch(builder, lowered_argument(builder, 0), (Touch){.mode = TOUCH_FREE});
    draft_store(builder, lowered_argument(builder, 0), (Touch){.mode = TOUCH_FREE},
                number(builder, 0), false);
    draft_act(builder, DID_FREE, NULL);
}

// The type that the argument pointed to before it became a `void *`, or NULL.
static const Type *pointee_of(const Builder *builder, int index) {
    Value value = argument_at(builder, index);
    const Instruction *made = NULL;
    while ((made = value_definition(builder->activation->function, value)) &&
           made->opcode == OP_CONVERT) {
        value = made->operands[0];
    }
    const Type *type =
        value.kind == VALUE_LOCAL ? function_local(builder->activation->function, value.local)->type
        : value.kind == VALUE_GLOBAL ? program_global(builder->program, value.global)->type
        : value.kind == VALUE_TEMP   ? value.type->target
                                     : NULL;
    return type && type_size(type) && type->kind != TYPE_VOID ? type_innermost(type) : NULL;
}

static bool copy_typed(Builder *builder, uint32_t size) {
    const Type *type = pointee_of(builder, 0) ? pointee_of(builder, 0) : pointee_of(builder, 1);
    PartVec parts = {0};
    if (!type || size % type_size(type) ||
        !type_parts(builder->arena,
                    &(Type){TYPE_ARRAY, .length = size / type_size(type), .target = type}, 0,
                    &parts)) {
        return false;
    }
    draft_pause(builder, AWAIT_ACCESS + MODE_READ);
    vec_each(part, &parts) {
        const Expr *offset = number(builder, (int64_t)part->offset);
        const Expr *from = pointer_step(builder, lowered_argument(builder, 1), offset, 1);
        const Expr *into = pointer_step(builder, lowered_argument(builder, 0), offset, 1);
        check_touch(builder, from, part->touch);
        part->touch.mode = TOUCH_WRITE;
        check_touch(builder, into, part->touch);
        draft_store(builder, into, part->touch,
                    draft_load(builder, from, part->touch, part->format), false);
    }
    draft_act(builder, DID_READ, NULL);
    return true;
}

// With a size that is known, these need not go byte by byte.
static bool fill_or_copy(Builder *builder, const char *name) {
    const Expr *size = lowered_argument(builder, 2);
    if (size->kind != EXPR_NUMBER || size->number <= 0 || size->number > LARGEST_REGION) {
        return false;
    }
    if (same_string(name, "memset") && expr_is_number(lowered_argument(builder, 1), 0)) {
        Touch touch = {(uint32_t)size->number, .mode = TOUCH_WRITE};
        draft_pause(builder, AWAIT_ACCESS + MODE_WRITE);
        check_touch(builder, lowered_argument(builder, 0), touch);
        draft_store(builder, lowered_argument(builder, 0), touch, number(builder, 0), false);
    } else if (!(same_string(name, "memcpy") || same_string(name, "memmove")) ||
               !copy_typed(builder, (uint32_t)size->number)) {
        return false;
    }
    draft_act(builder, DID_WRITE, NULL);
    set_result(builder, lowered_argument(builder, 0));
    return true;
}

static void store_word(Builder *builder, int place, int64_t offset, Touch touch,
                       const Expr *value) {
    const Expr *address =
        pointer_step(builder, lowered_argument(builder, place), number(builder, offset), 1);
    check_touch(builder, address, touch);
    draft_store(builder, address, touch, value, false);
}

// Returns the seconds, which also go where the argument at `place` points.
static const Expr *read_clock(Builder *builder, int place) {
    const Expr *time = expr_unknown(builder->exprs, "the clock has no model");
    draft_pause(builder, AWAIT_PLAIN);
    if (!expr_is_number(lowered_argument(builder, place), 0)) {
        store_word(builder, place, 0, LONG_TOUCH, time);
    }
    return time;
}

static void read_seconds(Builder *builder) {
    set_result(builder, read_clock(builder, 0));
}

static void read_with_fraction(Builder *builder, int place) {
    read_clock(builder, place);
    store_word(builder, place, sizeof(int64_t), LONG_TOUCH, number(builder, 0));
    note_bound(builder, "a clock that shows only whole seconds");
    set_result(builder, number(builder, 0));
}

static void read_time_of_day(Builder *builder) {
    read_with_fraction(builder, 0);
}

static void read_named_clock(Builder *builder) {
    read_with_fraction(builder, 1);
}

// A product that could wrap is given as one that is too large.
static const Expr *size_of_array(Builder *builder, const Expr *count, const Expr *each) {
    Exprs *exprs = builder->exprs;
    const Expr *most = number(builder, LARGEST_REGION);
    const Expr *is_huge =
        expr_or(exprs, expr_operate(exprs, OPERATOR_GREATER, (Format){64}, count, most),
                expr_operate(exprs, OPERATOR_GREATER, (Format){64}, each, most));
    return expr_select(exprs, is_huge, number(builder, LARGEST_REGION + 1),
                       expr_operate(exprs, OPERATOR_MULTIPLY, WIDEST, count, each));
}

// The size in bytes that all scalars of the type have, or else 1.
static uint32_t word_size_of(Arena *arena, const Type *type) {
    PartVec parts = {0};
    if (!type || !type_parts(arena, type, 0, &parts) || !parts.count) {
        return 1;
    }
    uint32_t size = parts.items[0].touch.size;
    vec_each(part, &parts) {
        if (part->touch.bits != 8 * size || part->offset % size) {
            return 1;
        }
    }
    return size;
}

// Memory has a cell for each scalar, so a `mem` function must go by the scalars that it is given.
static const Function *stand_in_for(Builder *builder, const char *name) {
    const Function *by_words = NULL;
    if (starts_with(name, "mem")) {
        const Type *type = pointee_of(builder, 0) ? pointee_of(builder, 0) : pointee_of(builder, 1);
        by_words = program_find_function(builder->program,
                                         arena_printf(builder->arena, STAND_IN "%s_%u", name,
                                                      word_size_of(builder->arena, type)));
    }
    return by_words ? by_words
                    : program_find_function(builder->program,
                                            arena_printf(builder->arena, STAND_IN "%s", name));
}

static void allocate_bytes(Builder *builder) {
    translate_allocation(builder, lowered_argument(builder, 0), REGION_HEAP);
}

static void allocate_array(Builder *builder) {
    const Expr *size =
        size_of_array(builder, lowered_argument(builder, 0), lowered_argument(builder, 1));
    translate_allocation(builder, size, REGION_HEAP);
}

static void ask_for_input(Builder *builder) {
    choose(builder, DID_ASK, lowered_argument(builder, 0), lowered_argument(builder, 1));
}

static void locate_errno(Builder *builder) {
    set_result(builder, number(builder, address_of_errno(builder)));
}

// An object of attributes is one `int`, which a function that has no second argument clears.
static void set_attribute(Builder *builder) {
    draft_pause(builder, AWAIT_PLAIN);
    store_word(builder, 0, 0, INT_TOUCH, lowered_argument(builder, 1));
    set_result(builder, number(builder, 0));
}

static const struct {
    const char *name;
    void (*translate)(Builder *builder);
} own_translations[] = {
    {"malloc", allocate_bytes},
    {"calloc", allocate_array},
    {"free", free_block},
    {INPUT_FUNCTION, ask_for_input},
    {"__errno_location", locate_errno},
    {"pthread_mutexattr_init", set_attribute},
    {"pthread_mutexattr_settype", set_attribute},
    {"pthread_attr_init", set_attribute},
    {"pthread_attr_setdetachstate", set_attribute},
    {"time", read_seconds},
    {"gettimeofday", read_time_of_day},
    {"clock_gettime", read_named_clock},
};

// Returns whether the function has a translation of its own, or a stand-in.
static bool translate_by_name(Builder *builder, const char *name) {
    for (size_t i = 0; i < COUNT_OF(own_translations); i++) {
        if (same_string(own_translations[i].name, name)) {
            own_translations[i].translate(builder);
            return true;
        }
    }
    if (starts_with(name, "pthread_attr_set")) {
        set_result(builder, number(builder, 0));
        return true;
    }
    if (starts_with(name, "mem") && fill_or_copy(builder, name)) {
        return true;
    }
    const Function *stand_in = stand_in_for(builder, name);
    if (stand_in) {
        call_with_operands(builder, stand_in);
    }
    return stand_in != NULL;
}

static void count_cleanups(Builder *builder, const char *name) {
    uint32_t count = builder->threads[builder->strand].cleanups;
    int change = same_string(name, "__pthread_register_cancel") -
                 same_string(name, "__pthread_unregister_cancel");
    if (change) {
        draft_put(builder, count,
                  expr_operate(builder->exprs, OPERATOR_ADD, WIDEST, draft_value(builder, count),
                               number(builder, change)));
    }
}

void translate_library_call(Builder *builder, const Function *function) {
    const char *name = library_call_name(function);
    const LibraryCall *library = library_call_find(name, &builder->options->harmless);
    const char *lack = arena_printf(builder->arena, "`%s` has no model", name);
    if (library->kind != CALL_NOTHING && translate_by_name(builder, name)) {
        return;
    }
    switch (library->kind) {
    case CALL_NOTHING:
        if (library_call_bound(name)) {
            note_bound(builder, library_call_bound(name));
        }
        count_cleanups(builder, name);
        set_result(builder, number(builder, 0));
        break;
    case CALL_FIRST_ARGUMENT:
        set_result(builder, lowered_argument(builder, 0));
        break;
    case CALL_PURE:
    case CALL_PRINT:
        check_printing(builder, name);
        set_result(builder, expr_unknown(builder->exprs,
                                         arena_printf(builder->arena, "the result of %s", lack)));
        break;
    case CALL_CHOOSE:
        choose_below(builder);
        break;
    case CALL_RANDOM:
        choose(builder, DID_DRAW, number(builder, 0), number(builder, RAND_MAX));
        break;
    case CALL_ASSERT_FAIL:
    case CALL_ABORT:
        draft_fault_if(builder, number(builder, 1),
                       library->kind == CALL_ABORT ? MODEL_ABORT : MODEL_ASSERTION);
        break;
    case CALL_SLEEP:
    case CALL_YIELD:
        draft_act(builder, library->kind == CALL_SLEEP ? DID_SLEEP : DID_YIELD, NULL);
        set_result(builder, number(builder, 0));
        break;
    default:
        if (library->kind >= CALL_EXIT && library->kind <= CALL_EQUAL) {
            translate_thread_call(builder, library);
        } else if (library->kind >= CALL_DESTROY && library->kind <= CALL_ONCE) {
            translate_sync_call(builder, library, name);
        } else {
            draft_give_up(builder,
                          function->is_skipped
                              ? arena_printf(builder->arena, "`%s` could not be read", name)
                              : lack);
        }
    }
}
