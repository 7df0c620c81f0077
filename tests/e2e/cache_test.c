// The cache of lowered units: when it hits, when it must miss, and that it never shows otherwise.
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "tests/support/support.h"

SCRATCH_SUITE(cache);

#define RACY "#define ENTER\n#define LEAVE\n"
#define LOCKED \
    "#define ENTER pthread_mutex_lock(&lock);\n#define LEAVE pthread_mutex_unlock(&lock);\n"

// `top` must define ENTER and LEAVE.
static void write_program(const char *top) {
    write_file("src/main.c", "#include <pthread.h>\n"
                             "void *worker(void *);\n"
                             "int main(void) {\n"
                             "    pthread_t thread;\n"
                             "    pthread_create(&thread, 0, worker, 0);\n"
                             "    worker(0);\n"
                             "    return pthread_join(thread, 0);\n"
                             "}\n");
    write_file("src/worker.c",
               arena_printf(test_arena(),
                            "#include <pthread.h>\n%s\n"
                            "pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\n"
                            "int hits;\n"
                            "void *worker(void *arg) { ENTER hits++; LEAVE return arg; }\n",
                            top));
}

static int statistic(Outcome outcome, const char *name) {
    return json_object_get_int(
        json_at(parse_json(outcome.output),
                arena_printf(test_arena(), "runs.0.properties.stats.%s", name)));
}

static void assert_run(Outcome outcome, int status, int hits) {
    assert_status(outcome, status);
    cr_assert_eq(statistic(outcome, "cacheHits"), hits, "%d hits, wanted %d",
                 statistic(outcome, "cacheHits"), hits);
    cr_assert_eq(statistic(outcome, "cacheMisses"), 2 - hits);
}

#define check_with(...) \
    run_heddle("check", "src/main.c", "src/worker.c", "--format", "sarif", __VA_ARGS__)
#define check() check_with("-Ifirst", "-Isecond")

static StringVec entries(void) {
    StringVec paths = {0};
    vec_reserve(test_arena(), &paths, 2);
    glob_t found;
    if (glob("heddle-out/cache/*", 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            vec_push(test_arena(), &paths, arena_strdup(test_arena(), found.gl_pathv[i]));
        }
        globfree(&found);
    }
    return paths;
}

Test(cache, a_hit_runs_no_preprocessor) {
    write_program(RACY);
    write_file("cc", "#!/bin/sh\necho >>calls\nexec cc \"$@\"\n");
    chmod("cc", 0755);
    assert_run(check_with("--cc", "./cc"), 1, 0);
    assert_run(check_with("--cc", "./cc"), 1, 2);
    cr_assert_str_eq(read_file("calls"), "\n\n");
    cr_assert_str_eq(read_file("heddle-out/.gitignore"), "*\n");
}

Test(cache, only_content_counts) {
    write_program("#include \"policy.h\"");
    write_file("second/policy.h", RACY);
    assert_run(check(), 1, 0);
    write_program("#include \"policy.h\"");
    write_file("src/unrelated.o", "");
    assert_run(check(), 1, 2);
    write_file("second/policy.h", LOCKED);
    assert_run(check(), 0, 1);
    write_program(RACY);
    assert_run(check(), 1, 1);
    cr_assert_eq(entries().count, 2);
}

Test(cache, flags_compiler_and_environment_count) {
    write_program("#ifdef SAFE\n" LOCKED "#else\n" RACY "#endif");
    assert_run(check(), 1, 0);
    assert_run(check_with("-DSAFE"), 0, 0);
    assert_run(check(), 1, 2);
    write_file("cc", "#!/bin/sh\nexec cc \"$@\"\n");
    chmod("cc", 0755);
    assert_run(check_with("--cc", "./cc"), 1, 0);
    write_file("cc", "#!/bin/sh\nexec cc -DSAFE \"$@\"\n");
    chmod("cc", 0755);
    assert_run(check_with("--cc", "./cc"), 0, 0);
    setenv("CPATH", "elsewhere", 1);
    assert_run(check(), 1, 0);
}

static void shadow_headers(void) {
    write_program("#define POLICY \"sub/policy.h\"\n#include POLICY");
    write_file("second/sub/policy.h", RACY);
    assert_run(check(), 1, 0);
    write_file("first/sub/policy.h", LOCKED); // The folder did not exist before.
    assert_run(check(), 0, 1);
    write_file("src/sub/policy.h", RACY);
    assert_run(check(), 1, 1);
    unlink("src/sub/policy.h");
    assert_run(check(), 0, 1);
    assert_run(check(), 0, 2);
}

Test(cache, a_header_that_shadows_another_is_seen) {
    shadow_headers();
}

Test(cache, a_header_that_shadows_another_is_seen_under_clang) {
    if (!path_find_program(test_arena(), "clang")) {
        cr_skip_test("clang is not installed");
    }
    setenv("HEDDLE_CC", "clang", 1);
    shadow_headers();
}

Test(cache, a_header_that_shadows_a_repeated_include_is_seen) {
    write_program("#include <policy.h>\n#include \"inner/more.h\"");
    write_file("second/policy.h", "#pragma once\n" RACY);
    write_file("src/inner/more.h", "#include \"policy.h\"\n");
    assert_run(check(), 1, 0);
    write_file("src/inner/policy.h", "#undef ENTER\n#undef LEAVE\n" LOCKED);
    assert_run(check(), 0, 1);
}

