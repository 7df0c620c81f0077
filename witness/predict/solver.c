#include "witness/predict/solver.h"

#include <z3.h>

enum {
    MOST_OPEN_NODES = 20000,
    MOST_COMPARISONS = 150000,
    MOST_WRITERS = 6,      // That one read may choose among.
    WORK_BUDGET = 2000000, // In Z3's own units, which unlike seconds are the same on every machine.
};

struct Solver {
    Z3_context z3;
};

typedef Vec(Z3_ast) TermVec;

// Each open node has an integer for its place in the order, and runs if that is below the cut.
typedef struct {
    Arena *arena;
    Z3_context z3;
    Z3_solver solver;
    const Slice *slice;
    const Model *model;
    Z3_ast yes, no, cut;
    IntMap block_of; // Open node to index in `places`; the nodes of a merged section share one.
    TermVec places;
    size_t comparisons;
} Encoder;

Solver *solver_create(Arena *arena) {
    return arena_new(arena, Solver);
}

void solver_destroy(Solver *solver) {
    if (solver->z3) {
        Z3_del_context(solver->z3);
    }
}

static uint32_t block_of(const Encoder *encoder, uint32_t node) {
    uint32_t block = NONE;
    int_map_get(&encoder->block_of, node, &block);
    return block;
}

static Z3_ast join_terms(const Encoder *encoder, const TermVec *terms, bool is_conjunction) {
    Z3_ast deciding = is_conjunction ? encoder->no : encoder->yes;
    Z3_ast neutral = is_conjunction ? encoder->yes : encoder->no;
    uint32_t kept = 0;
    vec_each(term, terms) {
        if (*term == deciding) {
            return deciding;
        }
        if (*term != neutral) {
            terms->items[kept++] = *term;
        }
    }
    if (kept < 2) {
        return kept ? terms->items[0] : neutral;
    }
    return (is_conjunction ? Z3_mk_and : Z3_mk_or)(encoder->z3, kept, terms->items);
}

static Z3_ast either(const Encoder *encoder, Z3_ast first, Z3_ast second) {
    return join_terms(encoder, &(TermVec){(Z3_ast[]){first, second}, 2}, false);
}

static bool must_run(const Encoder *encoder, uint32_t node) {
    const Goal *goal = &encoder->slice->goal;
    bool must = slice_is_frozen(encoder->slice, node);
    for (uint32_t i = 0; i < goal->count && !must; i++) {
        uint32_t last = model_previous(encoder->model, goal->targets[i]);
        must = node == last || model_precedes(encoder->model, node, last);
    }
    return must;
}

static Z3_ast is_left_out(const Encoder *encoder, uint32_t node) {
    return must_run(encoder, node)
               ? encoder->no
               : Z3_mk_ge(encoder->z3, encoder->places.items[block_of(encoder, node)],
                          encoder->cut);
}

// Only meaningful where one of the two is known to run. A node outside the cone never does.
static Z3_ast is_before(Encoder *encoder, uint32_t first, uint32_t second) {
    const Slice *slice = encoder->slice;
    if (!slice_has(slice, first) || !slice_has(slice, second)) {
        return slice_has(slice, first) ? encoder->yes : encoder->no;
    }
    if (first < slice->frozen_end || second < slice->frozen_end) {
        return first < second ? encoder->yes : encoder->no;
    }
    if (model_precedes(encoder->model, first, second)) {
        return encoder->yes;
    }
    if (model_precedes(encoder->model, second, first)) {
        return encoder->no;
    }
    encoder->comparisons++;
    return Z3_mk_lt(encoder->z3, encoder->places.items[block_of(encoder, first)],
                    encoder->places.items[block_of(encoder, second)]);
}

static void require(const Encoder *encoder, Z3_ast term) {
    if (term != encoder->yes) {
        Z3_solver_assert(encoder->z3, encoder->solver, term);
    }
}

static void require_order(const Encoder *encoder, uint32_t first, uint32_t second) {
    uint32_t from = block_of(encoder, first);
    uint32_t to = block_of(encoder, second);
    if (from != NONE && from != to) {
        require(encoder,
                Z3_mk_lt(encoder->z3, encoder->places.items[from], encoder->places.items[to]));
    }
}

