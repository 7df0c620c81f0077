// Each pass, seen through its dump.
#include "analyzer/checks/discipline.h"
#include "analyzer/passes/ranges.h"
#include "analyzer/passes/spellings.h"
#include "base/path.h"
#include "base/text.h"
#include "jobs/check.h"
#include "tests/support/support.h"

SCRATCH_SUITE(passes);

static Project project_of(const char *source, Report *report) {
    write_file("input.c", arena_printf(test_arena(),
                                       "#include <pthread.h>\n#include <stdlib.h>\n"
                                       "#include <string.h>\n%s",
                                       source));
    ProjectRequest request = {0};
    vec_push(test_arena(), &request.paths, "input.c");
    Project project;
    Error error;
    cr_assert(project_load(&request, &project, report, &error), "%s", error.message);
    return project;
}

static const char *dump_of(const char *pass, const char *source) {
    Report report = {test_arena()};
    Project project = project_of(source, &report);
    CheckOptions options = {.workers = 1, .dump = pass, .dump_stream = fopen("dump", "w")};
    Error error;
    cr_assert(job_check(&project, &options, &report, NULL, &error), "%s", error.message);
    cr_assert_eq(fclose(options.dump_stream), 0);
    return read_file("dump");
}

Test(passes, outlines_keep_only_what_another_thread_could_see) {
    const char *dump = dump_of("outlines", "int seen; int main(void) { int n = 2; seen = n + 1; }");
    cr_assert_str_eq(dump, "main\n  line 4: write &seen = 3\n");
}

Test(passes, points_to_keeps_fields_apart) {
    const char *dump = dump_of("points-to", "int a, b, *first; struct { int *x, *y; } pair;\n"
                                            "int main(void) { pair.x = &a; pair.y = &b;"
                                            " first = pair.x; }");
    assert_contains(dump, "first -> {a}\n");
    assert_contains(dump, "pair -> {a, b}\n");
}

Test(passes, only_what_a_thread_is_given_escapes) {
    const char *dump = dump_of("escape", "void *run(void *p) { return *(int **)p; }\n"
                                         "int main(void) { int lent, kept, *p = &lent; pthread_t t;"
                                         " memset(&kept, 0, 4); pthread_create(&t, 0, run, &p); }");
    assert_contains(dump, "lent escapes\n");
    assert_contains(dump, "kept stays in one thread\n");
}

Test(passes, a_wrapper_has_a_lockset_for_each_lock_and_result) {
    const char *dump =
        dump_of("locksets", "pthread_mutex_t a, b;\n"
                            "void give(pthread_mutex_t *m) { pthread_mutex_unlock(m); }\n"
                            "int try(pthread_mutex_t *m) { return !pthread_mutex_trylock(m); }\n"
                            "int main(void) { if (try(&a)) give(&a); give(&b); }");
    assert_contains(dump, "try({a}) leaves {a} or {}\n");
    assert_contains(dump, "give({a}) leaves {released a}\n");
    assert_contains(dump, "main() leaves {released b}\n");
}

Test(passes, a_thread_has_many_instances_only_if_they_overlap) {
    const char *dump = dump_of(
        "threads", "void *serial(void *p) { return p; } void *pooled(void *p) { return p; }\n"
                   "int main(void) { pthread_t t[4];\n"
                   "for (int i = 0; i < 4; i++) { pthread_create(t, 0, serial, 0);"
                   " pthread_join(t[0], 0); }\n"
                   "for (int i = 0; i < 4; i++) pthread_create(&t[i], 0, pooled, 0); }");
    assert_contains(dump, "serial#1: one, from input.c:6\n");
    assert_contains(dump, "pooled#2: many, from input.c:7\n");
}

Test(passes, ownership_follows_constructors_and_queues) {
    const char *dump =
        dump_of("ownership", "struct job { struct job *next; } *head;\n"
                             "struct job *make(void) { return malloc(sizeof *head); }\n"
                             "void put(struct job *j) { j->next = head; head = j; }\n"
                             "struct job *get(void) { struct job *j = head; head = j->next;"
                             " return j; }\n"
                             "int main(void) { put(make()); get(); }");
    assert_contains(dump, "make returns what is fresh\n");
    assert_contains(dump, "put publishes parameter 0\n");
    assert_contains(dump, "get returns what is taken\n");
}

Test(passes, a_trylock_ends_no_edge_of_the_lock_order) {
    const char *dump =
        dump_of("lock-order", "pthread_mutex_t a, b;\n"
                              "int main(void) { pthread_mutex_lock(&a);"
                              " if (pthread_mutex_trylock(&b)) return 1;"
                              " pthread_mutex_unlock(&a); pthread_mutex_lock(&a); }");
    cr_assert_str_eq(dump, "b -> a\n");
}

Test(passes, the_index_has_accesses_library_accesses_and_locks) {
    Report report = {test_arena()};
    Project project = project_of("struct ring { pthread_mutex_t lock; int n; char name[8]; };\n"
                                 "void fill(struct ring *r) { pthread_mutex_lock(&r->lock);\n"
                                 "r->n++;\n"
                                 "strcpy(r->name, \"x\"); }",
                                 &report);
    AccessIndex index = {0};
    job_index_accesses(test_arena(), &project, 1, NULL, &index);
    static const SourceUse wanted[] = {
        {{.line = 5}, USE_LOCK, "r->lock", "struct ring.lock"},
        {{.line = 6}, USE_WRITE, "r->n", "struct ring.n"},
        {{.line = 7}, USE_WRITE, "r->name", "struct ring.name"},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        Location near = {path_resolve(test_arena(), "input.c"), wanted[i].at.line, 1};
        const SourceUse *use = access_index_find(&index, &near, wanted[i].kind, 0, NULL);
        cr_assert_not_null(use, "%s", wanted[i].spelling);
        cr_assert_str_eq(use->spelling, wanted[i].spelling);
        cr_assert_str_eq(use->subject, wanted[i].subject);
    }
}

Test(passes, a_range_refuses_a_contradiction) {
    Range range = RANGE_ANY;
    cr_assert(range_assume(&range, (Test){NULL, OPERATOR_GREATER_EQUAL, 0}));
    cr_assert(range_assume(&range, (Test){NULL, OPERATOR_NOT_EQUAL, 0}));
    cr_assert_not(range_assume(&range, (Test){NULL, OPERATOR_LESS, 1}));
}

Test(passes, a_pointee_is_named_without_casts) {
    cr_assert_str_eq(spelling_of_pointee(test_arena(), "(void *)&(q->lock)", false), "q->lock");
    cr_assert_str_eq(spelling_of_pointee(test_arena(), "(*table).name", true), "(*table).name");
    cr_assert_str_eq(spelling_of_pointee(test_arena(), "buffer", false), "*buffer");
}

Test(passes, the_binomial_tail_is_exact) {
    cr_assert_float_eq(binomial_tail(2, 3, 0.5), 0.5, 1e-9);
    cr_assert_float_eq(binomial_tail(4, 5, 0.1), 0.00046, 1e-9);
    cr_assert_float_eq(binomial_tail(0, 2000, 0.3), 1, 1e-6);
}
