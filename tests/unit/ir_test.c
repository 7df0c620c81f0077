// The IR's own tools: questions about types, and the validator.
#include "analyzer/front/front.h"
#include "analyzer/ir/validate.h"
#include "tests/support/support.h"

SCRATCH_SUITE(ir);

static Program lower(const char *source) {
    write_file("input.c", source);
    Report report = {.arena = test_arena()};
    ProjectRequest request = {0};
    vec_push(test_arena(), &request.paths, "input.c");
    Project project;
    Program program = {0};
    Error error;
    cr_assert(project_load(&request, &project, &report, &error) &&
                  front_load(&project, &(FrontOptions){1}, &program, &report, &error) &&
                  program_validate(&program, &error),
              "%s", error.message);
    return program;
}

Test(ir, types_are_spelled_as_in_a_cast) {
    const char *const spellings[] = {"unsigned long",
                                     "const char *const *",
                                     "int (*)[3]",
                                     "int *[3]",
                                     "void (*)(int, ...)",
                                     "Number *(*)(void)",
                                     "volatile struct ring *"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Program program = lower(
            arena_printf(test_arena(), "typedef int Number; __typeof__(%s) x;", spellings[i]));
        cr_assert_str_eq(type_spelling(test_arena(), program.globals.items[0].type), spellings[i]);
    }
}

Test(ir, typedef_names_are_remembered_but_do_not_tell_types_apart) {
    Program program = lower("typedef int A; typedef A B; volatile B b; int plain; unsigned other;");
    const Global *globals = program.globals.items;
    cr_assert(type_has_alias(globals[0].type, "A") && type_has_alias(globals[0].type, "B"));
    cr_assert_not(type_has_alias(globals[1].type, "A"));
    cr_assert(type_same(globals[0].type, globals[1].type));
    cr_assert_not(type_same(globals[1].type, globals[2].type));
}

Test(ir, neighbouring_bit_fields_share_a_memory_location) {
    Program program =
        lower("struct s { char c; int a : 5, b : 11, : 0, d : 1; short rest[]; } *p;");
    const Record *record = program.records.items[0];
    uint64_t offset = 0;
    uint64_t size = 0;
    field_memory_location(&record->fields.items[2], &offset, &size);
    cr_assert(offset == 1 && size == 2);
    field_memory_location(&record->fields.items[4], &offset, &size);
    cr_assert(offset == 4 && size == 1);
    cr_assert_null(record_field_at(record, 3));
    cr_assert_str_eq(record_field_at(record, 100)->name, "rest");
}

// A branch in block 0, an arm in each of blocks 1 and 2, and the return in block 3.
static Block *diamond(Program *program) {
    *program = lower("int f(int a) { if (a) a = a + 1; else a = 2; return a; }");
    cr_assert_eq(program->functions.items[0].blocks.count, 4);
    return program->functions.items[0].blocks.items;
}

static void assert_breach(const Program *program, const char *words) {
    Error error;
    cr_assert_not(program_validate(program, &error));
    assert_contains(error.message, "`f`");
    assert_contains(error.message, words);
}

Test(ir, the_validator_finds_a_use_that_is_not_dominated) {
    Program program;
    Block *blocks = diamond(&program);
    vec_last(&blocks[3].instructions).operands[0] = blocks[1].instructions.items[0].result;
    assert_breach(&program, "does not dominate");
}

Test(ir, the_validator_finds_a_broken_graph) {
    Program program;
    diamond(&program)[3].predecessors.count--;
    assert_breach(&program, "predecessors do not match");
    diamond(&program)[0].successors.count--;
    assert_breach(&program, "do not fit the terminator");
}

Test(ir, the_validator_finds_a_store_of_another_type) {
    Program program;
    Instruction *store = diamond(&program)[2].instructions.items;
    store->operands[1] = store->operands[0];
    assert_breach(&program, "another type than its place");
}
