#include "analyzer/passes/outline.h"

#include <string.h>

#include "analyzer/annotations.h"
#include "analyzer/passes/branches.h"
#include "analyzer/passes/events.h"
#include "analyzer/passes/first_use.h"
#include "analyzer/passes/flag_locks.h"
#include "analyzer/passes/variables.h"

typedef struct {
    const Program *program;
    const LibraryFunction **library; // By function.
    const bool *never_returns;       // By function.
    bool has_exit_handlers;
} Callees;

typedef struct {
    TermMaker maker;
    const Callees *callees;
    const Function *function;
    Variables *variables;
    Term **temps;
} Outliner;

static bool is_aggregate(const Type *type) {
    return type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY;
}

static Term *term_of(Outliner *outliner, Value value) {
    TermMaker *maker = &outliner->maker;
    switch (value.kind) {
    case VALUE_TEMP:
        if (outliner->temps[value.temp.index]) {
            return outliner->temps[value.temp.index];
        }
        break;
    case VALUE_INTEGER:
        return term_constant(maker, value.integer);
    case VALUE_LOCAL:
        return term_address(maker, TERM_LOCAL, value.local.index,
                            function_local(outliner->function, value.local)->type);
    case VALUE_GLOBAL: {
        const Global *global = program_global(outliner->callees->program, value.global);
        return global->kind == GLOBAL_STRING
                   ? term_library_object(maker, &library_constants)
                   : term_address(maker, TERM_GLOBAL, value.global.index, global->type);
    }
    case VALUE_FUNCTION:
        return term_address(maker, TERM_FUNCTION, value.function.index, NULL);
    case VALUE_NONE:
    case VALUE_FLOAT:
        break;
    }
    return term_new(maker, TERM_OPAQUE, value.type);
}

static Term *operand(Outliner *outliner, const Instruction *instruction, uint32_t position) {
    return term_of(outliner, instruction->operands[position]);
}

// Whether no other thread could ever reach the address.
static bool is_unshareable(const Outliner *outliner, const Term *address) {
    const Term *root = term_root(address);
    return root->library_object == &library_constants ||
           (root->kind == TERM_LOCAL &&
            !outliner->function->locals.items[root->number].is_address_taken);
}

static void describe_access(Event *access, const Instruction *instruction) {
    uint64_t size = type_size(instruction->type);
    if (instruction->opcode <= OP_STORE && instruction->field) {
        uint64_t offset;
        field_memory_location(instruction->field, &offset, &size);
    }
    access->size = size == 0 ? 1 : size > INT32_MAX ? INT32_MAX : (uint32_t)size;
    access->spans_elements = instruction->type->kind == TYPE_ARRAY;
    access->is_atomic = instruction->order != ORDER_PLAIN;
    access->is_signal_safe =
        instruction->is_volatile && type_has_alias(instruction->type, "sig_atomic_t");
    access->spelling = instruction->spelling;
}

static Term *outline_load(Outliner *outliner, const Instruction *load) {
    if (variables_follow(outliner->variables, load->operands[0])) {
        return variables_read(outliner->variables, load->operands[0].local.index);
    }
    Term *address = operand(outliner, load, 0);
    if (is_aggregate(load->type)) {
        if (!is_unshareable(outliner, address)) {
            describe_access(event_add(&outliner->maker, EVENT_READ, address, load), load);
        }
        return address;
    }
    Term *value = term_load(&outliner->maker, address, load->type);
    if (!is_unshareable(outliner, address)) {
        describe_access(event_add_producer(&outliner->maker, EVENT_READ, value, load), load);
    }
    return value;
}

static bool is_decrement(const Term *value, const Term *address) {
    return value->kind == TERM_OPERATION && value->left->left == address &&
           value->right->kind == TERM_CONSTANT &&
           value->right->number == (value->operation == OPERATOR_SUBTRACT ? 1 : -1) &&
           value->operation <= OPERATOR_SUBTRACT;
}

