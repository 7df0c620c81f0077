// The calls that -fsanitize=thread puts in place of atomic operations. Runs are sequentially
// consistent, so the memory orders only go into the trace.
#include "runtime/hooks/hooks.h"
#include "runtime/record/filter.h"
#include "runtime/record/log.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/spin.h"

typedef struct {
    Thread *self; // NULL outside heddle.
    uint64_t before;
} Atomic;

static WireOrder lacks_of(int order) {
    switch (order & 0xFF) { // The upper bits are hints for the processor.
    case __ATOMIC_RELAXED:
        return ORDER_NO_ACQUIRE | ORDER_NO_RELEASE;
    case __ATOMIC_CONSUME:
    case __ATOMIC_ACQUIRE:
        return ORDER_NO_RELEASE;
    case __ATOMIC_RELEASE:
        return ORDER_NO_ACQUIRE;
    default:
        return 0;
    }
}

static void note_order(Thread *self, int order) {
    unsigned kind = self->operation.kind;
    unsigned relevant =
        (wire_reads(kind) ? ORDER_NO_ACQUIRE : 0) | (wire_writes(kind) ? ORDER_NO_RELEASE : 0);
    if ((self->order ^ lacks_of(order)) & relevant) {
        self->order = (self->order & ~relevant) | (lacks_of(order) & relevant);
        log_note(NOTE_ORDER, 0, self->order, 0, 0);
    }
}

static Atomic begin(WireKind kind, const volatile void *address, size_t size,
                    const uint64_t *expected, uintptr_t pc) {
    Thread *self = run_enter();
    if (!self) {
        return (Atomic){0};
    }
    sync_begin(self, (Operation){.kind = (uint8_t)kind,
                                 .flags = size > sizeof(uint64_t) ? FLAG_NO_VALUE : 0,
                                 .object = (uintptr_t)address,
                                 .size = size,
                                 .pc = pc,
                                 .compares = expected != NULL,
                                 .expected = expected ? *expected : 0});
    filter_claim(self, (uintptr_t)address, size);
    return (Atomic){self, memory_value((uintptr_t)address, size)};
}

static void end(Atomic atomic, bool as_planned, int order) {
    Thread *self = atomic.self;
    if (!self) {
        return;
    }
    if (!as_planned) {
        self->operation.kind = EVENT_ATOMIC_LOAD;
    }
    if (memory_value(self->operation.object, self->operation.size) != atomic.before) {
        spin_made_progress(self);
    }
    note_order(self, order);
    sync_end(self, atomic.before);
    run_leave(self);
}

typedef uint8_t Word8;
typedef uint16_t Word16;
typedef uint32_t Word32;
typedef uint64_t Word64;
typedef unsigned __int128 Word128;

// All operations are built on one exchange for each width, which returns the old value.
#define NATIVE_PRIMITIVES(bits)                                                   \
    static Word##bits swap_if##bits(volatile Word##bits *at, Word##bits expected, \
                                    Word##bits desired) {                         \
        return __sync_val_compare_and_swap(at, expected, desired);                \
    }                                                                             \
    static Word##bits load##bits(const volatile Word##bits *at) {                 \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST);                             \
    }

// NOLINTBEGIN(readability-non-const-parameter): the builtin writes through the pointer.
NATIVE_PRIMITIVES(8)
NATIVE_PRIMITIVES(16)
NATIVE_PRIMITIVES(32)
NATIVE_PRIMITIVES(64)
// NOLINTEND(readability-non-const-parameter)

// A lock keeps programs from needing libatomic, or a processor with a wide exchange.
static Word128 with_wide_lock(volatile Word128 *at, Word128 expected, const Word128 *desired) {
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&taken)) {
        system_call(SYS_sched_yield, 0);
    }
    Word128 old = *at;
    if (desired && old == expected) {
        *at = *desired;
    }
    atomic_flag_clear(&taken);
    return old;
}

static Word128 swap_if128(volatile Word128 *at, Word128 expected, Word128 desired) {
    return with_wide_lock(at, expected, &desired);
}

