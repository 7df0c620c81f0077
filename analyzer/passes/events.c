#include "analyzer/passes/events.h"

#include <string.h>

#include "analyzer/passes/spellings.h"

enum {
    MOST_COPIED_POINTERS = 64,
    MOST_CALLBACK_PARAMETERS = 6
};

// A call of a function in the library table.
typedef struct {
    TermMaker *maker;
    const LibraryFunction *function;
    const CallSite *site;
} LibraryCall;

Event *event_add(TermMaker *maker, EventKind kind, Term *address, const Instruction *source) {
    Outline *outline = maker->outline;
    Event *event = arena_new(maker->arena, Event);
    *event = (Event){
        .kind = kind,
        .index = outline->events.count,
        .block = maker->block,
        .address = address,
        .source = source,
    };
    if (kind == EVENT_CALL || kind == EVENT_SPAWN) {
        event->call_index = outline->calls.count;
        vec_push(maker->arena, &outline->calls, event);
    }
    vec_push(maker->arena, &outline->events, event);
    return event;
}

Event *event_add_producer(TermMaker *maker, EventKind kind, Term *result,
                          const Instruction *source) {
    Event *event = event_add(maker, kind, result->left, source);
    event->result = result;
    result->producer = event;
    return event;
}

static bool holds_pointer(const Type *type) {
    if (type->kind == TYPE_RECORD) {
        vec_each(field, &type->record->fields) {
            if (holds_pointer(field->type)) {
                return true;
            }
        }
    }
    return type->kind == TYPE_ARRAY
               ? holds_pointer(type->target)
               : type->kind == TYPE_POINTER || type_has_alias(type, "pthread_t");
}

static void copy_pointers(TermMaker *maker, Term *to, Term *from, const Type *type, int *budget) {
    type = type_innermost(type);
    if (type->kind != TYPE_RECORD) {
        Term *value = term_load(maker, from, type);
        event_add(maker, EVENT_COPY, to, NULL)->value = value;
        --*budget;
        return;
    }
    vec_each(field, &type->record->fields) {
        if (*budget > 0 && holds_pointer(field->type)) {
            copy_pointers(maker, term_field(maker, to, (int64_t)field->offset, field),
                          term_field(maker, from, (int64_t)field->offset, field), field->type,
                          budget);
        }
    }
}

void events_add_copy(TermMaker *maker, Term *to, Term *from, const Type *type) {
    int budget = MOST_COPIED_POINTERS;
    if (holds_pointer(type)) {
        copy_pointers(maker, to, from, type, &budget);
        maker->outline->drops_pointers |= budget <= 0;
    }
}

Term *events_add_call(TermMaker *maker, Term *callee, const CallSite *site) {
    Event *call = event_add_producer(maker, EVENT_CALL,
                                     term_new(maker, TERM_RESULT, site->result_type), site->source);
    call->address = callee;
    call->arguments = site->arguments;
    call->result->may_point &= site->result_type != NULL;
    return call->result;
}

static const char *argument_spelling(const CallSite *site, int position) {
    bool is_known = site->source && site->source->argument_spellings && position >= 0 &&
                    (uint32_t)position < site->arguments.count;
    return is_known ? site->source->argument_spellings[position] : NULL;
}

static Term *argument(const LibraryCall *call, char letter) {
    int position = library_position(call->function, letter);
    const TermVec *arguments = &call->site->arguments;
    return position >= 0 && (uint32_t)position < arguments->count ? arguments->items[position]
                                                                  : NULL;
}

static Event *add(const LibraryCall *call, EventKind kind, Term *address) {
    Event *event = event_add(call->maker, kind, address, call->site->source);
    event->library = call->function;
    return event;
}

static const Type *known_pointee(const Term *pointer) {
    const Type *type = pointer->pointee;
    return type && type->kind != TYPE_VOID ? type : pointer->cast_to;
}

// All elements of an array share one place, so an access of many is as large as one.
static uint32_t access_size(const Term *pointer, const Term *size) {
    const Type *type = known_pointee(pointer);
    uint64_t limit = type ? type_size(type) : 0;
    if (size && size->kind == TERM_CONSTANT && size->number > 0 &&
        (limit == 0 || (uint64_t)size->number < limit)) {
        limit = (uint64_t)size->number;
    }
    return limit == 0 ? 1 : limit > INT32_MAX ? INT32_MAX : (uint32_t)limit;
}

