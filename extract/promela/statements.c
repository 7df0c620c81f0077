// The instructions that are neither calls nor jumps.
#include "extract/promela/writer.h"

static const char *unless_alone(const Writer *writer, const Variable *variable) {
    const Plan *plan = plan_of(writer);
    return plan->options->is_unreduced || plan->options->formula ||
                   (variable && variable->is_observed)
               ? NULL
               : "is_alone";
}

void pause_for_memory(Writer *writer, const char *expression) {
    const Instruction *instruction = writer->instruction;
    bool is_atomic = instruction->opcode != OP_CALL && instruction->order != ORDER_PLAIN;
    if (writer->process && plan_of(writer)->is_site_visible[writer->site]) {
        say(writer, "rehearse_in_c(%s, %u)",
            add_segment(writer, worded(writer, "    %s;\n", expression)), writer->site);
        say_turn(writer, is_atomic ? "AWAIT_TURN" : "self.awaits",
                 is_atomic ? NULL : "self.footprint == 0");
    } else if (is_atomic && !writer->is_open) {
        say_turn(writer, "AWAIT_TURN", unless_alone(writer, NULL));
    }
}

void write_memory_access(Writer *writer, const char *expression) {
    pause_for_memory(writer, expression);
    say_result_in_c(writer, expression);
}

const char *variable_number(const Writer *writer, Place place) {
    return place.index.kind == VALUE_NONE ? worded(writer, "%u", place.variable->number)
                                          : worded(writer, "%u + %s", place.variable->number,
                                                   promela_value(&writer->scope, place.index));
}

static void pause_before(Writer *writer, const Instruction *access, Place place) {
    const Variable *variable = place.variable;
    bool is_atomic = access->order != ORDER_PLAIN;
    const char *unless = unless_alone(writer, variable);
    if (variable->is_visible && variable->has_plain_access) {
        const char *await =
            worded(writer, "await_access(%s, %s%s, %u)", variable_number(writer, place),
                   access->opcode == OP_LOAD ? "MODE_READ" : "MODE_WRITE",
                   is_atomic ? " + MODE_ATOMIC" : "", writer->site);
        say_boundary(writer, (Boundary){await, .unless = unless});
    } else if (is_atomic && (!writer->is_open || variable->is_observed)) {
        say_turn(writer, "AWAIT_TURN", unless);
    }
}

static void write_native_atomic(Writer *writer, const Instruction *access, const char *name) {
    const Scope *scope = &writer->scope;
    uint32_t site = writer->site;
    if (access->opcode == OP_STORE) {
        say(writer, "%s = %s", name, promela_value(scope, access->operands[1]));
        say(writer, "tell(DID_STORE, %u, %s); note_work()", site, name);
        return;
    }
    say(writer, "tell(%s, %u, %s)", access->opcode == OP_LOAD ? "DID_LOAD" : "DID_UPDATE", site,
        name);
    say_result(writer, name);
    if (access->opcode == OP_LOAD) {
        return;
    }
    const char *value = promela_value(scope, access->operands[1]);
    if (access->opcode == OP_COMPARE_EXCHANGE) {
        say(writer, "if :: %s == %s -> %s = %s; note_work() :: else -> note_failure(%u) fi", name,
            value, name, promela_value(scope, access->operands[2]), site);
    } else if (access->operation == OPERATOR_EXCHANGE) {
        say(writer, "if :: %s != %s -> %s = %s; note_work() :: else -> note_failure(%u) fi", name,
            value, name, value, site);
    } else {
        say(writer, "%s = %s; note_work()", name,
            promela_operation(arena_of(writer), access->operation, access->type, name, value));
    }
}

static void write_global_access(Writer *writer, const Instruction *access, Place place) {
    const Scope *scope = &writer->scope;
    const char *name = promela_place(scope, place);
    pause_before(writer, access, place);
    if (access->order != ORDER_PLAIN) {
        write_native_atomic(writer, access, name);
        return;
    }
    bool is_load = access->opcode == OP_LOAD;
    if (!is_load) {
        say_assignment(writer, place_destination(scope, place), access->operands[1]);
    }
    bool needs_check = !place.variable->is_visible && place.variable->is_written &&
                       plan_calls(plan_of(writer), CALL_CREATE);
    if (needs_check) {
        say(writer, "%s(%s, %s, %u)", is_load ? "reads" : "writes", variable_number(writer, place),
            name, writer->site);
    } else if (is_instrumented(plan_of(writer), routine_of(writer), access->operands[0])) {
        say(writer, "tell(%s, %u, %s)%s", is_load ? "DID_READ" : "DID_WRITE", writer->site, name,
            is_load ? "" : "; note_work()");
    }
    if (is_load && cells_is_statement(scope->cells, access)) {
        say_result(writer, name);
    }
}

static void write_local_change(Writer *writer, const Instruction *access, Place place) {
    const Scope *scope = &writer->scope;
    const Variable *local = place.variable;
    if (access->opcode == OP_ZERO && place.index.kind == VALUE_NONE) {
        say_clear(writer, &(Cell){local->name, .length = local->length, .is_wide = local->is_wide});
    } else {
        Value zero = {VALUE_INTEGER, local->element};
        say_assignment(writer, place_destination(scope, place),
                       access->opcode == OP_ZERO ? zero : access->operands[1]);
    }
}

// C checks these as it computes them.
static void write_native_checks(Writer *writer, const Instruction *instruction) {
    const Scope *scope = &writer->scope;
    const Value *operands = instruction->operands;
    if (may_divide_badly(instruction)) {
        say(writer, "require(can_divide(%s, %s), MODEL_DIVISION, %u)",
            promela_value(scope, operands[0]), promela_value(scope, operands[1]), writer->site);
    } else if (instruction->opcode == OP_ELEMENT) {
        uint32_t length = scope_place(scope, operands[0]).variable->length;
        if (operands[1].kind != VALUE_INTEGER || (uint64_t)operands[1].integer >= length) {
            say(writer, "require(is_within(%s, %u), MODEL_OUT_OF_BOUNDS, %u)",
                promela_value(scope, operands[1]), length, writer->site);
        }
    }
}

void write_instruction(Writer *writer, const Instruction *instruction) {
    const Scope *scope = &writer->scope;
    if (plan_unmodelled(plan_of(writer), instruction)) {
        say_fail(writer, "LIMIT_UNMODELLED");
        return;
    }
    bool is_access = opcode_is_access(instruction->opcode);
    Place place = is_access ? scope_place(scope, instruction->operands[0]) : (Place){0};
    if (place.variable && place.variable->is_global) {
        write_global_access(writer, instruction, place);
        return;
    }
    bool is_native = promela_can_evaluate(scope, instruction);
    if (is_native) {
        write_native_checks(writer, instruction);
    }
    if (!cells_is_statement(scope->cells, instruction)) {
        return;
    }
    if (place.variable && instruction->opcode != OP_LOAD) {
        write_local_change(writer, instruction, place);
    } else if (is_native) {
        say_result(writer, promela_expression(scope, instruction));
    } else if (is_access && !place.variable) {
        write_memory_access(writer, c_expression(scope, instruction));
    } else {
        say_result_in_c(writer, c_expression(scope, instruction));
    }
}
