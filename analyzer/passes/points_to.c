#include "analyzer/passes/points_to.h"

#include "analyzer/passes/terms.h"

typedef struct {
    Instance *caller;
    const Event *event;
    bool is_resolved;
} Call;

typedef struct {
    Arena *arena;
    PointsTo *result;
    Inclusion *solver;
    const Outlines *outlines;
    const Wrapper *wrappers;
    Memo objects;
    Vec(const Object *) new_globals; // Whose initialisers are still to be read.
    Vec(Call *) indirect_calls;
    uint32_t described_count; // Of the instances.
} Builder;

static bool is_constant(const Type *type) {
    while (type->kind == TYPE_ARRAY && !(type->qualifiers & QUALIFIER_CONST)) {
        type = type->target;
    }
    return type->qualifiers & QUALIFIER_CONST;
}

// `user` is the function whose code, or whose static variable, names the global.
static const Object *global_object(Builder *builder, uint32_t index, const Function *user) {
    void **slot = memo_slot(builder->arena, &builder->objects, OBJECT_GLOBAL, index);
    if (!*slot) {
        const Global *global = &builder->outlines->program->globals.items[index];
        Object object = {OBJECT_GLOBAL,
                         .number = index,
                         global->type,
                         global->name,
                         global->at,
                         global->is_thread_local,
                         is_constant(global->type)};
        object.scope = global->kind == GLOBAL_STATIC_LOCAL && global->name ? user : NULL;
        *slot = (void *)memory_add_object(builder->result->memory, object);
        vec_push(builder->arena, &builder->new_globals, *slot);
    }
    return *slot;
}

static const Object *function_object(Builder *builder, uint32_t index) {
    void **slot = memo_slot(builder->arena, &builder->objects, OBJECT_FUNCTION, index);
    if (!*slot) {
        const Function *function = &builder->outlines->program->functions.items[index];
        Object object = {OBJECT_FUNCTION, .number = index, .name = function->name, function->at};
        *slot = (void *)memory_add_object(builder->result->memory, object);
    }
    return *slot;
}

static const Object *library_object(Builder *builder, const LibraryObject *known) {
    void **slot = memo_slot(builder->arena, &builder->objects, OBJECT_LIBRARY, KEY(known));
    if (!*slot) {
        Object object = {OBJECT_LIBRARY, .name = known->name,
                         .is_thread_local = known->is_thread_local, known->is_read_only};
        *slot = (void *)memory_add_object(builder->result->memory, object);
    }
    return *slot;
}

static Node *node_for(Builder *builder, const Target *target) {
    Node *node = inclusion_node(builder->solver, NULL);
    inclusion_add_target(builder->solver, node, target);
    return node;
}

static const Target *start_of(Builder *builder, const Object *object) {
    return memory_target(builder->result->memory, object, 0, 0);
}

static const Target *initial_target(Builder *builder, const InitialValue *initial,
                                    const Function *user) {
    if (initial->value.kind == VALUE_FUNCTION) {
        return start_of(builder, function_object(builder, initial->value.function.index));
    }
    if (initial->value.kind != VALUE_GLOBAL) {
        return NULL;
    }
    if (program_global(builder->outlines->program, initial->value.global)->kind == GLOBAL_STRING) {
        return start_of(builder, library_object(builder, &library_constants));
    }
    return memory_target_at_byte(builder->result->memory,
                                 global_object(builder, initial->value.global.index, user),
                                 (uint64_t)initial->addend);
}

static void describe_global(Builder *builder, const Object *object) {
    const Global *global = &builder->outlines->program->globals.items[object->number];
    vec_each(initial, &global->initial) {
        const Target *value = initial_target(builder, initial, object->scope);
        if (value) {
            inclusion_initialize(
                builder->solver,
                memory_target_at_byte(builder->result->memory, object, initial->offset),
                node_for(builder, value), initial->field);
        }
    }
    if (!global->is_defined) {
        Node *unknown = inclusion_node(builder->solver, NULL);
        inclusion_open(builder->solver, unknown);
        inclusion_initialize(builder->solver, start_of(builder, object), unknown, NULL);
    }
}

static bool leads_to(const Term *term, const Term *origin, int depth) {
    term = term_root(term);
    for (uint32_t i = 0; depth > 0 && i < term->inputs.count && i < 8; i++) {
        if (leads_to(term->inputs.items[i], origin, depth - 1)) {
            return true;
        }
    }
    return term == origin;
}

// New memory has the type that its outermost maker gives it.
static const Type *type_of_new(const Instance *instance, const Term *made) {
    const Outline *outline = instance->outline;
    for (uint32_t i = 0; instance->wanted && i < outline->graph.block_count; i++) {
        const OutlineBlock *block = &outline->blocks[i];
        if (block->returns && block->operand && leads_to(block->operand, made, 3)) {
            return instance->wanted;
        }
    }
    return made->cast_to;
}

