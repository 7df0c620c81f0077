// `heddle check` reports what the cases mark, and nothing else.
#include "base/path.h"
#include "base/text.h"
#include "tests/support/support.h"

SCRATCH_SUITE(check);

enum {
    MOST_LINES = 256
};

static const char *const rules[] = {"data-race", "deadlock", "lock-misuse"};

// A bit for each rule, by line.
typedef struct {
    unsigned rules[MOST_LINES];
} Marks;

static Marks marks_in(const char *source) {
    Marks marks = {0};
    char *rest = arena_strdup(test_arena(), source);
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        cr_assert_lt(number, MOST_LINES);
        for (size_t i = 0; i < COUNT_OF(rules); i++) {
            bool is_marked = strstr(line, arena_printf(test_arena(), "// expect: %s", rules[i]));
            marks.rules[number] |= (unsigned)is_marked << i;
        }
    }
    return marks;
}

static void mark_locations(Marks *marks, json_object *locations, unsigned rule) {
    for (size_t i = 0; locations && i < json_object_array_length(locations); i++) {
        json_object *location = json_object_array_get_idx(locations, i);
        int line = json_object_get_int(json_at(location, "physicalLocation.region.startLine"));
        cr_assert_lt(line, MOST_LINES);
        marks->rules[line] |= rule;
    }
}

// Any rule that is not listed has a bit that no mark has.
static unsigned bit_of_rule(const char *name) {
    size_t i = 0;
    while (i < COUNT_OF(rules) && !same_string(name, rules[i])) {
        i++;
    }
    return 1U << i;
}

// `shown` gets the lines at which findings are shown, and `touched` all that they point to.
static void run_case(const char *path, Marks *shown, Marks *touched) {
    Outcome outcome = run_heddle("check", "--format", "sarif", path);
    cr_assert_leq(outcome.status, 1, "%s: %s", path, outcome.errors);
    json_object *results = json_at(parse_json(outcome.output), "runs.0.results");
    cr_assert_eq(outcome.status, json_object_array_length(results) > 0, "%s", path);
    for (size_t i = 0; i < json_object_array_length(results); i++) {
        json_object *result = json_object_array_get_idx(results, i);
        unsigned rule = bit_of_rule(json_text_at(result, "ruleId"));
        mark_locations(shown, json_at(result, "locations"), rule);
        mark_locations(touched, json_at(result, "locations"), rule);
        mark_locations(touched, json_at(result, "relatedLocations"), rule);
    }
}

static void assert_reported_as_marked(const char *path) {
    Marks marked = marks_in(read_file(path));
    Marks shown = {0};
    Marks touched = {0};
    run_case(path, &shown, &touched);
    for (int line = 1; line < MOST_LINES; line++) {
        cr_expect_eq(shown.rules[line] & ~marked.rules[line], 0, "%s:%d: false alarm", path, line);
        cr_expect_eq(marked.rules[line] & ~touched.rules[line], 0, "%s:%d: missed", path, line);
    }
}

static const char *check_case(const char *name) {
    return project_path(path_join(test_arena(), "tests/cases", name));
}

Test(check, reports_the_marked_lines_of_each_idiom) {
    StringVec cases = project_files("tests/cases/check", ".c");
    cr_assert_gt(cases.count, 0);
    vec_each(path, &cases) {
        assert_reported_as_marked(*path);
    }
}

Test(check, reports_races_and_deadlocks_and_passes_correct_programs) {
    StringVec cases = project_files("tests/cases/threads", ".c");
    cr_assert_gt(cases.count, 0);
    vec_each(path, &cases) {
        const char *source = read_file(*path);
        if (!strstr(source, "expect:") || strstr(source, "expect: data-race") ||
            strstr(source, "expect: deadlock")) {
            assert_reported_as_marked(*path);
        }
    }
}

Test(check, names_the_guard_that_an_access_lacks) {
    Outcome outcome = run_heddle("check", check_case("threads/drop_counter.c"));
    assert_status(outcome, 1);
    assert_contains(outcome.output, "`r->dropped` is guarded by `r->mtx` at 2 of 3 accesses");
    assert_contains(outcome.output, "called from producer");
}

