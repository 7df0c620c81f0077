#include "analyzer/passes/variables.h"

#include "base/map.h"

struct Variables {
    TermMaker *maker;
    const Function *function;
    const FlowGraph *graph;
    bool *is_followed;    // By local.
    IndexVec *phi_locals; // By block.
    IntMap values;        // From a block and a local to the index of its latest term there.
    Term *unset;
    Term **unset_reads; // By local: two variables that were never assigned need not be equal.
};

typedef struct {
    IndexVec written_in;
    bool crosses_blocks;
} Usage;

static void note_usage(Variables *variables, Usage *usages, uint32_t block,
                       const Instruction *instruction) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        Value operand = instruction->operands[i];
        if (operand.kind != VALUE_LOCAL) {
            continue;
        }
        uint32_t local = operand.local.index;
        Usage *usage = &usages[local];
        bool is_written_here = usage->written_in.count && vec_last(&usage->written_in) == block;
        if (i > 0 || instruction->opcode > OP_ZERO || !type_is_scalar(instruction->type)) {
            variables->is_followed[local] = false;
        } else if (instruction->opcode == OP_LOAD) {
            usage->crosses_blocks |= !is_written_here;
        } else if (!is_written_here) {
            vec_push(variables->maker->scratch, &usage->written_in, block);
        }
    }
}

static void place_phis(Variables *variables, uint32_t local, IndexVec *pending,
                       const IndexVec *frontiers) {
    Arena *scratch = variables->maker->scratch;
    while (pending->count) {
        const IndexVec *frontier = &frontiers[vec_pop(pending)];
        vec_each(block, frontier) {
            IndexVec *locals = &variables->phi_locals[*block];
            if (!locals->count || vec_last(locals) != local) {
                vec_push(scratch, locals, local);
                vec_push(scratch, pending, *block);
            }
        }
    }
}

Variables *variables_create(TermMaker *maker) {
    Arena *scratch = maker->scratch;
    const Function *function = maker->outline->function;
    const FlowGraph *graph = &maker->outline->graph;
    Variables *variables = arena_new(scratch, Variables);
    *variables = (Variables){
        .maker = maker,
        .function = function,
        .graph = graph,
        .is_followed = arena_array(scratch, bool, function->locals.count),
        .phi_locals = arena_array(scratch, IndexVec, graph->block_count),
        .unset = term_new(maker, TERM_UNSET, NULL),
        .unset_reads = arena_array(scratch, Term *, function->locals.count),
    };
    for (uint32_t i = 0; i < function->locals.count; i++) {
        const Local *local = &function->locals.items[i];
        variables->is_followed[i] = !local->is_address_taken && type_is_scalar(local->type);
    }
    Usage *usages = arena_array(scratch, Usage, function->locals.count);
    for (uint32_t block = 0; block < graph->block_count; block++) {
        for (uint32_t i = 0; i < graph->blocks[block].instruction_count; i++) {
            note_usage(variables, usages, block,
                       &function->blocks.items[block].instructions.items[i]);
        }
    }
    const IndexVec *frontiers = flow_graph_frontiers(scratch, graph);
    for (uint32_t i = 0; i < function->locals.count; i++) {
        if (variables->is_followed[i] && usages[i].crosses_blocks) {
            place_phis(variables, i, &usages[i].written_in, frontiers);
        }
    }
    return variables;
}

bool variables_follow(const Variables *variables, Value address) {
    return address.kind == VALUE_LOCAL && variables->is_followed[address.local.index];
}

void variables_write(Variables *variables, uint32_t local, Term *value) {
    TermMaker *maker = variables->maker;
    int_map_put(maker->scratch, &variables->values, pair_key(maker->block, local), value->index);
}

void variables_enter_block(Variables *variables) {
    TermMaker *maker = variables->maker;
    vec_each(local, &variables->phi_locals[maker->block]) {
        Term *phi = term_new(maker, TERM_PHI, variables->function->locals.items[*local].type);
        phi->is_at_join = true;
        phi->uses_parameter = variables->function->parameter_count > 0;
        vec_push(maker->arena, &maker->outline->blocks[maker->block].phis, phi);
        variables_write(variables, *local, phi);
    }
}

static Term *value_at_end(Variables *variables, uint32_t block, uint32_t local) {
    uint32_t index = variables->unset->index;
    uint32_t at = block;
    while (!int_map_get(&variables->values, pair_key(at, local), &index) && at != 0) {
        at = variables->graph->blocks[at].dominator;
    }
    if (at != block) {
        // Noting it here, and for the block's siblings, keeps later walks short.
        Arena *scratch = variables->maker->scratch;
        uint32_t above = variables->graph->blocks[block].dominator;
        int_map_put(scratch, &variables->values, pair_key(block, local), index);
        int_map_put(scratch, &variables->values, pair_key(above, local), index);
    }
    return variables->maker->outline->terms.items[index];
}

Term *variables_read(Variables *variables, uint32_t local) {
    Term *value = value_at_end(variables, variables->maker->block, local);
    if (value != variables->unset) {
        return value;
    }
    Term **own = &variables->unset_reads[local];
    return *own = *own ? *own : term_new(variables->maker, TERM_UNSET, NULL);
}

// By how much `next` exceeds `phi`, or 0.
static int64_t step_between(const Term *phi, const Term *next) {
    if (next->left != phi || !next->right || next->right->kind != TERM_CONSTANT ||
        next->right->number == INT64_MIN) {
        return 0;
    }
    if (next->kind == TERM_ELEMENT || next->operation == OPERATOR_ADD) {
        return next->right->number;
    }
    return next->operation == OPERATOR_SUBTRACT ? -next->right->number : 0;
}

static int64_t loop_step(const Term *phi, const IndexVec *predecessors) {
    int64_t step = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        if (predecessors->items[i] >= phi->block) {
            int64_t here = step_between(phi, phi->inputs.items[i]);
            if (here == 0 || (step && step != here)) {
                return 0;
            }
            step = here;
        }
    }
    return step;
}

void variables_finish(Variables *variables) {
    TermMaker *maker = variables->maker;
    for (uint32_t block = 0; block < variables->graph->block_count; block++) {
        const IndexVec *predecessors = &variables->graph->blocks[block].predecessors;
        const TermVec *phis = &maker->outline->blocks[block].phis;
        for (uint32_t i = 0; i < phis->count; i++) {
            Term *phi = phis->items[i];
            uint32_t local = variables->phi_locals[block].items[i];
            vec_each(predecessor, predecessors) {
                vec_push(maker->arena, &phi->inputs, value_at_end(variables, *predecessor, local));
            }
            phi->number = loop_step(phi, predecessors);
        }
    }
}
