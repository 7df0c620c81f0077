// The front end, from files to the linked program: places, spellings, atomics, linkage and targets.
#include "analyzer/front/front.h"
#include "analyzer/ir/dump.h"
#include "analyzer/ir/validate.h"
#include "tests/support/support.h"

SCRATCH_SUITE(front);

typedef struct {
    Program program;
    Report report;
} Loaded;

// `flag` may be NULL.
static Loaded *load_path(const char *path, const char *flag, unsigned workers) {
    Loaded *loaded = arena_new(test_arena(), Loaded);
    loaded->report.arena = test_arena();
    ProjectRequest request = {0};
    vec_push(test_arena(), &request.paths, path);
    if (flag) {
        vec_push(test_arena(), &request.compile_flags, flag);
    }
    Project project;
    Error error;
    cr_assert(project_load(&request, &project, &loaded->report, &error) &&
                  front_load(&project, &(FrontOptions){workers}, &loaded->program, &loaded->report,
                             &error) &&
                  program_validate(&loaded->program, &error),
              "%s", error.message);
    return loaded;
}

static Loaded *load(const char *source) {
    write_file("input.c", source);
    return load_path("input.c", NULL, 1);
}

static const char *dump(const Loaded *loaded) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    program_dump(&loaded->program, out);
    fclose(out);
    const char *kept = arena_strdup(test_arena(), text);
    free(text);
    return kept;
}

// Each write of `f`, as "spelling line:column-column".
static const char *writes(const Loaded *loaded) {
    StringVec found = {0};
    vec_each(block, &program_find_function(&loaded->program, "f")->blocks) {
        vec_each(store, &block->instructions) {
            if ((store->opcode == OP_STORE || store->opcode == OP_ATOMIC_UPDATE) &&
                store->spelling && !store->is_initialization) {
                vec_push(test_arena(), &found,
                         arena_printf(test_arena(), "%s %u:%u-%u", store->spelling, store->at.line,
                                      store->at.column, store->at.end_column));
            }
        }
    }
    return strings_join(test_arena(), &found, ", ");
}

static const Record *find_record(const Loaded *loaded, const char *name) {
    vec_each(record, &loaded->program.records) {
        if (same_string((*record)->name, name)) {
            return *record;
        }
    }
    cr_assert_fail("no record %s", name);
    return NULL;
}

Test(front, every_case_lowers_to_valid_ir_without_unknowns) {
    Loaded *loaded = load_path(project_path("tests/cases/lowering"), NULL, 2);
    cr_assert_eq(loaded->report.notices.count, 0);
    cr_assert_gt(report_statistic(&loaded->report, "functions"), 20);
    cr_assert_eq(report_statistic(&loaded->report, "unknownInstructions"), 0);
    cr_assert_str_eq(dump(loaded), dump(load_path(project_path("tests/cases/lowering"), NULL, 1)));
}

Test(front, accesses_keep_their_place_through_macros) {
    Loaded *loaded = load("#define BUMP(a) ((a)++)\n"
                          "#define SIZE(q) ((q)->size)\n"
                          "#define CLEAR(q) do { (q)->next = 0; } while (0)\n"
                          "#define LAST 2\n"
                          "struct node { int size, slots[3]; struct node *next; } head;\n"
                          "void f(struct node *p) {\n"
                          "\t/* x */ p->slots[LAST] = 1;\n"
                          "    BUMP(p->size); SIZE(p) = 2;\n"
                          "    CLEAR(&head);\n"
                          "    BUMP(\n"
                          "       head.size);\n"
                          "}\n");
    cr_assert_str_eq(writes(loaded), "p->slots[LAST] 7:10-24, p->size 8:10-17, SIZE(p) 8:20-27, "
                                     "head.next 9:5-17, head.size 11:8-17");
}

Test(front, atomic_macros_access_the_object_itself) {
    Loaded *loaded = load("#include <stdatomic.h>\n"
                          "atomic_int flag; int plain;\n"
                          "void f(int *p) {\n"
                          "    atomic_store_explicit(&flag, 1, memory_order_release);\n"
                          "    flag++;\n"
                          "    __sync_fetch_and_or(p, 1);\n"
                          "}\n");
    cr_assert_str_eq(writes(loaded), "flag 4:28-32, flag 5:5-9, *p 6:25-26");
    assert_contains(dump(loaded), "store release &flag");
    assert_contains(dump(loaded), "update add seq_cst &flag, 1");
}

Test(front, dead_and_unevaluated_code_leaves_nothing) {
    const char *text = dump(load("#include <stdlib.h>\n"
                                 "int never(void), x;\n"
                                 "int f(void) {\n"
                                 "    if (sizeof never() == 0) never();\n"
                                 "    __typeof__(never()) y = 0 && never();\n"
                                 "    exit(x);\n"
                                 "    return never();\n"
                                 "}\n"));
    assert_lacks(text, "never");
    assert_lacks(text, "b1:");
    assert_contains(text, "unreachable");
}