Test(check, names_the_locks_of_a_cycle_and_draws_them) {
    Outcome outcome = run_heddle("check", "--graphs", "g", check_case("threads/abba_transfer.c"));
    assert_status(outcome, 1);
    assert_contains(outcome.output, "`purchase` locks `shop.lock` while it holds `buyer.lock`");
    assert_contains(outcome.output, "`refund` locks `buyer.lock` while it holds `shop.lock`");
    assert_contains(read_file("g/lock-order.dot"), "buyer.lock");
}

Test(check, draws_heap_locks_by_how_they_are_taken) {
    write_file("main.c", "#include <pthread.h>\n"
                         "#include <stdlib.h>\n"
                         "static pthread_mutex_t *input, *output, spare;\n"
                         "static pthread_mutex_t *make(void) { return calloc(1, sizeof spare); }\n"
                         "static void take(pthread_mutex_t *m) { pthread_mutex_lock(m); }\n"
                         "int main(void) { input = make(); output = make();\n"
                         "    take(input);\n"
                         "    take(output);\n"
                         "    pthread_mutex_unlock(output); pthread_mutex_unlock(input);\n"
                         "    take(&spare); return pthread_mutex_unlock(&spare); }\n");
    assert_status(run_heddle("check", "--graphs", "g", "main.c"), 0);
    const char *picture = read_file("g/lock-order.dot");
    assert_contains(picture, "take(input)\\nmain.c:7");
    assert_contains(picture, "take(output)\\nmain.c:8");
    assert_contains(picture, "label=\" main.c:8 \"");
    assert_contains(picture, "1 lock on no drawn edge");
}

Test(check, draws_only_the_chain_of_many_nested_locks) {
    write_file("main.c", "#include <pthread.h>\n"
                         "#define EACH(do) do(a) do(b) do(c) do(d) do(e) do(f) do(g) do(h)\n"
                         "#define DECLARE(m) static pthread_mutex_t m;\n"
                         "#define LOCK(m) pthread_mutex_lock(&m);\n"
                         "#define UNLOCK(m) pthread_mutex_unlock(&m);\n"
                         "EACH(DECLARE)\n"
                         "int main(void) { EACH(LOCK) EACH(UNLOCK) return 0; }\n");
    assert_status(run_heddle("check", "--graphs", "g", "main.c"), 0);
    assert_contains(read_file("g/lock-order.dot"), "21 edges that a drawn path implies");
}

Test(check, keeps_the_doubtful_for_all) {
    const char *path = check_case("check/library.c");
    assert_lacks(run_heddle("check", path).output, "`counter->verbose`");
    assert_contains(run_heddle("check", "--all", path).output, "note: `counter->verbose`");
}

Test(check, follows_locks_across_files_whatever_the_number_of_workers) {
    write_file("guard.c", "#include <pthread.h>\n"
                          "static pthread_mutex_t lock;\n"
                          "void enter(void) { pthread_mutex_lock(&lock); }\n"
                          "void leave(void) { pthread_mutex_unlock(&lock); }\n");
    write_file("main.c",
               "#include <pthread.h>\n"
               "void enter(void), leave(void);\n"
               "int inside, outside;\n"
               "void *run(void *a) { enter(); inside++; leave(); outside++; return a; }\n"
               "int main(void) { pthread_t t; pthread_create(&t, 0, run, 0); run(0); }\n");
    Outcome serial = run_heddle("check", "-j1", ".");
    assert_status(serial, 1);
    assert_contains(serial.output, "warning: `outside`");
    assert_lacks(serial.output, "warning: `inside`");
    cr_assert_str_eq(run_heddle("check", "-j4", ".").output, serial.output);
    const char *dumps = run_heddle("check", "--dump=all", "-j1", ".").output;
    assert_contains(dumps, "enters leave() holding {lock}");
    cr_assert_str_eq(run_heddle("check", "--dump=all", "-j4", ".").output, dumps);
}

