// Small programs, each at an edge of the model. With -DBUG=0 one must be proved, and with -DBUG=1
// it must have a finding of its rule.
#include "base/text.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(soundness);

#define PRELUDE                                                              \
    "#define _GNU_SOURCE\n#include <assert.h>\n#include <pthread.h>\n"       \
    "#include <semaphore.h>\n#include <stdlib.h>\n#include <unistd.h>\n"     \
    "#define GO(t, f, a) pthread_t t; pthread_create(&t, 0, f, a)\n"         \
    "#define JOIN(t) pthread_join(t, 0)\n"                                   \
    "#define LOCK pthread_mutex_lock\n#define UNLOCK pthread_mutex_unlock\n" \
    "pthread_mutex_t m, n; pthread_cond_t c; pthread_rwlock_t r; sem_t s;\n" \
    "_Atomic int done;\nvoid *idle(void *a) { return a; }\n"                 \
    "void *tick(void *a) { while (!done) usleep(1); return a; }\n"

typedef struct {
    const char *rule, *flags, *program;
} Twins;

// It may say that the program does not fit.
static void assert_pushdown_is_not_wrong(const Twins *row, int bug) {
    Outcome outcome = run_verify(
        arena_printf(test_arena(), "twin.c -DBUG=%d --contexts 8 --no-replay --timeout 3", bug));
    cr_assert(outcome.status == bug || outcome.status == 3,
              "BUG=%d: pushdown exits with %d:\n%s\n%s", bug, outcome.status, row->program,
              outcome.errors);
}

static void assert_twins(const Twins *rows, size_t count) {
    for (const Twins *row = rows; row < rows + count; row++) {
        write_file("twin.c", arena_printf(test_arena(), PRELUDE "%s\n", row->program));
        for (int bug = 0; bug < 2; bug++) {
            Outcome outcome =
                run_verify(arena_printf(test_arena(), "twin.c -DBUG=%d %s", bug, row->flags));
            cr_assert(outcome.status == bug &&
                          strstr(rules_found(outcome.output), bug ? row->rule : ""),
                      "BUG=%d: status %d, `%s`:\n%s\n%s", bug, outcome.status,
                      outcome.status < 2 ? rules_found(outcome.output) : "", row->program,
                      outcome.errors);
            if (!row->flags[0]) {
                assert_pushdown_is_not_wrong(row, bug);
            }
        }
    }
}

Test(soundness, formulas_and_cycles) {
    static const Twins rows[] = {
        {"assertion", "--ltl '<> done'",
         "int main() { done = 1; GO(t, idle, 0); JOIN(t); assert(!BUG); }"},
        {"ltl", "--ltl '[] (u <= 100)'", "unsigned u = !BUG; int main() { u--; }"},
        {"ltl", "--ltl '[] (u <= 100)'", "size_t u = !BUG; int main() { u--; }"},
        {"deadlock", "--liveness",
         "int main() { GO(t, idle, 0); JOIN(t); sem_init(&s, 0, !BUG); sem_wait(&s); }"},
        {"starvation", "--liveness",
         "_Atomic int beat; void *heart(void *a) { for (;;) { beat ^= 1; sleep(1); } }\n"
         "int main() { sem_init(&s, 0, !BUG); GO(t, heart, 0); sem_wait(&s); }"},
    };
    assert_twins(rows, COUNT_OF(rows));
}

Test(soundness, a_path_that_is_cut_is_no_cycle) {
    write_file("cut.c", PRELUDE "int main() { GO(t, idle, 0); JOIN(t); assert(getpid()); }\n");
    assert_status(run_verify("cut.c --liveness"), 3);
    assert_status(run_verify("cut.c --ltl '<> done'"), 3);
}

Test(soundness, deadlocks_beside_a_thread_that_polls) {
    static const Twins rows[] = {
        {"deadlock", "",
         "void *f(void *a) { LOCK(&m); UNLOCK(&m); return a; }\n"
         "int main() { GO(k, tick, 0); GO(t, f, 0); if (BUG) LOCK(&m); JOIN(t); }"},
        {"deadlock", "",
         "void *f(void *a) { LOCK(&m); if (BUG) pthread_rwlock_wrlock(&r); else "
         "pthread_rwlock_rdlock(&r);\n"
         "  pthread_rwlock_unlock(&r); UNLOCK(&m); return a; }\n"
         "int main() { GO(k, tick, 0); GO(t, f, 0); pthread_rwlock_rdlock(&r); LOCK(&m); }"},
        {"deadlock", "",
         "int go; void *f(void *a) { LOCK(&n); LOCK(&m); sem_post(&s); while (!go) "
         "pthread_cond_wait(&c, &m);\n"
         "  UNLOCK(&m); UNLOCK(&n); return a; }\n"
         "int main() { GO(k, tick, 0); GO(t, f, 0); sem_wait(&s); LOCK(&m); go = 1; "
         "pthread_cond_signal(&c);\n"
         "  if (!BUG) UNLOCK(&m); LOCK(&n); }"},
    };
    assert_twins(rows, COUNT_OF(rows));
}

