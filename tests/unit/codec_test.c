// The parts of the cache: modules as bytes, and trimming the folder.
#include "analyzer/front/cache/codec.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "analyzer/front/cache/trim.h"
#include "analyzer/front/front.h"
#include "analyzer/front/unit.h"
#include "analyzer/ir/dump.h"
#include "analyzer/ir/print_c.h"
#include "analyzer/ir/validate.h"
#include "base/path.h"
#include "tests/support/support.h"

SCRATCH_SUITE(codec);

static const char *load_and_print(const char *path, uint64_t hits) {
    Report report = {test_arena()};
    ProjectRequest request = {0};
    vec_push(test_arena(), &request.paths, path);
    Project project;
    Program program;
    Error error;
    cr_assert(project_load(&request, &project, &report, &error) &&
                  front_load(&project, &(FrontOptions){1, .cache_dir = "out"}, &program, &report,
                             &error) &&
                  program_validate(&program, &error),
              "%s: %s", path, error.message);
    cr_assert_eq(report_statistic(&report, "cacheHits"), hits, "%s", path);
    FILE *out = fopen("printed", "w");
    program_dump(&program, out);
    program_print_c(&program, out);
    fclose(out);
    return read_file("printed");
}

Test(codec, every_construct_survives_the_cache) {
    StringVec files = project_files("tests/cases/lowering", ".c");
    cr_assert_gt(files.count, 0);
    vec_each(file, &files) {
        const char *fresh = load_and_print(*file, 0);
        cr_assert(strcmp(fresh, load_and_print(*file, 1)) == 0, "%s differs", *file);
    }
}

// The checksum keeps such bytes from the decoder, but it must not rely on that.
Test(codec, damaged_bytes_never_lead_the_decoder_astray) {
    write_file("input.c", "struct s { int a : 3; double d; } g = {1, 2.5};\n"
                          "int f(struct s *p) { switch (p->a) { case 1: return f(&g); }\n"
                          "    return \"text\"[p->a]; }\n");
    Arena *arena = test_arena();
    Module module;
    unit_load(arena, "cc", NULL, &(Unit){path_resolve(arena, "input.c"), "/"}, &module);
    FileContents good = module_encode(arena, &module);
    cr_assert(module_decode(arena, good, &module));
    cr_assert_eq(module_encode(arena, &module).size, good.size);
    for (size_t i = 0; i < good.size; i++) {
        Arena *scratch = arena_create();
        cr_assert_not(
            module_decode(scratch, (FileContents){arena_copy(scratch, good.data, i), i}, &module));
        char *bytes = arena_copy(scratch, good.data, good.size);
        bytes[i] ^= (char)(1 << i % 8);
        module_decode(scratch, (FileContents){bytes, good.size}, &module);
        arena_destroy(scratch);
    }
}

static void write_aged(const char *path, time_t used) {
    write_file(path, "x");
    cr_assert_eq(utimensat(AT_FDCWD, path, (struct timespec[]){{used}, {used}}, 0), 0);
}

Test(codec, trimming_removes_the_longest_unused_and_nothing_foreign) {
    write_aged("cache/notes.unit", 1);
    write_aged("cache/.heddle-7-0.tmp", 2);
    write_aged("cache/000000000000000b.unit", 3);
    write_aged("cache/000000000000000c.unit", 4);
    write_aged("cache/000000000000000a.unit", 5);
    cache_trim("cache", 8192);
    cr_assert(file_exists("cache/notes.unit"));
    cr_assert_not(file_exists("cache/.heddle-7-0.tmp"));
    cr_assert_not(file_exists("cache/000000000000000b.unit"));
    cr_assert(file_exists("cache/000000000000000c.unit"));
    cr_assert(file_exists("cache/000000000000000a.unit"));
}