static bool is_acquire(const Node *node) {
    return node->section != NONE && wire_is_acquire(node->event->kind);
}

static void declare_places(Encoder *encoder, Query *query) {
    const Model *model = encoder->model;
    Z3_sort integer = Z3_mk_int_sort(encoder->z3);
    encoder->cut = Z3_mk_const(encoder->z3, Z3_mk_string_symbol(encoder->z3, "cut"), integer);
    uint32_t *merged_until = arena_array(encoder->arena, uint32_t, model->thread_count);
    vec_each(index, &encoder->slice->open) {
        const Node *node = &model->nodes.items[*index];
        if (*index < merged_until[node->thread]) {
            int_map_put(encoder->arena, &encoder->block_of, *index,
                        block_of(encoder, model_previous(model, *index)));
            query->merged_any = true;
            continue;
        }
        uint32_t release = is_acquire(node) ? model->sections.items[node->section].release : NONE;
        if (query->merges_sections && slice_has(encoder->slice, release) &&
            model->nodes.items[release].thread == node->thread) {
            merged_until[node->thread] = release + 1;
        }
        const char *name =
            arena_printf(encoder->arena, "%s_%u", model->trace->threads.items[node->thread].name,
                         node->position);
        int_map_put(encoder->arena, &encoder->block_of, *index, encoder->places.count);
        vec_push(encoder->arena, &encoder->places,
                 Z3_mk_const(encoder->z3, Z3_mk_string_symbol(encoder->z3, name), integer));
    }
}

// Program order, the edges between threads, the guards, and the targets' own threads.
static void encode_order(Encoder *encoder) {
    const Model *model = encoder->model;
    const Slice *slice = encoder->slice;
    vec_each(index, &slice->open) {
        const Node *node = &model->nodes.items[*index];
        require_order(encoder, model_previous(model, *index), *index);
        for (uint32_t i = 0; i < node->edge_count; i++) {
            require_order(encoder, model->edges.items[node->first_edge + i], *index);
        }
    }
    vec_each(guard, &model->guards) {
        if (guard->node >= slice->frozen_end && slice_has(slice, guard->node)) {
            require(encoder, either(encoder, is_left_out(encoder, guard->node),
                                    is_before(encoder, guard->first, guard->second)));
        }
    }
    for (uint32_t i = 0; i < slice->goal.count; i++) {
        uint32_t last = model_previous(model, slice->goal.targets[i]);
        uint32_t block = block_of(encoder, last);
        if (block != NONE) {
            require(encoder, Z3_mk_lt(encoder->z3, encoder->places.items[block], encoder->cut));
        } else if (!slice_has(slice, last)) {
            require(encoder, encoder->no);
        }
    }
}

static bool is_one_block(const Encoder *encoder, const Section *section) {
    uint32_t block = block_of(encoder, section->acquire);
    return block != NONE && block == block_of(encoder, section->release);
}

static void keep_apart(Encoder *encoder, const Section *first, const Section *second) {
    const Node *nodes = encoder->model->nodes.items;
    if ((first->shared && second->shared) ||
        (nodes[first->acquire].thread == nodes[second->acquire].thread &&
         first->release < second->acquire &&
         nodes[first->release].thread == nodes[first->acquire].thread)) {
        return;
    }
    Z3_ast apart = either(encoder, is_before(encoder, first->release, second->acquire),
                          is_before(encoder, second->release, first->acquire));
    if (apart != encoder->yes) {
        Z3_ast unused = either(encoder, is_left_out(encoder, first->acquire),
                               is_left_out(encoder, second->acquire));
        require(encoder, either(encoder, unused, apart));
    }
}

