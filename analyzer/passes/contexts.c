#include "analyzer/passes/contexts.h"

#include <inttypes.h>

#include "analyzer/passes/evaluation.h"

enum {
    FEWEST_CONTEXTS = 4,
    MOST_CONTEXTS = 48,
    MOST_WRAPPER_CONTEXTS = 4096,
    TERMS_FOR_CONTEXTS = 2400 // What the contexts of one instance may cost together.
};

typedef struct {
    Arena *arena;
    const Outlines *outlines;
    const Wrapper *wrappers;
    const PointsTo *points_to;
    Evaluator evaluator;
    Contexts *result;
    ContextVec found;
    Memo known;
    uint32_t *counts; // By instance.
    Vec(uint64_t) key;
    Vec(Argument) arguments;
} Builder;

static uint32_t most_contexts(const Builder *builder, const Outline *outline) {
    uint32_t affordable = TERMS_FOR_CONTEXTS / (outline->terms.count + 1);
    if (builder->wrappers[outline->index].locks) {
        return MOST_WRAPPER_CONTEXTS;
    }
    return affordable < FEWEST_CONTEXTS ? FEWEST_CONTEXTS
           : affordable > MOST_CONTEXTS ? MOST_CONTEXTS
                                        : affordable;
}

static void **slot_of(Builder *builder, const Instance *instance) {
    builder->key.count = 0;
    vec_push(builder->arena, &builder->key, instance->index);
    vec_each(argument, &builder->arguments) {
        vec_push(builder->arena, &builder->key, KEY(argument->pointers) | argument->is_constant);
        if (argument->is_constant) {
            vec_push(builder->arena, &builder->key, (uint64_t)argument->constant);
        }
    }
    return memo_slot_of(builder->arena, &builder->known, builder->key.items, builder->key.count);
}

static void bind_general_arguments(Builder *builder, const Instance *instance) {
    builder->arguments.count = 0;
    vec_each(parameter, &instance->outline->parameters) {
        vec_push(builder->arena, &builder->arguments,
                 (Argument){points_to_value(builder->points_to, instance, *parameter)});
    }
}

// The context of the instance for the arguments that were last bound.
static Context *context_for(Builder *builder, const Instance *instance) {
    void **slot = slot_of(builder, instance);
    uint32_t most = most_contexts(builder, instance->outline);
    if (!*slot && builder->counts[instance->index]++ >= most) {
        builder->result->widened_count += builder->counts[instance->index] == most + 1;
        bind_general_arguments(builder, instance);
        slot = slot_of(builder, instance);
    }
    if (!*slot) {
        Context *context = *slot = arena_new(builder->arena, Context);
        context->index = builder->found.count;
        context->instance = instance;
        context->outline = instance->outline;
        context->arguments = arena_copy(builder->arena, builder->arguments.items,
                                        builder->arguments.count * sizeof(Argument));
        vec_push(builder->arena, &builder->found, context);
    }
    return *slot;
}

static void bind_arguments(Builder *builder, const Context *caller, const Event *call,
                           const Outline *callee) {
    uint64_t decisive = builder->wrappers[callee->index].decisive_parameters;
    builder->arguments.count = 0;
    for (uint32_t i = 0; i < callee->parameters.count; i++) {
        const Term *parameter = callee->parameters.items[i];
        const Term *passed = i < call->arguments.count ? call->arguments.items[i] : NULL;
        Argument argument = {inclusion_value(builder->points_to->solver, NULL)};
        if (passed && parameter->may_point) {
            argument.pointers = evaluator_filter(&builder->evaluator, context_value(caller, passed),
                                                 parameter->pointee);
        }
        // A computed constant would unroll recursion.
        argument.is_constant = passed && i < 64 && decisive >> i & 1 &&
                               passed->kind != TERM_OPERATION &&
                               context_constant(caller, passed, &argument.constant);
        vec_push(builder->arena, &builder->arguments, argument);
    }
}

static void add_callee(Builder *builder, Context *context, const Event *call, uint32_t function) {
    const Outline *outline = builder->outlines->items[function];
    const Instance *instance =
        outline ? points_to_callee(builder->points_to, context->instance, call, outline) : NULL;
    if (instance) {
        bind_arguments(builder, context, call, outline);
        vec_push(builder->arena, &context->callees[call->call_index],
                 context_for(builder, instance));
    }
}

static void resolve_call(Builder *builder, Context *context, const Event *call) {
    const Pointers *functions = context_value(context, call->address);
    for (uint32_t i = 0; i < functions->count; i++) {
        if (functions->targets[i]->object->kind == OBJECT_FUNCTION) {
            add_callee(builder, context, call, functions->targets[i]->object->number);
        }
    }
    vec_each(callee, &call->seen_callees) {
        add_callee(builder, context, call, *callee);
    }
}

static void explore(Builder *builder, Context *context) {
    context_evaluate(&builder->evaluator, context);
    context->callees = arena_array(builder->arena, ContextVec, context->outline->calls.count);
    vec_each(call, &context->outline->calls) {
        if (context->is_live[(*call)->block]) {
            resolve_call(builder, context, *call);
        }
    }
}