static void outline_store(Outliner *outliner, const Instruction *store) {
    TermMaker *maker = &outliner->maker;
    Term *value = store->opcode == OP_ZERO ? term_constant(maker, 0) : operand(outliner, store, 1);
    if (variables_follow(outliner->variables, store->operands[0])) {
        variables_write(outliner->variables, store->operands[0].local.index, value);
        return;
    }
    Term *address = operand(outliner, store, 0);
    bool copies_record = is_aggregate(store->type) && store->opcode != OP_ZERO;
    if (!is_unshareable(outliner, address)) {
        Event *write = event_add(maker, EVENT_WRITE, address, store);
        describe_access(write, store);
        write->value = copies_record ? NULL : value;
        maker->outline->counts_down |= address->field && is_decrement(value, address);
    } else if (!copies_record && value->may_point) {
        event_add(maker, EVENT_COPY, address, store)->value = value;
    }
    if (copies_record) {
        events_add_copy(maker, address, value, store->type);
    }
}

static Term *outline_update(Outliner *outliner, const Instruction *update) {
    Term *stored = operand(outliner, update, update->operand_count - 1);
    Term *old = term_load(&outliner->maker, operand(outliner, update, 0), update->type);
    Event *write = event_add_producer(&outliner->maker, EVENT_WRITE, old, update);
    describe_access(write, update);
    write->is_atomic = true;
    if (update->opcode == OP_COMPARE_EXCHANGE || update->operation == OPERATOR_EXCHANGE) {
        write->value = stored;
    }
    return old;
}

static Term *outline_field(Outliner *outliner, const Instruction *instruction) {
    const Field *field = instruction->field;
    uint64_t offset = field->offset;
    if (field->is_bit_field) {
        uint64_t size;
        field_memory_location(field, &offset, &size);
    }
    Term *base = operand(outliner, instruction, 0);
    return term_field(&outliner->maker, base, (int64_t)offset, field);
}

static Term *outline_call(Outliner *outliner, const Instruction *call) {
    TermMaker *maker = &outliner->maker;
    CallSite site = {call, .result_type = call->result.kind ? call->result.type : NULL};
    for (uint32_t i = 1; i < call->operand_count; i++) {
        vec_push(maker->arena, &site.arguments, operand(outliner, call, i));
    }
    Term *callee = operand(outliner, call, 0);
    if (callee->kind != TERM_FUNCTION) {
        return events_add_call(maker, callee, &site);
    }
    const Function *function = &outliner->callees->program->functions.items[callee->number];
    const LibraryFunction *known = outliner->callees->library[callee->number];
    if (known) {
        return events_add_library_call(maker, known, &site);
    }

    bool has_contract = annotations_find(&function->attributes, SAYS_REQUIRES) ||
                        annotations_find(&function->attributes, SAYS_REQUIRES_SHARED);
    if (function->is_defined || has_contract) {
        return events_add_call(maker, callee, &site);
    }
    Term *result = events_add_unknown_call(maker, function, &site);
    result->number = callee->number + 1;
    return result;
}

static Term *outline_computation(Outliner *outliner, const Instruction *instruction) {
    TermMaker *maker = &outliner->maker;
    Term *first = operand(outliner, instruction, 0);
    const Type *type = instruction->operands[0].type;
    if (instruction->opcode == OP_CONVERT) {
        return term_convert(maker, first, type, instruction->result.type);
    }
    if (instruction->opcode == OP_BINARY) {
        Term *second = operand(outliner, instruction, 1);
        Term *result = term_operation(maker, instruction->operation, first, second, type);
        bool wraps =
            result->kind == TERM_CONSTANT && instruction->result.type->kind == TYPE_INTEGER;
        return wraps ? term_convert(maker, result, type, instruction->result.type) : result;
    }
    if (instruction->operation == OPERATOR_NEGATE) {
        return term_operation(maker, OPERATOR_SUBTRACT, term_constant(maker, 0), first, type);
    }
    return NULL;
}

