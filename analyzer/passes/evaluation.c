#include "analyzer/passes/evaluation.h"

#include "analyzer/passes/terms.h"

enum {
    DEEPEST_CONSTANT = 6,
    MOST_ROUNDS = 4
};

static bool constant_at(const Context *context, const Term *term, int depth, int64_t *constant) {
    if (term->kind == TERM_CONSTANT) {
        *constant = term->number;
        return true;
    }
    if (term->kind == TERM_PARAMETER) {
        *constant = context->arguments[term->number].constant;
        return context->arguments[term->number].is_constant;
    }
    int64_t left;
    int64_t right;
    // A negative number may have been converted to an unsigned type of any width.
    return term->kind == TERM_OPERATION && term->uses_parameter && depth > 0 &&
           constant_at(context, term->left, depth - 1, &left) &&
           constant_at(context, term->right, depth - 1, &right) &&
           (left >= 0 || right <= INT8_MAX) &&
           operation_fold(term->operation, term->is_unsigned_comparison, left, right, constant);
}

bool context_constant(const Context *context, const Term *term, int64_t *constant) {
    return constant_at(context, term, DEEPEST_CONSTANT, constant);
}

int context_forced_successor(const Context *context, uint32_t block) {
    const OutlineBlock *outlined = &context->outline->blocks[block];
    int64_t constant;
    if (outlined->returns || !outlined->operand ||
        !context_constant(context, outlined->operand, &constant)) {
        return -1;
    }
    if (outlined->terminator->opcode == OP_BRANCH) {
        return constant ? 0 : 1;
    }
    for (uint32_t i = 1; i < context->outline->graph.blocks[block].successors.count; i++) {
        const CaseRange *range = &outlined->terminator->cases[i - 1];
        if (range->low <= constant && constant <= range->high) {
            return (int)i;
        }
    }
    return constant >= 0 ? 0 : -1;
}

static void find_live_blocks(Context *context) {
    const FlowGraph *graph = &context->outline->graph;
    context->is_live[0] = true;
    // Only a jump into a loop needs a second round.
    for (bool again = true; again;) {
        again = false;
        for (uint32_t i = 0; i < graph->block_count; i++) {
            int forced = context->is_live[i] ? context_forced_successor(context, i) : -1;
            for (uint32_t j = 0; context->is_live[i] && j < graph->blocks[i].successors.count;
                 j++) {
                uint32_t next = graph->blocks[i].successors.items[j].target;
                if ((forced < 0 || (uint32_t)forced == j) && !context->is_live[next]) {
                    context->is_live[next] = true;
                    again |= next < i;
                }
            }
        }
    }
}

const Pointers *evaluator_filter(Evaluator *evaluator, const Pointers *pointers,
                                 const Type *pointee) {
    if (!pointee || !pointers->count ||
        (pointee->kind != TYPE_RECORD && pointee->kind != TYPE_FUNCTION)) {
        return pointers;
    }
    Memory *memory = evaluator->points_to->memory;
    void **slot =
        memo_slot(evaluator->arena, &evaluator->filtered, KEY(pointers), KEY(pointee->record));
    if (!*slot) {
        evaluator->scratch.count = 0;
        for (uint32_t i = 0; i < pointers->count; i++) {
            if (target_fits(memory, pointers->targets[i], pointee)) {
                vec_push(evaluator->arena, &evaluator->scratch, pointers->targets[i]);
            }
        }
        *slot = (void *)pointers_make(memory, &evaluator->scratch, pointers->is_open);
    }
    return *slot;
}

static const Pointers *select_in(Evaluator *evaluator, const Context *context, const Term *term) {
    const Pointers *base = context_value(context, term->left);
    Memory *memory = evaluator->points_to->memory;
    int64_t index = 0;
    bool has_index = term->right && context_constant(context, term->right, &index);
    void **slot = memo_slot(evaluator->arena, &evaluator->selections, KEY(base),
                            term->right ? KEY(term) : KEY(term->field), (uint64_t)term->number,
                            has_index ? (uint64_t)index : UINT64_MAX);
    if (!*slot) {
        evaluator->scratch.count = 0;
        for (uint32_t i = 0; i < base->count; i++) {
            const Target *target = term->kind == TERM_FIELD
                                       ? target_select_field(memory, base->targets[i], term)
                                       : target_select_element(memory, base->targets[i], term,
                                                               has_index ? &index : NULL);
            if (target) {
                vec_push(evaluator->arena, &evaluator->scratch, target);
            }
        }
        *slot = (void *)pointers_make(memory, &evaluator->scratch, base->is_open);
    }
    return *slot;
}

static const Pointers *merge_inputs(Evaluator *evaluator, const Context *context, const Term *phi) {
    const IndexVec *predecessors = &context->outline->graph.blocks[phi->block].predecessors;
    const Pointers *value = inclusion_value(evaluator->points_to->solver, NULL);
    for (uint32_t i = 0; i < phi->inputs.count; i++) {
        const Pointers *input = context_value(context, phi->inputs.items[i]);
        if (input && (!phi->is_at_join || context->is_live[predecessors->items[i]])) {
            value = pointers_unite(evaluator->points_to->memory, value, input);
        }
    }
    return evaluator_filter(evaluator, value, phi->pointee);
}

// NULL if the context adds nothing to what is known of the term.
static const Pointers *refine(Evaluator *evaluator, const Context *context, const Term *term) {
    switch (term->kind) {
    case TERM_PARAMETER:
        return context->arguments[term->number].pointers;
    case TERM_FIELD:
    case TERM_ELEMENT:
        return select_in(evaluator, context, term);
    case TERM_OPERATION:
        return context_value(context, term->left);
    case TERM_PHI:
        return merge_inputs(evaluator, context, term);
    case TERM_LOAD: {
        const Pointers *address = context_value(context, term->left);
        if (address->is_open) {
            return NULL;
        }
        return evaluator_filter(
            evaluator, inclusion_loaded(evaluator->points_to->solver, address, term->left->field),
            term->pointee);
    }
    default:
        return NULL;
    }
}

static bool is_in_cycle(const Term *term) {
    vec_each(input, &term->inputs) {
        if ((*input)->index >= term->index) {
            return true;
        }
    }
    return false;
}

// Tells whether another round is needed.
static bool evaluate_round(Evaluator *evaluator, Context *context, bool is_last) {
    bool changed = false;
    bool has_cycle = false;
    vec_each(item, &context->outline->terms) {
        const Term *term = *item;
        const Pointers *general = points_to_value(evaluator->points_to, context->instance, term);
        const Pointers *value = NULL;
        if (term->uses_parameter && (general->count || general->is_open)) {
            bool is_cyclic = is_in_cycle(term);
            has_cycle |= is_cyclic;
            value = is_cyclic && is_last ? NULL : refine(evaluator, context, term);
        }
        if (!value ||
            (general->is_open && value->count > general->count && value->count > 2 * MOST_PLACES)) {
            value = general;
        }
        changed |= value != context->values[term->index];
        context->values[term->index] = value;
    }
    return changed && has_cycle;
}

void context_evaluate(Evaluator *evaluator, Context *context) {
    const Outline *outline = context->outline;
    context->is_live = arena_array(evaluator->arena, bool, outline->graph.block_count);
    context->values = arena_array(evaluator->arena, const Pointers *, outline->terms.count);
    find_live_blocks(context);
    for (int round = 1; round <= MOST_ROUNDS; round++) {
        if (!evaluate_round(evaluator, context, round == MOST_ROUNDS)) {
            break;
        }
    }
}
