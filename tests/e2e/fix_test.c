// `heddle fix`.
#include <stdio.h>
#include <sys/stat.h>

#include "base/text.h"
#include "core/patch.h"
#include "tests/support/programs.h"

SCRATCH_SUITE(fix);

#define TWO_THREADS "int main() { GO(t, work, 0); work(0); JOIN(t); }"

// The diff must be what --apply writes, and the result must be free of faults.
static void assert_repaired(const char *file, const char *title) {
    write_file("copy/heddle.h", "");
    write_file(arena_printf(test_arena(), "copy/%s", file), read_file(file));
    Outcome outcome = run_heddle("fix", "--apply", "--runs=4", file);
    assert_status(outcome, 1);
    assert_contains(outcome.output, title);
    write_file("fix.diff", outcome.output);
    assert_status(run_command("patch", "--binary", "-p1", "-d", "copy", "-i", "../fix.diff"), 0);
    cr_assert_str_eq(read_file(file), read_file(arena_printf(test_arena(), "copy/%s", file)));
    assert_status(run_heddle("explore", "--runs=300", file), 0);
}

static void assert_cases_repaired(const char *const rows[][2], size_t count) {
    for (size_t i = 0; i < (IS_SANITIZED ? 2 : count); i++) {
        assert_repaired(copy_in(arena_printf(test_arena(), "tests/cases/threads/%s.c", rows[i][0])),
                        rows[i][1]);
    }
}

Test(fix, races_are_repaired) {
    static const char *const rows[][2] = {
        {"drop_counter", "widen the critical section"},
        {"stripe_wrong_lock", "add a mutex"},
        {"rdlock_write", "+    RT_WRLOCK(t);"},
        {"private_mutex", "make `total_lock` static"},
        {"log_gmtime", "gmtime_r(&when, &tm_buffer)"},
        {"sleep_hides_race", "+_Atomic int last_error"},
    };
    assert_cases_repaired(rows, COUNT_OF(rows));
}

Test(fix, other_faults_are_repaired) {
    static const char *const rows[][2] = {
        {"leak_on_enomem", "on each way out"},
        {"stop_lost_wakeup", "under its mutex"},
        {"abba_transfer", "order of their addresses"},
        {"locked_check_then_act", "add a mutex in `book`"},
    };
    assert_cases_repaired(rows, COUNT_OF(rows));
}

Test(fix, faults_of_order_are_repaired) {
    static const char *const rows[][2] = {
        {"examples/rules/order-violation.c", "+    journal = stderr; // The worker may"},
        {"examples/rules/use-after-free.c",
         "+    int result = pthread_join(thread, NULL);\n     free("},
        {"tests/cases/runtime/last_waker_ends.c",
         "done = 1;\n+    pthread_cond_broadcast(&changed);"},
        {"tests/cases/runtime/signal_before_wait.c", "+    while (finished_signals == 0) {"},
    };
    for (size_t i = 0; i < (IS_SANITIZED ? 2 : COUNT_OF(rows)); i++) {
        assert_repaired(copy_in(rows[i][0]), rows[i][1]);
    }
}

