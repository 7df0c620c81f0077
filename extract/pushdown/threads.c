// Threads. Each that may come to be has a strand of its own, named by its spawn path, whose code is
// that of any routine it may be given.
#include "base/hash.h"
#include "base/text.h"
#include "extract/pushdown/builder.h"
#include "extract/pushdown/memory.h"

static uint64_t key_of(const Builder *builder, uint32_t strand) {
    return hash_string(builder->system->strands.items[strand].name, 0);
}

static void add_strand(Builder *builder, const char *name) {
    System *system = builder->system;
    builder->strand = system->strands.count;
    vec_push(builder->arena, &system->strands, (Strand){name, new_point(builder)});
    vec_last(&system->strands).end = new_point(builder);
    StrandVariables *own = &builder->threads[builder->strand];
    uint32_t *all[] = {&own->state,    &own->routine,    &own->argument,
                       &own->result,   &own->waiting_on, &own->holds,
                       &own->children, &own->is_let_go,  &own->cleanups};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        *all[i] = new_variable(builder, SCOPE_SHARED, key_of(builder, builder->strand) + i, NULL);
    }
}

static void add_strands(Builder *builder) {
    System *system = builder->system;
    add_strand(builder, "main");
    for (uint32_t parent = 0; parent < system->strands.count; parent++) {
        StrandVariables *own = &builder->threads[parent];
        uint32_t room = experience_room(builder->experience, key_of(builder, parent));
        own->first_child = system->strands.count;
        while (own->child_count < room && system->strands.count < MOST_STRANDS) {
            add_strand(builder,
                       arena_printf(builder->arena, "%s.%u", system->strands.items[parent].name,
                                    ++own->child_count));
        }
    }
}

static const Expr *starts_detached(Builder *builder, const LibraryCall *library) {
    const Expr *attributes = lowered_role(builder, library, ROLE_ATTRIBUTES);
    return expr_is_number(attributes, 0)
               ? attributes
               : expr_truth(builder->exprs, draft_load(builder, attributes, INT_TOUCH, WIDEST));
}

static void create(Builder *builder, const LibraryCall *library) {
    const StrandVariables *own = &builder->threads[builder->strand];
    uint32_t after = new_point(builder);
    draft_pause(builder, AWAIT_TURN);
    const Expr *handle = lowered_role(builder, library, ROLE_HANDLE);
    check_touch(builder, handle, LONG_TOUCH);
    for (uint32_t i = 0; i < own->child_count; i++) {
        uint32_t strand = own->first_child + i;
        const StrandVariables *child = &builder->threads[strand];
        const Expr *is_next = expr_is(builder->exprs, draft_value(builder, own->children), i);
        Fork fork = draft_fork(builder, is_next);
        draft_put(builder, own->children, number(builder, i + 1));
        draft_put(builder, child->state, number(builder, LIVE));
        draft_put(builder, child->routine, lowered_role(builder, library, ROLE_ROUTINE));
        draft_put(builder, child->argument, lowered_role(builder, library, ROLE_THREAD_ARGUMENT));
        draft_put(builder, child->is_let_go, starts_detached(builder, library));
        draft_store(builder, handle, LONG_TOUCH, number(builder, strand + 1), false);
        draft_act(builder, DID_CREATE, number(builder, strand));
        set_result(builder, number(builder, 0));
        draft_go(builder, after);
        draft_otherwise(builder, &fork);
    }
    if (builder->options->formula) {
        draft_give_up(builder,
                      "this starts a thread, but --ltl is for sequential programs here; SPIN "
                      "takes threads");
    } else if (builder->system->strands.count == MOST_STRANDS) {
        draft_give_up(builder, "this starts more threads than the 32 that there is room for");
    }
    draft_end_if(builder, number(builder, 1),
                 (Move){MOVE_WISH, .wish = key_of(builder, builder->strand)});
    draft_begin(builder, after);
}

static void join(Builder *builder, const LibraryCall *library) {
    Exprs *exprs = builder->exprs;
    uint32_t after = new_point(builder);
    Point *point = draft_pause(builder, AWAIT_JOIN);
    const Expr *handle = lowered_role(builder, library, ROLE_NUMBER);
    const Expr *place = lowered_role(builder, library, ROLE_RESULT_PLACE);
    point->may_block = true;
    point->keeper = handle;
    Touch touch = library->style == RESULT_C11 ? INT_TOUCH : LONG_TOUCH;
    for (uint32_t strand = 0; strand < builder->system->strands.count; strand++) {
        const StrandVariables *other = &builder->threads[strand];
        const Expr *is_it = expr_and(exprs, expr_is(exprs, handle, strand + 1),
                                     expr_is(exprs, draft_value(builder, other->is_let_go), 0));
        Fork fork = draft_fork(builder, is_it);
        draft_require(builder, expr_is(exprs, draft_value(builder, other->state), ENDED));
        if (!expr_is_number(place, 0)) {
            draft_store(builder, place, touch, draft_value(builder, other->result), false);
        }
        draft_put(builder, other->is_let_go, number(builder, 1));
        draft_act(builder, DID_JOIN, number(builder, strand));
        set_result(builder, number(builder, 0));
        draft_go(builder, after);
        draft_otherwise(builder, &fork);
    }
    draft_fault_if(builder, number(builder, 1), MODEL_BAD_THREAD);
    draft_begin(builder, after);
}

