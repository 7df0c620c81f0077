// Whole projects: several programs in one, compile databases, and folders that have none.
#include "tests/support/support.h"

SCRATCH_SUITE(programs);

// Runs `job` in two threads at once.
static void write_main(const char *path, const char *top, const char *job) {
    write_file(path, arena_printf(test_arena(),
                                  "#include <pthread.h>\n%s\n"
                                  "static void *run(void *arg) { %s return arg; }\n"
                                  "int main(void) {\n"
                                  "    pthread_t thread;\n"
                                  "    pthread_create(&thread, 0, run, 0);\n"
                                  "    run(0);\n"
                                  "    return pthread_join(thread, 0);\n"
                                  "}\n",
                                  top, job));
}

// The files that the findings are shown in.
static const char *faulty_files(void) {
    Outcome outcome = run_heddle("check", "--format", "sarif");
    cr_assert_leq(outcome.status, 1, "%s", outcome.errors);
    json_object *results = json_at(parse_json(outcome.output), "runs.0.results");
    StringVec files = {0};
    for (size_t i = 0; i < json_length(results); i++) {
        vec_push(test_arena(), &files,
                 json_text_at(json_object_array_get_idx(results, i),
                              "locations.0.physicalLocation.artifactLocation.uri"));
    }
    vec_sort(&files, compare_strings);
    return strings_join(test_arena(), &files, " ");
}

Test(programs, each_gets_its_own_definition_of_a_name) {
    write_main("client/main.c", "void work(void);", "work();");
    write_file("client/work.c", "void work(void) {}\n");
    write_main("server/main.c", "void work(void);", "work();");
    write_file("server/work.c", "int hits; void work(void) { hits++; }\n");
    cr_assert_str_eq(faulty_files(), "server/work.c");
}

Test(programs, shared_code_calls_back_into_each) {
    write_file("shared.c", "void hook(void); void work(void) { hook(); }\n");
    write_main("a.c", "void work(void); void hook(void) {}", "work();");
    write_main("b.c", "void work(void); int hits; void hook(void) { hits++; }", "work();");
    cr_assert_str_eq(faulty_files(), "b.c");
}

Test(programs, what_one_stores_in_shared_code_the_other_never_sees) {
    write_file("shared.c", "void (*hook)(void); void work(void) { if (hook) hook(); }\n");
    write_file("a.c", "extern void (*hook)(void); void work(void); static int hits;\n"
                      "static void count(void) { hits++; }\n"
                      "int main(void) { hook = count; work(); }\n");
    write_main("b.c", "void work(void);", "work();");
    cr_assert_str_empty(faulty_files());
}

Test(programs, a_fault_in_shared_code_is_reported_once) {
    write_file("shared.c", "static int hits; void work(void) { hits++; }\n");
    write_main("a.c", "void work(void); int total;", "work(); total++;");
    write_main("b.c", "void work(void); int total;", "work(); total++;");
    cr_assert_str_eq(faulty_files(), "a.c b.c shared.c");
    assert_contains(run_heddle("check").errors, "2 programs were analysed apart: a.c, b.c");
}

Test(programs, a_unit_that_needs_another_main_is_the_last_choice) {
    write_file("a_debug.c", "extern int server; void report(void) { server++; }\n");
    write_file("z_plain.c", "__attribute__((weak)) void report(void) {}\n");
    write_main("client.c", "void report(void);", "report();");
    write_file("server.c", "int server; void report(void); int main(void) { report(); }\n");
    cr_assert_str_empty(faulty_files());
}

Test(programs, a_strong_definition_overrides_a_weak_one) {
    write_main("main.c", "__attribute__((weak)) void hook(void) {}", "hook();");
    write_file("hook.c", "static int hits; void hook(void) { hits++; }\n");
    cr_assert_str_eq(faulty_files(), "hook.c");
}

Test(programs, a_unit_that_registers_itself_joins_the_nearest) {
    write_main("app/main.c", "void (*hook)(void);", "hook();");
    write_file("app/plugin.c",
               "extern void (*hook)(void); static int hits; static void count(void) { hits++; }\n"
               "__attribute__((constructor)) static void start(void) { hook = count; }\n");
    write_file("a_tool/main.c", "int main(void) { return 0; }\n");
    cr_assert_str_eq(faulty_files(), "app/plugin.c");
}

Test(programs, files_that_no_main_needs_are_checked_as_a_library) {
    write_file("tool.c", "int main(void) { return 0; }\n");
    write_file("library.c", "#include <pthread.h>\n"
                            "static int hits; static pthread_t thread;\n"
                            "static void *run(void *arg) { hits++; return arg; }\n"
                            "void start(void) { pthread_create(&thread, 0, run, 0); hits++; }\n");
    cr_assert_str_eq(faulty_files(), "library.c");
}

Test(programs, the_builds_of_a_database_are_not_mixed) {
    write_main("a.c", "void work(void);", "work();");
    write_file("b.c", "int hits; void work(void) {\n#ifdef DEBUG\nhits++;\n#endif\n}\n");
    write_file("compile_commands.json",
               "[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc -c a.c\"},\n"
               " {\"directory\": \".\", \"file\": \"b.c\", \"command\": \"cc -DDEBUG -c b.c\"},\n"
               " {\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc -DDEBUG -c a.c\"},\n"
               " {\"directory\": \".\", \"file\": \"b.c\", \"command\": \"cc -c b.c\"}]\n");
    cr_assert_str_empty(faulty_files());
    assert_contains(run_heddle("check").errors, "2 files with several sets of flags");
}

Test(programs, a_folder_is_searched_for_its_own_headers) {
    write_main("src/main.c", "#include <acme/count.h>", "count();");
    write_file("include/acme/count.h", "static int hits;\nstatic void count(void) { hits++; }\n");
    write_file("include/pthread.h", "#error not the system's\n");
    write_file("far/far/away/acme/count.h", "static void count(void) {}\n");
    cr_assert_str_eq(faulty_files(), "include/acme/count.h");
    assert_contains(run_heddle("check").errors, "were taken from `include`");
    write_file("far/acme/count.h", "static void count(void) {}\n");
    cr_assert_str_empty(faulty_files());
}

Test(programs, macros_of_a_missing_header_may_decorate_declarations) {
    write_main("main.c",
               "#include \"config.h\"\nint hits; API const char *name(void) { return 0; }\n"
               "API const item_t *first(item_t const *all) { return all; }\n"
               "API void count(void) { hits++; }",
               "count();");
    cr_assert_str_eq(faulty_files(), "main.c");
    assert_lacks(run_heddle("check").errors, "skipped");
}

Test(programs, an_autoconf_project_need_not_be_configured) {
    write_file("configure.ac", "AC_CONFIG_HEADERS([config.h])\n");
    write_main("src/main.c",
               "#ifdef HAVE_CONFIG_H\n#include \"config.h\"\n#endif\nconst char *name;",
               "name = PACKAGE \" \" VERSION; name = VERSION;");
    Outcome outcome = run_heddle("check", "src");
    assert_status(outcome, 1);
    assert_contains(outcome.errors, "`config.h` was not found");
    assert_lacks(outcome.errors, "skipped");
}