Test(check, says_when_a_thread_can_not_be_followed) {
    write_file("main.c", "#include <pthread.h>\n"
                         "void *(*plugin(void))(void *);\n"
                         "int main(void) { pthread_t t; pthread_create(&t, 0, plugin(), 0); }\n");
    Outcome outcome = run_heddle("check", "--format", "sarif", "main.c");
    assert_contains(outcome.output, "the function that this thread runs is not known");
}

Test(check, refuses_an_unknown_dump) {
    Outcome outcome = run_heddle("check", "--dump=ir,locks", check_case("check/phases.c"));
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "no stage 'locks'");
    assert_contains(outcome.errors, "locksets");
}

Test(check, reports_one_function_that_lacks_one_lock_once) {
    write_file("main.c", "#include <pthread.h>\n"
                         "pthread_mutex_t lock;\n"
                         "int gets, sets, hits;\n"
                         "void *run(void *a) { pthread_mutex_lock(&lock);\n"
                         "  gets++; sets++; hits++;\n"
                         "  gets++; sets++; hits++;\n"
                         "  pthread_mutex_unlock(&lock); return a; }\n"
                         "int main(void) { pthread_t t; pthread_create(&t, 0, run, 0);\n"
                         "  return gets + sets + hits; }\n");
    Outcome outcome = run_heddle("check", "main.c");
    assert_contains(outcome.output, "; the same goes for `sets` and `hits`");
    assert_contains(outcome.output, "1 candidate ");
}

Test(check, keeps_static_variables_of_one_name_apart) {
    write_file("main.c",
               "#include <pthread.h>\n"
               "int next_id(void) { static int count; return count++; }\n"
               "int next_port(void) { static int count; return count++; }\n"
               "void *run(void *a) { next_id(); next_port(); return a; }\n"
               "int main(void) { pthread_t t; pthread_create(&t, 0, run, 0); run(0); }\n");
    Outcome outcome = run_heddle("check", "--format", "sarif", "main.c");
    json_object *log = parse_json(outcome.output);
    cr_assert_not_null(json_at(log, "runs.0.results.1"));
    cr_assert_not(json_object_equal(json_at(log, "runs.0.results.0.partialFingerprints"),
                                    json_at(log, "runs.0.results.1.partialFingerprints")));
}

Test(check, takes_an_unset_pointer_to_be_any_lock) {
    write_file("main.c",
               "#include <pthread.h>\n"
               "pthread_mutex_t a, b;\n"
               "void both(pthread_mutex_t *first, pthread_mutex_t *second) {\n"
               "  pthread_mutex_lock(first); pthread_mutex_lock(second);\n"
               "  pthread_mutex_unlock(second); pthread_mutex_unlock(first); }\n"
               "void *run(void *arg) { both(&a, &b); return arg; }\n"
               "int main(void) { pthread_t t; pthread_create(&t, 0, run, 0);\n"
               "  pthread_mutex_t *unset; pthread_mutex_lock(unset); pthread_mutex_lock(&a); }\n");
    assert_contains(run_heddle("check", "main.c").output, "locks `a` while it holds `unset`");
}

Test(check, says_when_a_chain_of_locks_is_too_long) {
    Text source = {.arena = test_arena()};
    text_add(&source, "#include <pthread.h>\npthread_mutex_t m[8];\nvoid *run(void *a) {\n");
    for (int i = 0; i < 8; i++) {
        text_printf(&source,
                    "pthread_mutex_lock(&m[%d]); pthread_mutex_lock(&m[%d]);\n"
                    "pthread_mutex_unlock(&m[%d]); pthread_mutex_unlock(&m[%d]);\n",
                    i, (i + 1) % 8, (i + 1) % 8, i);
    }
    text_add(&source, "return a; }\n"
                      "int main(void) { pthread_t t; for (;;) pthread_create(&t, 0, run, 0); }\n");
    write_file("main.c", text_string(&source));
    assert_contains(run_heddle("check", "main.c").errors, "cycles of more than 6 locks");
}

