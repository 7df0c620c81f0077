// The static rules beyond races and deadlocks, with their help, and the ways to steer `check`.
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "core/rule.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(rules);

// "RULE:LINE" for each finding, in order, with a space after each.
static const char *findings_in(Outcome outcome, bool with_races) {
    json_object *results = json_at(parse_json(outcome.output), "runs.0.results");
    StringVec found = {0};
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_object_array_get_idx(results, i);
        const char *rule = json_text_at(result, "ruleId");
        if (with_races || (!same_string(rule, "data-race") && !same_string(rule, "deadlock"))) {
            vec_push(test_arena(), &found,
                     arena_printf(
                         test_arena(), "%s:%s ", rule,
                         json_text_at(result, "locations.0.physicalLocation.region.startLine")));
        }
    }
    vec_sort(&found, compare_strings);
    return strings_join(test_arena(), &found, "");
}

static const char *check(const char *path) {
    Outcome outcome = run_heddle("check", "--format=sarif", path);
    cr_assert_leq(outcome.status, 1, "%s", outcome.errors);
    return findings_in(outcome, true);
}

static const char *marks_in(const char *path) {
    StringVec marks = {0};
    char *rest = arena_strdup(test_arena(), read_file(path));
    for (unsigned number = 1; rest; number++) {
        const char *mark = strstr(strsep(&rest, "\n"), "// expect: ");
        if (mark) {
            vec_push(test_arena(), &marks,
                     arena_printf(test_arena(), "%s:%u ", mark + strlen("// expect: "), number));
        }
    }
    vec_sort(&marks, compare_strings);
    return strings_join(test_arena(), &marks, "");
}

#define assert_same(found, wanted) \
    cr_expect_str_eq((found), (wanted), "found \"%s\", wanted \"%s\"", (found), (wanted))

Test(rules, report_the_marked_lines_of_each_case) {
    StringVec cases = project_files("tests/cases/rules", ".c");
    vec_each(path, &cases) {
        Outcome outcome = run_heddle("check", "--format=sarif", *path);
        assert_status(outcome, 1);
        assert_lacks(outcome.errors, "warning");
        assert_same(findings_in(outcome, false), marks_in(*path));
    }
}

Test(rules, find_the_faults_of_the_threaded_cases) {
    static const char *const cases[] = {"close_in_use",     "conn_limit",
                                        "leak_on_enomem",   "locked_check_then_act",
                                        "ref_after_unlock", "stop_lost_wakeup"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path =
            project_path(arena_printf(test_arena(), "tests/cases/threads/%s.c", cases[i]));
        const char *found = check(path);
        cr_assert_str_not_empty(found, "%s", path);
        assert_contains(marks_in(path), found);
    }
}

Test(rules, each_example_shows_its_rule_and_each_repair_is_clean) {
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        const char *id = rule_info((Rule)rule)->id;
        const char *stem = project_path(path_join(test_arena(), "examples/rules", id));
        const char *command = rule_is_static((Rule)rule)     ? "check"
                              : rule_is_temporal((Rule)rule) ? "verify"
                                                             : "confirm";
        const char *flag = rule == RULE_LTL               ? "--ltl=[] (stock >= 0)"
                           : rule_is_temporal((Rule)rule) ? "--liveness"
                                                          : NULL;
        Outcome faulty = run_heddle(command, arena_printf(test_arena(), "%s.c", stem), flag);
        assert_status(faulty, 1);
        assert_contains(faulty.output, arena_printf(test_arena(), "[%s, ", id));
        assert_status(run_heddle(command, arena_printf(test_arena(), "%s.fixed.c", stem), flag), 0);

        Outcome help = run_heddle("explain", id);
        assert_status(help, 0);
        assert_contains(help.output, "Example:\n\n    #include <");
        assert_contains(help.output, "\n  + ");
        assert_contains(run_heddle("explain").output, rule_info((Rule)rule)->summary);
    }
    assert_status(run_heddle("explain", "races"), 2);
}

