// The language server, on the program in tests/cases/editor.
#include <signal.h>
#include <unistd.h>

#include "base/path.h"
#include "tests/support/editor.h"
#include "tests/support/support.h"

#define HOVER "textDocument/hover"
#define ACTIONS "textDocument/codeAction"
#define WATCHING "{\"workspace\":{\"didChangeWatchedFiles\":{\"dynamicRegistration\":true}}}"
#define CREATING "{\"workspace\":{\"workspaceEdit\":{\"resourceOperations\":[\"create\"]}}}"
#define LOCKED "ENTER(); hits = 0; LEAVE();"

static void set_up(void) {
    scratch_enter();
    setenv("XDG_CACHE_HOME", path_resolve(test_arena(), "cache"), true);
    assert_status(run_command("cp", "-r", project_path("tests/cases/editor"), "my project"), 0);
    cr_assert_eq(chdir("my project"), 0);
}

TestSuite(lsp, .init = set_up, .fini = scratch_leave);

static Editor start_in(const char *folder, const char *arguments, const char *capabilities) {
    Editor editor;
    editor_start(&editor, test_arena(), heddle_path(),
                 path_join(test_arena(), path_resolve(test_arena(), "."), folder), arguments);
    editor_initialise(&editor, capabilities);
    editor_settle(&editor);
    return editor;
}

static Editor start(const char *arguments, const char *capabilities) {
    return start_in(path_resolve(test_arena(), "."), arguments, capabilities);
}

// The status is 0 only if the sanitizers are silent too.
static void stop(Editor *editor) {
    editor_ask(editor, "shutdown", "{}");
    editor_notify(editor, "exit", "{}");
    cr_assert_eq(editor_stop(editor, NULL), 0);
}

// "data-race 9:14-18 skipped 2:0-5".
static const char *shown(Editor *editor, const char *file) {
    editor_settle(editor);
    json_object *diagnostics = editor_diagnostics(editor, file);
    StringVec parts = {0};
    for (size_t i = 0; i < json_length(diagnostics); i++) {
        json_object *one = json_object_array_get_idx(diagnostics, i);
        vec_push(test_arena(), &parts,
                 arena_printf(test_arena(), "%s %s:%s-%s", json_text_at(one, "code"),
                              json_text_at(one, "range.start.line"),
                              json_text_at(one, "range.start.character"),
                              json_text_at(one, "range.end.character")));
    }
    return strings_join(test_arena(), &parts, " ");
}

#define assert_shown(editor, file, wanted)                                                       \
    do {                                                                                         \
        const char *seen = shown((editor), (file));                                              \
        cr_assert(same_string(seen, (wanted)), "shown: \"%s\", wanted: \"%s\"", seen, (wanted)); \
    } while (0)

static const char *hover(Editor *editor, const char *file, const char *text) {
    return arena_strdup(test_arena(),
                        json_text_at(editor_ask_at(editor, HOVER, file, text), "contents.value"));
}

static void tell_of(Editor *editor, const char *file) {
    editor_notify(editor, "workspace/didChangeWatchedFiles",
                  arena_printf(test_arena(), "{\"changes\":[{\"uri\":\"%s\",\"type\":2}]}",
                               editor_uri(editor, file)));
}

static void write_database(const char *path, const char *flag) {
    const char *here = path_resolve(test_arena(), ".");
    write_file(
        path,
        arena_printf(test_arena(),
                     "[{\"directory\":\"%s\",\"file\":\"main.c\",\"arguments\":[\"cc\",\"%s\"]},"
                     "{\"directory\":\"%s\",\"file\":\"worker.c\",\"arguments\":[\"cc\",\"%s\"]}]",
                     here, flag, here, flag));
}

Test(lsp, closed_files_get_diagnostics_with_the_other_side_and_its_lock) {
    Editor editor = start("", "{}");
    assert_shown(&editor, "main.c", "data-race 9:14-18");
    json_object *related = json_at(editor_diagnostics(&editor, "main.c"), "0.relatedInformation");
    cr_assert_str_eq(json_text_at(related, "0.location.uri"), editor_uri(&editor, "worker.c"));
    cr_assert_str_eq(json_text_at(related, "0.location.range.start.line"), "12");
    assert_contains(json_text_at(related, "0.message"), "`hits`, holding `lock`");
    cr_assert_str_eq(json_text_at(related, "1.message"), "thread worker takes `lock`");
    cr_assert_str_eq(json_text_at(editor_settle(&editor), "message"), "1 finding in 2 files");
    stop(&editor);
    cr_assert(!file_exists("heddle-out"));
}

