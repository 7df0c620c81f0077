// The model against the program: it computes what the compiler's code does, and its reduction
// hides no fault. HEDDLE_MODEL_COUNT sets how many programs are generated, and HEDDLE_MODEL_SEED
// the first seed.
#include "base/hash.h"
#include "base/text.h"
#include "base/words.h"
#include "tests/support/programs.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(model);

// Returns false if the program does not end soon.
static bool compare_digests(const char *file_and_flags) {
    Arena *arena = test_arena();
    const char *words = arena_printf(arena, "%s -D_GNU_SOURCE -include digest.h", file_and_flags);
    copy_in("tests/cases/verify/digest.h");
    StringVec command = {0};
    words_split(arena, arena_printf(arena, "cc -w %s -o native -lm -latomic -pthread", words),
                &command);
    vec_push(arena, &command, NULL);
    assert_status(run_words(command.items), 0);
    Outcome native = run_command("timeout", "0.2", "./native");
    if (native.status) {
        return false;
    }
    const char *digest =
        strrchr(native.output, '\n') ? strrchr(native.output, '\n') + 1 : native.output;
    assert_status(run_verify(arena_printf(arena, "%s --no-replay -DDIGEST=%s", words, digest)), 0);
    return true;
}

Test(model, libc_and_c_itself_compute_as_in_the_real_program) {
    static const char *const files[] = {"tests/cases/verify/library.c",
                                        "tests/cases/lowering/initializers.c",
                                        "tests/cases/lowering/layout.c"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        cr_assert(compare_digests(copy_in(files[i])), "%s", files[i]);
    }
}

Test(model, a_wrong_digest_fails) {
    copy_in("tests/cases/verify/digest.h");
    copy_in("tests/cases/lowering/layout.c");
    assert_status(run_verify("layout.c -include digest.h -DDIGEST=1 --no-replay"), 1);
}

Test(model, csmith_programs_compute_as_compiled) {
    unsigned long left = setting("HEDDLE_MODEL_COUNT", 2);
    for (unsigned long seed = setting("HEDDLE_MODEL_SEED", 1); left; seed++) {
        assert_status(run_command("csmith", "--no-argc", "--max-funcs", "3", "--seed",
                                  arena_printf(test_arena(), "%lu", seed), "--output", "random.c"),
                      0);
        left -= compare_digests("random.c -I/usr/include/csmith");
    }
}

static void assert_engines_give(int status, const char *source, const char *options) {
    static const char *const engines[] = {"spin", "pushdown"};
    write_program("p.c", source);
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        Outcome outcome = run_verify(
            arena_printf(test_arena(), "p.c --no-replay --engine %s %s", engines[i], options));
        cr_assert_eq(outcome.status, status, "%s: %s\n%s", engines[i], source, outcome.output);
    }
}

Test(model, a_flexible_array_is_as_long_as_its_initialiser) {
    assert_engines_give(
        0,
        "struct { int a; char b, text[]; } padded = {1, 2, \"longer than the padding of any "
        "object\"};\n"
        "struct row { int a, tail[]; } zeros = {1, {2, 0, 0}};\n"
        "__thread struct row own = {1, {2, 3, 4, 5, 6, 7}};\n"
        "struct { int a; struct { int x, y; } pairs[]; } partly = {1, {{2}, {3}}};\n"
        "int main() { assert(padded.text[36] == 't' && !zeros.tail[2] && own.tail[5] == 7);\n"
        " assert(!partly.pairs[1].y); }",
        "");
    assert_engines_give(1, "struct { int a, tail[]; } g = {1, {2, 0}}; int main() { g.tail[2]++; }",
                        "");
}

Test(model, a_formula_takes_no_unsigned_value_for_negative) {
    const char *source = "unsigned long x; int main() { x = -1UL; x = 3; }";
    assert_engines_give(0, source, "--ltl '[] (x >= 0)'");
    assert_engines_give(1, source, "--ltl '[] (x < 10)'");
}

Test(model, a_range_of_cases_may_end_beyond_an_int) {
    assert_engines_give(
        0,
        "int main() { unsigned long x = 20; long y = -20;\n"
        " switch (x) { case 10 ... 5000000000: break; case 1: default: abort(); }\n"
        " switch (y) { case -5000000000 ... -10: break; case 5000000000: default: abort(); } }",
        "");
}

