#include "analyzer/passes/overlap.h"

#include "base/bits.h"
#include "base/hash.h"

// Each set has a bit for each thread.
typedef struct {
    uint64_t *family;     // The thread and its descendants.
    uint64_t *survivors;  // The descendants that may outlive it.
    uint64_t *peers;      // Those that it overlaps other than as their ancestor.
    const Thread *parent; // NULL if it has none, or several.
    bool has_several_parents;
    bool shares_argument, is_started_on_demand;
} Relations;

enum {
    REMEMBERED_ANSWERS = 1024
};

typedef struct {
    Stage left, right;
    bool overlaps;
} Answer;

struct Overlap {
    Arena *arena;
    const Visits *visits;
    uint32_t count;
    Relations *threads;
    Vec(uint64_t *) alive;              // By phase, once asked for.
    Answer answers[REMEMBERED_ANSWERS]; // The latest, by a hash of the question.
};

static bool add_alive(const Overlap *overlap, uint64_t *alive, const Phase *phase) {
    bool changed = false;
    for (uint32_t i = 0; i < overlap->count; i++) {
        if (bits_has(phase_threads(phase, PHASE_RUNNING), i)) {
            changed |= bits_add_all(alive, overlap->threads[i].family, overlap->count);
        } else if (bits_has(phase_threads(phase, PHASE_STARTED), i)) {
            changed |= bits_add_all(alive, overlap->threads[i].survivors, overlap->count);
        }
    }
    return changed;
}

// The descendants that may be running in a phase.
static const uint64_t *alive_in(Overlap *overlap, const Phase *phase) {
    while (overlap->alive.count <= phase_number(phase)) {
        vec_push(overlap->arena, &overlap->alive, NULL);
    }
    uint64_t **slot = &overlap->alive.items[phase_number(phase)];
    if (!*slot) {
        *slot = bits_create(overlap->arena, overlap->count);
        add_alive(overlap, *slot, phase);
    }
    return *slot;
}

static void find_families(Overlap *overlap) {
    for (bool changed = true; changed;) {
        changed = false;
        vec_each(start, &overlap->visits->starts) {
            changed |= bits_add_all(overlap->threads[start->parent->index].family,
                                    overlap->threads[start->child->index].family, overlap->count);
        }
    }
}

static void find_survivors(Overlap *overlap) {
    for (bool changed = true; changed;) {
        changed = false;
        vec_each(start, &overlap->visits->starts) {
            uint64_t *survivors = overlap->threads[start->parent->index].survivors;
            const Phase *final = phases_final(overlap->visits->phases, start->parent);
            changed |= final ? add_alive(overlap, survivors, final)
                             : bits_add_all(survivors, overlap->threads[start->child->index].family,
                                            overlap->count);
        }
    }
}

static bool is_peer(const Overlap *overlap, uint32_t left, uint32_t right) {
    return bits_has(overlap->threads[left].peers, right);
}

static bool has_joined(const Overlap *overlap, Stage stage, uint32_t other) {
    uint32_t own = stage.thread->index;
    if (bits_has(overlap->threads[own].family, other) && is_peer(overlap, own, own)) {
        return false;
    }
    return !bits_has(phase_threads(stage.phase, PHASE_RUNNING), other) &&
           (bits_has(phase_threads(stage.phase, PHASE_DRAINED), other) ||
            (bits_has(phase_threads(stage.phase, PHASE_JOINED), other) &&
             !is_peer(overlap, other, other)));
}

// A new thread overlaps its parent's peers, and those of its relatives that still run.
static bool inherit_peers(Overlap *overlap, const Start *start) {
    const uint64_t *alive = alive_in(overlap, start->phase);
    uint32_t child = start->child->index;
    bool changed = false;
    for (uint32_t other = 0; other < overlap->count; other++) {
        bool is_inherited = is_peer(overlap, start->parent->index, other) &&
                            !has_joined(overlap, (Stage){start->parent, start->phase}, other);
        bool is_running = bits_has(alive, other) && !(other == child && start->child->is_lazy);
        if ((is_running || is_inherited) && !is_peer(overlap, child, other)) {
            bits_add(overlap->threads[child].peers, other);
            bits_add(overlap->threads[other].peers, child);
            changed = true;
        }
    }
    return changed;
}

static void note_parent(Relations *child, const Thread *parent) {
    child->has_several_parents |= child->parent && child->parent != parent;
    child->parent = child->has_several_parents ? NULL : parent;
}

