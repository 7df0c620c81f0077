// DPOR, SPIN and the pushdown engine on generated programs. Each program writes down how it ended,
// so DPOR's runs give a set of outcomes. The model checkers must prove that there is no other, and
// find one of them.
#include <unistd.h>

#include "base/hash.h"
#include "base/words.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(agreement);

enum {
    THREADS = 3
};

#define PRELUDE                                                               \
    "#include <assert.h>\n#include <pthread.h>\n#include <semaphore.h>\n"     \
    "#include <stdatomic.h>\n#include <stdio.h>\n#include \"heddle.h\"\n"     \
    "#define LOCK pthread_mutex_lock\n#define UNLOCK pthread_mutex_unlock\n"  \
    "pthread_mutex_t m, n; pthread_cond_t c; pthread_rwlock_t rw; sem_t s;\n" \
    "_Atomic int x, y; int under_m, under_rw, ready, plain; pthread_t t[3]; long got[3];\n"

#define MAIN                                                                             \
    "int main(void) {\n sem_init(&s, 0, 1); void *(*f[])(void *) = {f0, f1, f2};\n"      \
    " for (int i = 0; i < 3; i++) pthread_create(&t[i], 0, f[i], 0);\n"                  \
    " for (int i = 0; i < 3; i++) pthread_join(t[i], 0);\n"                              \
    " long end = (got[0] * 31 + got[1]) * 31 + got[2];\n"                                \
    " end = (((end * 7 + x) * 7 + y) * 31 + under_m) * 7 + under_rw;\n"                  \
    "#ifdef CLAIM\n assert(CLAIM);\n#else\n"                                             \
    " FILE *log = fopen(\"ends\", \"a\"); fprintf(log, \"%ld\\n\", end); fclose(log);\n" \
    "#endif\n}\n"

static const char *const statements[] = {
    "x = r + 1;",
    "y = 2;",
    "r = r * 3 + x;",
    "r = r * 3 + y;",
    "r += atomic_fetch_add(&x, 1);",
    "{ int old = 0; r += atomic_compare_exchange_strong(&y, &old, 1); }",
    "if (x) y = 1;",
    "LOCK(&m); under_m = under_m * 2 + r + 1; UNLOCK(&m);",
    "LOCK(&m); r += under_m; x = 0; UNLOCK(&m);",
    "if (!pthread_mutex_trylock(&m)) { under_m++; UNLOCK(&m); } else r++;",
    "LOCK(&m); LOCK(&n); y = 0; UNLOCK(&n); UNLOCK(&m);",
    "LOCK(&n); if (y) { LOCK(&m); under_m++; UNLOCK(&m); } UNLOCK(&n);",
    "pthread_rwlock_rdlock(&rw); r += under_rw; x = 2; pthread_rwlock_unlock(&rw);",
    "pthread_rwlock_wrlock(&rw); under_rw += y + 1; pthread_rwlock_unlock(&rw);",
    "LOCK(&m); ready++; pthread_cond_signal(&c); UNLOCK(&m);",
    "LOCK(&m); ready += 2; UNLOCK(&m); pthread_cond_broadcast(&c);",
    "LOCK(&m); while (!ready) pthread_cond_wait(&c, &m); r += ready--; UNLOCK(&m);",
    "sem_wait(&s); r += x; sem_post(&s);",
    "r += !sem_trywait(&s);",
    "sem_post(&s);",
    "r += heddle_choose(2);",
    "if (y == 2) plain++;",
};

static const char *generate(uint64_t seed) {
    Text text = {.arena = test_arena()};
    text_add(&text, PRELUDE);
    for (unsigned thread = 0; thread < THREADS; thread++) {
        text_printf(&text, "void *f%u(void *a) {\n int r = 0;\n", thread);
        for (unsigned i = 0; i < 2; i++) {
            seed = hash_combine(seed, 1);
            text_printf(&text, " %s\n", statements[seed % COUNT_OF(statements)]);
        }
        text_printf(&text, " got[%u] = r; return a;\n}\n", thread);
    }
    text_add(&text, MAIN);
    return text_string(&text);
}

static StringVec read_ends(void) {
    StringVec all = {0};
    StringVec ends = {0};
    words_split(test_arena(), access("ends", F_OK) == 0 ? read_file("ends") : "", &all);
    vec_each(end, &all) {
        if (!strings_contain(&ends, *end)) {
            vec_push(test_arena(), &ends, *end);
        }
    }
    unlink("ends");
    return ends;
}

static const char *verify_claim(const char *engine, const char *claim) {
    Outcome outcome =
        run_verify(arena_printf(test_arena(), "p.c --no-replay %s '-DCLAIM=%s'", engine, claim));
    cr_assert_leq(outcome.status, 1, "%s\n%s", outcome.errors, read_file("p.c"));
    return rules_found(outcome.output);
}

static bool has_stuck_threads(const char *rules) {
    return strstr(rules, "deadlock") || strstr(rules, "lost-wakeup");
}

static void assert_agreement(uint64_t seed, bool has_pushdown) {
    const char *program = generate(seed);
    write_file("p.c", program);
    Outcome dpor =
        run_heddle("explore", "p.c", "--strategy=dpor", "--runs=100000", "--format=sarif");
    cr_assert_leq(dpor.status, 1, "%s\n%s", dpor.errors, program);
    assert_contains(dpor.output, "No other order was left to try");
    const char *found = rules_found(dpor.output);
    StringVec ends = read_ends();
    const char *claim = ends.count ? arena_printf(test_arena(), "end == %s",
                                                  strings_join(test_arena(), &ends, " || end == "))
                                   : "0";
    const char *proved = verify_claim("", claim);
    // SPIN may stop at its first faults.
    cr_assert(!strstr(proved, "assertion") && !*proved == !*found &&
                  has_stuck_threads(proved) <= has_stuck_threads(found) &&
                  !strstr(proved, "data-race") >= !strstr(found, "data-race"),
              "seed %lu: DPOR has `%s`, SPIN `%s`\n%s", seed, found, proved, program);
    // That many contexts are no bound here.
    static const char *const engines[] = {"", "--contexts 99 --split lazy",
                                          "--contexts 99 --split eager"};
    size_t engine_count = has_pushdown ? COUNT_OF(engines) : 1;
    for (size_t i = 1; i < engine_count; i++) {
        proved = verify_claim(engines[i], claim);
        cr_assert(has_stuck_threads(found) ? has_stuck_threads(proved) : !*proved,
                  "seed %lu: DPOR has `%s`, `%s` has `%s`\n%s", seed, found, engines[i], proved,
                  program);
    }
    for (size_t i = 0; !*found && i < engine_count; i++) {
        proved = verify_claim(engines[i], arena_printf(test_arena(), "end != %s", vec_last(&ends)));
        cr_assert_str_eq(proved, "assertion", "seed %lu: `%s` never ends so\n%s", seed, engines[i],
                         program);
    }
}

// HEDDLE_PROGRAMS and HEDDLE_SEED try more.
Test(agreement, dpor_and_the_model_checkers_see_the_same_outcomes) {
    uint64_t first = setting("HEDDLE_SEED", 1);
    for (uint64_t i = 0; i < setting("HEDDLE_PROGRAMS", IS_SANITIZED ? 2 : 10); i++) {
        assert_agreement(first + i, i % 3 == 0);
    }
}
