// The calls of library functions, apart from those on locks and the like.
#include <ctype.h>

#include "extract/promela/writer.h"

Value argument_of(const Writer *writer, const LibraryCall *library, Role role) {
    int argument = library_call_argument(library, role);
    return argument < 0 ? (Value){0} : writer->instruction->operands[argument + 1];
}

void write_status(Writer *writer, const LibraryCall *library) {
    static const char *const results[] = {[RESULT_ERROR_NUMBER] = "_status",
                                          [RESULT_ERRNO] = "(0 - (_status != 0))",
                                          [RESULT_C11] = "c11_result"};
    const char *owner = writer->scope.owner;
    if (library->style == RESULT_ERRNO && plan_of(writer)->has_errno) {
        say_in_c(writer, "if (%s_status) model_set_errno(%s_status)", owner, owner);
    }
    say_result(writer, results[library->style]);
    say(writer, "_status = 0");
}

static void pause_if_planned(Writer *writer) {
    if (plan_pause(plan_of(writer), routine_of(writer), writer->instruction) == PAUSE_ALWAYS) {
        say_turn(writer, "AWAIT_TURN", NULL);
    }
}

static void write_allocation(Writer *writer, uint32_t target) {
    const char *call = c_call(&writer->scope, writer->instruction, target);
    if (!plan_of(writer)->options->fails_allocations) {
        write_memory_access(writer, call);
        return;
    }
    bool returns_error = type_is_integer(writer->instruction->type->target);
    say_alone(writer, "choose_rarely(!_has_failed_allocation)");
    say(writer, "tell(DID_ALLOCATE, %u, _choice)", writer->site);
    say(writer, "_has_failed_allocation = _has_failed_allocation || _choice");
    write_memory_access(writer,
                        worded(writer, "%s_choice ? (model_set_errno(ERROR_MEMORY), %s) : %s",
                               writer->scope.owner, returns_error ? "ERROR_MEMORY" : "0", call));
    say(writer, "_choice = 0");
}

static void write_clock_reading(Writer *writer, uint32_t target) {
    say_turn(writer, "AWAIT_PLAIN", NULL);
    say_alone(writer, "choose_rarely(_clock_jumps < CLOCK_JUMPS)");
    say(writer, "tell(DID_READ_CLOCK, %u, _choice); note_chance()", writer->site);
    say_in_c(writer, "if (%s_choice) model_jump_clock()", writer->scope.owner);
    say_result_in_c(writer, c_call(&writer->scope, writer->instruction, target));
    say(writer, "_clock_jumps = _clock_jumps + _choice; _choice = 0");
}

static void write_choice(Writer *writer, const char *did, const char *count) {
    say_alone(writer, "choose(%s)", count);
    say(writer, "tell(%s, %u, _choice)", did, writer->site);
    say_result(writer, "_choice");
    say(writer, "_choice = 0");
}

// The divisor of `rand() % n` is often computed after the call, so a variable one is read here.
static const char *range_of_draw(Writer *writer) {
    const Scope *scope = &writer->scope;
    const Function *function = routine_of(writer)->function;
    Value range = random_range(routine_of(writer), writer->instruction);
    const Instruction *source = NULL;
    while ((source = value_definition(function, range)) && source->opcode == OP_CONVERT &&
           type_is_integer(source->operands[0].type) && source->result.type->size >= sizeof(int)) {
        range = source->operands[0];
    }
    if (range.kind == VALUE_INTEGER) {
        return range.integer > 0 && range.integer <= MOST_CHOICES ? promela_value(scope, range)
                                                                  : NULL;
    }
    bool follows =
        source && source->opcode == OP_LOAD && source->index == writer->instruction->index + 1;
    Place place = follows ? scope_place(scope, source->operands[0]) : (Place){0};
    return place.variable && !place.variable->is_wide && !place.variable->is_visible
               ? promela_place(scope, place)
               : NULL;
}

static void write_draw(Writer *writer) {
    if (!is_result_needed(routine_of(writer), writer->instruction)) {
        say(writer, "tell(DID_DRAW, %u, 0); note_chance()", writer->site);
        return;
    }
    const char *range = range_of_draw(writer);
    say(writer, "note_chance()");
    if (!range) {
        say(writer, "report(LIMIT_RANDOM, %u, 0, 0)", writer->site);
    } else if (!isdigit((unsigned char)range[0])) { // A variable, whose value may be too large.
        say(writer,
            "if :: %s > MOST_CHOICES || %s < 0 -> report(LIMIT_RANDOM, %u, 0, 0) :: else fi", range,
            range, writer->site);
        range =
            worded(writer, "%s + (%s > MOST_CHOICES) * (FEW_CHOICES - %s)", range, range, range);
    }
    write_choice(writer, "DID_DRAW", range ? worded(writer, "(%s)", range) : "FEW_CHOICES");
}