static Location place_of_new(const Instance *instance, const Term *made) {
    const Event *event = made->producer;
    for (; instance->caller && (instance->wanted || !event->source); instance = instance->caller) {
        event = instance->call;
    }
    return event->source ? event->source->at : instance->outline->function->at;
}

static const Object *object_of(Builder *builder, const Instance *instance, const Term *term) {
    Object object = {.instance = instance, .term = term};
    if (term->kind == TERM_GLOBAL) {
        return global_object(builder, (uint32_t)term->number, instance->outline->function);
    }
    if (term->kind == TERM_FUNCTION) {
        return function_object(builder, (uint32_t)term->number);
    }
    if (term->kind == TERM_LIBRARY_OBJECT) {
        return library_object(builder, term->library_object);
    }
    if (term->kind == TERM_LOCAL) {
        const Local *local = &instance->outline->function->locals.items[term->number];
        object.kind = OBJECT_LOCAL;
        object.type = local->type;
        object.name = local->name;
        object.at = local->at;
    } else {
        object.kind = term->kind == TERM_HANDLE ? OBJECT_HANDLE : OBJECT_HEAP;
        object.type = term->kind == TERM_HANDLE ? NULL : type_of_new(instance, term);
        object.at = place_of_new(instance, term);
    }
    return memory_add_object(builder->result->memory, object);
}

static Instance *add_instance(Builder *builder, Instance wanted) {
    const Outline *outline = wanted.outline;
    wanted.index = builder->result->instances.count;
    wanted.nodes = arena_array(builder->arena, Node *, outline->terms.count);
    wanted.result = inclusion_node(builder->solver, NULL);
    vec_each(term, &outline->terms) {
        TermKind kind = (*term)->kind;
        bool is_filtered = kind == TERM_PARAMETER || (kind >= TERM_RESULT && kind <= TERM_PHI);
        if ((*term)->may_point) {
            wanted.nodes[(*term)->index] =
                inclusion_node(builder->solver, is_filtered ? (*term)->pointee : NULL);
        }
    }
    Instance *instance = arena_copy(builder->arena, &wanted, sizeof wanted);
    vec_push(builder->arena, &builder->result->instances, instance);
    return instance;
}

static Instance *shared_instance(Builder *builder, const Outline *outline) {
    Instance **shared = &builder->result->shared[outline->index];
    if (!*shared) {
        *shared = add_instance(builder, (Instance){.outline = outline});
    }
    return *shared;
}

static bool gets_copy(const Builder *builder, const Call *call, const Outline *callee) {
    enum {
        DEEPEST_COPY = 8
    };
    int depth = 0;
    for (const Instance *above = call->caller; above; above = above->caller) {
        if (above->outline == callee || ++depth > DEEPEST_COPY) {
            return false;
        }
    }
    // What a call through a pointer reaches is copied only if it calls nothing in its turn.
    return builder->wrappers[callee->index].is_copied && call->event->kind == EVENT_CALL &&
           (call->event->address->kind == TERM_FUNCTION || callee->calls.count == 0);
}

static void flow(Builder *builder, Node *to, const Instance *instance, const Term *from) {
    if (to && from && instance->nodes[from->index]) {
        inclusion_copy(builder->solver, to, instance->nodes[from->index]);
    }
}

static void connect(Builder *builder, Call *call, uint32_t function) {
    const Outline *outline = builder->outlines->items[function];
    const Event *event = call->event;
    Node *result = event->kind == EVENT_CALL ? call->caller->nodes[event->result->index] : NULL;
    call->is_resolved = true;
    if (!outline) {
        if (result) {
            inclusion_open(builder->solver, result);
        }
        return;
    }
    void **slot = memo_slot(builder->arena, &builder->result->copies, call->caller->index,
                            event->index, function);
    if (*slot) {
        return;
    }
    const Instance *callee = *slot =
        gets_copy(builder, call, outline)
            ? add_instance(builder, (Instance){.outline = outline,
                                               call->caller,
                                               event,
                                               type_of_new(call->caller, event->result)})
            : shared_instance(builder, outline);
    for (uint32_t i = 0; i < outline->parameters.count && i < event->arguments.count; i++) {
        flow(builder, callee->nodes[outline->parameters.items[i]->index], call->caller,
             event->arguments.items[i]);
    }
    if (event->kind == EVENT_SPAWN) {
        const Object *results = library_object(builder, &library_thread_results);
        inclusion_initialize(builder->solver, start_of(builder, results), callee->result, NULL);
    } else if (result) {
        inclusion_copy(builder->solver, result, callee->result);
    }
}

static void on_callee(void *context, void *subject, const Target *target) {
    if (target && target->object->kind == OBJECT_FUNCTION) {
        connect(context, subject, target->object->number);
    }
}