static bool is_pointer_argument(const CallSite *site, uint32_t position) {
    return site->source && site->source->operands[position + 1].type->kind == TYPE_POINTER &&
           site->arguments.items[position]->kind != TERM_CONSTANT &&
           term_root(site->arguments.items[position])->library_object != &library_constants;
}

static Event *add_argument_access(TermMaker *maker, const CallSite *site, uint32_t position,
                                  bool writes, const Term *size) {
    Term *pointer = site->arguments.items[position];
    Event *access = event_add(maker, writes ? EVENT_WRITE : EVENT_READ, pointer, site->source);
    const Type *type = known_pointee(pointer);
    access->size = access_size(pointer, size);
    access->spans_elements = access->size == 1 || !type || type->kind == TYPE_ARRAY ||
                             (size && (size->kind != TERM_CONSTANT || size->number > access->size));
    access->spelling = spelling_of_pointee(maker->arena, argument_spelling(site, (int)position),
                                           pointer->kind == TERM_ELEMENT);
    return access;
}

// A pointer among the variable arguments of `printf` is followed only if it is a string.
static bool is_only_printed(const LibraryCall *call, uint32_t position) {
    const Type *target = call->site->source->operands[position + 1].type->target;
    return strstr(call->function->signature, "r*") &&
           (target->kind != TYPE_INTEGER || type_size(target) != 1);
}

static void add_accesses(const LibraryCall *call) {
    const CallSite *site = call->site;
    for (uint32_t i = 0; i < site->arguments.count; i++) {
        char letter = library_argument(call->function, i);
        bool writes = letter == ARGUMENT_WRITTEN || letter == ARGUMENT_RESULT_PLACE;
        if (is_pointer_argument(site, i) &&
            (writes || (letter == ARGUMENT_READ && !is_only_printed(call, i)))) {
            add_argument_access(call->maker, site, i, writes, argument(call, ARGUMENT_SIZE))
                ->library = call->function;
        }
    }
    const LibraryObject *state = call->function->state;
    if (state && call->function->role == ROLE_NONE && !state->is_thread_local && site->source) {
        EventKind kind = call->function->traits & TRAIT_ONLY_LOOKS ? EVENT_READ : EVENT_WRITE;
        Event *access = add(call, kind, term_library_object(call->maker, state));
        access->size = INT32_MAX;
        access->spans_elements = true;
        access->spelling = state->name;
    }
}

static Term *object_of(const LibraryCall *call) {
    Term *object = argument(call, ARGUMENT_OBJECT);
    if (!object && call->function->state) {
        return term_library_object(call->maker, call->function->state);
    }
    return object ? object : term_new(call->maker, TERM_OPAQUE, NULL);
}

static Event *add_on_object(const LibraryCall *call, EventKind kind) {
    const LibraryFunction *function = call->function;
    Event *event = add(call, kind, object_of(call));
    const char *spelling =
        argument_spelling(call->site, library_position(function, ARGUMENT_OBJECT));
    event->value = argument(call, ARGUMENT_VALUE);
    event->spelling = function->state
                          ? function->state->name
                          : spelling_of_pointee(call->maker->arena, spelling, kind != EVENT_FREE);
    return event;
}

static Term *status_of(const LibraryCall *call, Event *event) {
    event->result = term_new(call->maker, TERM_RESULT, NULL);
    event->result->may_point = false;
    event->result->producer = event;
    return event->result;
}

static void store(const LibraryCall *call, Term *place, Term *value) {
    if (place && value && place->kind != TERM_CONSTANT) {
        add(call, EVENT_COPY, place)->value = value;
    }
}

static Term *load_from(const LibraryCall *call, const LibraryObject *object) {
    return term_load(call->maker, term_library_object(call->maker, object), NULL);
}

static Term *function_of(const LibraryCall *call) {
    Term *holder = argument(call, ARGUMENT_FUNCTION_HOLDER);
    if (holder && holder->kind != TERM_CONSTANT) {
        return term_load(call->maker, holder, NULL);
    }
    Term *function = argument(call, ARGUMENT_FUNCTION);
    return function ? function : term_constant(call->maker, 0);
}