Test(check, takes_a_lock_to_be_held_before_its_unlock) {
    write_file(
        "main.c",
        "#include <pthread.h>\n"
        "#include <setjmp.h>\n"
        "pthread_mutex_t lock; jmp_buf rescue; int failures;\n"
        "void *run(void *a) {\n"
        "  pthread_mutex_lock(&lock); failures = 0; pthread_mutex_unlock(&lock); return a; }\n"
        "void attempt(void) { pthread_mutex_lock(&lock); longjmp(rescue, 1); }\n"
        "int main(void) { pthread_t t; pthread_create(&t, 0, run, 0);\n"
        "  if (!setjmp(rescue)) attempt();\n"
        "  failures++; pthread_mutex_unlock(&lock); }\n");
    assert_lacks(run_heddle("check", "main.c").output, "[data-race");
}

Test(check, finds_misused_locks_in_functions_that_main_never_calls) {
    write_file("store.c", "#include <pthread.h>\n"
                          "static pthread_mutex_t lock;\n"
                          "static void enter(pthread_mutex_t *m) { pthread_mutex_lock(m); }\n"
                          "static void leave(pthread_mutex_t *m) { pthread_mutex_unlock(m); }\n"
                          "int open_store(void) { return 0; }\n"
                          "int get(int key) { enter(&lock); if (key < 0) return -1;\n"
                          "    leave(&lock); return 0; }\n"
                          "int put(int key) { if (key < 0) { leave(&lock); return -1; }\n"
                          "    enter(&lock); leave(&lock); return 0; }\n");
    write_file("example.c", "int open_store(void);\nint main(void) { return open_store(); }\n");
    Outcome outcome = run_heddle("check", ".");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "warning: `get` can return with `lock` still locked");
    assert_contains(outcome.output, "warning: `put` unlocks `lock` without holding it");
}

Test(check, shows_a_cycle_outside_the_wrapper_and_joins_known_and_unknown_objects) {
    write_file("pipe.c", "#include <pthread.h>\n"
                         "#include <stdlib.h>\n"
                         "struct job { pthread_mutex_t lock; };\n"
                         "static pthread_mutex_t list;\n"
                         "static struct job *latest;\n"
                         "static void enter(pthread_mutex_t *m) { pthread_mutex_lock(m); }\n"
                         "void create(void) { enter(&list); latest = calloc(1, sizeof *latest);\n"
                         "    pthread_mutex_unlock(&list); }\n"
                         "void cancel(void) { enter(&list);\n"
                         "    pthread_mutex_lock(&latest->lock);\n"
                         "    pthread_mutex_unlock(&latest->lock); pthread_mutex_unlock(&list); }\n"
                         "void submit(struct job *job) { pthread_mutex_lock(&job->lock);\n"
                         "    enter(&list);\n"
                         "    pthread_mutex_unlock(&list); pthread_mutex_unlock(&job->lock); }\n");
    Outcome outcome = run_heddle("check", "pipe.c");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "pipe.c:13:5: note: thread caller waits to lock `list`");
}

Test(check, follows_unreached_code_into_large_functions_that_unlock) {
    write_file("store.c",
               "#include <pthread.h>\n"
               "#define WORK n++; n++; n++; n++; n++; n++; n++; n++; n++; n++; n++; n++; n++;\n"
               "static pthread_mutex_t lock;\n"
               "static int n;\n"
               "static void work(void) { WORK }\n"
               "static void finish(void) { WORK pthread_mutex_unlock(&lock); }\n"
               "int open_store(void) { pthread_mutex_lock(&lock); work(); finish(); return 0; }\n"
               "int put(int key) { pthread_mutex_lock(&lock); if (key) { finish(); return -1; }\n"
               "    pthread_mutex_unlock(&lock); return 0; }\n"
               "int get(int key) { pthread_mutex_lock(&lock); if (key) { work(); return -1; }\n"
               "    pthread_mutex_unlock(&lock); return 0; }\n");
    write_file("example.c", "int open_store(void);\nint main(void) { return open_store(); }\n");
    Outcome outcome = run_heddle("check", ".");
    assert_contains(outcome.output, "warning: `get` can return with `lock` still locked");
    assert_lacks(outcome.output, "`put`");
}
