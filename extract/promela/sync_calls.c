// The calls on locks, condition variables, semaphores, barriers and `once`, as the inlines of
// runtime/model/locks.pml.
#include <string.h>

#include "extract/promela/writer.h"

typedef struct {
    const char *name; // A constant, or the variable that holds its number.
    const char *find; // The C that sets that variable, and checks that the object is alive.
} Object;

static Object object_of(Writer *writer, const LibraryCall *library, uint32_t argument) {
    Plan *plan = plan_of(writer);
    Value address = writer->instruction->operands[argument + 1];
    Role role = library_call_role(library, argument);
    int number = plan_sync_object(plan, routine_of(writer), address, role, NULL);
    if (number >= 0) {
        return (Object){plan->sync_objects.items[number].name};
    }
    const char *name = argument ? "_mutex" : "_object";
    return (Object){name, worded(writer, "%s%s = %s_object(%s, %u)", writer->scope.owner, name,
                                 role == ROLE_MUTEX    ? "mutex"
                                 : role == ROLE_RWLOCK ? "rwlock"
                                                       : "sync",
                                 c_value(&writer->scope, address), writer->site)};
}

static void find(Writer *writer, Object object) {
    if (object.find) {
        say_in_c(writer, "%s", object.find);
    }
}

static void forget(Writer *writer, Object object) {
    if (object.find) {
        say(writer, "%s = 0", object.name);
    }
}

// For an operation that never blocks, and need not begin a step if the step has only acquired.
static void take_turn(Writer *writer, Object object) {
    if (!writer->is_open || plan_of(writer)->is_site_visible[writer->site]) {
        say_turn(writer, "AWAIT_TURN", NULL);
    }
    find(writer, object);
}

static void pass_deadline(Writer *writer, const LibraryCall *library) {
    if (call_is_timed(library) && plan_calls(plan_of(writer), CALL_CLOCK)) {
        say_in_c(
            writer, "if (%s_status == ERROR_TIMED_OUT) model_time_out(%s, %u)", writer->scope.owner,
            c_value(&writer->scope, argument_of(writer, library, ROLE_DEADLINE)), writer->site);
    }
}

// The object may be freed while the thread waits, so it is found again afterwards.
static void await_object(Writer *writer, Object object, const char *awaited, const char *test,
                         bool may_give_up) {
    find(writer, object);
    bool is_lock = ends_with(awaited, "LOCK");
    if (may_give_up) {
        say(writer, "self.is_timed = 1");
    } else if (is_lock) {
        say(writer, "check_lock_cycle(%s, %s(%s), %d, %u)", object.name, test, object.name,
            same_string(awaited, "AWAIT_LOCK"), writer->site);
    }
    const char *guard = worded(writer, "%s(%s)", test, object.name);
    say_boundary(writer,
                 (Boundary){worded(writer, "await(%s, %s, %u)", awaited, object.name, writer->site),
                            may_give_up ? worded(writer, "(%s || may_give_up)", guard) : guard});
    find(writer, object);
}

static void write_acquisition(Writer *writer, const LibraryCall *library, Object object) {
    static const struct {
        const char *awaited, *test, *operation, *when_busy;
    } ways[] = {
        [CALL_LOCK] = {"AWAIT_LOCK", "can_lock", "lock", "ERROR_BUSY"},
        [CALL_READ_LOCK] = {"AWAIT_READ_LOCK", "can_read", "lock_for_reading", "ERROR_BUSY"},
        [CALL_TAKE] = {"AWAIT_POST", "can_take", "take", "ERROR_AGAIN"},
    };
    CallKind kind = library->kind;
    if (library->is_try) {
        take_turn(writer, object);
    } else {
        await_object(writer, object, ways[kind].awaited, ways[kind].test, call_is_timed(library));
    }
    say(writer, "%s(%s, %s, %u)", ways[kind].operation, object.name,
        library->is_try ? ways[kind].when_busy : "ERROR_TIMED_OUT", writer->site);
    pass_deadline(writer, library);
}

static void write_release(Writer *writer, const LibraryCall *library, Object object) {
    if (plan_pause(plan_of(writer), routine_of(writer), writer->instruction) != PAUSE_NEVER) {
        say_turn(writer, "AWAIT_TURN", NULL);
    }
    find(writer, object);
    const char *operation = library->kind == CALL_POST         ? "post"
                            : library->roles[0] == ROLE_RWLOCK ? "unlock_either_side"
                                                               : "unlock";
    say(writer, "%s(%s, %u)", operation, object.name, writer->site);
}

static void write_wait(Writer *writer, const LibraryCall *library, Object condition) {
    Object mutex = object_of(writer, library, 1);
    take_turn(writer, condition);
    find(writer, mutex);
    say_alone(writer, "choose_rarely(!_has_woken_early)");
    say(writer, "begin_wait(%s, %u)", mutex.name, writer->site);
    const char *refused = new_label(writer, "refused");
    say_jump_if(writer, "_status", refused);
    if (call_is_timed(library)) {
        say(writer, "self.is_timed = 1");
    }
    // Once it is woken, the thread has only its mutex to wait for.
    bool is_brief = !call_is_timed(library) && plan_merges_steps(plan_of(writer));
    const char *guard = call_is_timed(library) ? "(self.is_signalled || may_time_out)"
                        : is_brief ? worded(writer, "self.is_signalled && can_lock(%s)", mutex.name)
                                   : "self.is_signalled";
    say_boundary(writer, (Boundary){worded(writer, "await(AWAIT_SIGNAL, %s, %u)", condition.name,
                                           writer->site),
                                    guard});
    say(writer, "end_wait(%u)", writer->site);
    pass_deadline(writer, library);
    if (is_brief) {
        find(writer, mutex);
    } else {
        await_object(writer, mutex, "AWAIT_LOCK", "can_lock", false);
    }
    say(writer, "lock(%s, ERROR_TIMED_OUT, %u)", mutex.name, writer->site);
    say_label(writer, refused);
    forget(writer, mutex);
}

