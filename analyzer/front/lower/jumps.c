// Labels and jumps, and the cleanups that a jump runs as it leaves their scopes.
//
// The address of a label is its number, counted from 1, and `goto *` is a switch over those.
#include "analyzer/front/limits.h"
#include "analyzer/front/lower/lowering.h"

static unsigned cleanup_depth(const Cleanup *cleanup) {
    return cleanup ? cleanup->depth : 0;
}

void add_cleanup(Lowering *lowering, uint32_t function, Value address, TokenRange range) {
    Value callee = value_of(lowering, lower_name(lowering, function));
    if (callee.kind != VALUE_FUNCTION || callee.type->target->parameters.count > 1) {
        ill_typed(lowering, "a cleanup that is no function of one pointer", NULL, &address, 1);
        return;
    }
    Cleanup cleanup = {lowering->body.cleanups, cleanup_depth(lowering->body.cleanups) + 1, callee,
                       address, range};
    lowering->body.cleanups = arena_copy(lowering->scratch, &cleanup, sizeof cleanup);
}

static void call_cleanup(Lowering *lowering, const Cleanup *cleanup) {
    if (++lowering->body.cleanup_calls > MOST_CLEANUP_CALLS) {
        reject(lowering, "it calls cleanups in more than %d places", MOST_CLEANUP_CALLS);
    }
    const TypeVec *parameters = &cleanup->function.type->target->parameters;
    Value argument = parameters->count ? convert(lowering, cleanup->address, parameters->items[0])
                                       : cleanup->address;
    const char *spelling =
        arena_printf(lowering->keep, "&%s", kept_name(lowering, cleanup->range.first));
    emit_call(lowering, (Value[]){cleanup->function, argument}, 2,
              lowering->module->functions.items[cleanup->function.function.index].name,
              arena_copy(lowering->keep, &spelling, sizeof spelling));
}

void run_cleanups(Lowering *lowering, const Cleanup *until) {
    for (const Cleanup *cleanup = lowering->body.cleanups; cleanup && cleanup != until;) {
        if (until && until->depth > cleanup->depth) {
            until = until->outer;
        } else {
            call_cleanup(lowering, cleanup);
            cleanup = cleanup->outer;
        }
    }
}

static uint32_t add_label(Lowering *lowering, uint32_t token) {
    vec_push(lowering->scratch, &lowering->body.labels,
             (Label){.target.block = new_block(lowering->builder), .token = token});
    return lowering->body.labels.count - 1;
}

void declare_local_label(Lowering *lowering, uint32_t token) {
    scope_declare(lowering->scopes, SPACE_LABEL, name_number(lowering, token),
                  (Meaning){.kind = MEANS_LABEL, .index = add_label(lowering, token)});
}

static uint32_t find_label(Lowering *lowering, uint32_t token) {
    const Meaning *local = scope_find(lowering->scopes, SPACE_LABEL, name_number(lowering, token));
    if (local) {
        return local->index;
    }
    uint32_t index = int_map_get_or_put(lowering->scratch, &lowering->body.labels_by_name,
                                        name_number(lowering, token), lowering->body.labels.count);
    return index == lowering->body.labels.count ? add_label(lowering, token) : index;
}

void define_label(Lowering *lowering, uint32_t token) {
    uint32_t index = find_label(lowering, token);
    Label *label = &lowering->body.labels.items[index];
    if (label->is_defined) {
        reject(lowering, "label `%s` is defined twice", kept_name(lowering, token));
    }
    label->is_defined = true;
    label->target.cleanups = lowering->body.cleanups;
    fall_into(lowering->builder, label->target.block);
}

Value label_address(Lowering *lowering, uint32_t token) {
    uint32_t index = find_label(lowering, token);
    lowering->body.labels.items[index].is_address_taken = true;
    return integer_value(void_pointer(lowering), index + 1);
}

void emit_goto(Lowering *lowering, uint32_t token) {
    Goto jump = {.label = find_label(lowering, token), .range = lowering->builder->here};
    jump.from = (JumpTarget){suspend(lowering->builder), lowering->body.cleanups};
    vec_push(lowering->scratch, &lowering->body.gotos, jump);
}

static void jump_out(Lowering *lowering, const JumpTarget *target) {
    if (!target) {
        reject(lowering, "`break` or `continue` is outside a loop");
    }
    run_cleanups(lowering, target->cleanups);
    emit_jump(lowering->builder, target->block);
}

static void lower_computed_goto(Lowering *lowering, const Node *target) {
    Value number = convert(lowering, lower_value(lowering, target), size_type(lowering));
    if (!lowering->body.computed_target.type) {
        lowering->body.computed_target =
            new_local(lowering->builder, (Local){.type = size_type(lowering)});
        lowering->body.dispatch = new_block(lowering->builder);
    }
    emit_store(lowering->builder, lowering->body.computed_target, number);
    emit_jump(lowering->builder, lowering->body.dispatch);
}

static void lower_return(Lowering *lowering, const Node *node) {
    Value value = node->count ? convert(lowering, lower_value(lowering, node->children[0]),
                                        lowering->body.result)
                              : void_value(lowering->builder);
    run_cleanups(lowering, NULL);
    emit_return(lowering->builder, value);
}

void lower_jump(Lowering *lowering, const Node *node) {
    TokenKind keyword = node_token(lowering, node);
    if (keyword == TOKEN_RETURN) {
        lower_return(lowering, node);
    } else if (keyword != TOKEN_GOTO) {
        jump_out(lowering, keyword == TOKEN_BREAK ? lowering->body.break_target
                                                  : lowering->body.continue_target);
    } else if (node->count == 0) {
        reject(lowering, "expected an expression after `goto *`");
    } else if (token_kind(lowering->stream, node->piece->token + 1) == TOKEN_STAR) {
        lower_computed_goto(lowering, node->children[0]);
    } else {
        emit_goto(lowering, node->children[0]->piece->token);
    }
}

static void emit_dispatch(Lowering *lowering) {
    Vec(CaseRange) cases = {0};
    BlockIdVec successors = {0};
    BlockId nowhere = new_block(lowering->builder);
    vec_push(lowering->scratch, &successors, nowhere);
    for (uint32_t i = 0; i < lowering->body.labels.count; i++) {
        if (lowering->body.labels.items[i].is_address_taken) {
            vec_push(lowering->scratch, &cases, (CaseRange){i + 1, i + 1});
            vec_push(lowering->scratch, &successors, lowering->body.labels.items[i].target.block);
        }
    }
    switch_to_block(lowering->builder, lowering->body.dispatch);
    emit_switch(lowering->builder, emit_load(lowering->builder, lowering->body.computed_target),
                cases.items, &successors);
    switch_to_block(lowering->builder, nowhere);
    emit_unreachable(lowering->builder);
}

static void require_defined(Lowering *lowering, const Label *label) {
    if (!label->is_defined) {
        give_up(lowering->failure, label->token, "label `%s` is not defined",
                kept_name(lowering, label->token));
    }
}

void finish_jumps(Lowering *lowering) {
    vec_each(label, &lowering->body.labels) {
        if (label->is_address_taken) {
            require_defined(lowering, label);
        }
    }
    if (lowering->body.computed_target.type) {
        emit_dispatch(lowering);
    }
    vec_each(jump, &lowering->body.gotos) {
        const Label *label = &lowering->body.labels.items[jump->label];
        require_defined(lowering, label);
        switch_to_block(lowering->builder, jump->from.block);
        lowering->builder->here = jump->range;
        lowering->body.cleanups = jump->from.cleanups;
        jump_out(lowering, &label->target);
    }
}
