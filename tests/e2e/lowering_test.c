// Programs behave the same as their IR printed back as C.
#include "tests/support/support.h"

SCRATCH_SUITE(lowering);

static Outcome run_lowered(const char *compiler, const char *source) {
    Outcome dump = run_heddle("check", "--dump=c", "--cc", compiler, source);
    assert_status(dump, 0);
    write_file("printed/printed.c", dump.output);
    assert_status(
        run_command(compiler, "-w", "printed/printed.c", "-o", "printed/run", "-pthread", "-lm"),
        0);
    return run_command("printed/run");
}

static void compare_cases(const char *compiler) {
    StringVec cases = project_files("tests/cases/lowering", ".c");
    cr_assert_gt(cases.count, 0);
    vec_each(path, &cases) {
        assert_status(
            run_command(compiler, "-w", *path, "-o", "original", "-pthread", "-lm", "-latomic"), 0);
        Outcome original = run_command("./original");
        Outcome printed = run_lowered(compiler, *path);
        assert_status(original, 0);
        assert_status(printed, 0);
        cr_assert_str_eq(printed.output, original.output, "%s prints\n%s\nnot\n%s", *path,
                         printed.output, original.output);
    }
}

Test(lowering, cases_agree_under_gcc) {
    compare_cases("gcc");
}

Test(lowering, cases_agree_under_clang) {
    compare_cases("clang");
}

Test(lowering, fortified_preprocessed_files_agree) {
    const char *source = project_path("tests/cases/lowering/calls.c");
    assert_status(run_command("gcc", "-E", "-O2", "-D_FORTIFY_SOURCE=2", source, "-o", "marked.i"),
                  0);
    assert_status(run_command("gcc", "-E", "-P", "-O2", source, "-o", "unmarked.i"), 0);
    const char *wanted = run_lowered("gcc", source).output;
    cr_assert_str_eq(run_lowered("gcc", "marked.i").output, wanted);
    cr_assert_str_eq(run_lowered("gcc", "unmarked.i").output, wanted);
}

Test(lowering, units_are_linked_as_a_linker_would) {
    write_file("src/a.c",
               "#include <stdio.h>\n"
               "struct box { int size; };\n"
               "int common;\n"
               "static int own = 1;\n"
               "__attribute__((weak)) int level(void) { return 1; }\n"
               "extern void absent(void) __attribute__((weak));\n"
               "inline int twice(int n) { return 2 * n; }\n"
               "int other(struct box box);\n"
               "int main(void) {\n"
               "    int sum = other((struct box){5});\n"
               "    printf(\"%d %d %d %d %d\", sum, common, own, level(), twice(!absent));\n"
               "}\n");
    write_file("src/b.c", "struct box { int size; };\n"
                          "int common = 30;\n"
                          "static int own = 2;\n"
                          "int level(void) { return 7; }\n"
                          "int other(struct box box) { common++; return box.size + own; }\n");
    cr_assert_str_eq(run_lowered("gcc", "src").output, "7 31 1 7 2");
}