// Returns the term of the result, or NULL if nothing is known of it.
static Term *outline_instruction(Outliner *outliner, const Instruction *instruction) {
    TermMaker *maker = &outliner->maker;
    switch (instruction->opcode) {
    case OP_LOAD:
        return outline_load(outliner, instruction);
    case OP_STORE:
    case OP_ZERO:
        outline_store(outliner, instruction);
        return NULL;
    case OP_ATOMIC_UPDATE:
    case OP_COMPARE_EXCHANGE:
        return outline_update(outliner, instruction);
    case OP_FIELD:
        return outline_field(outliner, instruction);
    case OP_ELEMENT:
    case OP_OFFSET: {
        Term *base = operand(outliner, instruction, 0);
        Term *index = operand(outliner, instruction, 1);
        return term_element(maker, base, index, instruction->result.type->target);
    }
    case OP_ALLOCATE:
        return event_add_producer(maker, EVENT_ALLOCATE, term_new(maker, TERM_ALLOCATION, NULL),
                                  instruction)
            ->result;
    case OP_CONVERT:
    case OP_UNARY:
    case OP_BINARY:
        return outline_computation(outliner, instruction);
    case OP_CALL:
        return outline_call(outliner, instruction);
    case OP_FENCE:
        maker->outline->has_fence = true;
        return NULL;
    default:
        return NULL;
    }
}

static void add_atomic_section(TermMaker *maker, EventKind kind) {
    if (library_is_atomic_function(maker->outline->function)) {
        Term *lock = term_library_object(maker, &library_atomic_section);
        event_add(maker, kind, lock, NULL)->spelling = library_atomic_section.name;
    }
}

static void outline_parameters(Outliner *outliner) {
    TermMaker *maker = &outliner->maker;
    for (uint32_t i = 0; i < outliner->function->parameter_count; i++) {
        const Type *type = outliner->function->locals.items[i].type;
        Value local = {.kind = VALUE_LOCAL, .local = {i}};
        Term *parameter = term_parameter(maker, i, type);
        vec_push(maker->arena, &maker->outline->parameters, parameter);
        if (variables_follow(outliner->variables, local)) {
            variables_write(outliner->variables, i, parameter);
        } else if (is_aggregate(type)) {
            events_add_copy(maker, term_of(outliner, local), parameter, type);
        } else {
            event_add(maker, EVENT_COPY, term_of(outliner, local), NULL)->value = parameter;
        }
    }
    add_atomic_section(maker, EVENT_ACQUIRE);
}

static void outline_block(Outliner *outliner, uint32_t index) {
    Outline *outline = outliner->maker.outline;
    OutlineBlock *block = &outline->blocks[index];
    outliner->maker.block = index;
    block->first_event = outline->events.count;
    variables_enter_block(outliner->variables);
    if (index == 0) {
        outline_parameters(outliner);
    }
    for (uint32_t i = 0; i < outline->graph.blocks[index].instruction_count; i++) {
        const Instruction *instruction =
            &outliner->function->blocks.items[index].instructions.items[i];
        if (opcode_is_terminator(instruction->opcode)) {
            block->terminator = instruction;
            block->operand = instruction->operand_count ? operand(outliner, instruction, 0) : NULL;
            block->returns = instruction->opcode == OP_RETURN;
            continue;
        }
        Term *result = outline_instruction(outliner, instruction);
        if (instruction->result.kind == VALUE_TEMP) {
            outliner->temps[instruction->result.temp.index] =
                result ? result : term_new(&outliner->maker, TERM_OPAQUE, instruction->result.type);
        }
    }
    if (block->returns) {
        add_atomic_section(&outliner->maker, EVENT_RELEASE);
    }
    if (block->returns && outliner->callees->has_exit_handlers &&
        strcmp(outliner->function->name, "main") == 0) {
        events_add_exit_handlers(&outliner->maker, block->terminator);
    }
    block->end_event = outline->events.count;
}

static void mark_decisive(Term *term) {
    if (term && !term->is_decisive) {
        term->is_decisive = true;
        if (term->kind == TERM_OPERATION) {
            mark_decisive(term->left);
            mark_decisive(term->right);
        }
    }
}