static void write_run(Writer *writer, uint32_t target) {
    const Routine *entry = &plan_of(writer)->routines[target];
    if (entry->library) {
        say_fail(writer, "LIMIT_UNMODELLED");
    } else {
        say_alone(writer, "run %s(_status)", process_name(plan_of(writer), entry));
    }
}

static void write_create(Writer *writer, const LibraryCall *library) {
    Plan *plan = plan_of(writer);
    const Scope *scope = &writer->scope;
    const char *child = worded(writer, "now._thread[%s_status]", scope->owner);
    Value handle = argument_of(writer, library, ROLE_HANDLE);
    Place place = scope_place(scope, handle);
    pause_if_planned(writer);
    // The handle is written before the thread starts, as glibc does it.
    if (place.variable && place.variable->is_global && !place.variable->is_visible) {
        say(writer, "check_guess(%s, 1, self.held)", variable_number(writer, place));
    } else if (!place.variable) {
        say_in_c(writer, "model_store(%s, 8, 0, -%u)", c_value(scope, handle), writer->site);
    }
    say(writer, "create(%u)", writer->site);
    writer->needs_d_step = true;
    Value argument = argument_of(writer, library, ROLE_THREAD_ARGUMENT);
    uint32_t operand = (uint32_t)library_call_argument(library, ROLE_THREAD_ARGUMENT) + 1;
    if (plan_needs_operand(plan, routine_of(writer), writer->instruction, operand)) {
        if (promela_can_compute(scope, argument)) {
            say_number(writer, (Destination){"_thread[_status].value", .is_wide = true},
                       promela_value(scope, argument));
        } else {
            say_in_c(writer, "WIDE(%s.value) = model_publish(%s)", child, c_value(scope, argument));
        }
    }
    Value attributes = argument_of(writer, library, ROLE_ATTRIBUTES);
    if (attributes.kind != VALUE_NONE && !is_null(attributes)) {
        const char *address = c_value(scope, attributes);
        say_in_c(writer, "%s.is_detached = %s && model_load(%s, 4, -%u)", child, address, address,
                 writer->site);
    }
    Destination destination = place.variable ? place_destination(scope, place) : (Destination){0};
    if (destination.promela) {
        say_number(writer, destination, "_status + 1");
    } else if (place.variable) {
        say_in_c(writer, "%s = %s_status + 1", destination.c, scope->owner);
    } else {
        say_in_c(writer, "model_put(%s, 8, %s_status + 1, %u)", c_value(scope, handle),
                 scope->owner, writer->site);
    }
    say_jump_if(writer, "_is_over", "stopped");
    Value routine = argument_of(writer, library, ROLE_ROUTINE);
    IndexVec entries = plan_targets(plan, routine, 1);
    write_dispatch(writer, routine, &entries, write_run);
    say(writer, "_status = 0");
    say_result(writer, "0");
}

static void write_join(Writer *writer, const LibraryCall *library) {
    const Plan *plan = plan_of(writer);
    const Scope *scope = &writer->scope;
    say(writer, "find_thread(%s, %u)", promela_value(scope, writer->instruction->operands[1]),
        writer->site);
    say(writer, "check_join_cycle(%u)", writer->site);
    // To join a thread that has ended commutes with all that others do.
    say_boundary(writer, (Boundary){worded(writer, "await(AWAIT_JOIN, _object, %u)", writer->site),
                                    "can_join(_object)",
                                    plan->options->is_unreduced ? NULL : "can_join(_object)"});
    say(writer, "join(%u)", writer->site);
    Value place = argument_of(writer, library, ROLE_RESULT_PLACE);
    if (!is_null(place)) {
        const char *address = c_value(scope, place);
        const char *store = worded(
            writer,
            "if (%s && !%s_status) model_store(%s, %d, WIDE(now._thread[%s_object].value), -%u)",
            address, scope->owner, address, library->style == RESULT_C11 ? 4 : 8, scope->owner,
            writer->site);
        pause_for_memory(writer, store);
        say_in_c(writer, "%s", store);
    }
    say(writer, "_object = 0");
    write_status(writer, library);
}