static void describe_term(Builder *builder, const Instance *instance, const Term *term) {
    Inclusion *solver = builder->solver;
    Node *node = instance->nodes[term->index];
    Node *left = term->left ? instance->nodes[term->left->index] : NULL;
    if (term->kind >= TERM_GLOBAL && term->kind <= TERM_HANDLE) {
        inclusion_add_target(solver, node, start_of(builder, object_of(builder, instance, term)));
    } else if (term->kind == TERM_OPAQUE && term->pointee) {
        inclusion_open(solver, node);
    } else if (term->kind == TERM_LOAD && left) {
        inclusion_load(solver, node, left, term->left->field);
    } else if ((term->kind == TERM_FIELD || term->kind == TERM_ELEMENT) && left) {
        inclusion_select(solver, node, left, term);
    } else if (term->kind == TERM_OPERATION) {
        flow(builder, node, instance, term->left);
    }
    vec_each(input, &term->inputs) {
        flow(builder, node, instance, *input);
    }
}

static void describe_event(Builder *builder, Instance *instance, const Event *event) {
    Node *address = event->address ? instance->nodes[event->address->index] : NULL;
    Node *value = event->value ? instance->nodes[event->value->index] : NULL;
    if ((event->kind == EVENT_WRITE || event->kind == EVENT_COPY) && address && value) {
        inclusion_store(builder->solver, address, value, event->address->field);
    } else if ((event->kind == EVENT_CALL || event->kind == EVENT_SPAWN) && address) {
        Call *call = arena_new(builder->arena, Call);
        *call = (Call){instance, event};
        if (event->address->kind == TERM_FUNCTION) {
            connect(builder, call, (uint32_t)event->address->number);
        } else {
            vec_push(builder->arena, &builder->indirect_calls, call);
            inclusion_watch(builder->solver, address, call);
        }
        vec_each(callee, &event->seen_callees) {
            connect(builder, call, *callee);
        }
    }
}

static void describe_instance(Builder *builder, Instance *instance) {
    const Outline *outline = instance->outline;
    vec_each(term, &outline->terms) {
        if ((*term)->may_point) {
            describe_term(builder, instance, *term);
        }
    }
    vec_each(event, &outline->events) {
        describe_event(builder, instance, *event);
    }
    for (uint32_t i = 0; i < outline->graph.block_count; i++) {
        if (outline->blocks[i].returns) {
            flow(builder, instance->result, instance, outline->blocks[i].operand);
        }
    }
}

static void solve(Builder *builder) {
    PointsTo *result = builder->result;
    while (builder->described_count < result->instances.count) {
        while (builder->described_count < result->instances.count) {
            describe_instance(builder, result->instances.items[builder->described_count++]);
        }
        while (builder->new_globals.count) {
            describe_global(builder, vec_pop(&builder->new_globals));
        }
        inclusion_solve(builder->solver);
    }
}

static void list_unresolved_calls(Builder *builder) {
    Memo resolved = {0};
    vec_each(call, &builder->indirect_calls) {
        if ((*call)->is_resolved) {
            memo_add(builder->arena, &resolved, KEY((*call)->event));
        }
    }
    vec_each(call, &builder->indirect_calls) {
        const Event *event = (*call)->event;
        if (event->source && !event->is_guess && !event_has_role(event, ROLE_SIGNAL) &&
            memo_add(builder->arena, &resolved, KEY(event))) {
            vec_push(builder->arena, &builder->result->unresolved_calls, event);
        }
    }
}

PointsTo *points_to_compute(Arena *arena, const Outlines *outlines, const Wrapper *wrappers,
                            const EntryVec *entries) {
    PointsTo *result = arena_new(arena, PointsTo);
    Builder builder = {arena, result, .outlines = outlines, wrappers};
    result->memory = arena_new(arena, Memory);
    result->memory->arena = arena;
    result->shared = arena_array(arena, Instance *, outlines->count);
    result->solver = builder.solver = inclusion_create(result->memory, on_callee, &builder);
    vec_each(entry, entries) {
        const Instance *instance = shared_instance(&builder, entry->outline);
        vec_each(parameter, &entry->outline->parameters) {
            if ((*parameter)->pointee) {
                inclusion_open(builder.solver, instance->nodes[(*parameter)->index]);
            }
        }
    }
    solve(&builder);
    list_unresolved_calls(&builder);
    return result;
}

const Pointers *points_to_value(const PointsTo *points_to, const Instance *instance,
                                const Term *term) {
    return inclusion_value(points_to->solver, instance->nodes[term->index]);
}

const Instance *points_to_callee(const PointsTo *points_to, const Instance *caller,
                                 const Event *call, const Outline *callee) {
    return memo_find(&points_to->copies, caller->index, call->index, callee->index);
}

void points_to_dump(const PointsTo *points_to, FILE *out) {
    Arena *scratch = arena_create();
    Memory *memory = points_to->memory;
    vec_each(object, &memory->objects) {
        const Pointers *contents = inclusion_contents(points_to->solver, *object);
        if (contents->count) {
            fprintf(out, "%s -> ", object_name(scratch, *object));
            pointers_print(scratch, contents, out);
            fputc('\n', out);
        }
    }
    arena_destroy(scratch);
}
