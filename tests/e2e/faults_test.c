// A few seeded trials of the fault driver, which judges them; docs/faults.md has the whole sweeps.
#include "base/path.h"
#include "tests/support/support.h"

TestSuite(faults, .init = scratch_enter, .fini = scratch_leave, .disabled = IS_SANITIZED);

static void assert_survived(const char *cap, const char *trials) {
    Arena *arena = test_arena();
    const char *driver = path_join(arena, path_directory(arena, heddle_path()), "heddle-faults");
    assert_status(
        run_command("env", cap, "SEED=1", driver, heddle_path(), project_path("."), trials), 0);
}

Test(faults, no_memory) {
    assert_survived("CAP=4", "allocation/check");
}

Test(faults, no_memory_inside_a_library) {
    assert_survived("CAP=6", "library/report");
}

Test(faults, no_process) {
    assert_survived("CAP=", "spawn/check");
}

Test(faults, a_full_disk_as_the_output_folder_is_made) {
    assert_survived("CAP=", "disk/check");
}

Test(faults, an_extraction_that_was_cut_short_can_be_repeated) {
    assert_survived("CAP=3", "write/extract");
}

Test(faults, a_verifier_that_spin_could_not_write_is_not_cached) {
    assert_survived("CAP=", "size/verify/19");
}

Test(faults, a_link_without_room_says_so) {
    assert_survived("CAP=", "size/record/14");
}

Test(faults, a_killed_verifier_is_named) {
    assert_survived("CAP=", "pan/verify/[12]");
}

Test(faults, a_killed_explored_program_is_named) {
    assert_survived("CAP=", "program/spawning/1[26]");
}

Test(faults, what_the_program_forked_goes_with_a_killed_heddle) {
    assert_survived("CAP=", "kill/forking/3[05]");
    assert_survived("CAP=", "kill/spawning/2[58]");
}