static void write_racers(const char *first, const char *second) {
    write_file("a.c", arena_printf(test_arena(),
                                   "#include <pthread.h>\n"
                                   "static int hits;\n"
                                   "static void *work(void *unused) { hits++; return unused; }\n"
                                   "int main(void) {\n"
                                   "    pthread_t thread;\n"
                                   "    pthread_create(&thread, NULL, work, NULL);\n"
                                   "    %s\n"
                                   "    %s\n"
                                   "    return pthread_join(thread, NULL);\n"
                                   "}\n",
                                   first, second));
}

Test(rules, a_suppression_hides_its_own_line_and_no_other) {
    write_racers("hits = 1; // heddle: ignore[data-race] only a hint", "");
    assert_same(check("a.c"), "");
    assert_status(run_heddle("confirm", "a.c"), 0);
    write_racers("/* heddle: ignore[deadlock, data-race] only a hint */", "hits = 1;");
    assert_same(check("a.c"), "");
    assert_lacks(run_heddle("check", "a.c").errors, "suppression");

    write_racers("hits = 1; // heddle: ignore[data-race] only a hint", "hits = 2;");
    Outcome outcome = run_heddle("check", "a.c");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "a.c:8");
    assert_lacks(outcome.output, "a.c:7");
}

Test(rules, a_suppressed_deadlock_does_not_hide_another_on_the_same_lock) {
    write_file("a.c", "#include <pthread.h>\n"
                      "static pthread_mutex_t m;\n"
                      "int main(void) {\n"
                      "    pthread_mutex_lock(&m);\n"
                      "    pthread_mutex_lock(&m); // heddle: ignore[deadlock] known\n"
                      "    pthread_mutex_lock(&m);\n"
                      "}\n");
    Outcome outcome = run_heddle("check", "a.c");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "a.c:6");
    assert_lacks(outcome.errors, "suppression");
}

Test(rules, a_suppression_that_does_nothing_is_reported) {
    static const char *const idle[][2] = {
        {"hits = 1; // heddle: ignore[deadlock] wrong rule",
         "a.c:7:18: warning: unused suppression"},
        {"hits = 1; // heddle: ignore[data-race]", "give a reason"},
        {"hits = 1; // heddle: ignore[race] why", "there is no rule `race`"},
        {"hits = 1; // heddle: ignore data-race", "write it as"},
        {"hits = *\"// heddle: ignore[data-race] in a string\";", ""},
    };
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        write_racers(idle[i][0], "");
        Outcome outcome = run_heddle("check", "a.c");
        assert_status(outcome, 1);
        assert_contains(outcome.errors, idle[i][1]);
    }
}

Test(rules, heddle_json_names_a_projects_own_primitives) {
    write_file("src/a.c", "#include \"os.h\"\n"
                          "static int gate, guarded, global, bare;\n"
                          "static void work(void *shared) {\n"
                          "    char *own = os_alloc(1);\n"
                          "    *own = 1;\n"
                          "    if (os_try(0, &gate)) { guarded++; os_leave(&gate); }\n"
                          "    os_stop(); global++; os_go();\n"
                          "    bare += STEP;\n"
                          "    ++*(int *)shared;\n"
                          "}\n"
                          "int main(void) {\n"
                          "    static int passed;\n"
                          "    os_start(\"a\", work, &passed);\n"
                          "    os_start(\"b\", work, &passed);\n"
                          "}\n");
    write_file("include/os.h",
               "void *os_alloc(int); int os_try(int, int *); void os_leave(int *);\n"
               "void os_stop(void), os_go(void);\n"
               "void os_start(const char *, void (*)(void *), void *);\n");
    write_file("src/vendor/b.c", "#error not ours\n");
    write_file(
        "heddle.json",
        "{\"version\": 1, \"include\": [\"include\"], \"define\": [\"STEP=1\"],\n"
        " \"exclude\": [\"src/vendor\"], \"functions\": [\n"
        "  {\"name\": \"os_alloc\", \"does\": \"allocate\"},\n"
        "  {\"name\": \"os_try\", \"does\": \"try-lock\", \"lock\": 2, \"success\": \"nonzero\"},\n"
        "  {\"name\": \"os_leave\", \"does\": \"unlock\"},\n"
        "  {\"name\": \"os_stop\", \"does\": \"lock\", \"lock\": \"world\"},\n"
        "  {\"name\": \"os_go\", \"does\": \"unlock\", \"lock\": \"world\"},\n"
        "  {\"name\": \"os_start\", \"does\": \"spawn\", \"function\": 2, \"argument\": 3}]}\n");
    cr_assert_eq(chdir("src"), 0);
    assert_same(check("."), "data-race:8 data-race:9 ");
}