Test(fix, a_cause_is_repaired_and_not_its_symptom) {
    static const char *const rows[][2] = {
        {"int x;\nvoid *work(void *a) {\n pthread_mutex_trylock(&m);\n x++;\n UNLOCK(&m);\n return "
         "a;\n}\n" TWO_THREADS,
         "+ pthread_mutex_lock(&m);"},
        {"void *work(void *a) {\n return (void *)(long)*(int *)a;\n}\nint main() {\n pthread_t "
         "t[2];\n"
         " for (int i = 0; i < 2; i++)\n  pthread_create(&t[i], 0, work, &i);\n JOIN(t[0]);\n "
         "JOIN(t[1]);\n}",
         "work, (void *)(long)i);"},
        {"void *work(void *a) {\n char s[] = \"a b\";\n strtok(s, \" \");\n return strtok(0, \" "
         "\") ? a : 0;\n}\n" TWO_THREADS,
         "strtok_r(0, \" \", &next_token)"},
        {"int x;\nvoid *work(void *a) {\n LOCK(&m);\n if (x++) {\n  UNLOCK(&m);\n }\n "
         "UNLOCK(&m);\n return a;\n}\n" TWO_THREADS,
         "release `m` only once"},
        {"int up;\npthread_cond_t rose;\nvoid *work(void *a) {\n LOCK(&m);\n up = 1;\n "
         "pthread_cond_signal(&rose);\n UNLOCK(&m);\n return a;\n}\n"
         "int main() {\n GO(t, work, 0);\n LOCK(&m);\n pthread_cond_wait(&rose, &m);\n "
         "UNLOCK(&m);\n JOIN(t);\n}",
         "+ while (!up) {"},
        // With an atomic, the lock could still be freed while it is held.
        {"struct pool { pthread_mutex_t lock; int alive; };\nvoid *work(void *a) {\n struct pool "
         "*p = a;\n"
         " LOCK(&p->lock);\n p->alive--;\n UNLOCK(&p->lock);\n return 0;\n}\n"
         "void end(struct pool *own) {\n while (own->alive)\n  usleep(1);\n free(own);\n}\n"
         "int main() {\n struct pool *p = calloc(1, sizeof *p);\n p->alive = 1;\n GO(t, work, "
         "p);\n end(p);\n JOIN(t);\n}",
         "+ LOCK(&own->lock);\n+ while (own->alive) {"},
        // An earlier join would pass every check.
        {"int *refs;\nvoid *work(void *a) {\n if (--*refs == 0)\n  free(refs);\n return a;\n}\n"
         "int main() {\n pthread_t t;\n refs = malloc(4);\n *refs = 2;\n pthread_create(&t, 0, "
         "work, 0);\n work(0);\n pthread_join(t, 0);\n}",
         "Repair: add a mutex"},
    };
    for (size_t i = 0; i < (IS_SANITIZED ? 2 : COUNT_OF(rows)); i++) {
        write_program("p.c", rows[i][0]);
        assert_repaired("p.c", rows[i][1]);
    }
}

Test(fix, a_variable_is_repaired_in_every_file_and_use) {
    write_file("shared.h", "extern int other, hits;\nextern int left;\n");
    write_file(
        "take.c",
        "#include \"shared.h\"\nint hits, other;\nint left = 1;\n"
        "void take(int resets) {\n if (left > 0)\n  left--;\n}\nvoid count(void) { hits++; }\n"
        "void reset(void) {\n left = 1;\n}\n");
    write_program("p.c", "#include \"shared.h\"\nvoid take(int), count(void), reset(void);\n"
                         "void *work(void *a) {\n count();\n take(0);\n if "
                         "(getenv(\"NEVER_SET\"))\n  reset();\n return a;\n}\n"
                         "int main() {\n GO(t, work, 0);\n count();\n left = 0;\n JOIN(t);\n}");
    assert_contains(run_heddle("fix", "p.c", "take.c", "--runs=2", "--apply").output,
                    "repairs for 2 of 2");
    assert_contains(read_file("shared.h"), "extern int other;\nextern _Atomic int hits;\n");
    assert_contains(read_file("shared.h"), "extern pthread_mutex_t left_lock;\n");
    assert_contains(read_file("take.c"), "_Atomic int hits;\nint other;\n");
    assert_contains(read_file("take.c"), " pthread_mutex_lock(&left_lock);\n left = 1;\n");
    assert_status(run_heddle("check", "p.c", "take.c"), 0);
}

Test(fix, the_code_s_own_lock_and_style_are_kept) {
    write_program(
        "p.c",
        "#define HOLD_LOCK(b) LOCK(&(b)->lock)\r\n#define DROP_UNLOCK(b) UNLOCK(&(b)->lock)\r\n"
        "struct box { pthread_mutex_t lock; int *top; } one; // caf\xe9\r\n"
        "static int *peek(struct box *own) {\r\n\treturn own->top;\r\n}\r\n"
        "void *work(void *a) {\r\n\tstruct box *b = &one;\r\n\tHOLD_LOCK(b);\r\n"
        "\tb->top = a;\r\n\tDROP_UNLOCK(b);\r\n\treturn a;\r\n}\r\n"
        "int main() { GO(t, work, 0); peek(&one); JOIN(t); }");
    assert_status(run_command("sed", "-i", "1s/$/\r/", "p.c"), 0);
    chmod("p.c", 0640);
    assert_repaired("p.c", "which guards the other uses");
    assert_contains(read_file("p.c"), "\tHOLD_LOCK(own);\r\n\tint *result = own->top;\r\n"
                                      "\tDROP_UNLOCK(own);\r\n\treturn result;\r\n");
    assert_contains(read_file("p.c"), "caf\xe9");
    struct stat status;
    cr_assert(stat("p.c", &status) == 0 && (status.st_mode & ALLPERMS) == 0640);
}

