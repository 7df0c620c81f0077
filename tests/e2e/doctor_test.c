// `heddle doctor`, on this machine and on ones that lack something.
#include "base/path.h"
#include "tests/support/support.h"

SCRATCH_SUITE(doctor);

static void write_program(const char *path, const char *script) {
    write_file(path, arena_printf(test_arena(), "#!/bin/sh\n%s\n", script));
    assert_status(run_command("chmod", "+x", path), 0);
}

Test(doctor, passes_a_whole_machine_and_leaves_nothing_behind) {
    Arena *arena = test_arena();
    setenv("TMPDIR", path_resolve(arena, "."), true);
    setenv("PATH",
           arena_printf(arena, "%s:%s", path_directory(arena, heddle_path()), getenv("PATH")),
           true);
    Outcome outcome = run_heddle("doctor");
    assert_status(outcome, 0);
    assert_contains(outcome.output, "ok       SPIN      Spin Version");
    assert_contains(outcome.output, "ok       confirm");
    assert_lacks(outcome.output, "Cost:");
    cr_assert_str_empty(run_command("ls", "-A").output);
}

Test(doctor, says_what_each_missing_program_costs) {
    write_program("bin/spin", "echo 'Usage: spin [OPTIONS] COMMAND'");
    write_program("bin/curl", "echo 'Name: curl'; echo 'Protocols: file http'");
    setenv("PATH", path_resolve(test_arena(), "bin"), true);
    Outcome outcome = run_heddle("doctor");
    assert_status(outcome, 1);
    static const char *const wanted[] = {
        "FAILED   compiler  `cc` is not in PATH",
        "apt-get install gcc libc6-dev",
        "untried  check     it needs: compiler",
        "bin/spin is not the SPIN model checker",
        "conda-forge",
        "warning  tcc",
        "warning  curl      `curl` was built without HTTPS",
        "Cost: `upload` can't send",
        "warning  git",
        "warning  PATH",
        "2 parts failed",
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        assert_contains(outcome.output, wanted[i]);
    }
}

Test(doctor, a_compiler_that_only_pretends_is_caught) {
    write_program("pretender", "exit 0");
    Outcome outcome = run_heddle("doctor", "--cc", "./pretender");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "FAILED   compiler  cannot run ./greet");
}

Test(doctor, notices_graphviz_without_its_plugins) {
    setenv("GVBINDIR", path_resolve(test_arena(), "."), true);
    Outcome outcome = run_heddle("doctor");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "FAILED   Graphviz");
    assert_contains(outcome.output, "apt-get install graphviz");
}

Test(doctor, notices_an_executable_without_its_files) {
    assert_status(run_command("install", "-D", heddle_path(), "bin/heddle"), 0);
    Outcome outcome = run_command("bin/heddle", "doctor");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "libheddle-rt.a is missing");
}