Test(lsp, unsaved_sources_and_headers_count_under_gcc_and_clang) {
    static const char *const compilers[] = {"--cc gcc", "--cc clang --no-cache"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        Editor editor = start(compilers[i], "{}");
        editor_replace(&editor, "main.c", "hits = 0;", LOCKED);
        assert_shown(&editor, "main.c", "");
        editor_replace(&editor, "counter.h", "pthread_mutex_lock(&lock)", "");
        editor_replace(&editor, "counter.h", "pthread_mutex_unlock(&lock)",
                       "/* longer than it was before, by far */");
        cr_assert_str_eq(json_text_at(editor_settle(&editor), "findings"), "1");
        editor_close(&editor, "counter.h");
        cr_assert_str_eq(json_text_at(editor_settle(&editor), "findings"), "0");
        editor_close(&editor, "main.c");
        assert_shown(&editor, "main.c", "data-race 9:14-18");
        stop(&editor);
    }
}

Test(lsp, a_file_that_does_not_parse_keeps_its_results_while_others_go_on) {
    static const char *const breakages[] = {"\n\nint main(void) { if (",
                                            "\n#if 1\nint main(void) {", "\n\nint main(void) { {"};
    Editor editor = start("", "{}");
    for (size_t i = 0; i < COUNT_OF(breakages); i++) {
        editor_replace(&editor, "main.c", "int main(void) {", breakages[i]);
        assert_contains(shown(&editor, "main.c"), "data-race 11:14-18 skipped ");
        assert_contains(json_text_at(editor_settle(&editor), "message"),
                        "main.c are from the last text that parsed");
        assert_contains(hover(&editor, "main.c", "hits"), "`hits` is guarded by `lock`");
        editor_replace(&editor, "worker.c", "hits++;", "/* hits++ */");
        assert_lacks(shown(&editor, "main.c"), "data-race");
        editor_replace(&editor, "worker.c", "/* hits++ */", "hits++;");
        editor_replace(&editor, "main.c", breakages[i], "int main(void) {");
        assert_shown(&editor, "main.c", "data-race 9:14-18");
    }
    editor_replace(&editor, "counter.h", "#endif", "");
    assert_shown(&editor, "counter.h", "skipped 0:0-17");
    assert_shown(&editor, "main.c", "data-race 9:14-18");
    stop(&editor);
}

Test(lsp, saved_text_counts_even_if_part_of_it_is_skipped) {
    Editor editor = start("", "{}");
    editor_replace(&editor, "main.c", "hits = 0;", "int inner(void) { return 0; }");
    assert_contains(json_text_at(editor_settle(&editor), "message"), "last text that parsed");
    write_file("main.c", text_string(&editor_open(&editor, "main.c")->text));
    editor_notify(&editor, "textDocument/didSave",
                  arena_printf(test_arena(), "{\"textDocument\":{\"uri\":\"%s\"}}",
                               editor_uri(&editor, "main.c")));
    assert_lacks(json_text_at(editor_settle(&editor), "message"), "last text that parsed");
    assert_lacks(shown(&editor, "main.c"), "data-race");
    stop(&editor);
}

Test(lsp, only_the_last_of_many_quick_edits_is_shown) {
    Editor editor = start("", "{}");
    for (int i = 0; i < 40; i++) {
        editor_replace(&editor, "main.c", "hits = 0;", LOCKED);
        usleep(i % 8 ? 0 : 60 * 1000); // Now and then, lets an analysis begin.
        editor_replace(&editor, "main.c", LOCKED, "hits = 0;");
        editor_replace(&editor, "main.c", "int main", "\nint main");
    }
    assert_shown(&editor, "main.c", "data-race 49:14-18");
    stop(&editor);
}

Test(lsp, hover_tells_the_lock_and_the_threads) {
    Editor editor = start("", "{\"textDocument\":{\"hover\":{\"contentFormat\":[\"markdown\"]}}}");
    const char *text = hover(&editor, "worker.c", "hits++");
    assert_contains(
        text, "`hits` is guarded by `lock` at 1 of 2 shared accesses, but not at `main.c:10`.");
    assert_contains(text, "- thread `worker` reads and writes it (started at `main.c:8`)");
    assert_contains(text, "- thread `main` writes it");
    cr_assert_str_eq(hover(&editor, "worker.c", "hits;"), text);
    cr_assert_str_eq(hover(&editor, "main.c", "ts = 0"), text);
    assert_contains(hover(&editor, "counter.h", "sums"),
                    "`struct tally.sums` is guarded by `shared.mutex` at its one");
    assert_contains(hover(&editor, "worker.c", "mutex);"),
                    "is a lock that guards `struct tally.sums`");
    cr_assert_str_eq(hover(&editor, "worker.c", "return"), "");
    stop(&editor);
}

