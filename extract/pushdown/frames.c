// Calls and returns. A call is inlined unless it recurses or the system has grown large, since a
// real one must relate all the globals at its start to those at its end.
#include "base/hash.h"
#include "base/text.h"
#include "extract/pushdown/builder.h"
#include "extract/pushdown/memory.h"

enum {
    MOST_INLINED_MOVES = 20000,
    DEEPEST_INLINING = 24,
};

static bool is_plain_access(const Instruction *own, const Type *type) {
    return own->opcode <= OP_ZERO && type_size(own->type) == type_size(type) &&
           type_is_followed(own->type) == type_is_followed(type) &&
           type_format(own->type).is_signed == type_format(type).is_signed;
}

static bool has_only_plain_accesses(const Function *function, uint32_t local) {
    each_instruction(own, function) {
        if (own->operand_count && own->operands[0].kind == VALUE_LOCAL &&
            own->operands[0].local.index == local &&
            !is_plain_access(own, function->locals.items[local].type)) {
            return false;
        }
    }
    return true;
}

static void add_local(Builder *builder, uint32_t index, bool lasts) {
    Activation *activation = builder->activation;
    const Local *local = &activation->function->locals.items[index];
    uint64_t key = hash_combine(activation->key, ~(uint64_t)index);
    activation->local_variables[index] = NOWHERE;
    if (!local->is_address_taken && type_is_scalar(local->type) &&
        has_only_plain_accesses(activation->function, index)) {
        activation->local_variables[index] = new_variable(builder, SCOPE_FRAME, key, local->name);
        draft_put(builder, activation->local_variables[index], number(builder, 0));
        return;
    }
    Touch whole = {type_touch(local->type, NULL, TOUCH_WRITE).size, .mode = TOUCH_WRITE};
    RegionKind kind = !local->is_address_taken ? REGION_FRAME
                      : lasts                  ? REGION_STATIC
                                               : REGION_STACK;
    uint32_t region = new_region(builder, kind, key, local->name, whole.size);
    uint32_t life = builder->system->regions.items[region].life;
    activation->local_addresses[index] = region_address(region);
    if (kind == REGION_FRAME) {
        draft_store(builder, number(builder, region_address(region)), whole, number(builder, 0),
                    false);
    }
    if (kind == REGION_STACK && builder->is_in_callee) {
        draft_end_if(
            builder,
            expr_operate(builder->exprs, OPERATOR_GREATER, WIDEST, draft_value(builder, life),
                         number(builder, 0)),
            (Move){MOVE_LIMIT,
                   .limit = arena_printf(
                       builder->arena, "the address of `%s` is taken in `%s`, which recurses",
                       local->name ? local->name : "a literal", activation->function->name)});
    }
    if (kind == REGION_STACK) {
        draft_put(builder, life, number(builder, whole.size + 1));
    }
}

// Returns how many of the arguments' parts it takes.
static uint32_t take_parameter(Builder *builder, uint32_t index, const ExprVec *arguments,
                               uint32_t first) {
    const Activation *activation = builder->activation;
    PartVec parts = {0};
    type_parts(builder->arena, activation->function->locals.items[index].type, 0, &parts);
    if (activation->local_variables[index] != NOWHERE && first < arguments->count) {
        draft_put(builder, activation->local_variables[index], arguments->items[first]);
        return 1;
    }
    for (uint32_t i = 0; i < parts.count && first + i < arguments->count; i++) {
        draft_store(
            builder,
            number(builder, activation->local_addresses[index] + (int64_t)parts.items[i].offset),
            parts.items[i].touch, arguments->items[first + i], false);
    }
    return parts.count ? parts.count : 1;
}

static void note_line(Builder *builder) {
    LocationVec *lines = &builder->draft.lines;
    const Location *at = &builder->instruction->at;
    if (at->file && !builder->activation->site &&
        !(lines->count && location_same_line(&vec_last(lines), at))) {
        vec_push(builder->arena, lines, *at);
    }
}

static void lower_blocks(Builder *builder) {
    Activation *activation = builder->activation;
    const Function *function = activation->function;
    for (uint32_t i = 1; i < function->blocks.count; i++) {
        activation->block_points[i] = new_point(builder);
    }
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        if (i) {
            draft_begin(builder, activation->block_points[i]);
        }
        vec_each(instruction, &function->blocks.items[i].instructions) {
            builder->instruction = instruction;
            if (instruction_marks_line(instruction)) {
                note_line(builder);
            }
            translate_instruction(builder, &function->blocks.items[i]);
        }
    }
}