static Word128 load128(const volatile Word128 *at) {
    return with_wide_lock((volatile Word128 *)at, 0, NULL);
}

#define UPDATE_HOOK(bits, name, kind, result)                                                   \
    EXPORTED Word##bits __tsan_atomic##bits##_##name(volatile Word##bits *at, Word##bits value, \
                                                     int order) {                               \
        Atomic atomic = begin(kind, at, sizeof *at, NULL, CALLER);                              \
        Word##bits old = load##bits(at);                                                        \
        for (Word##bits seen; (seen = swap_if##bits(at, old, (Word##bits)(result))) != old;) {  \
            old = seen;                                                                         \
        }                                                                                       \
        end(atomic, true, order);                                                               \
        return old;                                                                             \
    }

#define COMPARE_HOOK(bits, name)                                                                  \
    EXPORTED int __tsan_atomic##bits##_##name(volatile Word##bits *at, Word##bits *expected,      \
                                              Word##bits desired, int order, int failure_order) { \
        Word##bits wanted = *expected;                                                            \
        Word##bits old = compare##bits(at, wanted, desired, order, failure_order, CALLER);        \
        if (old != wanted) {                                                                      \
            *expected = old;                                                                      \
        }                                                                                         \
        return old == wanted;                                                                     \
    }

#define ATOMIC_HOOKS(bits)                                                                     \
    EXPORTED Word##bits __tsan_atomic##bits##_load(const volatile Word##bits *at, int order) { \
        Atomic atomic = begin(EVENT_ATOMIC_LOAD, at, sizeof *at, NULL, CALLER);                \
        Word##bits value = load##bits(at);                                                     \
        end(atomic, true, order);                                                              \
        return value;                                                                          \
    }                                                                                          \
    static Word##bits compare##bits(volatile Word##bits *at, Word##bits expected,              \
                                    Word##bits desired, int order, int failure_order,          \
                                    uintptr_t pc) {                                            \
        uint64_t low_part = (uint64_t)expected;                                                \
        Atomic atomic = begin(EVENT_ATOMIC_UPDATE, at, sizeof *at, &low_part, pc);             \
        Word##bits old = swap_if##bits(at, expected, desired);                                 \
        end(atomic, old == expected, old == expected ? order : failure_order);                 \
        return old;                                                                            \
    }                                                                                          \
    EXPORTED Word##bits __tsan_atomic##bits##_compare_exchange_val(                            \
        volatile Word##bits *at, Word##bits expected, Word##bits desired, int order,           \
        int failure_order) {                                                                   \
        return compare##bits(at, expected, desired, order, failure_order, CALLER);             \
    }                                                                                          \
    COMPARE_HOOK(bits, compare_exchange_strong)                                                \
    COMPARE_HOOK(bits, compare_exchange_weak)                                                  \
    UPDATE_HOOK(bits, store, EVENT_ATOMIC_STORE, value)                                        \
    UPDATE_HOOK(bits, exchange, EVENT_ATOMIC_UPDATE, value)                                    \
    UPDATE_HOOK(bits, fetch_add, EVENT_ATOMIC_UPDATE, old + value)                             \
    UPDATE_HOOK(bits, fetch_sub, EVENT_ATOMIC_UPDATE, old - value)                             \
    UPDATE_HOOK(bits, fetch_and, EVENT_ATOMIC_UPDATE, (old & value))                           \
    UPDATE_HOOK(bits, fetch_or, EVENT_ATOMIC_UPDATE, old | value)                              \
    UPDATE_HOOK(bits, fetch_xor, EVENT_ATOMIC_UPDATE, old ^ value)                             \
    UPDATE_HOOK(bits, fetch_nand, EVENT_ATOMIC_UPDATE, ~(old & value))

ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)
ATOMIC_HOOKS(128)

EXPORTED void __tsan_atomic_thread_fence(int order) {
    Thread *self = run_enter();
    if (self) {
        log_note(NOTE_FENCE, 0, lacks_of(order), 0, 0);
        run_leave(self);
    }
    atomic_thread_fence(memory_order_seq_cst);
}

EXPORTED void __tsan_atomic_signal_fence(void) {
}