Test(cache, a_header_that_was_missing_is_seen) {
    write_program("#include <policy.h>\n#ifndef ENTER\n" RACY "#endif");
    assert_run(check(), 1, 0);
    Outcome again = check();
    assert_run(again, 1, 2);
    assert_contains(again.output, "`policy.h` was not found");
    write_file("second/policy.h", LOCKED);
    assert_run(check(), 0, 1);
}

Test(cache, a_header_that_is_only_probed_is_seen) {
    write_program("#if __has_include(\"safe.h\")\n" LOCKED "#else\n" RACY "#endif");
    assert_run(check(), 1, 0);
    assert_run(check(), 1, 2);
    write_file("src/safe.h", "");
    assert_run(check(), 0, 1);
}

Test(cache, a_probe_through_a_macro_is_never_cached) {
    write_program("#define NAME <safe.h>\n#if __has_include(NAME)\n" LOCKED "#else\n" RACY
                  "#endif");
    assert_run(check(), 1, 0);
    assert_run(check(), 1, 1);
}

Test(cache, a_file_that_changes_during_the_run_is_not_cached) {
    write_program("#include \"policy.h\"");
    write_file("src/policy.h", RACY);
    write_file("next.h", LOCKED);
    write_file("cc",
               "#!/bin/sh\ncc \"$@\"\n"
               "case \"$*\" in *worker.c) sleep 0.1; mv next.h src/policy.h;; esac\nexit 0\n");
    chmod("cc", 0755);
    assert_run(check_with("--cc", "./cc"), 1, 0);
    assert_run(check_with("--cc", "./cc"), 0, 1);
}

Test(cache, output_is_the_same_with_and_without) {
    write_program("#include <gone.h>\nint broken(void) { return 1 +; }\n" RACY);
    Outcome without = run_heddle("check", "src", "--no-cache");
    cr_assert_not(file_exists("heddle-out"));
    assert_contains(without.errors, "`broken` was skipped");
    for (int round = 0; round < 2; round++) {
        Outcome with = run_heddle("check", "src");
        assert_status(with, without.status);
        cr_assert_str_eq(with.output, without.output);
        cr_assert_str_eq(with.errors, without.errors);
    }
}

Test(cache, a_damaged_entry_is_a_miss_and_is_replaced) {
    write_program(RACY);
    assert_run(check(), 1, 0);
    StringVec paths = entries();
    FileContents good;
    Error error;
    cr_assert(file_read(test_arena(), paths.items[0], &good, &error));
    const size_t places[] = {0, 7, 8, 16, 24, 40, good.size / 2, good.size - 1};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *flipped = arena_copy(test_arena(), good.data, good.size);
        flipped[places[i]] ^= 1;
        cr_assert(file_write(paths.items[0], flipped, good.size, &error));
        cr_assert_eq(truncate(paths.items[1], (off_t)(i * i * i)), 0);
        assert_run(check(), 1, 0);
    }
    cr_assert(file_write(paths.items[1], good.data, good.size, &error)); // Another unit's.
    assert_run(check(), 1, 1);
    assert_run(check(), 1, 2);
}

Test(cache, a_link_in_place_of_an_entry_is_not_followed) {
    write_program(RACY);
    assert_run(check(), 1, 0);
    const char *path = entries().items[0];
    write_file("precious", "mine");
    cr_assert(unlink(path) == 0 && symlink("../../precious", path) == 0);
    assert_run(check(), 1, 1);
    cr_assert_str_eq(read_file("precious"), "mine");
}

Test(cache, a_folder_that_cannot_be_written_only_turns_it_off) {
    write_program(RACY);
    write_file("heddle-out/cache", "in the way");
    for (int round = 0; round < 2; round++) {
        Outcome outcome = check();
        assert_run(outcome, 1, 0);
        assert_lacks(outcome.errors, "heddle-out");
    }
}

Test(cache, several_runs_may_share_it) {
    write_program(RACY);
    Outcome outcome = run_command(
        "sh", "-c", "for i in 1 2 3 4; do \"$0\" check src >out$i & done; wait", heddle_path());
    cr_assert_str_empty(outcome.errors);
    assert_contains(read_file("out1"), "data-race");
    cr_assert_str_eq(read_file("out1"), read_file("out4"));
    assert_run(check_with("-j1"), 1, 2);
}

Test(cache, preprocessed_files_are_cached) {
    write_program(RACY);
    assert_status(run_command("cc", "-E", "src/main.c", "-o", "main.i"), 0);
    assert_status(run_command("cc", "-E", "src/worker.c", "-o", "worker.i"), 0);
    assert_run(run_heddle("check", "main.i", "worker.i", "--format", "sarif"), 1, 0);
    unlink("src/worker.c"); // Findings now point into the .i file.
    assert_run(run_heddle("check", "main.i", "worker.i", "--format", "sarif"), 1, 1);
}

Test(cache, confirm_uses_what_check_stored) {
    write_program(RACY);
    assert_run(check_with("-j1"), 1, 0);
    assert_run(run_heddle("confirm", "src", "--format", "sarif"), 1, 2);
}
