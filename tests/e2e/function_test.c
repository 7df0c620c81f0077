// `heddle verify --function`.
#include "base/text.h"
#include "tests/support/programs.h"

SCRATCH_SUITE(function);

#define LIBRARY                                                                       \
    "int table[16];\n"                                                                \
    "int lookup(int index) {\n"                                                       \
    "    if (index < 0 || index > LAST)\n"                                            \
    "        return -1;\n"                                                            \
    "    if (index > 100)\n"                                                          \
    "        return -2;\n"                                                            \
    "    return table[index];\n"                                                      \
    "}\n"                                                                             \
    "struct node { int value; struct node *next; };\n"                                \
    "static int second(struct node *list) { return list ? list->next->value : 0; }\n" \
    "int share(int total, short parts) { return total > 0 ? total / parts : 0; }\n"   \
    "void magic(long x) { assert(x != 0x123456789abc); }\n"                           \
    "int first(const char *text) { return text[0]; }\n"                               \
    "void copy(const char *text) { char room[4]; if (text) strcpy(room, text); }\n"   \
    "int main() { return second(0); }"

static Outcome check(const char *words) {
    write_program("lib.c", LIBRARY);
    return run_verify(arena_printf(test_arena(), "lib.c -DLAST=16 --function %s", words));
}

Test(function, a_failure_has_inputs_and_a_test_that_fails) {
    static const char *const rows[][2] = {
        {"lookup", "for `lookup(index = 16)`"},
        {"second", "through a null pointer"},
        {"share", "parts = 0)`"},
        {"magic", "for `magic(x = 20015998343868"},
        {"copy", "out of bounds"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = check(rows[i][0]);
        assert_status(outcome, 1);
        assert_contains(outcome.output, rows[i][1]);
        const char *test =
            arena_printf(test_arena(), "heddle-out/functions/%s/1/test.c", rows[i][0]);
        write_file("empty/heddle.h", "");
        assert_status(run_command("cc", "-DLAST=16", "-Iempty", "-fsanitize=address,undefined",
                                  "-fno-sanitize-recover", test, "-o", "test"),
                      0);
        cr_assert_neq(run_command("./test").status, 0, "%s", read_file(test));
    }
}

Test(function, an_index_stays_within_a_member) {
    Outcome outcome = run_verify(arena_printf(test_arena(), "%s --function ring_peek --not-null",
                                              copy_in("examples/ring.c")));
    assert_status(outcome, 1);
    assert_contains(outcome.output, "All arguments were tried");
    cr_assert_eq(json_length(confirmed_results(outcome.output)), 1);
}

Test(function, a_proof_gives_coverage) {
    Outcome outcome = check("lookup -ULAST -DLAST=15 --coverage lines.info");
    assert_status(outcome, 0);
    assert_contains(outcome.output, "`lookup` is proved");
    assert_contains(outcome.output, "and never lib.c:7");
    assert_contains(read_file("lines.info"), "DA:5,1\nDA:6,1\nDA:7,0\nDA:8,1\n");
    assert_contains(read_file("lines.info"), "end_of_record\n");
}

Test(function, null_pointers_can_be_ruled_out) {
    assert_status(check("first"), 1);
    assert_status(check("first --not-null"), 0);
    assert_status(check("copy --length 3"), 0);
}

Test(function, a_name_that_cannot_be_checked_is_refused) {
    static const char *const rows[][2] = {{"first -- word", "takes no arguments"},
                                          {"absent", "is not defined"},
                                          {"main", "is the whole program"},
                                          {"../x", "is not defined"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = check(rows[i][0]);
        assert_status(outcome, 2);
        assert_contains(outcome.errors, rows[i][1]);
    }
}