static void encode_locks(Encoder *encoder) {
    const Model *model = encoder->model;
    IndexVec *whole = arena_array(encoder->arena, IndexVec, model->lock_count);
    IndexVec *split = arena_array(encoder->arena, IndexVec, model->lock_count);
    for (uint32_t i = 0; i < model->sections.count && encoder->comparisons < MOST_COMPARISONS;
         i++) {
        const Section *section = &model->sections.items[i];
        if (!slice_has(encoder->slice, section->acquire) ||
            slice_is_frozen(encoder->slice, section->release)) {
            continue;
        }
        // Two sections that each move as one can't overlap, so they need no clause.
        bool is_whole = is_one_block(encoder, section);
        vec_each(other, &split[section->lock]) {
            keep_apart(encoder, &model->sections.items[*other], section);
        }
        for (uint32_t j = 0; !is_whole && j < whole[section->lock].count; j++) {
            keep_apart(encoder, &model->sections.items[whole[section->lock].items[j]], section);
        }
        vec_push(encoder->arena, &(is_whole ? whole : split)[section->lock], i);
    }
}

typedef struct {
    IndexVec equal, rivals; // The nodes that might be the last to write before a read.
    bool start_is_equal;    // The frozen part leaves the value that was read.
} Writers;

static void find_writers(const Encoder *encoder, const Use *read, Writers *writers) {
    const Model *model = encoder->model;
    const Slice *slice = encoder->slice;
    const Cell *cell = &model->cells.items[read->cell];
    uint32_t first_open = cell_first_write_from(model, cell, slice->frozen_end);
    uint32_t frozen = first_open;
    while (frozen && !slice_has(slice, model->uses.items[cell->writes.items[frozen - 1]].node)) {
        frozen--;
    }
    writers->start_is_equal =
        read->seen ==
        (frozen ? model->uses.items[cell->writes.items[frozen - 1]].stored : cell->initial_value);
    writers->equal.count = writers->rivals.count = 0;
    // Going back in time, a write that must come before the read hides all that must precede it.
    uint32_t hiding = NONE;
    for (uint32_t i = cell_first_write_from(model, cell, vec_last(&slice->open) + 1);
         i-- > first_open;) {
        const Use *write = &model->uses.items[cell->writes.items[i]];
        if (!slice_has(slice, write->node) || write->node == read->node ||
            model_precedes(model, read->node, write->node) ||
            (hiding != NONE && model_precedes(model, write->node, hiding))) {
            continue;
        }
        if (hiding == NONE && model_precedes(model, write->node, read->node)) {
            hiding = write->node;
            writers->start_is_equal = false;
        }
        vec_push(encoder->arena, write->stored == read->seen ? &writers->equal : &writers->rivals,
                 write->node);
    }
}

// `writer` is NONE for the value that the frozen part left.
static Z3_ast reads_from(Encoder *encoder, uint32_t read, uint32_t writer, const IndexVec *rivals) {
    TermVec terms = {0};
    vec_push(encoder->arena, &terms,
             writer == NONE ? encoder->yes : is_before(encoder, writer, read));
    vec_each(rival, rivals) {
        Z3_ast earlier = writer == NONE ? encoder->no : is_before(encoder, *rival, writer);
        if (earlier != encoder->yes) {
            vec_push(encoder->arena, &terms,
                     either(encoder, earlier, is_before(encoder, read, *rival)));
        }
    }
    return join_terms(encoder, &terms, true);
}

static void encode_read(Encoder *encoder, const Use *read, Writers *writers) {
    find_writers(encoder, read, writers);
    TermVec ways = {0};
    vec_push(encoder->arena, &ways, is_left_out(encoder, read->node));
    if (writers->start_is_equal) {
        vec_push(encoder->arena, &ways, reads_from(encoder, read->node, NONE, &writers->rivals));
    }
    // The writers are latest first. Of many, take those around the read's place in the trace.
    uint32_t first = 0;
    while (first + MOST_WRITERS < writers->equal.count &&
           writers->equal.items[first + MOST_WRITERS / 3] > read->node) {
        first++;
    }
    for (uint32_t i = first; i < writers->equal.count && i < first + MOST_WRITERS; i++) {
        vec_push(encoder->arena, &ways,
                 reads_from(encoder, read->node, writers->equal.items[i], &writers->rivals));
    }
    require(encoder, join_terms(encoder, &ways, false));
}

static void encode_reads(Encoder *encoder) {
    Writers writers = {0};
    vec_each(index, &encoder->slice->open) {
        each_use(use, encoder->model, &encoder->model->nodes.items[*index]) {
            if (use->seen != NONE && encoder->comparisons < MOST_COMPARISONS) {
                encode_read(encoder, use, &writers);
            }
        }
    }
}