static void write_thread_end(Writer *writer, const LibraryCall *library) {
    if (plan_of(writer)->has_cleanups) {
        say_fail(writer, "LIMIT_UNMODELLED");
        return;
    }
    if (plan_of(writer)->needs_thread_results) {
        say_in_c(writer, "WIDE(%s_result) = %s", writer->scope.owner,
                 c_value(&writer->scope, argument_of(writer, library, ROLE_THREAD_RESULT)));
    }
    say_alone(writer, "goto unwinding");
}

static void write_sleep(Writer *writer, const LibraryCall *library) {
    pause_if_planned(writer);
    if (library->kind == CALL_SLEEP && plan_calls(plan_of(writer), CALL_CLOCK)) {
        const char *length = c_value(&writer->scope, writer->instruction->operands[1]);
        Role role = library_call_role(library, 0);
        say_in_c(
            writer, "model_sleep(%s)",
            role == ROLE_DURATION
                ? worded(writer, "model_duration(%s, %u)", length, writer->site)
                : worded(writer, "%s * %dL", length, role == ROLE_SECONDS ? 1000000000 : 1000));
    }
    if (library->kind == CALL_SLEEP && plan_has_processes(plan_of(writer))) {
        say(writer, "in_c(settle_own_process)");
    }
    say(writer, "tell(%s, %u, 0)", library->kind == CALL_SLEEP ? "DID_SLEEP" : "DID_YIELD",
        writer->site);
    say_result(writer, "0");
}

static void write_thread_call(Writer *writer, const LibraryCall *library) {
    const Scope *scope = &writer->scope;
    const Value *operands = writer->instruction->operands;
    switch (library->kind) {
    case CALL_CREATE:
        write_create(writer, library);
        break;
    case CALL_JOIN:
        write_join(writer, library);
        break;
    case CALL_DETACH:
        if (plan_pause(plan_of(writer), routine_of(writer), writer->instruction) != PAUSE_NEVER) {
            say_turn(writer, "AWAIT_PLAIN", NULL);
        }
        say(writer, "find_thread(%s, %u); _thread[_object].is_detached = 1; _object = 0",
            promela_value(scope, operands[1]), writer->site);
        say_result(writer, "0");
        break;
    case CALL_SELF:
        say_result(writer, "_me + 1");
        break;
    case CALL_EQUAL:
        say_result(writer, worded(writer, "(%s == %s)", promela_value(scope, operands[1]),
                                  promela_value(scope, operands[2])));
        break;
    case CALL_SLEEP:
    case CALL_YIELD:
        write_sleep(writer, library);
        break;
    default:
        write_sync_call(writer, library);
    }
}

void write_library_call(Writer *writer, const LibraryCall *library, uint32_t target) {
    const Instruction *call = writer->instruction;
    switch (library->kind) {
    case CALL_UNMODELLED:
        say_fail(writer, "LIMIT_UNMODELLED");
        break;
    case CALL_NOTHING:
        if (writer->process && plan_of(writer)->routines[target].library->kind == CALL_CLOCK) {
            say(writer, "tell(DID_READ_CLOCK, %u, 0)", writer->site);
        }
        say_result(writer, "0");
        break;
    case CALL_FIRST_ARGUMENT:
    case CALL_PURE:
        say_result_in_c(writer, c_call(&writer->scope, call, target));
        break;
    case CALL_LIBC:
    case CALL_PRINT:
        write_memory_access(writer, c_call(&writer->scope, call, target));
        break;
    case CALL_ALLOCATE:
        write_allocation(writer, target);
        break;
    case CALL_CLOCK:
        write_clock_reading(writer, target);
        break;
    case CALL_CHOOSE:
        write_choice(writer, "DID_CHOOSE", promela_value(&writer->scope, call->operands[1]));
        break;
    case CALL_RANDOM:
        write_draw(writer);
        break;
    case CALL_ASSERT_FAIL:
    case CALL_ABORT:
        say_fail(writer, library->kind == CALL_ABORT ? "MODEL_ABORT" : "MODEL_ASSERTION");
        break;
    case CALL_EXIT:
        if (call->operand_count > 1) {
            note_exit_status(writer, call->operands[1]);
        }
        write_exit(writer);
        break;
    case CALL_NETWORK:
        write_network_call(writer, target);
        break;
    case CALL_END_THREAD:
        write_thread_end(writer, library);
        break;
    default:
        write_thread_call(writer, library);
    }
}
