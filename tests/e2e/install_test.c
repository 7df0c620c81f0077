// heddle outside its checkout: `make install`, the Debian package, and the build-system recipes.
// These test scripts and layout, so the sanitized round leaves them out.
#include <glob.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "tests/support/github.h"

#define run_make(...) run_command("make", "-C", project_path("."), __VA_ARGS__)

static void enter(void) {
    scratch_enter();
    unsetenv("MAKEFLAGS");
}

static void leave(void) {
    run_command("chmod", "-R", "u+w", ".");
    scratch_leave();
}

TestSuite(install, .init = enter, .fini = leave, .disabled = IS_SANITIZED);

static const char *setting_to(const char *name, const char *folder) {
    return arena_printf(test_arena(), "%s=%s", name, path_resolve(test_arena(), folder));
}

static const char *files_in(const char *folder) {
    return run_command("find", folder, "!", "-type", "d", "-printf", "%p %T@\n").output;
}

static void expect_all_jobs_run(const char *prefix) {
    Arena *arena = test_arena();
    const char *heddle = path_join(arena, prefix, "bin/heddle");
    const char *examples = path_join(arena, prefix, "share/doc/heddle/examples/rules");
    write_file("race.c", read_file(path_join(arena, examples, "data-race.c")));
    write_file("fixed.c", arena_printf(arena, "#include <heddle.h>\n%s",
                                       read_file(path_join(arena, examples, "data-race.fixed.c"))));
    assert_status(run_command("chmod", "-R", "a-w", prefix), 0);
    const char *before = files_in(prefix); // Permissions do not stop root.
    assert_contains(run_command(heddle, "check", "race.c").output, "[data-race, candidate]");
    assert_contains(run_command(heddle, "confirm", "race.c").output, "[data-race, confirmed]");
    assert_contains(
        run_command(heddle, "verify", "--timeout", "100", "--memory", "2000", "fixed.c").output,
        "is proved");
    assert_status(run_command(path_join(arena, prefix, "bin/heddle-cc"), "fixed.c"), 0);
    assert_status(run_command("./a.out"), 0);
    cr_assert_str_eq(files_in(prefix), before);
}

Test(install, runs_from_a_read_only_prefix_with_a_space) {
    assert_status(run_make("install", setting_to("PREFIX", "it's a prefix")), 0);
    expect_all_jobs_run("it's a prefix");
    assert_status(run_command("cc", "-fsyntax-only", "-Iit's a prefix/include", "fixed.c"), 0);
    assert_contains(read_file("it's a prefix/share/doc/heddle/LICENSE.tree-sitter-c"), "Copyright");
}

Test(install, uninstall_removes_its_own_files_and_no_others) {
    const char *stage = setting_to("DESTDIR", "stage");
    write_file("stage/opt/lib/heddle/mine", "");
    const char *before = files_in("stage");
    assert_status(run_make("install", stage, "PREFIX=/opt"), 0);
    assert_contains(read_file("stage/opt/share/man/man1/heddle-cc.1"), ".TH HEDDLE 1");
    assert_contains(read_file("stage/opt/share/zsh/site-functions/_heddle"), "#compdef heddle");

    // A file of an older version goes at the next installation.
    const char *list = "stage/opt/lib/heddle/installed";
    write_file("stage/opt/lib/heddle/old.c", "");
    write_file(list, arena_printf(test_arena(), "%slib/heddle/old.c\n", read_file(list)));
    assert_status(run_make("install", stage, "PREFIX=/opt/"), 0);
    cr_assert_not(file_exists("stage/opt/lib/heddle/old.c"));

    assert_status(run_make("uninstall", stage, "PREFIX=/opt"), 0);
    cr_assert_str_eq(files_in("stage"), before);
    assert_contains(run_make("uninstall", stage, "PREFIX=/opt").errors, "not installed");
}

