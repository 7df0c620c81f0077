// heddle on its own worker pool.
#include "base/text.h"
#include "tests/support/programs.h"

SCRATCH_SUITE(own_pool);

static Outcome run_on_pool(const char *command, const char *flag) {
    write_program("user.c", "#include \"base/pool.h\"\n"
                            "void task(void *context, size_t index) {\n"
                            " ((int *)context)[SLOT]++;\n}\n"
                            "int main() { int results[4] = {0}; pool_run(3, 4, task, results);\n"
                            " assert(results[0] + results[1] + results[2] + results[3] == 4); }");
    return run_heddle_on(arena_printf(test_arena(), "%s user.c '%s' -I '%s' -D_GNU_SOURCE= %s",
                                      command, project_path("base/pool.c"), project_path("."),
                                      flag));
}

Test(own_pool, has_no_fault_unless_a_task_writes_to_another_s_result) {
    assert_status(run_on_pool("check", "-DSLOT=index"), 0);
    assert_status(run_on_pool("explore --runs 200", "-DSLOT=index"), 0);
    assert_status(run_on_pool("check", "-DSLOT=0"), 1);
    assert_status(run_on_pool("explore --until any", "-DSLOT=0"), 1);
}
