// What an earlier heddle stored still opens, and what a later one stored is refused by name.
// The samples in tests/cases/formats are never written again: a new version gets a new one.
#include "base/file.h"
#include "base/text.h"
#include "runtime/net/net_terms.h"
#include "tests/support/programs.h"
#include "witness/trace/trace_file.h"

SCRATCH_SUITE(formats);

// Unlike copy_in, this keeps a binary file whole.
static const char *sample(const char *name) {
    const char *path = project_path(arena_printf(test_arena(), "tests/cases/formats/%s", name));
    assert_status(run_command("cp", "-r", path, "."), 0);
    return name;
}

static void sed(const char *script, const char *path) {
    assert_status(run_command("sed", "-i", script, path), 0);
}

// As an editor on Windows saves it.
static void add_bom_and_crlf(const char *path) {
    sed("s/$/\\r/; 1s/^/\xEF\xBB\xBF/", path);
}

static void set_version(const char *path, size_t offset, uint32_t version) {
    FileContents file;
    Error error;
    cr_assert(file_read(test_arena(), path, &file, &error));
    Text changed = {.arena = test_arena()};
    text_add_bytes(&changed, file.data, file.size);
    memcpy(changed.data + offset, &version, sizeof version);
    cr_assert(file_write(path, changed.data, changed.length, &error));
}

static void assert_replays(const char *schedule, const char *said) {
    Outcome outcome = run_heddle("replay", "--strict", schedule);
    assert_status(outcome, 1);
    assert_contains(outcome.output, said);
    assert_lacks(outcome.errors, "left the schedule");
}

static void assert_refused(const char *words, const char *said) {
    Outcome outcome = run_heddle_on(words);
    assert_status(outcome, 2);
    assert_contains(outcome.errors, said);
}

Test(formats, a_schedule_with_a_peer_cache_opens) {
    copy_in("tests/cases/network/short_read_client.c");
    sample("cache-1.peers");
    assert_replays(sample("schedule-1-peers.json"), "[assertion, confirmed]");
    set_version("cache-1.peers", offsetof(NetCacheHeader, version), 99);
    assert_refused("replay schedule-1-peers.json",
                   "cache-1.peers: the peer cache's format is 99, but this heddle reads 1");
}

Test(formats, a_schedule_of_a_cycle_opens) {
    copy_in("examples/rules/livelock.c");
    assert_replays(sample("schedule-1-cycle.json"), "[livelock, confirmed]");
}

Test(formats, a_steered_schedule_opens) {
    const char *server = copy_in("tests/cases/servers/stats_server.c");
    assert_status(run_heddle("cc", "-O2", server, "-o", "server"), 0);
    assert_status(run_command("cc", copy_in("tests/cases/servers/stats_load.c"), "-o", "load"), 0);
    Outcome outcome = {0};
    for (int tries = 0; tries < 4 && !outcome.status; tries++) { // Steering may miss.
        outcome = run_heddle("replay", sample("schedule-1-steered.json"));
    }
    assert_status(outcome, 1);
    assert_contains(outcome.output, "`served`");
}

Test(formats, a_schedule_and_its_source_may_have_a_bom_and_crlf) {
    const char *source = copy_in("tests/cases/runtime/spin_flag.c");
    sed("1i\\\\n", source);
    add_bom_and_crlf(source);
    add_bom_and_crlf(sample("schedule-1.json"));
    assert_replays("schedule-1.json", "spin_flag.c:11:5: error");
}

Test(formats, a_configuration_opens) {
    write_file("heddle.json", read_file(sample("config-1.json")));
    write_file("include/os.h", "void os_enter(int *), os_leave(int *);\n"
                               "void task_start(void (*)(void *), void *);\n");
    write_file("third_party/broken.c", "#error left out\n");
    write_file("a.c", "#include <os.h>\n"
                      "int lock, safe, bare;\n"
                      "void task(void *p) { os_enter(&lock); safe++; os_leave(&lock);\n"
                      "#if LEVEL == 2\n bare++;\n#endif\n}\n"
                      "int main(void) { task_start(task, 0); task_start(task, 0); }\n");
    for (int round = 0; round < 2; round++) {
        Outcome outcome = run_heddle("check", ".");
        assert_status(outcome, 1);
        assert_contains(outcome.output, "`bare`");
        assert_lacks(outcome.output, "`safe`");
        assert_lacks(outcome.errors, "broken.c");
        add_bom_and_crlf(round ? "config-1.json" : "heddle.json");
    }
}

Test(formats, suppressions_open) {
    assert_status(run_heddle("record", copy_in("tests/cases/runtime/spin_flag.c"), "-o", "t"), 0);
    assert_status(run_heddle_on("witness t --no-replay"), 1);
    add_bom_and_crlf(sample("tsan.supp"));
    assert_status(run_heddle_on("witness t --no-replay --suppressions tsan.supp"), 0);
}

Test(formats, earlier_graphs_open) {
    sed("s/&savings, &checking/\\&checking, \\&savings/", copy_in("examples/transfer.c"));
    assert_contains(run_heddle("check", "transfer.c", "--compare-graphs", sample("graphs")).errors,
                    "1 removed edge");
}

Test(formats, a_newer_version_is_refused_by_name) {
    sed("s/\"version\": 1/\"version\": 99/", sample("schedule-1.json"));
    assert_refused("replay schedule-1.json", "schedule-1.json: the schedule's format is 99");
    assert_refused("explore --from schedule-1.json", "the schedule's format is 99");

    set_version(sample("trace-2.trace"), offsetof(WireHeader, version), 99);
    assert_refused("witness trace-2.trace", "trace-2.trace: the trace's format is 99");

    write_file("a.c", "int main(void) { return 0; }\n");
    sed("s/\"heddleFormat\": *1/\"heddleFormat\":99/", sample("log-1.sarif"));
    assert_refused("report log-1.sarif", "log-1.sarif: the log has format 99");
    assert_refused("check a.c --baseline log-1.sarif", "log-1.sarif: the log has format 99");

    write_file("heddle.json", "{\"version\": 99, \"later\": true}");
    assert_refused("check a.c", "heddle.json: the configuration's format is 99");
}