Test(install, runs_from_the_debian_package) {
    const char *build = path_directory(test_arena(), heddle_path());
    assert_status(run_command(project_path("scripts/make-deb"), build, "."), 0);
    glob_t found;
    cr_assert_eq(glob("heddle_" HEDDLE_VERSION "_*.deb", 0, NULL, &found), 0);
    const char *package = arena_strdup(test_arena(), found.gl_pathv[0]);
    globfree(&found);
    const char *depends = run_command("dpkg-deb", "--field", package, "Depends").output;
    static const char *const needed[] = {"libz3", "libtree-sitter", "gcc", "libc6-dev", "spin"};
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        assert_contains(depends, needed[i]);
    }
    assert_status(run_command("dpkg-deb", "--extract", package, "root"), 0);
    assert_contains(read_file("root/usr/share/doc/heddle/copyright"), "tree-sitter-c");
    cr_assert(file_exists("root/usr/share/man/man1/heddle-cc.1.gz"));
    expect_all_jobs_run("root/usr");
}

static void enter_recipes(void) {
    Arena *arena = test_arena();
    isolate_from_github();
    assert_status(run_command("cp", "-r", project_path("examples/recipes"), "a project"), 0);
    cr_assert_eq(chdir("a project"), 0);
    setenv("PATH",
           arena_printf(arena, "%s:%s", path_directory(arena, heddle_path()), getenv("PATH")),
           true);
}

static void repair_counter(void) {
    char *text = arena_strdup(test_arena(), read_file("counter.c"));
    *strstr(text, "    return total;") = '\0';
    write_file("counter.c", arena_printf(test_arena(),
                                         "%s    pthread_mutex_lock(&lock);\n    int seen = total;\n"
                                         "    pthread_mutex_unlock(&lock);\n    return seen;\n}\n",
                                         text));
}

// Runs the first block of commands below a heading of the guide.
static Outcome follow_recipe(const char *heading) {
    const char *section = strstr(read_file(project_path("docs/build-systems.md")), heading);
    cr_assert(section);
    const char *block = strchr(strstr(section, "```shell"), '\n');
    return run_command("sh", "-c",
                       arena_strndup(test_arena(), block, (size_t)(strstr(block, "```") - block)));
}

static void expect_recipe_works(const char *heading) {
    enter_recipes();
    Outcome faulty = follow_recipe(heading);
    assert_contains(faulty.output, "counter.c:15:12: warning: `total` is guarded by `lock`");
    assert_contains(faulty.output, "[data-race, confirmed]");
    repair_counter();
    Outcome repaired = follow_recipe(heading);
    assert_status(repaired, 0);
    assert_lacks(repaired.output, "data-race");
}

Test(install, the_make_recipe_works) {
    expect_recipe_works("\n## Make\n");
}

Test(install, the_cmake_recipe_works) {
    expect_recipe_works("\n## CMake\n");
}

Test(install, the_meson_recipe_works) {
    expect_recipe_works("\n## Meson\n");
}

Test(install, the_hook_stops_a_commit_with_a_race) {
    Arena *arena = test_arena();
    enter_recipes();
    const char *hooks = path_resolve(arena, "../hooks");
    write_file("../hooks/.pre-commit-hooks.yaml",
               read_file(project_path(".pre-commit-hooks.yaml")));
    cr_assert_eq(chdir(hooks), 0);
    commit_all();
    const char *revision = git("rev-parse", "HEAD");
    cr_assert_eq(chdir("../a project"), 0);
    write_file(".pre-commit-config.yaml",
               arena_printf(arena, "repos: [{repo: '%s', rev: '%s', hooks: [{id: heddle}]}]\n",
                            hooks, revision));
    commit_all();
    assert_status(run_command("pre-commit", "install"), 0);

    // The race is in a file that this commit does not touch.
    write_file("counter.h", arena_printf(arena, "%s\n", read_file("counter.h")));
    Outcome refused = run_command("git", "commit", "--all", "--message=Change");
    assert_status(refused, 1);
    assert_contains(refused.errors, "counter.c:15:12: warning");
    repair_counter();
    assert_status(run_command("git", "commit", "--all", "--message=Repair"), 0);
    cr_assert_str_empty(git("status", "--porcelain"));
}