Test(fix, a_repair_that_would_deadlock_is_rejected) {
    write_program("p.c", "int total;\nvoid *work(void *a) {\n LOCK(&n);\n LOCK(&m);\n total++;\n"
                         " UNLOCK(&m);\n UNLOCK(&n);\n return a;\n}\n"
                         "int step(void) {\n LOCK(&n);\n UNLOCK(&n);\n return 2;\n}\n"
                         "int main() {\n GO(t, work, 0);\n total += step();\n JOIN(t);\n}");
    const char *before = read_file("p.c");
    Outcome outcome = run_heddle("fix", "p.c", "--runs=4");
    assert_contains(
        outcome.errors,
        "tried to take `m`, which guards the other uses, but it adds a fault: deadlock");
    assert_lacks(outcome.output, "+ LOCK(&m)");
    assert_contains(outcome.output, "Repair: make `total` atomic");
    cr_assert_str_eq(read_file("p.c"), before);
}

Test(fix, an_atomic_does_not_hide_a_check_and_its_act) {
    write_program("p.c", "int left = 1;\nvoid *work(void *a) {\n if (left > 0)\n  left--;\n return "
                         "a;\n}\n" TWO_THREADS);
    Outcome outcome = run_heddle("fix", "p.c", "--runs=4", "--format=sarif");
    json_object *fix = json_at(confirmed_results(outcome.output), "0.fixes.0");
    assert_contains(json_text_at(fix, "description.text"), "add a mutex");
    assert_contains(json_text_at(fix, "properties.checks"), "`verify` proves the program");
    json_object *lock = json_at(fix, "artifactChanges.0.replacements.1");
    cr_assert_str_eq(json_text_at(lock, "insertedContent.text"),
                     " pthread_mutex_lock(&left_lock);\n");
    cr_assert_eq(json_object_get_int(json_at(lock, "deletedRegion.endLine")), 4);
    cr_assert_eq(json_object_get_int(json_at(lock, "deletedRegion.endColumn")), 1);
    write_file("fixes.sarif", outcome.output);
    assert_contains(run_heddle("report", "fixes.sarif").output, "Repair:  add a mutex");
    outcome = run_heddle("report", "fixes.sarif", "--format=sarif");
    cr_assert(json_object_equal(fix, json_at(confirmed_results(outcome.output), "0.fixes.0")));
}

