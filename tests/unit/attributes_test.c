// Annotations reach the IR from wherever they are written.
#include "analyzer/front/front.h"
#include "tests/support/support.h"

SCRATCH_SUITE(attributes);

#define MACROS                                            \
    "#define GUARDED(x) __attribute__((guarded_by(x)))\n" \
    "#define REQUIRES(...) __attribute__((requires_capability(__VA_ARGS__)))\n"

static Program load_folder(void) {
    Report report = {test_arena()};
    ProjectRequest request = {0};
    Project project;
    Program program;
    Error error;
    cr_assert(project_load(&request, &project, &report, &error) &&
                  front_load(&project, &(FrontOptions){1}, &program, &report, &error),
              "%s", error.message);
    cr_assert(report_is_complete(&report), "%s", report.notices.items[0].message);
    return program;
}

// "name(argument, argument)" for each, sorted.
static const char *spell(const AttributeVec *attributes) {
    StringVec all = {0};
    vec_each(attribute, attributes) {
        vec_push(test_arena(), &all,
                 arena_printf(test_arena(), "%s(%s)", attribute->name,
                              strings_join(test_arena(), &attribute->arguments, ", ")));
    }
    vec_sort(&all, compare_strings);
    return strings_join(test_arena(), &all, " ");
}

// Of the function, variable or field of that name.
static const char *said_of(const Program *program, const char *name) {
    const Function *function = program_find_function(program, name);
    if (function) {
        return spell(&function->attributes);
    }
    vec_each(global, &program->globals) {
        if (same_string(global->name, name)) {
            return spell(&global->attributes);
        }
    }
    vec_each(record, &program->records) {
        vec_each(field, &(*record)->fields) {
            if (same_string(field->name, name)) {
                return spell(&field->attributes);
            }
        }
    }
    return "not found";
}

Test(attributes, every_position_on_a_variable_or_field_counts) {
    write_file("input.c",
               MACROS "int m, plain, a GUARDED(m) = 1, b[2] GUARDED(m), (*c)(int) GUARDED(m);\n"
                      "GUARDED(m) static int d; int GUARDED(m) e; int *GUARDED(m) f;\n"
                      "int g __attribute__((__guarded_by__(m))); int h [[clang::guarded_by(m)]];\n"
                      "struct s { int i GUARDED(m), j : 2 GUARDED(m); GUARDED(m) int k;\n"
                      "    union { int l GUARDED(m); }; struct { int x; } n GUARDED(m); } all;\n"
                      "int use(void) { static int o GUARDED(m); GUARDED(m) static int p;\n"
                      "    return o + p; }\n");
    Program program = load_folder();
    for (const char *name = "abcdefghijklnop"; *name; name++) {
        cr_assert_str_eq(said_of(&program, (char[]){*name, 0}), "guarded_by(m)", "%c", *name);
    }
    cr_assert_str_empty(said_of(&program, "plain"));
}

Test(attributes, every_position_on_a_function_counts) {
    write_file("input.c", MACROS "int m;\n"
                                 "REQUIRES(m) static void a(void) {}\n"
                                 "static void REQUIRES(m) b(void) {}\n"
                                 "int *REQUIRES(m) c(void) { return 0; }\n"
                                 "void d(void) REQUIRES(m) {}\n"
                                 "void e(void) REQUIRES(m); void e(void) {}\n"
                                 "void f(void) {} void f(void) REQUIRES(m);\n"
                                 "void (*g(void))(int) REQUIRES(m) { return 0; }\n"
                                 "[[clang::requires_capability(m)]] void h(void) {}\n"
                                 "void use(void) { void i(void) REQUIRES(m); i(); }\n");
    Program program = load_folder();
    for (const char *name = "abcdefghi"; *name; name++) {
        cr_assert_str_eq(said_of(&program, (char[]){*name, 0}), "requires_capability(m)", "%c",
                         *name);
    }
}

Test(attributes, declarations_in_other_files_count) {
    write_file("a.c", "struct queue { int lock, size; } queue; int first, second, total;\n"
                      "__attribute__((requires_capability(first))) void push(void) {}\n");
    write_file("b.c", "#include \"b.h\"\nint size_of(struct queue *q) { return q->size; }\n");
    write_file("b.h", MACROS "struct queue { int lock, size GUARDED(lock); };\n"
                             "extern int first, second, total GUARDED(first);\n"
                             "void push(void) REQUIRES(first) REQUIRES(second);\n");
    Program program = load_folder();
    cr_assert_str_eq(said_of(&program, "size"), "guarded_by(lock)");
    cr_assert_str_eq(said_of(&program, "total"), "guarded_by(first)");
    cr_assert_str_eq(said_of(&program, "push"),
                     "requires_capability(first) requires_capability(second)");
}

Test(attributes, a_prototype_may_name_the_parameters_otherwise) {
    write_file("a.c", MACROS "struct s { int a, b; };\n"
                             "void swap(struct s *a, struct s *b) REQUIRES(a->b, &b->a);\n"
                             "void swap(struct s *b, struct s *a) {}\n"
                             "REQUIRES(own->a) void far(struct s *own) {}\n");
    write_file("b.c", MACROS "struct s; void far(struct s *other) REQUIRES(other->a);\n");
    Program program = load_folder();
    cr_assert_str_eq(said_of(&program, "swap"), "requires_capability(b->b, &a->a)");
    cr_assert_str_eq(said_of(&program, "far"), "requires_capability(own->a)");
}
