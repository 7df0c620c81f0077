// The commands and links of the manual.
#include <ctype.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/support/support.h"

SCRATCH_SUITE(docs);

// Status 1 means findings, which most examples have.
#define RUNNING "heddle() { \"$HEDDLE\" \"$@\" || [ $? = 1 ]; }\n"
// Options are taken in order, so --help is reached only if those before it are good.
#define PARSING                                                                      \
    "heddle() { local words=(); for word; do [ \"$word\" != -- ] || break; words+=(" \
    "\"$word\"); done; \"$HEDDLE\" \"${words[@]}\" --help >/dev/null; }\n"

static StringVec pages(void) {
    StringVec found = project_files("docs", ".md");
    vec_push(test_arena(), &found, project_path("README.md"));
    vec_push(test_arena(), &found, project_path("examples/iot/README.md"));
    return found;
}

// The lines of the blocks that open with `fence`, or of them only those that call heddle.
static const char *script_of(const char *page, const char *fence, bool only_heddle) {
    Text script = {.arena = test_arena()};
    char *rest = arena_strdup(test_arena(), read_file(page));
    bool is_inside = false;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (starts_with(line, "```")) {
            is_inside = same_string(line, fence);
        } else if (is_inside && (!only_heddle || starts_with(line, "heddle "))) {
            text_printf(&script, "%s\n", line);
        }
    }
    return text_string(&script);
}

static void run_script(const char *page, const char *prelude, const char *script) {
    Outcome outcome =
        run_command("bash", "-exc", arena_printf(test_arena(), "%s%s", prelude, script));
    cr_assert_eq(outcome.status, 0, "%s:\n%.6000s", page, outcome.errors);
}

// A page in examples/ is run in its own folder, and the others beside examples/.
static void enter_copy_for(const char *page, const char *folder) {
    assert_status(run_command("git", "init", "-q", folder), 0);
    cr_assert_eq(chdir(folder), 0);
    assert_status(run_command("git", "config", "user.name", "heddle"), 0);
    assert_status(run_command("git", "config", "user.email", "heddle@example.invalid"), 0);
    assert_status(run_command("cp", "-r", project_path("examples"), "."), 0);
    if (path_is_below(project_path("examples"), page)) {
        const char *below = page + strlen(project_path("examples")) - strlen("examples");
        cr_assert_eq(chdir(path_directory(test_arena(), below)), 0);
    }
}

Test(docs, every_command_runs) {
    if (IS_SANITIZED) {
        cr_skip_test("other tests run the same commands");
    }
    const char *const settings[] = {"GITHUB_SHA", "GITHUB_REF", "GITHUB_API_URL", "GH_HOST"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        unsetenv(settings[i]);
    }
    const char *scratch = path_resolve(test_arena(), ".");
    StringVec all = pages();
    uint32_t count = 0;
    vec_each(page, &all) {
        const char *script = script_of(*page, "```sh", false);
        if (script[0]) {
            enter_copy_for(*page, arena_printf(test_arena(), "%s/%u", scratch, count++));
            run_script(*page, RUNNING, script);
        }
    }
    cr_assert_geq(count, 8);
}

Test(docs, every_pattern_has_options_that_heddle_takes) {
    StringVec all = pages();
    vec_each(page, &all) {
        run_script(*page, PARSING, script_of(*page, "```shell", true));
    }
    assert_status(run_command("bash", "-ec", PARSING "heddle check --nonsense"), 2);
}

// Whether GitHub gives one of the page's headings this anchor.
static bool has_anchor(const char *page, const char *anchor) {
    char *rest = arena_strdup(test_arena(), read_file(page));
    for (const char *line; (line = strsep(&rest, "\n"));) {
        Text made = {.arena = test_arena()};
        for (const char *next = line + strspn(line, "# "); line[0] == '#' && *next; next++) {
            if (isalnum((unsigned char)*next) || strchr(" -_", *next)) {
                text_add_char(&made, (char)(*next == ' ' ? '-' : tolower((unsigned char)*next)));
            }
        }
        if (same_string(text_string(&made), anchor)) {
            return true;
        }
    }
    return false;
}

Test(docs, every_link_leads_somewhere) {
    Arena *arena = test_arena();
    StringVec all = pages();
    vec_each(page, &all) {
        for (const char *link = read_file(*page); (link = strstr(link, "]("));) {
            link += 2;
            char *anchor = arena_strndup(arena, link, strcspn(link, ")"));
            const char *file = strsep(&anchor, "#");
            if (!starts_with(file, "https:")) {
                file = file[0] ? path_join(arena, path_directory(arena, *page), file) : *page;
                cr_expect(file_exists(file) && (!anchor || has_anchor(file, anchor)),
                          "%s links to %s#%s", *page, file, anchor ? anchor : "");
            }
        }
    }
}
