// What goes wrong around a run gets a message with its cause, status 2, and no half-written file.
#include <glob.h>

#include "base/file.h"
#include "base/text.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(failure);

static void assert_refused(Outcome outcome, const char *cause) {
    assert_status(outcome, 2);
    assert_contains(outcome.errors, cause);
    cr_assert_str_empty(outcome.output);
}

static size_t count_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, GLOB_PERIOD, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

Test(failure, missing_files) {
    assert_refused(run_heddle("confirm", "absent.c"), "absent.c");
    assert_refused(run_heddle("record", "--exec", "./absent"), "./absent: no such program");
    assert_refused(run_heddle("witness", "absent.trace"), "absent.trace");
    assert_refused(run_heddle("replay", "absent.json"), "absent.json");
    assert_refused(run_heddle("confirm", copy_in("examples/transfer.c"), "--stdin", "absent"),
                   "absent: no such file");
}

Test(failure, c_that_does_not_build) {
    write_file("a.c", "int main(void) { return undeclared; }\n");
    assert_refused(run_heddle("confirm", "a.c"), "undeclared");
    write_file("a.c", "int elsewhere(void);\nint main(void) { return elsewhere(); }\n");
    assert_refused(run_heddle("confirm", "a.c"), "elsewhere");
    write_file("a.c", "int helper(void) { return 0; }\n");
    assert_refused(run_heddle("record", "a.c", "-o", "t"), "no `main`");
    cr_assert(!file_exists("t"));
}

Test(failure, a_missing_compiler) {
    const char *name = copy_in("examples/transfer.c");
    assert_refused(run_heddle("confirm", "--cc", "no-such-cc", name), "no-such-cc");
    assert_refused(run_heddle("cc", "--cc=no-such-cc", name), "no-such-cc");
}

Test(failure, a_program_that_heddle_did_not_build) {
    assert_refused(run_heddle("confirm", "--exec", "true"), "built with `heddle cc`");
}

Test(failure, a_truncated_or_damaged_trace) {
    const char *name = copy_in("examples/transfer.c");
    assert_status(run_heddle("record", name, "-o", "t"), 0);
    FileContents whole;
    Error error;
    cr_assert(file_read(test_arena(), "t", &whole, &error));
    for (size_t size = 5; size < whole.size; size += whole.size / 7) {
        cr_assert(file_write("cut", whole.data, size, &error));
        assert_refused(run_heddle("witness", "cut"), "cut: the trace is truncated");
    }
    for (size_t at = 16; at < whole.size; at += whole.size / 13) {
        char *damaged = arena_copy(test_arena(), whole.data, whole.size);
        damaged[at] ^= 0x44;
        cr_assert(file_write("bad", damaged, whole.size, &error));
        assert_refused(run_heddle("witness", "bad"), "record the run again");
    }
    assert_refused(run_heddle("witness", name), "not a trace");
}

Test(failure, an_output_that_names_an_input) {
    const char *name = copy_in("examples/transfer.c");
    const char *source = read_file(name);
    assert_refused(run_heddle("record", name, "-o", name), "will not write");
    assert_refused(run_heddle("confirm", name, "--sarif", name), "will not write");
    assert_refused(run_heddle("verify", "--function=transfer", "--coverage", name),
                   "will not write");
    cr_assert_str_eq(read_file(name), source);

    static const char *const readers[][2] = {{"check", "-p"},
                                             {"confirm", "--stdin"},
                                             {"confirm", "--suppressions"},
                                             {"explore", "--from"}};
    write_file("given", "");
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        assert_refused(run_heddle(readers[i][0], readers[i][1], "given", "--sarif=given"),
                       "will not write");
    }
    write_file("heddle.json", "{}");
    write_file("build/compile_commands.json", "[]");
    assert_refused(run_heddle("check", name, "--sarif=heddle.json"), "will not write");
    assert_refused(run_heddle("check", "--sarif=build/compile_commands.json"), "will not write");
}

Test(failure, a_file_in_the_way_stops_only_a_command_with_an_out_dir) {
    write_file("heddle-out", "");
    assert_refused(run_heddle("check", copy_in("examples/transfer.c")), "--out-dir");
    assert_status(run_heddle("man"), 0);
    assert_status(run_heddle("completion", "bash"), 0);
}

// A limit on the size of files stands in for a full disk.
static Outcome run_with_little_room(const char *limit, const char *command, const char *operand,
                                    const char *flag, const char *output) {
    return run_command("prlimit", limit, heddle_path(), command, operand, flag, output);
}

Test(failure, no_room_for_the_trace) {
    const char *name = copy_in("tests/cases/runtime/late_in_a_long_run.c");
    assert_status(run_heddle("record", name, "-o", "t"), 0);
    write_file("t", "the old trace");
    assert_refused(run_with_little_room("--fsize=100000", "record", name, "-o", "t"),
                   "cannot write");
    cr_assert_str_eq(read_file("t"), "the old trace");
    cr_assert_eq(count_files("*"), 5, "., .., the source, the trace and heddle-out");
    cr_assert_eq(count_files("heddle-out/build/*trace*"), 0);
}

Test(failure, no_room_for_the_build) {
    const char *name = copy_in("examples/transfer.c");
    assert_refused(run_with_little_room("--fsize=20000", "confirm", name, "--sarif", "out"),
                   "size");
    cr_assert(!file_exists("out"));
    assert_status(run_heddle("confirm", name), 1);
}

Test(failure, no_room_on_standard_output) {
    static const char *const commands[] = {"--version", "--help", "check --help", "check --dump",
                                           "extract -o model"};
    write_file("a.c", "int main(void) { return 0; }\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *script = arena_printf(test_arena(), "\"$0\" %s >/dev/full", commands[i]);
        Outcome outcome = run_command("sh", "-c", script, heddle_path());
        assert_refused(outcome, "standard output: cannot write");
        assert_lacks(outcome.errors, "Invalid argument");
    }
}

Test(failure, no_room_for_the_report) {
    Outcome outcome = run_heddle("confirm", copy_in("examples/transfer.c"), "--sarif", "/dev/full");
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "No space left on device");
    assert_contains(outcome.output, "[deadlock, confirmed]");
}