typedef struct {
    Context *context;
    uint32_t call, callee; // The next to follow.
} Descent;

static void order_from(Builder *builder, Context *root, bool *is_seen) {
    Vec(Descent) stack = {0};
    is_seen[root->index] = true;
    vec_push(builder->arena, &stack, (Descent){root});
    while (stack.count) {
        Descent *top = &vec_last(&stack);
        if (top->call == top->context->outline->calls.count) {
            vec_push(builder->arena, &builder->result->items, vec_pop(&stack).context);
        } else if (top->callee == top->context->callees[top->call].count) {
            *top = (Descent){top->context, top->call + 1};
        } else {
            Context *callee = top->context->callees[top->call].items[top->callee++];
            if (!is_seen[callee->index]) {
                is_seen[callee->index] = true;
                vec_push(builder->arena, &stack, (Descent){callee});
            }
        }
    }
}

static void order_callees_first(Builder *builder) {
    bool *is_seen = arena_array(builder->arena, bool, builder->found.count);
    vec_each(context, &builder->found) {
        if (!is_seen[(*context)->index]) {
            order_from(builder, *context, is_seen);
        }
    }
    for (uint32_t i = 0; i < builder->result->items.count; i++) {
        builder->result->items.items[i]->index = i;
    }
}

// Every cycle has a member that is entered twice, and which comes last in the order.
static void find_repeating_contexts(Builder *builder) {
    const ContextVec *items = &builder->result->items;
    bool *is_entered = arena_array(builder->arena, bool, items->count);
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = items->count; i-- > 0;) {
            const Context *caller = items->items[i];
            vec_each(event, &caller->outline->calls) {
                ContextVec callees = context_callees(caller, *event);
                vec_each(callee, &callees) {
                    (*callee)->repeats |= caller->repeats || event_loop(caller->outline, *event) ||
                                          (*event)->is_guess || (*callee)->index >= i ||
                                          (round == 0 && is_entered[(*callee)->index]);
                    is_entered[(*callee)->index] = true;
                }
            }
        }
    }
}

static void find_repeating_objects(Builder *builder) {
    const Memory *memory = builder->points_to->memory;
    uint32_t *runs = arena_array(builder->arena, uint32_t, builder->points_to->instances.count);
    vec_each(context, &builder->result->items) {
        runs[(*context)->instance->index] += (*context)->repeats ? 2 : 1;
    }
    bool *repeats = arena_array(builder->arena, bool, memory->objects.count);
    vec_each(item, &memory->objects) {
        const Object *object = *item;
        const Event *maker = object->term ? object->term->producer : NULL;
        repeats[object->index] =
            object->is_thread_local || (object->instance && runs[object->instance->index] > 1) ||
            (maker && object->instance && event_loop(object->instance->outline, maker)) ||
            (object->storage && repeats[object->storage->index]);
    }
    builder->result->object_repeats = repeats;
}

Contexts *contexts_build(Arena *arena, const Outlines *outlines, const Wrapper *wrappers,
                         const PointsTo *points_to, const EntryVec *entries) {
    Builder builder = {arena,
                       outlines,
                       wrappers,
                       points_to,
                       {arena, points_to},
                       arena_new(arena, Contexts),
                       .counts = arena_array(arena, uint32_t, points_to->instances.count)};
    builder.result->of_entry = arena_array(arena, Context *, entries->count);
    for (uint32_t i = 0; i < entries->count; i++) {
        const Instance *instance = points_to->shared[entries->items[i].outline->index];
        bind_general_arguments(&builder, instance);
        builder.result->of_entry[i] = context_for(&builder, instance);
        builder.result->of_entry[i]->repeats = entries->items[i].kind == ENTRY_EXPORTED;
    }
    for (uint32_t i = 0; i < builder.found.count; i++) {
        explore(&builder, builder.found.items[i]);
    }
    order_callees_first(&builder);
    find_repeating_contexts(&builder);
    find_repeating_objects(&builder);
    return builder.result;
}

void context_print(const Context *context, FILE *out) {
    Arena *scratch = arena_create();
    fprintf(out, "%s(", context->outline->function->name);
    for (uint32_t i = 0; i < context->outline->parameters.count; i++) {
        const Argument *argument = &context->arguments[i];
        fputs(i ? ", " : "", out);
        if (argument->is_constant) {
            fprintf(out, "%" PRId64, argument->constant);
        } else if (argument->pointers->count || argument->pointers->is_open) {
            pointers_print(scratch, argument->pointers, out);
        } else {
            fputc('_', out);
        }
    }
    fputc(')', out);
    arena_destroy(scratch);
}

void contexts_dump(const Contexts *contexts, FILE *out) {
    for (uint32_t i = contexts->items.count; i-- > 0;) {
        context_print(contexts->items.items[i], out);
        fputs(contexts->items.items[i]->repeats ? " repeats\n" : " runs once\n", out);
    }
}