Test(front, only_an_escaping_address_counts_as_taken) {
    const char *text = dump(load("struct pair { int a[2]; } kept, given; void use(int *);\n"
                                 "void f(int i) { kept.a[i] = 1; use(&given.a[1]); }\n"));
    assert_contains(text, "global kept: struct pair  @");
    assert_contains(text, "global given: struct pair, address taken");
}

Test(front, what_cannot_be_expressed_is_counted) {
    Loaded *loaded = load("int f(int x) {\n"
                          "    __asm__ volatile(\"\" ::: \"memory\");\n"
                          "    __asm__(\"incl %0\" : \"+r\"(x));\n"
                          "    return __builtin_unheard_of(x);\n"
                          "}\n");
    cr_assert_eq(report_statistic(&loaded->report, "unknownInstructions"), 2);
    assert_contains(dump(loaded), "unknown &x.0  \"asm\"  @input.c:3:5");
}

Test(front, a_skipped_function_keeps_its_name_and_its_callers) {
    Loaded *loaded = load("static int bad(void) { goto nowhere; }\n"
                          "int worse(void) { return (1; }\n"
                          "int good(void) { return bad() + worse(); }\n");
    cr_assert(program_find_function(&loaded->program, "bad")->is_skipped);
    cr_assert(program_find_function(&loaded->program, "worse")->is_skipped);
    cr_assert(program_find_function(&loaded->program, "good")->is_defined);
    cr_assert_eq(loaded->report.notices.count, 2);
    const Notice *notice = &loaded->report.notices.items[0];
    cr_assert(notice->level == NOTICE_SKIPPED && notice->at.line == 1 && notice->at.column == 29);
    cr_assert_str_eq(notice->message, "function `bad` was skipped: label `nowhere` is not defined");
}

Test(front, an_unreadable_file_leaves_the_others) {
    write_file("src/bad.c", "#if\n");
    write_file("src/good.c", "int good(void) { return 1; }\n");
    Loaded *loaded = load_path("src", NULL, 2);
    cr_assert_not(report_is_complete(&loaded->report));
    assert_contains(loaded->report.notices.items[0].message, "bad.c");
    cr_assert_eq(report_statistic(&loaded->report, "files"), 1);
    cr_assert(program_find_function(&loaded->program, "good")->is_defined);
}

Test(front, each_program_keeps_its_own_definitions) {
    const char *program = "int usage(void) { return 1; }\nint main(void) { return usage(); }\n";
    write_file("src/a.c", program);
    write_file("src/b.c", program);
    const Program *linked = &load_path("src", NULL, 2)->program;
    cr_assert_eq(linked->functions.count, 4);
    vec_each(function, &linked->functions) {
        if (same_string(function->name, "main")) {
            cr_assert_eq(call_target(linked, function->blocks.items[0].instructions.items)->unit,
                         function->unit);
        }
    }
}

Test(front, records_are_merged_only_if_they_are_alike) {
    write_file("src/a.c",
               "struct hidden *a; struct same { int x; } b; struct other { int x; } c;\n");
    write_file(
        "src/b.c",
        "struct hidden { int x; } d; struct same { int x; } e; struct other { long y; } f;\n");
    const Global *globals = load_path("src", NULL, 2)->program.globals.items;
    cr_assert_eq(globals[0].type->target->record, globals[3].type->record);
    cr_assert_eq(globals[1].type->record, globals[4].type->record);
    cr_assert_neq(globals[2].type->record, globals[5].type->record);
}

Test(front, records_without_a_tag_are_named_after_their_use) {
    Loaded *loaded = load("typedef struct { struct { int hits; } stats; int n "
                          "__attribute__((guarded_by(&stats))); } Cache;\nCache cache;\n");
    cr_assert_str_eq(
        field_full_name(test_arena(), find_record(loaded, "Cache.stats")->fields.items),
        "Cache.stats.hits");
    const Attribute *guard =
        attribute_find(&find_record(loaded, "Cache")->fields.items[1].attributes, "guarded_by");
    cr_assert_str_eq(guard->arguments.items[0], "&stats");
}

Test(front, a_preprocessed_file_tells_of_its_32_bit_target) {
    write_file(
        "old.i",
        "typedef unsigned int size_t;\nstruct s { char c; long long n; long l; void *p; } s;\n");
    const Record *record = find_record(load_path("old.i", NULL, 1), "struct s");
    cr_assert_eq(record->size, 20);
    cr_assert_eq(record->fields.items[1].offset, 4);
}

Test(front, layout_flags_are_obeyed) {
    write_file("input.c", "struct s { enum { ONE } e; char c; } s;\n");
    cr_assert_eq(find_record(load_path("input.c", NULL, 1), "struct s")->size, 8);
    cr_assert_eq(find_record(load_path("input.c", "-fshort-enums", 1), "struct s")->size, 2);
}
