#include "witness/predict/memory.h"

#include "base/hash.h"

// Ranges over finely cut memory make many touches each. Past this many, the rest of the trace is
// left out.
static const uint64_t most_touches = 60000000;

// One lifetime of the bytes between two neighbouring bounds.
typedef struct {
    uint32_t thread; // NONE once a second one has touched it.
    uint32_t cell;
    bool is_written;
} Life;

typedef struct {
    Arena *arena, *scratch;
    Model *model;
    Vec(uint64_t) bounds; // Wherever an access starts or ends.
    uint32_t *current;    // For the bytes from each bound, their Life, or NONE.
    Vec(Life) lives;
    uint32_t lives_seen;  // In the second pass, which numbers them alike.
    IntMap values;        // Cell and contents to value.
    Vec(bool) is_settled; // For each cell, whether its present contents have been seen.
} Memory;

static int compare_addresses(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void find_bounds(Memory *memory) {
    IntMap seen = {0};
    vec_each(event, &memory->model->trace->events) {
        for (int end = 0; end < 2 && wire_touches_memory(event->kind); end++) {
            uint64_t address = event->object + (end ? event->size : 0);
            if (int_map_get_or_put(memory->scratch, &seen, address, memory->bounds.count) ==
                memory->bounds.count) {
                vec_push(memory->scratch, &memory->bounds, address);
            }
        }
    }
    vec_sort(&memory->bounds, compare_addresses);
    memory->current = arena_array(memory->scratch, uint32_t, memory->bounds.count + 1);
}

static uint32_t first_bound_from(const Memory *memory, uint64_t address) {
    uint32_t low = 0;
    for (uint32_t high = memory->bounds.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (memory->bounds.items[middle] < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_inside(const Memory *memory, uint32_t bound, const Event *event) {
    return bound < memory->bounds.count &&
           memory->bounds.items[bound] < event->object + event->size;
}

static void forget(Memory *memory, const Event *range) {
    for (uint32_t i = first_bound_from(memory, range->object); is_inside(memory, i, range); i++) {
        memory->current[i] = NONE;
    }
}

static void forget_all(Memory *memory) {
    forget(memory, &(Event){.size = UINT64_MAX});
}

// Returns how many events can be taken in.
static uint32_t find_lives(Memory *memory) {
    const Trace *trace = memory->model->trace;
    uint64_t touches = 0;
    uint32_t count = 0;
    forget_all(memory);
    for (; count < trace->events.count && touches < most_touches; count++) {
        const Event *event = &trace->events.items[count];
        if (event->kind == NOTE_FRESH) {
            forget(memory, event);
        }
        if (!wire_touches_memory(event->kind)) {
            continue;
        }
        for (uint32_t i = first_bound_from(memory, event->object); is_inside(memory, i, event);
             i++) {
            if (memory->current[i] == NONE) {
                memory->current[i] = memory->lives.count;
                vec_push(memory->scratch, &memory->lives, (Life){event->thread, NONE});
            }
            Life *life = &memory->lives.items[memory->current[i]];
            life->thread = life->thread == event->thread ? life->thread : NONE;
            life->is_written |= wire_writes(event->kind);
            touches++;
        }
    }
    return count;
}

static uint32_t new_value(Memory *memory, uint32_t writer) {
    vec_push(memory->arena, &memory->model->values, (Value){writer});
    return memory->model->values.count - 1;
}

// The runtime records what memory held before each access. So the value of a write shows at the
// next access, and stays unlike any other if that has none.
static void settle_value(Memory *memory, uint32_t cell_index, uint64_t contents) {
    Model *model = memory->model;
    Cell *cell = &model->cells.items[cell_index];
    uint32_t *own = cell->writes.count ? &model->uses.items[vec_last(&cell->writes)].stored
                                       : &cell->initial_value;
    uint32_t equal = int_map_get_or_put(memory->scratch, &memory->values,
                                        hash_combine(hash_combine(1, cell_index), contents), *own);
    Value *value = &model->values.items[equal];
    if (equal != *own && value->first_writer != NONE) {
        uint32_t writer = model->values.items[*own].first_writer;
        value->has_many_threads |=
            model->nodes.items[writer].thread != model->nodes.items[value->first_writer].thread;
    }
    value->is_nonzero = contents != 0;
    *own = equal;
    memory->is_settled.items[cell_index] = true;
}

static void add_use(Memory *memory, Life *life, const Event *event, uint32_t bound) {
    Model *model = memory->model;
    if (life->cell == NONE) {
        life->cell = model->cells.count;
        vec_push(memory->arena, &model->cells, (Cell){.initial_value = new_value(memory, NONE)});
        vec_push(memory->scratch, &memory->is_settled, false);
    }
    if (!(event->flags & FLAG_NO_VALUE) && event->size <= sizeof event->value &&
        !memory->is_settled.items[life->cell]) {
        uint64_t start = memory->bounds.items[bound];
        uint64_t unused_bits = 64 - 8 * (memory->bounds.items[bound + 1] - start);
        settle_value(memory, life->cell,
                     event->value >> 8 * (start - event->object) << unused_bits);
    }
    Cell *cell = &model->cells.items[life->cell];
    Use use = {model->nodes.count, life->cell, cell->writes.count ? vec_last(&cell->writes) : NONE,
               wire_reads(event->kind) ? 0 : NONE, NONE};
    if (wire_writes(event->kind)) {
        use.stored = new_value(memory, use.node);
        vec_push(memory->arena, &cell->writes, model->uses.count);
        memory->is_settled.items[life->cell] = false;
    }
    vec_push(memory->arena, &model->uses, use);
}

static void add_uses(Memory *memory, const Event *event) {
    for (uint32_t i = first_bound_from(memory, event->object); is_inside(memory, i, event); i++) {
        if (memory->current[i] == NONE) {
            memory->current[i] = memory->lives_seen++;
        }
        Life *life = &memory->lives.items[memory->current[i]];
        if (life->thread == NONE && life->is_written) {
            add_use(memory, life, event, i);
        }
    }
}

static void add_nodes(Memory *memory, uint32_t event_count) {
    Model *model = memory->model;
    forget_all(memory);
    for (uint32_t i = 0; i < event_count; i++) {
        const Event *event = &model->trace->events.items[i];
        uint32_t first_use = model->uses.count;
        if (event->kind == NOTE_FRESH) {
            forget(memory, event);
        } else if (wire_touches_memory(event->kind)) {
            add_uses(memory, event);
        }
        if (wire_is_sync(event->kind) || wire_is_annotation(event->kind) ||
            model->uses.count > first_use) {
            IndexVec *own = &model->threads[event->thread];
            Node node = {event,
                         .thread = event->thread,
                         .position = own->count,
                         .section = NONE,
                         .first_use = first_use,
                         .use_count = model->uses.count - first_use};
            vec_push(memory->arena, own, model->nodes.count);
            vec_push(memory->arena, &model->nodes, node);
        }
    }
}

void memory_build(Arena *arena, Model *model) {
    Memory memory = {arena, arena_create(), model};
    vec_reserve(arena, &model->uses, 1);
    find_bounds(&memory);
    uint32_t event_count = find_lives(&memory);
    model->events_left = model->trace->events.count - event_count;
    add_nodes(&memory, event_count);
    vec_each(use, &model->uses) {
        if (use->seen != NONE) {
            use->seen = use->writer == NONE ? model->cells.items[use->cell].initial_value
                                            : model->uses.items[use->writer].stored;
        }
    }
    arena_destroy(memory.scratch);
}
