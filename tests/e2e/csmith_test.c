// Random programs print the same as their IR printed back as C.
//
// HEDDLE_CSMITH_COUNT sets how many must agree, and HEDDLE_CSMITH_SEED the first seed.
#include "tests/support/support.h"

#define CSMITH_HEADERS "-I/usr/include/csmith"

enum {
    USUAL_COUNT = 4,
    TIMED_OUT = 124
};

SCRATCH_SUITE(csmith);

// Fails if the program does not end soon; Csmith does not promise that it ever will.
static bool compare_program(unsigned long number) {
    const char *seed = arena_printf(test_arena(), "%lu", number);
    assert_status(run_command("csmith", "--seed", seed, "--output", "original.c"), 0);
    assert_status(run_command("cc", "-w", CSMITH_HEADERS, "original.c", "-o", "original"), 0);
    // With this argument it prints the checksum after each variable.
    Outcome original = run_command("timeout", "0.5", "./original", "1");
    if (original.status == TIMED_OUT) {
        return false;
    }
    assert_contains(original.output, "checksum = ");

    Outcome dump = run_heddle("check", "--dump=c", CSMITH_HEADERS, "original.c");
    cr_assert_eq(dump.status, 0, "seed %s: %s", seed, dump.errors);
    write_file("printed.c", dump.output);
    assert_status(run_command("cc", "-w", "printed.c", "-o", "printed"), 0);
    Outcome printed = run_command("./printed", "1");
    cr_assert(printed.status == 0 && strcmp(printed.output, original.output) == 0,
              "seed %s prints something else once it is lowered", seed);
    return true;
}

Test(csmith, programs_agree_with_their_ir) {
    unsigned long count = setting("HEDDLE_CSMITH_COUNT", USUAL_COUNT);
    unsigned long first = setting("HEDDLE_CSMITH_SEED", 1);
    unsigned long agreed = 0;
    for (unsigned long seed = first; agreed < count; seed++) {
        cr_assert_lt(seed - first, 2 * count + 10, "too few programs end");
        agreed += compare_program(seed);
    }
}