typedef struct {
    int64_t place;
    uint32_t block, node;
} Placed;

static int compare_placed(const void *left_item, const void *right_item) {
    const Placed *left = left_item;
    const Placed *right = right_item;
    int order = COMPARE(left->place, right->place);
    order = order ? order : COMPARE(left->block, right->block);
    return order ? order : COMPARE(left->node, right->node);
}

static int64_t value_in(const Encoder *encoder, Z3_model answer, Z3_ast variable) {
    Z3_ast value = NULL;
    int64_t number = 0;
    if (Z3_model_eval(encoder->z3, answer, variable, true, &value)) {
        Z3_get_numeral_int64(encoder->z3, value, &number);
    }
    return number;
}

static IndexVec read_order(const Encoder *encoder) {
    Z3_model answer = Z3_solver_get_model(encoder->z3, encoder->solver);
    Z3_model_inc_ref(encoder->z3, answer);
    int64_t cut = value_in(encoder, answer, encoder->cut);
    Vec(Placed) placed = {0};
    vec_each(node, &encoder->slice->open) {
        uint32_t block = block_of(encoder, *node);
        int64_t place = value_in(encoder, answer, encoder->places.items[block]);
        if (place < cut) {
            vec_push(encoder->arena, &placed, (Placed){place, block, *node});
        }
    }
    Z3_model_dec_ref(encoder->z3, answer);
    vec_sort(&placed, compare_placed);
    IndexVec order = {0};
    vec_each(entry, &placed) {
        vec_push(encoder->arena, &order, entry->node);
    }
    return order;
}

// Every atom compares two integers, for which Z3's difference logic is by far its fastest theory.
static Z3_solver create_z3_solver(Z3_context z3) {
    Z3_solver solver = Z3_mk_simple_solver(z3);
    Z3_solver_inc_ref(z3, solver);
    Z3_params settings = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, settings);
    Z3_params_set_bool(z3, settings, Z3_mk_string_symbol(z3, "auto_config"), false);
    Z3_params_set_uint(z3, settings, Z3_mk_string_symbol(z3, "arith.solver"), 1);
    Z3_params_set_uint(z3, settings, Z3_mk_string_symbol(z3, "relevancy"), 0);
    Z3_params_set_uint(z3, settings, Z3_mk_string_symbol(z3, "rlimit"), WORK_BUDGET);
    Z3_params_set_bool(z3, settings, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_solver_set_params(z3, solver, settings);
    Z3_params_dec_ref(z3, settings);
    return solver;
}

Verdict solver_ask(Solver *solver, Arena *arena, const Slice *slice, Query *query) {
    if (slice->open.count > MOST_OPEN_NODES) {
        return VERDICT_UNDECIDED;
    }
    if (!solver->z3) {
        Z3_config config = Z3_mk_config();
        solver->z3 = Z3_mk_context(config);
        Z3_del_config(config);
        Z3_set_error_handler(solver->z3, NULL);
    }
    Z3_context z3 = solver->z3;
    Encoder encoder = {
        arena, z3, create_z3_solver(z3), slice, slice->model, Z3_mk_true(z3), Z3_mk_false(z3)};
    vec_reserve(arena, &encoder.places, slice->open.count + 1);
    declare_places(&encoder, query);
    encode_order(&encoder);
    encode_locks(&encoder);
    encode_reads(&encoder);
    Z3_lbool answer = Z3_L_UNDEF;
    if (encoder.comparisons < MOST_COMPARISONS) {
        if (query->dump) {
            text_printf(query->dump, "%s(check-sat)\n", Z3_solver_to_string(z3, encoder.solver));
        }
        answer = Z3_solver_check(z3, encoder.solver);
    }
    if (answer == Z3_L_TRUE) {
        query->order = read_order(&encoder);
    }
    Z3_solver_dec_ref(z3, encoder.solver);
    return answer == Z3_L_TRUE    ? VERDICT_FOUND
           : answer == Z3_L_FALSE ? VERDICT_IMPOSSIBLE
                                  : VERDICT_UNDECIDED;
}
