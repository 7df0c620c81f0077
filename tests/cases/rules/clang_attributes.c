// Clang's thread-safety attributes, on a lock whose code is elsewhere.
struct __attribute__((capability("mutex"))) gate {
    int state;
};

void gate_enter(struct gate *gate) __attribute__((acquire_capability(gate)));
void gate_leave(struct gate *gate) __attribute__((release_capability(gate)));
int gate_try(struct gate *gate) __attribute__((try_acquire_capability(1, gate)));

static struct gate big;
static int count __attribute__((guarded_by(big)));
static int *cursor __attribute__((pt_guarded_by(big)));

void flush(void) __attribute__((requires_capability(big)));

__attribute__((locks_excluded(big))) static void add(void) {
    gate_enter(&big);
    count++;
    flush();
    gate_leave(&big);
}

void try_to_add(void) {
    if (gate_try(&big)) {
        count++;
        add(); // expect: guard-violation
        gate_leave(&big);
    }
}

int peek(void) {
    flush();                     // expect: guard-violation
    return cursor ? *cursor : 0; // expect: guard-violation
}

__attribute__((no_thread_safety_analysis)) int trusted(void) {
    return count;
}