static void note_function(Builder *builder, const Function *function) {
    vec_each(known, &builder->system->functions) {
        if (*known == function) {
            return;
        }
    }
    vec_push(builder->arena, &builder->system->functions, function);
}

static void lower_body(Builder *builder, Activation *activation, const ExprVec *arguments) {
    Arena *arena = builder->arena;
    const Function *function = activation->function;
    Activation *outer = builder->activation;
    const Instruction *call = builder->instruction;
    activation->block_points = arena_array(arena, uint32_t, function->blocks.count);
    activation->local_variables = arena_array(arena, uint32_t, function->locals.count);
    activation->local_addresses = arena_array(arena, int64_t, function->locals.count);
    activation->temp_variables = arena_array(arena, uint32_t, function->temps.count);
    activation->temp_numbers = arena_array(arena, const Expr *, function->temps.count);
    builder->activation = activation;
    builder->instruction = function->blocks.items[0].instructions.items;
    if (!activation->site) {
        note_function(builder, function);
    }
    for (uint32_t i = 0; i < function->locals.count; i++) {
        add_local(builder, i, !builder->strand && !outer && !builder->is_in_callee);
    }
    for (uint32_t i = 0, taken = 0; i < function->parameter_count; i++) {
        taken += take_parameter(builder, i, arguments, taken);
    }
    lower_blocks(builder);
    builder->activation = outer;
    builder->instruction = call;
}

void translate_return(Builder *builder) {
    const Activation *activation = builder->activation;
    const Instruction *own = builder->instruction;
    if (activation->result != NOWHERE) {
        ExprVec parts = lowered_parts(builder, own->operand_count ? own->operands[0] : (Value){0});
        for (uint32_t i = 0; i < parts.count; i++) {
            draft_put(builder, activation->result + i, parts.items[i]);
        }
    }
    for (uint32_t i = 0; i < activation->function->locals.count; i++) {
        uint32_t region = region_around(builder->system, activation->local_addresses[i]);
        if (region != NOWHERE && builder->system->regions.items[region].kind == REGION_STACK) {
            draft_store(builder, number(builder, region_address(region)),
                        (Touch){.mode = TOUCH_FREE}, number(builder, 0), false);
        }
    }
    builder->draft.kind = activation->after == NOWHERE ? MOVE_RETURN : MOVE_STEP;
    draft_go(builder, activation->after);
}

static uint64_t key_of_body(const Builder *builder, const Function *function, uint64_t caller) {
    return hash_combine(hash_string(builder->system->strands.items[builder->strand].name, caller),
                        (uint64_t)(function - builder->program->functions.items));
}

static Callee callee_of(Builder *builder, const Function *function) {
    vec_each(known, &builder->callees) {
        if (known->function == function) {
            return *known;
        }
    }
    uint64_t key = key_of_body(builder, function, 1);
    Callee callee = {function, new_point(builder),
                     .result =
                         new_part_variables(builder, function->type->target, SCOPE_SHARED, key)};
    builder->system->points.items[callee.entry].is_head = true;
    builder->system->points.items[callee.entry].site = builder->system->model.sites.count;
    vec_push(builder->arena, &builder->system->model.sites,
             (ModelSite){function->at, function->name});
    callee.arguments = builder->system->variables.count;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        new_part_variables(builder, function->locals.items[i].type, SCOPE_FRAME, key + i + 1);
    }
    for (uint32_t i = callee.arguments; i < builder->system->variables.count; i++) {
        builder->system->variables.items[i].is_repeated = true;
    }
    callee.argument_count = builder->system->variables.count - callee.arguments;
    vec_push(builder->arena, &builder->callees, callee);
    return callee;
}

// The move that calls can only set the callee's frame, so the arguments first go into the caller's.
static void call_really(Builder *builder, const Function *function, const ExprVec *arguments,
                        uint32_t result) {
    Callee callee = callee_of(builder, function);
    uint64_t key = hash_combine(builder->activation->key, builder->instruction->index + (1U << 30));
    uint32_t staged = builder->system->variables.count;
    for (uint32_t i = 0; i < callee.argument_count; i++) {
        draft_put(builder, new_variable(builder, SCOPE_FRAME, key + i, NULL),
                  i < arguments->count ? arguments->items[i] : number(builder, 0));
        vec_last(&builder->draft.assignments).is_update = true;
    }
    draft_flush(builder);
    for (uint32_t i = 0; i < callee.argument_count; i++) {
        draft_put(builder, callee.arguments + i, draft_value(builder, staged + i));
    }
    uint32_t back = new_point(builder);
    builder->draft.kind = MOVE_CALL;
    builder->draft.back = back;
    draft_go(builder, callee.entry);
    draft_begin(builder, back);
    for (uint32_t part = callee.result; part < callee.arguments; part++) {
        if (result != NOWHERE) {
            draft_put(builder, result + part - callee.result, draft_value(builder, part));
        }
        draft_put(builder, part, number(builder, 0));
    }
}