Test(soundness, the_lives_of_locks) {
    static const Twins rows[] = {
        {"lock-misuse", "",
         "void *f(void *a) { if (BUG) pthread_mutex_init(&m, 0); LOCK(&m); UNLOCK(&m); return a; "
         "}\n"
         "int main() { GO(t, f, 0); f(0); JOIN(t); }"},
        {"deadlock", "",
         "void *f(void *a) { sem_post(&s); return a; }\n"
         "int main() { GO(t, f, 0); if (BUG) sem_init(&s, 0, 0); sem_wait(&s); JOIN(t); }"},
        {"deadlock", "",
         "void twice(int nests) { pthread_mutex_t own = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;\n"
         "  if (!nests) own = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;\n"
         "  LOCK(&own); LOCK(&own); UNLOCK(&own); UNLOCK(&own); }\n"
         "int main() { twice(1); twice(!BUG); }"},
        {"lock-misuse", "",
         "void *f(void *a) { pthread_rwlock_rdlock(&r); if (BUG) pthread_rwlock_rdlock(&r);\n"
         "  pthread_rwlock_unlock(&r); return a; }\nint main() { GO(t, f, 0); JOIN(t); }"},
        {"lock-misuse", "",
         "pthread_mutex_t many[40];\n"
         "void *f(void *a) { for (int i = 0; i < 40; i++) { LOCK(&many[i]); if (!BUG || i < 39) "
         "UNLOCK(&many[i]); } return a; }\n"
         "int main() { GO(t, f, 0); JOIN(t); }"},
    };
    assert_twins(rows, COUNT_OF(rows));
}

Test(soundness, the_lives_of_threads_and_frames) {
    static const Twins rows[] = {
        {"assertion", "",
         "pthread_t w; void *f(void *a) { assert(w); return a; }\n"
         "int main() { if (!BUG) pthread_create(&w, 0, idle, 0); GO(t, f, 0);\n"
         "  if (BUG) pthread_create(&w, 0, idle, 0); JOIN(t); }"},
        {"use-after-free", "",
         "pthread_t w; void *f(void *a) { done = *(int *)a; return 0; }\n"
         "void start() { static int kept; int own = 0; pthread_create(&w, 0, f, BUG ? &own : "
         "&kept); }\n"
         "void finish() { void *result; pthread_join(w, &result); }\nint main() { start(); "
         "finish(); }"},
        {"use-after-free", "",
         "__thread int own; int kept; void *f(void *a) { return BUG ? &own : &kept; }\n"
         "int main() { void *p; GO(t, f, 0); pthread_join(t, &p); return *(int *)p; }"},
        {"crash", "", "int main() { GO(t, idle, 0); if (BUG) pthread_detach(t); JOIN(t); }"},
        {"crash", "", "int main() { GO(t, idle, 0); JOIN(t); if (BUG) JOIN(t); }"},
        {"crash", "",
         "int main() { pthread_attr_t a; pthread_attr_init(&a); pthread_t t;\n"
         "  if (BUG) pthread_attr_setdetachstate(&a, PTHREAD_CREATE_DETACHED);\n"
         "  pthread_create(&t, &a, idle, 0); JOIN(t); }"},
        {"assertion", "",
         "int main() { time_t t = time(0); for (int i = 0; i < 6; i++) sleep(1); assert(time(0) - "
         "t >= 6 + BUG); }"},
        {"assertion", "",
         "int main() { srand(time(0)); usleep(rand() % 1000); long v = -1;\n"
         "  switch (v) { case -5000000000L ... 0: assert(!BUG); } }"},
    };
    assert_twins(rows, COUNT_OF(rows));
}

Test(soundness, a_replay_does_not_count_the_unwinding_of_pthread_exit) {
    write_file("key.c",
               PRELUDE "pthread_key_t key; int count;\nvoid end(void *p) {\n count++;\n}\n"
                       "void *f(void *a) { pthread_setspecific(key, &key); pthread_exit(a); }\n"
                       "int main() { pthread_key_create(&key, end); GO(a, f, 0); GO(b, f, 0);\n"
                       " JOIN(a); JOIN(b); assert(count == 2); }\n");
    cr_assert_eq(json_length(confirmed_results(run_verify("key.c").output)), 2);
}