Test(rules, a_mistake_in_heddle_json_is_an_error) {
    static const char *const mistakes[][2] = {
        {"{\"function\": []}", "unknown key \"function\""},
        {"{\"version\": 2}", "reads version 1"},
        {"[]", "must be an object"},
        {"{\"exclude\": \"vendor\"}", "exclude"},
        {"{\"functions\": [{\"name\": \"f\", \"does\": \"locks\"}]}", "not \"locks\""},
        {"{\"functions\": [{\"name\": \"f\", \"does\": \"lock\", \"lock\": 0}]}", "from 1"},
        {"{\"functions\": [{\"name\": \"f\", \"does\": \"free\", \"lock\": 1}]}",
         "unknown key \"lock\""},
        {"{\"functions\": [7]}", "name"},
        {"{", "JSON"},
    };
    write_racers("", "");
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        write_file("heddle.json", mistakes[i][0]);
        Outcome outcome = run_heddle("check", "a.c");
        assert_status(outcome, 2);
        assert_contains(outcome.errors, "heddle.json");
        assert_contains(outcome.errors, mistakes[i][1]);
    }
}

Test(rules, an_annotation_that_names_nothing_is_not_passed) {
    write_file("a.c", "#include <heddle.h>\n"
                      "int hits HEDDLE_GUARDED_BY(misspelt);\n"
                      "int main(void) { return hits; }\n");
    Outcome outcome = run_heddle("check", "a.c");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "`misspelt` is no variable");
    assert_status(run_heddle("cc", "-Wall", "-Werror", "a.c"), 0);
}

static void write_pool(const char *jobs, const char *total, const char *add) {
    write_file("a.c",
               arena_printf(test_arena(),
                            "#include <heddle.h>\n"
                            "#include <pthread.h>\n"
                            "struct pool { pthread_mutex_t lock; int jobs %s; int peeked; };\n"
                            "static pthread_mutex_t big = PTHREAD_MUTEX_INITIALIZER;\n"
                            "static int total %s;\n"
                            "%s static void add(struct pool *p) { p->jobs++; p->peeked++; }\n"
                            "static void *work(void *argument) {\n"
                            "    struct pool *pool = argument;\n"
                            "    pthread_mutex_lock(&pool->lock); add(pool);\n"
                            "    pthread_mutex_unlock(&pool->lock);\n"
                            "    pthread_mutex_lock(&big); total++; pthread_mutex_unlock(&big);\n"
                            "    return pool->peeked ? pool : NULL;\n"
                            "}\n"
                            "int main(void) {\n"
                            "    static struct pool pool;\n"
                            "    pthread_t thread;\n"
                            "    pthread_create(&thread, NULL, work, &pool);\n"
                            "    work(&pool);\n"
                            "    pthread_join(thread, NULL);\n"
                            "    return total;\n"
                            "}\n",
                            jobs, total, add));
}

Test(rules, inferred_guards_hold_once_they_are_written) {
    write_pool("", "", "");
    Outcome outcome = run_heddle("check", "--infer-guards", "a.c");
    assert_status(outcome, 0);
    assert_same(outcome.output, "a.c:3:41: struct pool.jobs: HEDDLE_GUARDED_BY(lock)\n"
                                "a.c:5:12: total: HEDDLE_GUARDED_BY(big)\n"
                                "a.c:6:14: add: HEDDLE_REQUIRES(p->lock)\n");
    write_pool("HEDDLE_GUARDED_BY(lock)", "HEDDLE_GUARDED_BY(big)", "HEDDLE_REQUIRES(p->lock)");
    assert_lacks(check("a.c"), "guard-violation");
    write_pool("HEDDLE_GUARDED_BY(lock)", "HEDDLE_GUARDED_BY(big)", "");
    assert_contains(check("a.c"), "guard-violation:6");
}