static bool may_inline(const Builder *builder, const Function *function) {
    for (const Activation *around = builder->activation; around; around = around->caller) {
        if (around->function == function) {
            return false;
        }
    }
    return !builder->activation || starts_with(function->name, STAND_IN) ||
           (builder->system->moves.count < MOST_INLINED_MOVES &&
            builder->activation->depth < DEEPEST_INLINING);
}

void call_function(Builder *builder, const Function *function, const ExprVec *arguments,
                   uint32_t result) {
    const Activation *caller = builder->activation;
    bool is_stand_in = starts_with(function->name, STAND_IN);
    if (!is_stand_in) {
        draft_act(builder, DID_CALL, NULL);
    }
    if (may_inline(builder, function)) {
        Activation inlined = {
            function,
            caller,
            key_of_body(builder, function, caller ? caller->key + builder->instruction->index : 0),
            .after = new_point(builder),
            result,
            is_stand_in ? site_here(builder) : 0,
            caller ? caller->depth + 1 : 0};
        lower_body(builder, &inlined, arguments);
        draft_begin(builder, inlined.after);
    } else {
        call_really(builder, function, arguments, result);
    }
    if (!is_stand_in) {
        draft_act(builder, DID_RETURN, NULL);
    }
}

void translate_callees(Builder *builder) {
    builder->is_in_callee = true;
    for (uint32_t i = 0; i < builder->callees.count; i++) {
        Callee callee = builder->callees.items[i];
        ExprVec arguments = {0};
        draft_begin(builder, callee.entry);
        for (uint32_t part = 0; part < callee.argument_count; part++) {
            vec_push(builder->arena, &arguments, draft_value(builder, callee.arguments + part));
        }
        lower_body(builder,
                   &(Activation){callee.function, NULL, key_of_body(builder, callee.function, 2),
                                 .after = NOWHERE, callee.result},
                   &arguments);
    }
    builder->callees.count = 0;
    builder->is_in_callee = false;
}

void call_with_operands(Builder *builder, const Function *function) {
    const Instruction *call = builder->instruction;
    ExprVec arguments = {0};
    for (uint32_t i = 1; i < call->operand_count; i++) {
        ExprVec parts = lowered_parts(builder, call->operands[i]);
        vec_append(builder->arena, &arguments, &parts);
    }
    call_function(builder, function, &arguments, result_variable(builder));
}

static void call_directly(Builder *builder, const Function *function) {
    if (function->is_defined && !same_string(function->name, "heddle_choose") &&
        !strings_contain(&builder->options->harmless, function->name)) {
        call_with_operands(builder, function);
    } else {
        translate_library_call(builder, function);
    }
}

// `argument` and `result` are for a routine; without one, the present instruction is the call.
static void dispatch(Builder *builder, const Expr *pointer, const ExprVec *argument,
                     uint32_t result) {
    const Program *program = builder->program;
    uint32_t after = new_point(builder);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *function = &program->functions.items[i];
        uint32_t count = function->type->parameters.count;
        bool fits = argument ? function->is_defined && count <= 1 &&
                                   function->type->target->kind != TYPE_RECORD
                             : type_same(function->type, builder->instruction->type) ||
                                   (count + 1 == builder->instruction->operand_count &&
                                    type_size(function->type->target) ==
                                        type_size(builder->instruction->type->target));
        const Expr *is_it = expr_is(builder->exprs, pointer, address_of_function(builder, i));
        if (!function->is_address_taken || !fits || expr_is_number(is_it, 0)) {
            continue;
        }
        Fork fork = draft_fork(builder, is_it);
        if (argument) {
            call_function(builder, function, argument, result);
        } else {
            call_directly(builder, function);
        }
        draft_go(builder, after);
        draft_otherwise(builder, &fork);
    }
    draft_fault_if(builder, expr_is(builder->exprs, pointer, 0), MODEL_NULL_POINTER);
    draft_give_up(builder, "this calls a function of another type");
    draft_begin(builder, after);
}

void call_routine(Builder *builder, const Expr *pointer, const Expr *argument, uint32_t result) {
    dispatch(builder, pointer, &(ExprVec){&argument, 1}, result);
}

void translate_call(Builder *builder) {
    const Function *function = call_target(builder->program, builder->instruction);
    if (function) {
        call_directly(builder, function);
    } else {
        dispatch(builder, lowered_value(builder, builder->instruction->operands[0]), NULL, NOWHERE);
    }
}