Overlap *overlap_compute(Arena *arena, const Visits *visits) {
    Overlap *overlap = arena_new(arena, Overlap);
    uint32_t count = visits->threads->items.count;
    *overlap = (Overlap){arena, visits, count, arena_array(arena, Relations, count)};
    for (uint32_t i = 0; i < count; i++) {
        overlap->threads[i] = (Relations){bits_create(arena, count), bits_create(arena, count),
                                          bits_create(arena, count)};
        bits_add(overlap->threads[i].family, i);
        if (visits->threads->items.items[i]->kind == THREAD_CALLERS) {
            bits_add(overlap->threads[i].peers, i);
        }
    }
    find_families(overlap);
    find_survivors(overlap);
    for (bool changed = true; changed;) {
        changed = false;
        vec_each(start, &visits->starts) {
            note_parent(&overlap->threads[start->child->index], start->parent);
            overlap->threads[start->child->index].shares_argument |= !start->passes_own;
            overlap->threads[start->child->index].is_started_on_demand |= start->is_event_driven;
            changed |= inherit_peers(overlap, start);
        }
    }
    return overlap;
}

// Whether `later` has joined a thread that `earlier` has yet to start.
static bool precedes_through_child(const Overlap *overlap, Stage earlier, Stage later) {
    uint32_t own = earlier.thread->index;
    for (size_t word = 0; word < bits_words(overlap->count); word++) {
        uint64_t candidates = phase_threads(later.phase, PHASE_JOINED)[word] &
                              overlap->threads[own].family[word] &
                              ~phase_threads(earlier.phase, PHASE_STARTED)[word];
        for (; candidates; candidates &= candidates - 1) {
            size_t child = word * 64 + (size_t)__builtin_ctzll(candidates);
            if (overlap->threads[child].parent == earlier.thread && !is_peer(overlap, own, own)) {
                return true;
            }
        }
    }
    return false;
}

static bool can_overlap(Overlap *overlap, Stage left, Stage right) {
    uint32_t first = left.thread->index;
    uint32_t second = right.thread->index;
    if ((left.thread->kind == THREAD_HANDLER && right.thread->kind == THREAD_HANDLER) ||
        precedes_through_child(overlap, left, right) ||
        precedes_through_child(overlap, right, left)) {
        return false;
    }
    return bits_has(alive_in(overlap, left.phase), second) ||
           bits_has(alive_in(overlap, right.phase), first) ||
           (is_peer(overlap, first, second) && !has_joined(overlap, left, second) &&
            !has_joined(overlap, right, first));
}

bool overlap_allows(Overlap *overlap, Stage left, Stage right) {
    uint64_t hash = hash_combine(KEY(left.thread) * 31 + KEY(left.phase),
                                 KEY(right.thread) * 1021 + KEY(right.phase) * 37);
    Answer *answer = &overlap->answers[hash % REMEMBERED_ANSWERS];
    if (answer->left.thread != left.thread || answer->left.phase != left.phase ||
        answer->right.thread != right.thread || answer->right.phase != right.phase) {
        *answer = (Answer){left, right, can_overlap(overlap, left, right)};
    }
    return answer->overlaps;
}

bool overlap_is_alone(Overlap *overlap, Stage stage) {
    const uint64_t *alive = alive_in(overlap, stage.phase);
    uint64_t company = stage.thread->kind != THREAD_MAIN;
    for (size_t i = 0; i < bits_words(overlap->count); i++) {
        company |= alive[i];
    }
    return !company;
}

bool overlap_is_idle_child(Overlap *overlap, Stage stage, const Thread *thread) {
    return thread != stage.thread &&
           bits_has(overlap->threads[stage.thread->index].family, thread->index) &&
           (!bits_has(alive_in(overlap, stage.phase), thread->index) ||
            (overlap->threads[thread->index].parent != stage.thread &&
             has_joined(overlap, stage, thread->index)));
}

const Thread *overlap_parent(const Overlap *overlap, const Thread *thread) {
    return overlap->threads[thread->index].parent;
}

bool overlap_has_own_argument(const Overlap *overlap, const Thread *thread) {
    return !overlap->threads[thread->index].shares_argument;
}

bool overlap_is_started_on_demand(const Overlap *overlap, const Thread *thread) {
    return overlap->threads[thread->index].is_started_on_demand;
}

void overlap_dump(Overlap *overlap, FILE *out) {
    Arena *scratch = arena_create();
    const ThreadVec *threads = &overlap->visits->threads->items;
    for (uint32_t i = 0; i < overlap->count; i++) {
        const Thread *thread = threads->items[i];
        Location origin = thread_origin(thread);
        fprintf(out, "%s#%u: %s", thread_name(thread), i,
                thread->kind == THREAD_HANDLER ? "signal handler"
                : is_peer(overlap, i, i)       ? "many"
                                               : "one");
        if (origin.file) {
            fprintf(out, ", from %s", location_brief(scratch, &origin));
        }
        for (uint32_t other = 0; other < overlap->count; other++) {
            if (other != i && is_peer(overlap, i, other)) {
                fprintf(out, ", beside %s#%u", thread_name(threads->items[other]), other);
            }
        }
        fputc('\n', out);
    }
    arena_destroy(scratch);
}