// No run of these would show that the bug is still there.
Test(fix, uses_that_belong_together_are_not_guarded_apart) {
    static const char *const rows[][2] = {
        {"void *work(void *a) {\n int t = x;\n usleep(1);\n x = t + 1;\n return a;\n}",
         "No safe repair"},
        {"void *work(void *a) {\n while (x < 1) {\n LOCK(&m);\n x++;\n UNLOCK(&m);\n }\n return "
         "a;\n}",
         "No safe repair"},
        {"int get(void) { return x; }\nvoid set(int v) { x = v; }\nvoid *work(void *a) {\n "
         "set(get() + 1);\n return a;\n}",
         "_lock);\n  set(get() + 1);\n+"},
        {"int draw(void) {\n x++;\n return x;\n}\nvoid *work(void *a) { draw(); return a; }",
         "  x++;\n- return x;\n+ int result = x;"},
        {"void *work(void *a) {\n LOCK(&m);\n int t = x;\n UNLOCK(&m);\n usleep(1);\n x = t + 1;\n "
         "return a;\n}",
         "No safe repair"},
        {"int get(void) { return x; }\nvoid set(int v) { x = v; }\nint ask(void) { return get(); "
         "}\n"
         "void tell(int v) { set(v); }\nvoid *work(void *a) {\n tell(ask() + 1);\n return a;\n}",
         "No safe repair"},
        {"int draw(void) {\n static int last;\n last++;\n return y, last;\n}\nvoid *work(void *a) "
         "{ draw(); return a; }",
         "+ int result = (y, last);"},
        {"#define RAISE(v) ((v) = (v) + 1)\nvoid *work(void *a) {\n RAISE(x);\n return a;\n}",
         "Repair: add a mutex"},
        {"void *work(void *a) {\n pthread_mutex_t own;\n pthread_mutex_init(&own, 0);\n "
         "LOCK(&own);\n"
         " int t = x;\n x = t + 1;\n UNLOCK(&own);\n return a;\n}",
         "Repair: add a mutex"},
        {"void *work(void *a) {\n x = 1;\n y = 2;\n return a;\n}", "  x = 1;\n  y = 2;\n+"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_program("p.c",
                      arena_printf(test_arena(), "int x;\nint y;\n%s\n" TWO_THREADS, rows[i][0]));
        assert_contains(run_heddle("fix", "p.c", "--runs=2").output, rows[i][1]);
    }
}

// Each edit would pass every check.
Test(fix, what_the_program_means_is_kept) {
    static const char *const rows[][2] = {
        {"int state;\nvoid *work(void *a) {\n int seen = state;\n return seen == 7 ? 0 : a;\n}\n"
         "int main() {\n pthread_t t;\n pthread_create(&t, 0, work, 0);\n state = 7;\n "
         "pthread_join(t, 0);\n}",
         "before the thread starts"},
        {"int over;\nvoid *work(void *a) {\n over = 1;\n return a;\n}\n"
         "int main() {\n pthread_t t;\n pthread_create(&t, 0, work, 0);\n usleep(9);\n if "
         "(!over)\n  return 2;\n pthread_join(t, 0);\n}",
         "wait for the thread"},
        {"void *work(void *a) {\n return *(double *)a > 0 ? a : 0;\n}\nint main() {\n pthread_t "
         "t;\n"
         " for (double x = 0.5; x < 1; x++)\n  pthread_create(&t, 0, work, &x);\n JOIN(t);\n}",
         "not its address"},
        {"int total;\nvoid *work(void *a) {\n LOCK(&m);\n total++;\n UNLOCK(&m);\n return a;\n}\n"
         "int main() {\n char c;\n GO(t, work, 0);\n total += read(0, &c, 1);\n JOIN(t);\n}",
         "Repair: take"},
        {"int port, *url;\nint *make(void) { return port ? &port : 0; }\nvoid *work(void *a) {\n "
         "return (void *)(long)*url;\n}\n"
         "int main() {\n pthread_t t;\n pthread_create(&t, 0, work, 0);\n port = 80;\n url = "
         "make();\n JOIN(t);\n}",
         "before the thread starts"},
        {"#include <time.h>\nstruct note { struct tm *when; };\nstruct note stamp(void) {\n time_t "
         "now = 0;\n"
         " struct note own = {.when = gmtime(&now)};\n return own;\n}\nvoid *work(void *a) { "
         "stamp(); return a; }\n" TWO_THREADS,
         "gmtime_r"},
    };
    for (size_t i = 0; i < (IS_SANITIZED ? 1 : COUNT_OF(rows)); i++) {
        write_program("p.c", rows[i][0]);
        Outcome outcome = run_heddle("fix", "p.c", "--runs=2");
        assert_status(outcome, 1);
        assert_lacks(outcome.output, rows[i][1]);
    }
}

Test(fix, it_says_when_there_is_nothing_to_offer) {
    Outcome outcome = run_heddle("fix", "--runs=4", copy_in("tests/cases/threads/abba_callback.c"));
    assert_status(outcome, 1);
    assert_contains(outcome.output, "No safe repair");
    outcome = run_heddle("fix", "--runs=4", copy_in("tests/cases/threads/ok_gate_lock.c"));
    assert_status(outcome, 0);
    assert_contains(outcome.output, "nothing to repair");
    outcome = run_heddle("fix", "--exec", "true");
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "name the SOURCES");
}

Test(fix, nothing_is_applied_if_a_file_has_changed) {
    OriginalVec originals = {(Original[]){{"a.c", {"one\n", 4}}, {"b.c", {"two\n", 4}}}, 2};
    EditVec edits = {(Edit[]){{{"a.c"}, 0, 3, "1"}, {{"b.c"}, 0, 3, "2"}}, 2};
    Error error;
    write_file("a.c", "one\n");
    write_file("b.c", "too\n");
    cr_assert(!edits_save(test_arena(), &originals, &edits, &error));
    assert_contains(error.message, "b.c has changed");
    cr_assert_str_eq(read_file("a.c"), "one\n");
    cr_assert_str_eq(run_command("ls", "-A").output, "a.c\nb.c\n");
}