static void write_claim(Writer *writer, Object object) {
    const Plan *plan = plan_of(writer);
    if (plan_pause(plan, routine_of(writer), writer->instruction) != PAUSE_NEVER) {
        say_turn(writer, "AWAIT_PLAIN", "is_alone");
    }
    if (object.find) {
        say_in_c(writer, "model_claim_sync_object(%s, %u)",
                 c_value(&writer->scope, writer->instruction->operands[1]), writer->site);
    }
    find(writer, object);
    say(writer, "claim(%s, %d, %u)", object.name, !object.find, writer->site);
}

static void write_set_up(Writer *writer, const LibraryCall *library, Object object) {
    const Scope *scope = &writer->scope;
    Value attributes = argument_of(writer, library, ROLE_ATTRIBUTES);
    Value number = argument_of(writer, library, ROLE_NUMBER);
    const char *given = number.kind == VALUE_NONE ? "0" : promela_value(scope, number);
    write_claim(writer, object);
    if (attributes.kind != VALUE_NONE && !is_null(attributes)) {
        const char *address = c_value(scope, attributes);
        say_in_c(writer, "%s_choice = %s ? model_load(%s, 4, -%u) : 0", scope->owner, address,
                 address, writer->site);
        given = "_choice";
    }
    if (library->roles[0] == ROLE_RWLOCK) {
        say(writer, "set_up(%s, READER_WRITER + (%s == 2), 0)", object.name, given);
    } else if (library->roles[0] == ROLE_MUTEX) {
        say(writer,
            library->style == RESULT_C11 ? "set_up(%s, %s & RECURSIVE, 0)"
                                         : "set_up(%s, %s %% 3, 0)",
            object.name, given);
    } else {
        bool is_semaphore = library->style == RESULT_ERRNO;
        say(writer, "require(is_within(%s, %d), LIMIT_COUNT, %u)", given,
            is_semaphore ? INT16_MAX : UINT8_MAX, writer->site);
        say(writer, is_semaphore ? "set_up(%s, 0, %s)" : "set_up(%s, %s, 0)", object.name, given);
    }
    if (same_string(given, "_choice")) {
        say(writer, "_choice = 0");
    }
}

static void write_once(Writer *writer, const LibraryCall *library, Object object) {
    await_object(writer, object, "AWAIT_ONCE", "can_pass", false);
    const char *done = new_label(writer, "done");
    say(writer, "tell(DID_ONCE, %u, 0)", writer->site);
    say_jump_if(writer, worded(writer, "_sync[%s].kind == ONCE_DONE", object.name), done);
    say(writer, "_sync[%s].kind = ONCE_RUNNING", object.name);
    forget(writer, object);
    Value routine = argument_of(writer, library, ROLE_ROUTINE);
    IndexVec targets = plan_targets(plan_of(writer), routine, 0);
    write_dispatch(writer, routine, &targets, write_plain_call);
    find(writer, object);
    say(writer, "_sync[%s].kind = ONCE_DONE; tell(DID_ONCE_DONE, %u, 0)", object.name,
        writer->site);
    say_label(writer, done);
}

void write_sync_call(Writer *writer, const LibraryCall *library) {
    Object object = object_of(writer, library, 0);
    uint32_t site = writer->site;
    switch (library->kind) {
    case CALL_DESTROY:
        write_claim(writer, object);
        break;
    case CALL_SET_UP:
        write_set_up(writer, library, object);
        break;
    case CALL_UNLOCK:
    case CALL_POST:
        write_release(writer, library, object);
        break;
    case CALL_WAIT:
        write_wait(writer, library, object);
        break;
    case CALL_SIGNAL:
        take_turn(writer, object);
        say(writer, "count_waiters(%s)", object.name);
        say_alone(writer, "choose(_status)");
        say(writer, "signal(%s, %u)", object.name, site);
        break;
    case CALL_BROADCAST:
        take_turn(writer, object);
        say(writer, "broadcast(%s, %u)", object.name, site);
        break;
    case CALL_SEMAPHORE_VALUE:
        say_turn(writer, "AWAIT_PLAIN", NULL);
        find(writer, object);
        say_in_c(writer, "model_store(%s, 4, now._sync[%s%s].count, -%u)",
                 c_value(&writer->scope, argument_of(writer, library, ROLE_VALUE)),
                 object.find ? writer->scope.owner : "", object.name, site);
        break;
    case CALL_BARRIER:
        take_turn(writer, object);
        say(writer, "arrive(%s, %u)", object.name, site);
        say_boundary(writer,
                     (Boundary){worded(writer, "await(AWAIT_BARRIER, %s, %u)", object.name, site),
                                "self.is_signalled"});
        say(writer, "leave(%u)", site);
        break;
    case CALL_ONCE:
        write_once(writer, library, object);
        break;
    default:
        write_acquisition(writer, library, object);
    }
    forget(writer, object);
    write_status(writer, library);
}