// Which parameter gets the user's pointer differs from one callback to the next, so all do.
static Event *add_callback(TermMaker *maker, Term *function, Term *passed,
                           const Instruction *source) {
    CallSite site = {.source = source};
    for (int i = 0; passed && i < MOST_CALLBACK_PARAMETERS; i++) {
        vec_push(maker->arena, &site.arguments, passed);
    }
    events_add_call(maker, function, &site);
    return vec_last(&maker->outline->events);
}

void events_add_exit_handlers(TermMaker *maker, const Instruction *source) {
    static const LibraryFunction leaving = {"exit", "", ROLE_CALL_BACK};
    Term *handlers = term_load(maker, term_library_object(maker, &library_exit_handlers), NULL);
    add_callback(maker, handlers, NULL, source)->library = &leaving;
}

static Event *call_back(const LibraryCall *call, Term *function, Term *passed) {
    Event *event = add_callback(call->maker, function, passed, call->site->source);
    event->library = call->function;
    return event;
}

static Term *add_spawn(const LibraryCall *call) {
    Term *function = function_of(call);
    Term *passed = argument(call, ARGUMENT_VALUE);
    Term *handle = term_new(call->maker, TERM_HANDLE, NULL);
    Event *spawn = add(call, EVENT_SPAWN, function);
    if (passed) {
        vec_push(call->maker->arena, &spawn->arguments, passed);
    }
    handle->producer = spawn;
    spawn->value = handle;
    spawn->place = argument(call, ARGUMENT_HANDLE_PLACE);
    store(call, spawn->place, handle);
    return spawn->place ? status_of(call, spawn) : handle;
}

static Term *add_join(const LibraryCall *call) {
    Term *place = argument(call, ARGUMENT_HANDLE_PLACE);
    Term *handle = place ? term_load(call->maker, place, NULL) : argument(call, ARGUMENT_HANDLE);
    if (!handle) {
        return NULL;
    }
    Event *join = add(call, EVENT_JOIN, NULL);
    join->value = handle;
    store(call, argument(call, ARGUMENT_RESULT_PLACE), load_from(call, &library_thread_results));
    return status_of(call, join);
}

static Term *add_allocation(const LibraryCall *call) {
    TermMaker *maker = call->maker;
    Term *old = argument(call, ARGUMENT_OBJECT);
    Term *place = argument(call, ARGUMENT_RESULT_PLACE);
    Term *fresh = term_new(maker, TERM_ALLOCATION, NULL);
    event_add_producer(maker, EVENT_ALLOCATE, fresh, call->site->source)->library = call->function;
    store(call, place, fresh);
    if (place || !old || old->kind == TERM_CONSTANT) {
        return place ? NULL : fresh;
    }
    // A block that is resized keeps its contents by keeping its identity.
    if (call->site->source) {
        add_on_object(call, EVENT_FREE)->size = INT32_MAX;
    }
    Term *either = term_new(maker, TERM_PHI, NULL);
    either->uses_parameter = old->uses_parameter;
    vec_push(maker->arena, &either->inputs, fresh);
    vec_push(maker->arena, &either->inputs, old);
    return either;
}

static void add_byte_copy(const LibraryCall *call) {
    Term *to = argument(call, ARGUMENT_WRITTEN);
    Term *from = argument(call, ARGUMENT_READ);
    if (!to || !from) {
        return;
    }
    const Type *type = known_pointee(from) ? known_pointee(from) : known_pointee(to);
    if (type) {
        events_add_copy(call->maker, to, from, type);
    } else {
        store(call, to, term_load(call->maker, from, NULL));
    }
}

static void add_once(const LibraryCall *call) {
    add_on_object(call, EVENT_ACQUIRE);
    call_back(call, function_of(call), NULL);
    add_on_object(call, EVENT_RELEASE);
}

