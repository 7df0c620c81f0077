#include "runtime/sched/lasso.h"

enum {
    MOST_WRITES = 4096,
    STACK_REACH = 8 << 20,
};

static struct {
    bool has_begun, is_too_long;
    uint64_t positions;
    size_t count;
    struct {
        uintptr_t address;
        size_t size;
        uint64_t value;
    } writes[MOST_WRITES];
} lap;

static uint64_t hash_positions(void) {
    uint64_t hash = 0;
    each_live(thread) {
        hash = wire_child_name(wire_child_name(hash, thread->operation.pc), thread->operation.kind);
        hash = wire_child_name(hash, thread->held_count);
    }
    return hash;
}

bool lasso_lap(void) {
    bool is_same = lap.has_begun && !lap.is_too_long && lap.positions == hash_positions();
    for (size_t i = 0; is_same && i < lap.count; i++) {
        is_same = memory_value(lap.writes[i].address, lap.writes[i].size) == lap.writes[i].value;
    }
    lap.has_begun = true;
    lap.is_too_long = false;
    lap.positions = hash_positions();
    lap.count = 0;
    return is_same;
}

static void remember(uintptr_t address, size_t size) {
    for (size_t i = 0; i < lap.count; i++) {
        if (lap.writes[i].address == address) {
            return;
        }
    }
    lap.is_too_long |= lap.count == MOST_WRITES;
    if (!lap.is_too_long) {
        lap.writes[lap.count].address = address;
        lap.writes[lap.count].size = size;
        lap.writes[lap.count++].value = memory_value(address, size);
    }
}

void lasso_note(const Thread *self) {
    const Operation *next = &self->operation;
    if (!lap.has_begun || !wire_writes(next->kind) || next->flags & FLAG_FREE ||
        next->object - (uintptr_t)__builtin_frame_address(0) < STACK_REACH) {
        return;
    }
    for (size_t done = 0; done < next->size && !lap.is_too_long; done += sizeof(uint64_t)) {
        remember(next->object + done, next->size - done);
    }
}