// A value that is returned, or passed on to a tested phi, is asked about once more.
static void count_tests(Arena *scratch, Outline *outline) {
    TermVec tested = {0};
    for (uint32_t i = 0; i < outline->graph.block_count; i++) {
        if (outline->blocks[i].operand) {
            vec_push(scratch, &tested, outline->blocks[i].operand);
        }
    }
    vec_each(event, &outline->events) {
        if ((*event)->kind == EVENT_ASSUME) {
            vec_push(scratch, &tested, (*event)->value);
        }
    }
    while (tested.count) {
        Test test = term_as_test(vec_pop(&tested));
        Term *subject = test.subject;
        if (!subject->error_code) {
            subject->error_code = test.operation <= OPERATOR_NOT_EQUAL ? test.constant
                                  : test.constant == 0 && (test.operation == OPERATOR_LESS ||
                                                           test.operation == OPERATOR_GREATER_EQUAL)
                                      ? -1
                                      : 0;
        }
        mark_decisive(subject);
        if (subject->tests++ == 0 && !term_is_counter(subject)) {
            vec_append(scratch, &tested, &subject->inputs);
        }
    }
}

static void outline_body(TermMaker maker, const Callees *callees) {
    Outline *outline = maker.outline;
    const Function *function = outline->function;
    outline->graph = flow_graph_build(maker.arena, function, callees->never_returns);
    outline->blocks = arena_array(maker.arena, OutlineBlock, outline->graph.block_count);
    outline->never_returns = callees->never_returns[outline->index];
    Outliner outliner = {.maker = maker, .callees = callees, .function = function};
    outliner.temps = arena_array(maker.scratch, Term *, function->temps.count);
    outliner.variables = variables_create(&outliner.maker);
    for (uint32_t i = 0; i < outline->graph.block_count; i++) {
        outline_block(&outliner, i);
    }
    variables_finish(outliner.variables);
}

// One block that does what the table says, for calls through a pointer.
static void outline_library_function(TermMaker maker, const LibraryFunction *known) {
    Outline *outline = maker.outline;
    outline->graph = (FlowGraph){.blocks = arena_new(maker.arena, FlowBlock), .block_count = 1};
    outline->graph.blocks[0].is_reached = true;
    outline->blocks = arena_new(maker.arena, OutlineBlock);
    for (uint32_t i = 0; i < strlen(known->signature); i++) {
        vec_push(maker.arena, &outline->parameters, term_parameter(&maker, i, NULL));
    }
    CallSite site = {.arguments = outline->parameters};
    Term *result = events_add_library_call(&maker, known, &site);
    outline->blocks[0] =
        (OutlineBlock){.end_event = outline->events.count, .operand = result, .returns = true};
}

static bool is_fatal(const Outline *outline) {
    if (!outline->never_returns || outline->graph.loop_count ||
        strcmp(outline->function->name, "main") == 0) {
        return false;
    }
    for (uint32_t i = 0; i < outline->graph.block_count; i++) {
        const OutlineBlock *block = &outline->blocks[i];
        bool ends =
            outline->graph.blocks[i].is_reached && !outline->graph.blocks[i].successors.count;
        if (ends && (block->first_event == block->end_event ||
                     !event_has_role(outline->events.items[block->end_event - 1], ROLE_EXIT))) {
            return false;
        }
    }
    return !outline_has_role(outline, ROLE_SPAWN);
}

static bool is_life_cycle(const Outline *outline) {
    vec_each(event, &outline->events) {
        if ((event_has_role(*event, ROLE_LOCK_INIT) || event_has_role(*event, ROLE_DESTROY)) &&
            (*event)->address->field && term_root((*event)->address)->kind == TERM_PARAMETER) {
            return true;
        }
    }
    return false;
}

static const Event *last_release(const Outline *outline) {
    const Event *release = NULL;
    vec_each(event, &outline->events) {
        if ((*event)->kind == EVENT_ACQUIRE || ((*event)->kind == EVENT_RELEASE && release)) {
            return NULL;
        }
        release = (*event)->kind == EVENT_RELEASE ? *event : release;
    }
    return release && outline->blocks[release->block].returns ? release : NULL;
}