Test(lsp, a_suppression_keeps_the_style_of_the_file) {
    assert_status(run_command("sed", "-i", "s|//.*||; s/$/\r/", "main.c"), 0);
    Editor editor = start("", "{}");
    json_object *action = json_at(editor_ask_at(&editor, ACTIONS, "main.c", "hits"), "0");
    cr_assert_str_eq(json_text_at(action, "diagnostics.0.code"), "data-race");
    editor_apply(&editor, json_at(action, "edit"));
    stop(&editor);
    assert_contains(
        read_file("main.c"),
        ";\r\n    /* heddle: ignore[data-race] TODO: say why this is safe */\r\n    /*");
    assert_status(run_heddle("check"), 0);
}

Test(lsp, an_annotation_brings_what_it_needs_and_still_builds) {
    Editor editor = start("", CREATING);
    json_object *action = json_at(editor_ask_at(&editor, ACTIONS, "worker.c", "sums"), "0");
    cr_assert_str_eq(json_text_at(action, "title"),
                     "Annotate `struct tally.sums` with HEDDLE_GUARDED_BY(mutex), and 1 function "
                     "with HEDDLE_REQUIRES");
    editor_apply(&editor, json_at(action, "edit"));
    stop(&editor);
    assert_contains(read_file("counter.h"), "#include <pthread.h>\n#include \"heddle.h\"\n");
    assert_contains(read_file("counter.h"), "int sums[4] HEDDLE_GUARDED_BY(mutex), rounds;");
    assert_contains(read_file("worker.c"), "\nHEDDLE_REQUIRES(tally->mutex)\nstatic void add(");
    assert_status(run_command("cc", "-Wall", "-Werror", "-fsyntax-only", "main.c", "worker.c"), 0);
    assert_contains(run_heddle("check").output, "\n1 candidate (");
}

Test(lsp, the_annotation_of_a_race_makes_the_unguarded_access_a_violation) {
    assert_status(run_command("sed", "-i", "s/hits++;/hits++;\\n    hits *= 2;/", "worker.c"), 0);
    Editor editor = start("", CREATING);
    json_object *action = json_at(editor_ask_at(&editor, ACTIONS, "main.c", "/*"), "1");
    cr_assert_str_eq(json_text_at(action, "title"), "Annotate `hits` with HEDDLE_GUARDED_BY(lock)");
    editor_apply(&editor, json_at(action, "edit"));
    stop(&editor);
    assert_contains(run_heddle("check").output, "[guard-violation");
}

Test(lsp, a_database_is_found_above_the_root_and_followed_when_it_changes) {
    write_file("tool/new.c", "#include \"../counter.h\"\n");
    assert_status(run_command("sed", "-i", "s/hits++;/if (COUNTS) hits++;/", "worker.c"), 0);
    write_database("build/compile_commands.json", "-DCOUNTS=1");
    Editor editor = start_in("tool", "", WATCHING);
    editor.folder = path_resolve(test_arena(), ".");
    assert_shown(&editor, "main.c", "data-race 9:14-18");
    assert_contains(json_text_at(editor.latest, "client/registerCapability"),
                    "compile_commands.json");
    editor_open(&editor, "tool/new.c");
    cr_assert_str_eq(json_text_at(editor_settle(&editor), "message"), "1 finding in 3 files");
    editor_close(&editor, "tool/new.c");

    write_database("build/compile_commands.json", "-DCOUNTS=0");
    tell_of(&editor, "build/compile_commands.json");
    cr_assert_str_eq(json_text_at(editor_settle(&editor), "message"), "0 findings in 2 files");
    write_file("build/compile_commands.json", "[{");
    tell_of(&editor, "build/compile_commands.json");
    cr_assert_str_eq(json_text_at(editor_settle(&editor), "state"), "failed");
    assert_contains(json_text_at(editor.latest, "window/showMessage.message"), "not valid JSON");

    unlink("build/compile_commands.json");
    write_file("compile_flags.txt", "-fplugin=no.so\r\n-DCOUNTS=1\r\n");
    tell_of(&editor, "compile_flags.txt");
    assert_shown(&editor, "main.c", "data-race 9:14-18");
    stop(&editor);
}

Test(lsp, a_baseline_hides_what_is_known_however_the_unsaved_text_moves) {
    assert_status(run_heddle("check", "--sarif", "known.sarif", "--no-cache"), 1);
    Editor editor = start("--baseline known.sarif", WATCHING);
    assert_shown(&editor, "main.c", "");
    editor_open(&editor, "main.c");
    editor_replace(&editor, "main.c", "int main", "\n\nint main");
    assert_shown(&editor, "main.c", "");
    editor_replace(&editor, "main.c", "hits = 0;", "hits = 0;\nhits--;");
    assert_shown(&editor, "main.c", "data-race 12:0-4");

    write_file("known.sarif", "{");
    tell_of(&editor, "known.sarif");
    assert_contains(json_text_at(editor_settle(&editor), "message"), "known.sarif");
    stop(&editor);
}