static Term *add_synchronisation(const LibraryCall *call) {
    switch (call->function->role) {
    case ROLE_LOCK:
        return status_of(call, add_on_object(call, EVENT_ACQUIRE));
    case ROLE_UNLOCK:
        return status_of(call, add_on_object(call, EVENT_RELEASE));
    case ROLE_SYNC_INIT:
    case ROLE_LOCK_INIT:
    case ROLE_SEMAPHORE_INIT:
        add_on_object(call, EVENT_SET_UP);
        return NULL;
    case ROLE_DESTROY:
        add_on_object(call, EVENT_CLOSE);
        return NULL;
    case ROLE_CONDITION_WAIT:
    case ROLE_SEMAPHORE_WAIT:
        return status_of(call, add_on_object(call, EVENT_AWAIT));
    case ROLE_NOTIFY:
    case ROLE_SEMAPHORE_POST:
        add_on_object(call, EVENT_NOTIFY);
        return NULL;
    case ROLE_BARRIER:
        add_on_object(call, EVENT_NOTIFY);
        return status_of(call, add_on_object(call, EVENT_AWAIT));
    case ROLE_ONCE:
        add_once(call);
        return NULL;
    default:
        return NULL;
    }
}

// An event loop, or an event, is modelled as holding its callbacks and then their arguments.
static Term *loop_slot(const LibraryCall *call, Term *loop, int slot) {
    return term_field(call->maker, loop, slot, NULL);
}

static void add_event_loop_call(const LibraryCall *call) {
    TermMaker *maker = call->maker;
    Term *fallback = term_library_object(maker, &library_default_loop);
    Term *loop = argument(call, ARGUMENT_OBJECT) ? argument(call, ARGUMENT_OBJECT) : fallback;
    Term *value = argument(call, ARGUMENT_VALUE);
    if (call->function->role == ROLE_RUN_LOOP) {
        Term *callbacks = term_load(maker, loop_slot(call, loop, 0), NULL);
        call_back(call, callbacks, term_load(maker, loop_slot(call, loop, 1), NULL))->is_guess =
            true;
        maker->outline->event_loop = vec_last(&maker->outline->events);
        return;
    }
    for (int slot = 0; slot < 2; slot++) {
        if (call->function->role == ROLE_REGISTER) {
            store(call, loop_slot(call, loop, slot), slot ? value : function_of(call));
            store(call, loop_slot(call, fallback, slot), slot ? value : function_of(call));
        } else if (value) {
            store(call, loop_slot(call, loop, slot),
                  term_load(maker, loop_slot(call, value, slot), NULL));
        }
    }
}

// The two ends of a pipe are the elements of one array, which so stands for the pipe.
static void add_transfer(const LibraryCall *call, const Term *descriptor) {
    if (descriptor && descriptor->kind == TERM_LOAD && descriptor->left->kind == TERM_ELEMENT &&
        descriptor->left->right->kind == TERM_CONSTANT) {
        add(call, call->function->role == ROLE_SEND ? EVENT_NOTIFY : EVENT_AWAIT, descriptor->left);
    }
}

// Only a handle that is kept in memory can be told from others.
static void add_handle_use(const LibraryCall *call) {
    LibraryRole role = call->function->role;
    char letter = role == ROLE_SEND || role == ROLE_RECEIVE ? ARGUMENT_VALUE : ARGUMENT_DESCRIPTOR;
    Term *handle = argument(call, letter);
    if (handle && handle->kind == TERM_LOAD && handle->producer && call->site->source) {
        add(call, role == ROLE_CLOSE ? EVENT_CLOSE : EVENT_USE, handle)->spelling =
            handle->producer->spelling;
    }
}

static Term *add_role(const LibraryCall *call) {
    TermMaker *maker = call->maker;
    Term *value = argument(call, ARGUMENT_VALUE);
    switch (call->function->role) {
    case ROLE_SPAWN:
    case ROLE_SIGNAL:
        return add_spawn(call);
    case ROLE_JOIN:
        return add_join(call);
    case ROLE_THREAD_EXIT:
        store(call, term_library_object(maker, &library_thread_results), value);
        add(call, EVENT_END, NULL);
        return NULL;
    case ROLE_CANCEL:
        add(call, EVENT_END, NULL)->value = value ? value : term_constant(maker, 0);
        return NULL;
    case ROLE_ALLOCATE:
        return add_allocation(call);
    case ROLE_FREE:
        if (call->site->source) {
            add_on_object(call, EVENT_FREE)->size = INT32_MAX;
        }
        return NULL;
    case ROLE_COPY:
        add_byte_copy(call);
        return NULL;
    case ROLE_SET_SPECIFIC:
        store(call, term_library_object(maker, &library_specific_values), value);
        return NULL;
    case ROLE_GET_SPECIFIC:
        return load_from(call, &library_specific_values);
    case ROLE_CALL_BACK:
        call_back(call, function_of(call),
                  call->site->arguments.count ? call->site->arguments.items[0] : NULL);
        return NULL;
    case ROLE_REGISTER:
    case ROLE_ATTACH:
    case ROLE_RUN_LOOP:
        add_event_loop_call(call);
        return NULL;
    case ROLE_SIGNAL_MASK:
        add_on_object(call, EVENT_SET_UP);
        return NULL;
    case ROLE_SEND:
    case ROLE_RECEIVE:
        add_transfer(call, value);
        return NULL;
    case ROLE_ASSUME:
    case ROLE_EXIT:
        add(call, EVENT_ASSUME, NULL)->value = value ? value : term_constant(maker, 0);
        return NULL;
    case ROLE_AT_EXIT:
        store(call, term_library_object(maker, &library_exit_handlers), function_of(call));
        return NULL;
    case ROLE_IDENTITY:
        return value;
    default:
        return add_synchronisation(call);
    }
}