Test(model, wide_characters_in_a_format_are_named_as_a_limit) {
    write_program("p.c", "int main() { char b[9]; sprintf(b, \"%ls\", L\"ab\"); assert(b[1]); }");
    Outcome outcome = run_verify("p.c --no-replay");
    assert_status(outcome, 3);
    assert_contains(outcome.output, "the format or variable given to `sprintf`");
}

static unsigned draw(uint64_t *state, unsigned count) {
    *state = hash_combine(*state, count);
    return (unsigned)(*state >> 33) % count;
}

// Most accesses hold the lock of their variable, so that a program is often correct, or nearly.
static void add_action(Text *text, uint64_t *state, unsigned depth) {
    static const char *const places[] = {"plain", "*pointer"};
    unsigned which = draw(state, 2);
    unsigned kind = draw(state, depth ? 4 : 12);
    if (kind < 3) {
        text_add(text, kind == 0 ? "seen += flag; " : kind == 1 ? "flag = seen + 1; " : "flag++; ");
        return;
    }
    unsigned lock = draw(state, 14) ? which : 1 - which;
    const char *access = arena_printf(
        text->arena, draw(state, 2) ? "seen += %s; " : "%s += seen + 1; ", places[which]);
    if (kind == 4) {
        text_printf(text, "if (!pthread_mutex_trylock(&lock%u)) { %s", lock, access);
    } else if (kind == 5) {
        text_add(text,
                 draw(state, 2) ? "sem_post(&tokens); " : "if (flag) { sem_wait(&tokens); } ");
        return;
    } else {
        text_printf(text, "{ pthread_mutex_lock(&lock%u); %s", lock, access);
    }
    if (kind == 6 && !depth) {
        add_action(text, state, depth + 1);
    }
    text_printf(text, "pthread_mutex_unlock(&lock%u); } ", lock);
}

static const char *generate_program(uint64_t state) {
    Text text = {.arena = test_arena()};
    text_add(
        &text,
        "#include <assert.h>\n#include <pthread.h>\n#include <semaphore.h>\n#include <stdlib.h>\n"
        "pthread_mutex_t lock0, lock1;\nsem_t tokens;\nint plain, *pointer;\n_Atomic int flag;\n");
    for (int thread = 0; thread < 3; thread++) {
        text_printf(&text, "void *work%d(void *unused) {\nint seen = 0;\n", thread);
        for (unsigned left = 1 + draw(&state, 3); left; left--) {
            add_action(&text, &state, 0);
            text_add(&text, "\n");
        }
        text_add(&text, "return unused;\n}\n");
    }
    text_printf(&text,
                "int main(void) {\npthread_t one, two;\npointer = calloc(1, sizeof *pointer);\n"
                "sem_init(&tokens, 0, 1);\npthread_create(&one, 0, work1, "
                "0);\npthread_create(&two, 0, work2, 0);\n"
                "work0(0);\npthread_join(one, 0);\npthread_join(two, 0);\n"
                "assert(plain + *pointer + flag != %u);\nreturn 0;\n}\n",
                2 + draw(&state, 8));
    return text_string(&text);
}

Test(model, reduction_changes_no_verdict_of_generated_programs) {
    unsigned long first = setting("HEDDLE_MODEL_SEED", 1);
    unsigned verdicts[2] = {0};
    for (unsigned long seed = first; seed < first + setting("HEDDLE_MODEL_COUNT", 12); seed++) {
        write_file("random.c", generate_program(seed));
        Outcome reduced = run_verify("random.c --no-replay");
        Outcome plain = run_verify("random.c --no-replay --no-reduce");
        cr_assert(reduced.status <= 1 && plain.status == reduced.status &&
                      (strstr(plain.output, "there may be more") ||
                       same_string(rules_found(plain.output), rules_found(reduced.output))),
                  "seed %lu: `%s`, but unreduced `%s`:\n%s%s", seed, rules_found(reduced.output),
                  rules_found(plain.output), read_file("random.c"), reduced.errors);
        verdicts[reduced.status]++;
    }
    cr_assert(verdicts[0] && verdicts[1], "the programs are all alike");
}
