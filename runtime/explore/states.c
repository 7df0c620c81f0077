#include "runtime/explore/states.h"

enum {
    MOST_CHANGED = 256, // Words, in one turn.
    HOOK_FRAMES = 4096, // In words: how far up the stack the program's own frames may begin.
    DEEPEST_STACK = 1 << 17,
    WORD = sizeof(uint64_t),
};

// `memory` has a term for each word that does not hold what it did at first.
static struct {
    uint64_t memory, epoch;
    uint32_t count;
    struct {
        uintptr_t address;
        uint64_t before;
    } changed[MOST_CHANGED];
} state;

void states_move_on(void) {
    state.epoch++;
}

static uint64_t term(uintptr_t address, uint64_t value) {
    return wire_child_name(wire_child_name(address, value), address);
}

static void note_word(uintptr_t address, uint64_t before) {
    for (uint32_t i = 0; i < state.count; i++) {
        if (state.changed[i].address == address) {
            return;
        }
    }
    state.changed[state.count].address = address;
    state.changed[state.count++].before = before;
}

bool states_is_on_own_stack(const Thread *self, uintptr_t address) {
    return address > (uintptr_t)__builtin_frame_address(0) && address < self->stack_top;
}

void states_note(const Thread *self, uint64_t value) {
    const Operation *done = &self->operation;
    if (done->flags & (FLAG_FREE | FLAG_FAILED)) {
        state.epoch += (done->flags & FLAG_FREE) != 0 && state.count;
        state.count = done->flags & FLAG_FREE ? 0 : state.count; // The block may be unmapped.
    } else if (done->kind == EVENT_SEMAPHORE_WAIT || done->kind == EVENT_SEMAPHORE_POST) {
        uint64_t after = done->kind == EVENT_SEMAPHORE_POST ? value + 1 : value - 1;
        state.memory ^= term(done->object, value) ^ term(done->object, after);
    } else if (done->kind == EVENT_INPUT || done->kind == EVENT_OUTPUT) {
        states_move_on();
    } else if (!wire_writes(done->kind) || states_is_on_own_stack(self, done->object)) {
        return;
    } else if (wire_is_atomic(done->kind)) {
        state.memory ^=
            term(done->object, value) ^ term(done->object, memory_value(done->object, done->size));
    } else if (done->size / WORD + 2 > MOST_CHANGED - state.count) {
        states_move_on();
    } else {
        for (uintptr_t at = done->object / WORD * WORD; at < done->object + done->size;
             at += WORD) {
            note_word(at, memory_value(at, WORD));
        }
    }
}

// The program's frames begin at the hook's return address.
uint64_t states_hash_stack(const Thread *self) {
    const volatile uintptr_t *word = __builtin_frame_address(0);
    const volatile uintptr_t *top = (const volatile uintptr_t *)self->stack_top;
    if (word > top || top - word > DEEPEST_STACK) {
        return ++state.epoch;
    }
    const volatile uintptr_t *first = top;
    for (unsigned i = 0; i < HOOK_FRAMES && word + i < top; i++) {
        first = word[i] == self->operation.pc ? word + i : first;
    }
    uint64_t hash = 1;
    for (; first < top; first++) {
        hash = wire_child_name(hash, *first);
    }
    return hash;
}

uint64_t states_hash(Thread *running) {
    for (; state.count; state.count--) {
        uintptr_t address = state.changed[state.count - 1].address;
        state.memory ^= term(address, state.changed[state.count - 1].before) ^
                        term(address, memory_value(address, WORD));
    }
    if (running == current_thread && running->state != THREAD_ENDED) {
        running->explored.stack_hash = states_hash_stack(running);
    }
    uint64_t hash = wire_child_name(state.memory, state.epoch);
    each_live(thread) {
        const uint64_t parts[] = {thread->number,
                                  thread->operation.pc,
                                  thread->operation.kind,
                                  thread->operation.object,
                                  thread->held_count,
                                  thread->woken_by && thread->waiting_on,
                                  thread->explored.stack_hash};
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            hash = wire_child_name(hash, parts[i]);
        }
    }
    return hash;
}