static Term *returned_pointer(const LibraryCall *call) {
    unsigned traits = call->function->traits;
    uint32_t position = traits & TRAIT_RETURNS_SECOND ? 1 : 0;
    if (traits & TRAIT_RETURNS_STATE) {
        return term_library_object(call->maker, call->function->state);
    }
    if (!(traits & (TRAIT_RETURNS_FIRST | TRAIT_RETURNS_SECOND)) ||
        position >= call->site->arguments.count) {
        return NULL;
    }
    // Not the argument itself: the result may be null, or point further in.
    Term *passed = call->site->arguments.items[position];
    Term *result = term_new(call->maker, TERM_PHI, NULL);
    result->uses_parameter = passed->uses_parameter;
    vec_push(call->maker->arena, &result->inputs, passed);
    return result;
}

Term *events_add_library_call(TermMaker *maker, const LibraryFunction *function,
                              const CallSite *site) {
    LibraryCall call = {maker, function, site};
    // What a join stores, it stores once the thread has ended.
    bool accesses_last = function->role == ROLE_JOIN;
    if (!accesses_last) {
        add_accesses(&call);
    }
    add_handle_use(&call);
    Term *result = add_role(&call);
    if (accesses_last) {
        add_accesses(&call);
    }
    result = result ? result : returned_pointer(&call);
    return result ? result : term_new(maker, TERM_OPAQUE, site->result_type);
}

static Term *user_pointer_after(const CallSite *site, uint32_t position) {
    for (uint32_t i = position + 1; i < site->arguments.count; i++) {
        if (is_pointer_argument(site, i) &&
            site->source->operands[i + 1].type->target->kind == TYPE_VOID) {
            return site->arguments.items[i];
        }
    }
    return NULL;
}

// A table of operations is handed to a library so that it may call them.
static void add_table_callbacks(TermMaker *maker, Term *table, const Record *record,
                                const Instruction *source) {
    vec_each(field, &record->fields) {
        if (field->type->kind == TYPE_POINTER && field->type->target->kind == TYPE_FUNCTION) {
            Term *place = term_field(maker, table, (int64_t)field->offset, field);
            add_callback(maker, term_load(maker, place, field->type), NULL, source)->is_guess =
                true;
        }
    }
}

Term *events_add_unknown_call(TermMaker *maker, const Function *function, const CallSite *site) {
    for (uint32_t i = 0; i < site->arguments.count; i++) {
        if (!is_pointer_argument(site, i)) {
            continue;
        }
        Term *pointer = site->arguments.items[i];
        const Type *target = site->source->operands[i + 1].type->target;
        if (pointer->kind == TERM_GLOBAL && pointer->pointee->kind == TYPE_RECORD) {
            add_table_callbacks(maker, pointer, pointer->pointee->record, site->source);
        }
        if (target->kind == TYPE_FUNCTION || pointer->kind == TERM_FUNCTION) {
            add_callback(maker, pointer, user_pointer_after(site, i), site->source)->is_guess =
                true;
        } else if (!function->is_system && type_size(target) > 0) {
            add_argument_access(maker, site, i, !(target->qualifiers & QUALIFIER_CONST), NULL)
                ->is_guess = true;
        }
    }
    return term_new(maker, TERM_OPAQUE, site->result_type);
}