static void detach(Builder *builder, const LibraryCall *library) {
    Exprs *exprs = builder->exprs;
    draft_pause(builder, AWAIT_PLAIN);
    const Expr *handle = lowered_role(builder, library, ROLE_NUMBER);
    for (uint32_t strand = 0; strand < builder->system->strands.count; strand++) {
        uint32_t is_let_go = builder->threads[strand].is_let_go;
        draft_put(builder, is_let_go,
                  expr_or(exprs, expr_is(exprs, handle, strand + 1),
                          expr_truth(exprs, draft_value(builder, is_let_go))));
    }
    set_result(builder, number(builder, 0));
}

static void exit_process(Builder *builder) {
    draft_pause(builder, AWAIT_TURN)->is_stop = true;
    draft_act(builder, DID_EXIT, NULL);
    draft_go(builder, builder->system->exit);
}

static void end_thread(Builder *builder) {
    const StrandVariables *own = &builder->threads[builder->strand];
    const Function *destroy_keys = program_find_function(builder->program, THREAD_ENDING);
    if (destroy_keys && program_makes_keys(builder->program)) {
        call_function(builder, destroy_keys, &(ExprVec){0}, NOWHERE);
        note_bound(builder, "one round of key destructors");
    }
    draft_fault_if(builder, expr_truth(builder->exprs, draft_value(builder, own->holds)),
                   MODEL_STILL_HELD);
    for (uint32_t i = 0; i < builder->program->globals.count; i++) {
        if (builder->program->globals.items[i].is_thread_local) {
            uint32_t region = region_around(builder->system, address_of_global(builder, i));
            draft_put(builder, builder->system->regions.items[region].life, number(builder, -1));
        }
    }
    draft_put(builder, own->state, number(builder, ENDED));
    draft_act(builder, DID_END, NULL);
    draft_go(builder, builder->system->strands.items[builder->strand].end);
}

void translate_thread_call(Builder *builder, const LibraryCall *library) {
    const Instruction *call = builder->instruction;
    switch (library->kind) {
    case CALL_EXIT:
        exit_process(builder);
        break;
    case CALL_END_THREAD:
        draft_end_if(
            builder,
            expr_truth(builder->exprs,
                       draft_value(builder, builder->threads[builder->strand].cleanups)),
            (Move){MOVE_LIMIT,
                   .limit =
                       "this runs the handlers of `pthread_cleanup_push`, which has no model"});
        draft_put(builder, builder->threads[builder->strand].result,
                  lowered_role(builder, library, ROLE_THREAD_RESULT));
        end_thread(builder);
        break;
    case CALL_CREATE:
        create(builder, library);
        break;
    case CALL_JOIN:
        join(builder, library);
        break;
    case CALL_DETACH:
        detach(builder, library);
        break;
    case CALL_EQUAL:
        set_result(builder,
                   expr_operate(builder->exprs, OPERATOR_EQUAL, WIDEST,
                                lowered_role(builder, library, ROLE_NUMBER),
                                lowered_value(builder, call->operands[call->operand_count - 1])));
        break;
    default:
        set_result(builder, number(builder, builder->strand + 1));
    }
}

// Its strings can be printed, but not read.
static const Expr *make_argv(Builder *builder) {
    uint32_t count = 1 + builder->options->argument_count;
    uint64_t key = hash_string("argv", 0);
    int64_t argv = region_address(
        new_region(builder, REGION_STATIC, key, "argv", (count + 1) * (int64_t)LONG_TOUCH.size));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t string = new_region(builder, REGION_FOREIGN, hash_combine(key, i), "argv", 0);
        draft_store(builder, number(builder, argv + i * (int64_t)LONG_TOUCH.size), LONG_TOUCH,
                    number(builder, region_address(string)), false);
    }
    return number(builder, argv);
}

static void lower_main(Builder *builder) {
    const Expr *arguments[] = {number(builder, 1 + builder->options->argument_count),
                               make_argv(builder),
                               expr_unknown(builder->exprs, "the environment has no model")};
    vec_each(function, &builder->program->functions) {
        if (function->is_defined && attribute_find(&function->attributes, "constructor")) {
            call_function(builder, function, &(ExprVec){0}, NOWHERE);
        }
    }
    if (program_has_destructors(builder->program)) {
        note_bound(builder, WITHOUT_DESTRUCTORS);
    }
    call_function(builder, program_find_function(builder->program, "main"),
                  &(ExprVec){arguments, COUNT_OF(arguments)}, NOWHERE);
    exit_process(builder);
}

void translate_threads(Builder *builder) {
    System *system = builder->system;
    vec_push(builder->arena, &system->model.sites, (ModelSite){.function = "main"});
    builder->woke_early = new_variable(builder, SCOPE_SHARED, 1, NULL);
    builder->has_failed = new_variable(builder, SCOPE_SHARED, 2, NULL);
    system->exit = new_point(builder);
    add_static_regions(builder);
    add_strands(builder);
    for (builder->strand = 0; builder->strand < system->strands.count; builder->strand++) {
        const StrandVariables *own = &builder->threads[builder->strand];
        const Strand *strand = &system->strands.items[builder->strand];
        system->points.items[strand->start].is_stop = system->points.items[strand->end].is_stop =
            true;
        system->points.items[strand->start].may_block = builder->strand > 0;
        draft_begin(builder, strand->start);
        draft_act(builder, DID_START, NULL);
        if (builder->strand) {
            draft_require(builder, expr_is(builder->exprs, draft_value(builder, own->state), LIVE));
            call_routine(builder, draft_value(builder, own->routine),
                         draft_value(builder, own->argument), own->result);
            end_thread(builder);
        } else {
            lower_main(builder);
        }
        translate_callees(builder);
    }
    builder->strand = 0;
    if (builder->options->formula) {
        draft_begin(builder, system->exit);
        draft_go(builder, system->exit);
    }
}