static Outline *outline_function(Arena *arena, Symbols *symbols, const Callees *callees,
                                 uint32_t index) {
    const Function *function = &callees->program->functions.items[index];
    const LibraryFunction *known = callees->library[index];
    if (known ? !function->is_address_taken : !function->is_defined) {
        return NULL;
    }
    Outline *outline = arena_new(arena, Outline);
    *outline = (Outline){.function = function, .index = index};
    TermMaker maker = {
        .arena = arena, .scratch = arena_create(), .outline = outline, .symbols = symbols};
    if (known) {
        outline_library_function(maker, known);
    } else {
        outline_body(maker, callees);
    }
    count_tests(maker.scratch, outline);
    vec_each(event, &outline->events) {
        outline->roles |= (*event)->library ? (uint64_t)1 << (*event)->library->role : 0;
    }
    outline->is_life_cycle = is_life_cycle(outline);
    outline->last_release = last_release(outline);
    outline->is_fatal = is_fatal(outline);
    outline->is_first_use = first_use_blocks(arena, outline);
    arena_destroy(maker.scratch);
    return outline;
}

// `void require(int ok) { if (!ok) abort(); }`
static bool is_assumption(const Outline *outline) {
    const OutlineBlock *entry = &outline->blocks[0];
    if (outline->events.count != 1 || outline->events.items[0]->kind != EVENT_ASSUME ||
        !entry->operand || entry->terminator->opcode != OP_BRANCH) {
        return false;
    }
    Test test = term_as_test(entry->operand);
    uint32_t if_zero = test.operation == OPERATOR_NOT_EQUAL;
    return test.subject->kind == TERM_PARAMETER && test.constant == 0 &&
           test.operation <= OPERATOR_NOT_EQUAL &&
           outline->graph.blocks[0].successors.items[if_zero].target ==
               outline->events.items[0]->block;
}

static void find_assumptions(const Callees *callees) {
    enum {
        MOST_BLOCKS = 4
    };
    Arena *scratch = arena_create();
    Symbols symbols = {scratch};
    for (uint32_t i = 0; i < callees->program->functions.count; i++) {
        const Function *function = &callees->program->functions.items[i];
        if (function->is_defined && !callees->library[i] && function->parameter_count == 1 &&
            function->type->target->kind == TYPE_VOID && function->blocks.count <= MOST_BLOCKS &&
            function->blocks.count > 1 &&
            is_assumption(outline_function(scratch, &symbols, callees, i))) {
            callees->library[i] = &library_assumption;
        }
    }
    arena_destroy(scratch);
}

static bool synchronises(const Outline *outline, const Event *event) {
    if (event->kind == EVENT_READ) {
        return event->result && event->result->tests && read_is_idle_poll(outline, event);
    }
    return event->kind >= EVENT_SPAWN && event->kind != EVENT_ASSUME;
}

static void index_events(Arena *arena, Outlines *outlines, Outline *outline) {
    vec_each(event, &outline->events) {
        (*event)->number = outlines->event_count++;
        if (synchronises(outline, *event)) {
            vec_push(arena, &outline->synchronisations, *event);
        }
    }
}

Outlines *outlines_build(Arena *arena, const Program *program, const Config *config) {
    uint32_t count = program->functions.count;
    Outlines *outlines = arena_new(arena, Outlines);
    *outlines =
        (Outlines){program, arena_array(arena, Outline *, count), count, arena_new(arena, Symbols)};
    outlines->symbols->arena = arena;
    Callees callees = {program, primitives_resolve(arena, program, config),
                       find_functions_that_never_return(arena, program)};
    for (uint32_t i = 0; i < count; i++) {
        outlines->roles |= callees.library[i] ? (uint64_t)1 << callees.library[i]->role : 0;
    }
    callees.has_exit_handlers = outlines_have_role(outlines, ROLE_AT_EXIT);
    find_assumptions(&callees);
    for (uint32_t i = 0; i < count; i++) {
        outlines->items[i] = outline_function(arena, outlines->symbols, &callees, i);
    }
    flag_locks_convert(outlines);
    for (uint32_t i = 0; i < count; i++) {
        if (outlines->items[i]) {
            index_events(arena, outlines, outlines->items[i]);
        }
    }
    return outlines;
}
