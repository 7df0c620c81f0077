// --baseline, as the code around a known race changes.
#include <unistd.h>

#include "tests/support/proofs.h"

#define HEAD "#include <pthread.h>\n"
#define SHARED "int hits;\npthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\n"
#define DECLARED "extern int hits;\nextern pthread_mutex_t lock;\nvoid *count(void *);\n"
#define COUNT                                                                    \
    "void *count(void *unused) {\n    pthread_mutex_lock(&lock);\n    hits++;\n" \
    "    pthread_mutex_unlock(&lock);\n    return unused;\n}\n"
#define RESET "void reset(void) {\n    hits = 0;\n}\n"
#define PEEK                                                                   \
    "int peek(void) {\n    pthread_mutex_lock(&lock);\n    int seen = hits;\n" \
    "    pthread_mutex_unlock(&lock);\n    return seen;\n}\n"
#define MAIN                                                                               \
    "int main(void) {\n    pthread_t thread;\n    pthread_create(&thread, 0, count, 0);\n" \
    "    reset();\n    peek();\n    return pthread_join(thread, 0);\n}\n"

static void set_up(void) {
    scratch_enter();
    write_file("src/a.c", HEAD SHARED COUNT RESET PEEK MAIN);
    assert_status(run_heddle("check", "src", "--sarif", "known.sarif"), 1);
}

TestSuite(baseline, .init = set_up, .fini = scratch_leave);

static void edit(const char *script) {
    assert_status(run_command("sed", "-i", script, "src/a.c"), 0);
}

static const char *assert_summary(const char *command, int status, const char *summary) {
    Outcome outcome = run_heddle(command, "src", "--baseline", "known.sarif");
    assert_status(outcome, status);
    assert_contains(outcome.output, summary);
    return outcome.output;
}

#define assert_known(command) assert_summary(command, 0, "1 known from the baseline, 0 gone")

Test(baseline, moved_reformatted_and_edited_lines_stay_known) {
    assert_contains(assert_known("check"), "No new findings");
    write_file("src/a.c", "\n\n// A comment.\n" HEAD SHARED PEEK RESET COUNT MAIN);
    assert_known("check");
    edit("s/    /\\t/; s/$/\\r/; s/hits = 0/hits = -1/");
    assert_known("check");
}

Test(baseline, renamed_files_and_moved_functions_stay_known) {
    unlink("src/a.c");
    write_file("src/deep/b.c", HEAD SHARED COUNT RESET PEEK MAIN);
    assert_known("check");
    write_file("src/deep/b.c", HEAD SHARED COUNT);
    write_file("src/c.c", HEAD DECLARED RESET PEEK MAIN);
    assert_known("check");
}

Test(baseline, a_proof_of_a_known_candidate_is_known) {
    assert_known("confirm");
}

Test(baseline, a_further_unguarded_line_is_new_and_comes_first) {
    edit("s/    peek();/    peek();\\n    hits--;/");
    const char *output = assert_summary("check", 1, "New: 1 candidate");
    cr_assert(starts_with(output, "src/a.c:24:5: warning: a known fault has a new place"), "%s",
              output);
}

Test(baseline, a_repair_does_not_excuse_a_new_line_elsewhere) {
    edit("s/    hits = 0;//; s/    peek();/    peek();\\n    hits--;/");
    assert_summary("check", 1, "New: 1 candidate");
}

Test(baseline, a_line_that_loses_its_lock_is_new) {
    edit("/^int peek/,/^}/{/pthread_mutex/d}");
    assert_summary("check", 1, "a known fault has a new place, a.c:14");
}

Test(baseline, a_copy_of_known_code_is_new) {
    assert_status(run_command("cp", "src/a.c", "src/copy.c"), 0);
    const char *output = assert_summary("check", 1, "New: 1 candidate");
    cr_assert(starts_with(output, "src/copy.c:"), "%s", output);
}

Test(baseline, a_repair_is_counted_as_gone) {
    edit("s/hits = 0;//");
    assert_summary("check", 0, "0 known from the baseline, 1 gone");
}

Test(baseline, it_holds_in_another_checkout) {
    assert_status(run_command("cp", "-r", "src", "known.sarif", "heddle-out"), 0);
    assert_status(run_command("rm", "-r", "src"), 0);
    assert_status(run_command("mv", "heddle-out", "elsewhere"), 0);
    cr_assert_eq(chdir("elsewhere"), 0);
    assert_known("check");
}

Test(baseline, it_is_never_written_over) {
    const char *before = read_file("known.sarif");
    assert_status(run_heddle("check", "src", "--baseline=known.sarif", "--sarif=./known.sarif"), 2);
    cr_assert_str_eq(read_file("known.sarif"), before);
    Outcome missing = run_heddle("check", "src", "--baseline=none.sarif");
    assert_status(missing, 2);
    assert_contains(missing.errors, "none.sarif");
}

Test(baseline, logs_of_every_format_serve) {
    StringVec logs = project_files("tests/cases/formats", ".sarif");
    cr_assert_eq(logs.count, 2);
    copy_in("examples/transfer.c");
    vec_each(log, &logs) {
        Outcome outcome = run_heddle("check", "transfer.c", "--baseline", *log);
        assert_status(outcome, 0);
        assert_contains(outcome.output, "1 known from the baseline");
    }
}
