// Annotations for `heddle check`, and choices for `verify` and `explore`. They cost nothing: in a
// build, an annotation makes no code at all. Copy this file into your project; heddle itself
// finds it without that.
#ifndef HEDDLE_H
#define HEDDLE_H

#ifdef __cplusplus
extern "C" {
#endif

// Any of 0 to count - 1: `verify` and `explore` try each. In a normal build it is 0.
int heddle_choose(int count);

#if !defined(__HEDDLE__) && !defined(__HEDDLE_RUNTIME__)
static __inline__ int heddle_choose_first(int count) {
    (void)count;
    return 0;
}
#define heddle_choose(count) heddle_choose_first(count)
#endif

// For synchronisation that heddle can't see, such as inline assembly or a library that it did not
// build: all that a thread did before the first happens before all that another does after the
// second, if they name the same address. Runs heed these; static analysis does not.
#ifdef __HEDDLE_RUNTIME__
void heddle_happens_before(const volatile void *address);
void heddle_happens_after(const volatile void *address);
#define HEDDLE_HAPPENS_BEFORE(address) heddle_happens_before(address)
#define HEDDLE_HAPPENS_AFTER(address) heddle_happens_after(address)
#else
#define HEDDLE_HAPPENS_BEFORE(address) ((void)0)
#define HEDDLE_HAPPENS_AFTER(address) ((void)0)
#endif

#ifdef __cplusplus
}
#endif

#ifdef __HEDDLE__

// After the name of a variable or field: every access holds `lock`, which is a variable or a field
// of the same record.
//     int hits HEDDLE_GUARDED_BY(mutex);
#define HEDDLE_GUARDED_BY(lock) __attribute__((guarded_by(lock)))

// Before a function, or after its prototype: every caller holds these locks. They may be reached
// from its parameters.
//     HEDDLE_REQUIRES(queue->mutex) static void push_locked(struct queue *queue, int item) {
#define HEDDLE_REQUIRES(...) __attribute__((requires_capability(__VA_ARGS__)))

// In the same places: to other threads, a call of the function acts as one step.
#define HEDDLE_ATOMIC __attribute__((heddle_atomic))

#else

#define HEDDLE_GUARDED_BY(lock)
#define HEDDLE_REQUIRES(...)
#define HEDDLE_ATOMIC

#endif
#endif
