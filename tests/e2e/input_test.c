// `heddle check` on C that is broken, incomplete or extreme: it says what it could not read, and
// analyses the rest.
#include "tests/support/support.h"

SCRATCH_SUITE(input);

static void write_racy(const char *top, const char *statement) {
    write_file("input.c", arena_printf(test_arena(),
                                       "#include <pthread.h>\n"
                                       "static int hits;\n"
                                       "%s\n"
                                       "static void *worker(void *arg) { %s return arg; }\n"
                                       "int main(void) {\n"
                                       "    pthread_t thread;\n"
                                       "    pthread_create(&thread, 0, worker, 0);\n"
                                       "    int seen = hits;\n"
                                       "    return pthread_join(thread, 0) + seen;\n"
                                       "}\n",
                                       top, statement));
}

static const char *repeated(const char *part, size_t count) {
    Text text = {.arena = test_arena()};
    for (size_t i = 0; i < count; i++) {
        text_add(&text, part);
    }
    return text_string(&text);
}

static const char *nested(const char *open, const char *inside, const char *close, size_t depth) {
    return arena_printf(test_arena(), "%s%s%s;", repeated(open, depth), inside,
                        repeated(close, depth));
}

// Returns all that it printed.
static const char *check(int status) {
    Outcome outcome = run_heddle("check", "input.c");
    assert_status(outcome, status);
    return arena_printf(test_arena(), "%s%s", outcome.output, outcome.errors);
}

Test(input, a_broken_function_is_named_and_the_rest_is_checked) {
    write_racy("int broken(void) { return 1 +; }", "hits = 1;");
    const char *said = check(1);
    assert_contains(said, "function `broken` was skipped");
    assert_contains(said, "data-race");
}

Test(input, silence_about_a_skipped_function_is_not_success) {
    write_racy("", "hits = undeclared;");
    assert_contains(check(3), "`undeclared` is not declared");
}

Test(input, a_missing_header_hides_no_race) {
    write_racy("#include <acme/log.h>\n#include \"../config.h\"\n#if ACME_VERSION < 2\n#error too "
               "old\n#endif",
               "acme_log_t *log = acme_open(ACME_INFO); log->level++; hits = 1;");
    const char *said = check(1);
    assert_contains(said, "header `acme/log.h` was not found");
    assert_contains(said, "header `../config.h` was not found");
    assert_contains(said, "too old");
    assert_lacks(said, "skipped");
}

Test(input, macros_of_a_missing_header_may_take_types_and_head_loops) {
    write_racy("#include <acme/list.h>",
               "int *item = acme_new(int, 1); ACME_EACH(item, arg) { hits = 1; break; }");
    const char *said = check(1);
    assert_contains(said, "data-race");
    assert_lacks(said, "skipped");
}

Test(input, a_file_that_the_preprocessor_refuses_is_an_error) {
    write_racy("#error not for this machine", "hits = 1;");
    assert_contains(check(2), "not for this machine");
}

Test(input, truncated_and_foreign_files_are_refused) {
    const char *const texts[] = {"int main(void) { return f(1, ",
                                 "namespace app { template <class T> class Box {}; }",
                                 "\x7f\x01\x02 @ ` \\"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        write_file("input.c", texts[i]);
        assert_contains(check(3), "was skipped");
    }
}

Test(input, deep_nesting_within_the_limits_is_analysed) {
    write_racy("", nested("(", "hits = 1", ")", 5000));
    assert_contains(check(1), "data-race");
    write_racy("", nested("if (!arg) {", "hits = 1;", "}", 2000));
    assert_contains(check(1), "data-race");
}

Test(input, each_limit_is_named_when_it_is_passed) {
    write_racy("", nested("(", "hits = 1", ")", 100000));
    assert_contains(check(3), "nested more than 10000 deep");
    write_racy("", nested("{", "hits = 1;", "}", 100000));
    assert_contains(check(3), "nested more than 10000 deep");
    write_racy("", nested("", "hits = 1", "+1", 100000));
    assert_contains(check(3), "chains more than 50000 operators");
    write_racy(nested("", "int deep", "[1]", 2000), "");
    assert_contains(check(3), "a type is nested more than 1000 deep");
    write_racy("char all[] = {[0 ... 2000000000] = 1};", "");
    assert_contains(check(3), "more than 4000000 values");
}