Test(lsp, files_keep_the_names_that_the_editor_has_for_them) {
    cr_assert_eq(symlink("my project", "../link"), 0);
    Editor editor =
        start_in(path_join(test_arena(), path_resolve(test_arena(), ".."), "link"), "", "{}");
    assert_shown(&editor, "main.c", "data-race 9:14-18");
    editor_replace(&editor, "main.c", "hits = 0;", LOCKED);
    assert_shown(&editor, "main.c", "");
    editor_open(&editor, "unsaved.c");
    assert_shown(&editor, "unsaved.c", "skipped 0:0-0");
    stop(&editor);
}

Test(lsp, ill_formed_messages_are_refused_and_the_server_goes_on) {
    static const char *const streams[] = {
        "Content-Length: 5\r\n\r\n{\"a\":",
        "Content-Length: 2\r\n\r\n[]",
        "content-length: 4\n\nnull",
        "Content-Length: 9999\r\n\r\n{\"cut\":",
        "Content-Length: 12\r\n\r\n{\"method\":7}",
        "Content-Length: 0\r\n\r\n",
    };
    Editor editor;
    editor_start(&editor, test_arena(), heddle_path(), path_resolve(test_arena(), "."), "--stdio");
    cr_assert_str_eq(json_text_at(editor_ask(&editor, HOVER, "{}"), "error.code"), "-32002");
    editor_initialise(&editor, "7");
    editor_open(&editor, "main.c");
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        editor_send_bytes(&editor, streams[i]);
    }
    editor_send_bytes(
        &editor, "Content-Length: 99999999999999999999999\r\n\r\n\xff\xfe Content-Length: -1\r\n");
    const char *named = arena_printf(test_arena(), "{\"textDocument\":{\"uri\":\"%s\"}",
                                     editor_uri(&editor, "main.c"));
    static const char *const changes[] = {"7", "[7]", "[{}]",
                                          "[{\"text\":\"x\",\"range\":{\"start\":{\"line\":-1}}}]"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        editor_notify(&editor, "textDocument/didChange",
                      arena_printf(test_arena(), "%s,\"contentChanges\":%s}", named, changes[i]));
    }
    editor_notify(&editor, "textDocument/didOpen",
                  "{\"textDocument\":{\"uri\":\"untitled:1\",\"text\":\"\"}}");
    editor_notify(&editor, "textDocument/didClose", "[]");
    cr_assert_str_eq(json_text_at(editor_ask(&editor, HOVER, "{}"), "error.code"), "-32602");
    cr_assert_str_eq(json_text_at(editor_ask(&editor, "no/such", "{}"), "error.code"), "-32601");
    cr_assert_eq(editor.error_count, COUNT_OF(streams));
    assert_shown(&editor, "main.c", "data-race 9:14-18");
    const char *far = arena_printf(
        test_arena(), "%s,\"position\":{\"line\":99999999999,\"character\":4294967295}}", named);
    cr_assert(json_has(editor_ask(&editor, HOVER, far), "result"));
    cr_assert_eq(editor_stop(&editor, NULL), 1, "with no shutdown, the status is 1");
}

Test(lsp, a_missing_compiler_is_named) {
    Editor editor = start("--cc no-such-cc", "{}");
    json_object *status = editor_settle(&editor);
    cr_assert_str_eq(json_text_at(status, "state"), "failed");
    assert_contains(json_text_at(status, "message"), "cannot find the C compiler `no-such-cc`");
    stop(&editor);
}

Test(lsp, a_signal_leaves_no_scratch_files) {
    write_file("../temporary/kept", "");
    setenv("TMPDIR", path_resolve(test_arena(), "../temporary"), true);
    Editor editor = start("--no-cache", "{}");
    editor_replace(&editor, "main.c", "#include", "#include <missing.h>\n#include");
    editor_settle(&editor);
    kill(editor.pid, SIGTERM);
    cr_assert_eq(editor_stop(&editor, NULL), 128 + SIGTERM);
    cr_assert_str_eq(run_command("ls", "-A", "../temporary").output, "kept\n");
    cr_assert(!file_exists("../cache"));
}

Test(lsp, neovim_is_served_too) {
    Outcome outcome =
        run_command("nvim", "--headless", "--clean", "-n", "-c", "luafile neovim.lua");
    assert_status(outcome, 0);
    assert_contains(outcome.output, "1 findings\nsquiggle under hits\n`hits` is guarded by `lock`");
    assert_contains(outcome.output,
                    "0 findings\n1 findings\n0 findings\n    // heddle: ignore[data-race] ");
}
