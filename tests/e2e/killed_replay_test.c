// A replay that SIGKILL ends proves nothing, and the user is told of it.
#include "tests/support/programs.h"

SCRATCH_SUITE(killed_replay);

// The trap is only in the binary, so no model or analysis sees it.
static void write_trapped(const char *trap, const char *program) {
    write_program("a.c", arena_printf(test_arena(),
                                      "#ifdef __HEDDLE_RUNTIME__\n"
                                      "#include <dlfcn.h>\n"
                                      "#define UNSEEN __attribute__((no_sanitize_thread))\n"
                                      "UNSEEN static int is_first(void) {\n"
                                      "    return open(\"mark\", O_CREAT | O_EXCL, 0600) >= 0;\n"
                                      "}\n"
                                      "%s\n"
                                      "#endif\n"
                                      "%s",
                                      trap, program));
}

#define KILLS_AFTER_THE_FIRST_RUN "UNSEEN void trap(void) { if (!is_first()) raise(SIGKILL); }"

// The runtime unwinds the stack once it has begun to describe a fault.
static const char kills_in_the_first_description[] =
    "UNSEEN int _Unwind_Backtrace(void *visit, void *state) {\n"
    "    if (is_first()) raise(SIGKILL);\n"
    "    void *library = dlopen(\"libgcc_s.so.1\", RTLD_NOW);\n"
    "    return ((int (*)(void *, void *))dlsym(library, __func__))(visit, state);\n"
    "}";

static const char fails[] = "void *set(void *a) { done = 1; return a; }\n"
                            "int main(void) { GO(t, set, 0); JOIN(t); assert(!done); }";

static const char races[] = "int hits;\n"
                            "void *count(void *a) { trap(); hits++; return a; }\n"
                            "int main(void) { GO(t, count, 0); hits++; return JOIN(t); }";

Test(killed_replay, is_named_by_verify) {
    write_trapped("__attribute__((constructor)) " KILLS_AFTER_THE_FIRST_RUN, fails);
    Outcome outcome = run_heddle_on("verify a.c");
    assert_status(outcome, 1);
    assert_lacks(outcome.output, "confirmed]");
    assert_contains(outcome.errors, "SIGKILL");
}

Test(killed_replay, does_not_pass_for_a_harmless_one) {
    write_trapped(KILLS_AFTER_THE_FIRST_RUN, races);
    assert_status(run_heddle_on("record a.c -o t"), 0);
    Outcome outcome = run_heddle_on("witness t");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "SIGKILL");
}

Test(killed_replay, leaves_no_half_of_a_fault_behind) {
    write_trapped(kills_in_the_first_description, fails);
    Outcome outcome = run_heddle_on("verify a.c");
    assert_contains(outcome.output, "[assertion, confirmed]");
    assert_lacks(outcome.output, "unknown code");
}

Test(killed_replay, half_of_a_recorded_fault_is_replayed_whole) {
    write_trapped(kills_in_the_first_description, fails);
    assert_status(run_heddle_on("record a.c -o t"), 0);
    Outcome outcome = run_heddle_on("witness t");
    assert_contains(outcome.output, "[assertion, confirmed]");
    assert_lacks(outcome.output, "unknown code");
}
