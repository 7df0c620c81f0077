// Annotations for `heddle check`. They cost nothing: in a build, each expands to no text at all.
// Copy this file into your project; heddle itself finds it without that.
#ifndef HEDDLE_H
#define HEDDLE_H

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
