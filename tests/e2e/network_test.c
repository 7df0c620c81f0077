// `heddle verify` on socket programs. All peers are on loopback.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "tests/support/proofs.h"

#define ARGS " -- {port}"
#define PEER(words) " --peer '" words "'"
#define PROCESS(words) " --process '" words "'"
#define ALPHABET PEER("alphabet_server.c -DCONNECTIONS=0" ARGS)
#define TALLY(flags) PEER("tally_server.c " flags ARGS)
#define CURL(path) PEER("curl -s --noproxy 127.0.0.1 http://127.0.0.1:{port}/" path)
#define SENSORS PROCESS("sensor.c -- {port} a") PROCESS("sensor.c -- {port} b")

static void copy_cases(void) {
    static const char *const folders[] = {"tests/cases/network", "tests/cases/sockets",
                                          "examples/iot"};
    scratch_enter();
    copy_in("tests/cases/sockets/dial.h");
    copy_in("examples/iot/link.h");
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        StringVec files = project_files(folders[i], ".c");
        vec_each(file, &files) {
            copy_in(*file);
        }
    }
}

TestSuite(network, .init = copy_cases, .fini = scratch_leave);

// With no rule, the program must be proved. Else its one finding must replay, without the peers.
static void assert_verdict(const char *words, const char *rule) {
    Outcome outcome = run_verify(words);
    cr_assert_eq(outcome.status, rule[0] != '\0', "%s: status %d\n%s", words, outcome.status,
                 outcome.errors);
    cr_assert_str_eq(rules_found(outcome.output), rule, "%s", words);
    if (rule[0]) {
        const char *schedule =
            json_text_at(confirmed_results(outcome.output), "0.properties.schedule");
        cr_assert(schedule[0], "%s: not confirmed\n%s", words, outcome.errors);
        directory_remove("heddle-out/peers");
        Outcome replay = run_heddle("replay", "--strict", "--format=sarif", schedule);
        assert_lacks(replay.errors, "left the schedule");
        cr_assert_str_eq(rules_found(replay.output), rule, "%s", words);
        cr_assert(!file_exists("heddle-out/peers"));
    }
}

typedef struct {
    char rule[16], words[240];
} Row;

ParameterizedTestParameters(network, verdict) {
    static Row rows[] = {
        {"", "alphabet_client.c -DCONNECTIONS=20" ALPHABET ARGS},
        {"", "alphabet_client.c --cache linear" ALPHABET ARGS},
        {"", "alphabet_server.c -DCONNECTIONS=4" PEER(
                 "alphabet_client.c -DCONNECTIONS=4 -DCHARS=1" ARGS) ARGS},
        {"", "alphabet_server.c -DCONNECTIONS=1" PROCESS("alphabet_client.c -DCONNECTIONS=1" ARGS)
                 ARGS},
        {"", "nonce_client.c" PEER("nonce_server.c" ARGS) ARGS},
        {"crash", "timeout_client.c" ALPHABET ARGS},
        {"", "timeout_client_fixed.c" ALPHABET ARGS},
        {"assertion", "short_read_client.c" ALPHABET ARGS},
        {"", "short_read_client.c --max-splits 0" ALPHABET ARGS},
        {"", "short_read_client_fixed.c" ALPHABET ARGS},
        {"assertion", "udp_receiver.c --faults dup" PEER("udp_sender.c" ARGS) ARGS},
        {"assertion", "udp_receiver.c --faults dup" PROCESS("udp_sender.c" ARGS) ARGS},
        {"", "udp_receiver.c --faults loss,reorder" PEER("udp_sender.c" ARGS) ARGS},
        {"", "udp_receiver_fixed.c --faults loss,dup,reorder" PEER("udp_sender.c" ARGS) ARGS},
        {"", "udp_sender.c --faults loss,dup,reorder" PEER("udp_receiver_fixed.c" ARGS) ARGS},
        {"assertion", "http_server.c" CURL("a") CURL("b") ARGS},
        {"", "http_server_fixed.c" CURL("a") CURL("b") ARGS},
        {"assertion", "multipart_download.c" PEER("range_server.c" ARGS) ARGS},
        {"", "multipart_download_fixed.c" PEER("range_server.c" ARGS) ARGS},
        {"assertion", "mqtt_client.c" PEER("mosquitto -p {port}") ARGS},
        {"", "mqtt_client_fixed.c" PEER("mosquitto -p {port}") ARGS},
        {"assertion", "gateway.c" SENSORS PEER("mosquitto -p {port2}") ARGS " {port2}"},
        {"", "gateway.fixed.c" SENSORS PEER("mosquitto -p {port2}") ARGS " {port2}"},
        {"", "gateway.fixed.c" SENSORS PROCESS("broker_stub.c -- {port2}") ARGS " {port2}"},
        {"", "greeter.c" PROCESS("greeted.c" ARGS) PROCESS("greeted.c" ARGS) ARGS},
        {"", "greeted.c" PROCESS("greeter.c" ARGS) ARGS},
        {"deadlock", "greeter.c -DSHY" PROCESS("greeted.c" ARGS) ARGS},
        {"assertion", "greeted.c --faults reset" PEER("greeter.c" ARGS) ARGS},
        {"assertion", "impatient.c" TALLY("") ARGS},
        {"assertion", "impatient.c -DWAIT=5000" TALLY("") ARGS},
        {"", "impatient.c -DWAIT=-1" TALLY("-DSLOW") ARGS},
        {"assertion", "tally_client.c -DAPART -DEXPECTED=1 --peer-state shared" TALLY("") ARGS},
        {"assertion", "tally_client.c -DAPART -DEXPECTED=2 --peer-state shared" TALLY("") ARGS},
        {"assertion", "coalesced.c -DWANTED=2 --max-splits 0"},
        {"", "tally_pairs.c" TALLY("") ARGS},
        {"", "caller.c" TALLY("") ARGS},
        {"", "caller.c -DLISTENS" TALLY("") ARGS},
        {"lost-wakeup", "caller.c -DHASTY" TALLY("") ARGS},
        {"lost-wakeup", "sleepy_pool.c" PEER("caller.c" ARGS) ARGS},
        {"",
         "greeter.c" PROCESS("tokenizer.c -- a {port}") PROCESS("tokenizer.c -- b {port}") ARGS},
    };
    return cr_make_param_array(Row, rows, COUNT_OF(rows));
}

ParameterizedTest(Row *row, network, verdict) {
    assert_verdict(row->words, row->rule);
}

Test(network, faults_between_threads_are_found_with_and_without_reduction) {
    static const char *const files[] = {"closed_in_use.c", "reused_descriptor.c", "coalesced.c",
                                        "broken_pipe.c", "shared_buffer.c"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = arena_printf(test_arena(), "tests/cases/sockets/%s", files[i]);
        assert_verified_as_marked(path, "");
        assert_verified_as_marked(path, "--no-reduce");
    }
}

Test(network, the_kernel_the_model_and_the_replay_agree) {
    assert_status(run_command("cc", "-w", "ok_posix.c", "-o", "native"), 0);
    assert_status(run_command("./native"), 0);
    assert_verdict("ok_posix.c", "");
    assert_verdict("ok_posix.c -DFAILS_AT_THE_END", "crash");
}

Test(network, cache_centralization_and_hybrid_agree) {
    static const char *const clients[] = {
        PEER("receipt_client.c" ARGS " ann") PEER("receipt_client.c" ARGS " bob"),
        PROCESS("receipt_client.c" ARGS " ann") PROCESS("receipt_client.c" ARGS " bob"),
        PROCESS("receipt_client.c" ARGS " ann") PEER("receipt_client.c" ARGS " bob"),
    };
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        assert_verdict(
            arena_printf(test_arena(), "receipt_server.c --max-splits 1%s" ARGS, clients[i]),
            "assertion");
        assert_verdict(
            arena_printf(test_arena(), "receipt_server_fixed.c --max-splits 1%s" ARGS, clients[i]),
            "");
    }
}

Test(network, a_request_goes_to_the_peer_once_but_for_a_common_prefix) {
    Outcome outcome = run_verify("tally_client.c" TALLY("") ARGS);
    assert_status(outcome, 0);
    const char *log = read_file("heddle-out/peers/1-tally_server.log");
    cr_assert_str_eq(log, "got -\ngot b\ngot a\ngot -\ngot a\ngot b\n");
    json_object *stats = json_at(parse_json(outcome.output), "runs.0.properties.stats");
    cr_assert_eq(json_object_get_int(json_at(stats, "cacheMisses")), 6);
    cr_assert_eq(json_object_get_int(json_at(stats, "peerRestarts")), 1);
}

Test(network, what_goes_wrong_is_named) {
    static const struct {
        const char *words;
        int status;
        const char *message;
    } rows[] = {
        {"tally_client.c --cache linear" TALLY(""), 3, "use --cache branching"},
        {"tally_client.c" TALLY("-DSILENT"), 3, "its peer stays silent"},
        {"tally_client.c" TALLY("-DDIES"), 3, "was ended by SIGSEGV"},
        {"tally_client.c" TALLY("-DFLOODS"), 2, "floods the program"},
        {"tally_client.c" TALLY("-DTELLS_PID"), 2, "at byte 0 of its connection 1"},
        {"tally_client.c" PEER("sh -c \"echo no config; exit 3\""), 2, "no config"},
        {"tally_client.c" PEER("no-such-peer"), 2, "there is no program `no-such-peer`"},
        {"tally_client.c" PEER("true"), 3, "always refused"},
        {"tally_client.c" PROCESS("greeter.c --verbose"), 2, "go after `--`"},
        {"tally_client.c --remote nowhere", 2, "numeric ADDRESS:PORT"},
        {"tally_client.c" PEER("true {port10}"), 2, "{port2} to {port9}"},
        {"greeter.c", 3, "ever comes to it"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = run_verify(arena_printf(test_arena(), "%s" ARGS, rows[i].words));
        assert_status(outcome, rows[i].status);
        assert_contains(rows[i].status == 2 ? outcome.errors : outcome.output, rows[i].message);
    }
}

// A zombie has ended too; whether anybody reaps it depends on the machine.
static bool is_running(long process) {
    Outcome status = run_command("cat", arena_printf(test_arena(), "/proc/%ld/stat", process));
    return status.status == 0 && !strstr(status.output, ") Z ");
}

Test(network, no_peer_outlives_a_killed_heddle) {
    write_file("peer.sh",
               "sleep 1000 &\necho $! >child.tmp\nmv child.tmp child\nwhile :; do :; done\n");
    write_file("kill.sh",
               "\"$HEDDLE\" verify greeted.c --peer 'sh peer.sh' -- {port} &\n"
               "while [ ! -f child ] && kill -0 $!; do sleep 0.05; done\nkill -KILL $!\n");
    assert_status(run_command("sh", "kill.sh"), 0);
    long child = strtol(read_file("child"), NULL, 10);
    for (int tries = 0; tries < 200 && is_running(child); tries++) {
        usleep(20000);
    }
    cr_assert(!is_running(child));
}

Test(network, an_extracted_model_finds_the_fault_without_the_broker) {
    assert_status(run_heddle("extract", "mqtt_client.c", "--peer", "mosquitto -p {port}", "-o",
                             "model", "--", "{port}"),
                  0);
    const char *model = read_file("model/model.pml");
    assert_contains(model, "net_connect()");
    assert_contains(model, "net_send()");
    assert_contains(model, "net_receive()");
    assert_contains(run_command("make", "-C", "model", "CFLAGS=-O0").output, "There is a fault");
    assert_contains(run_command("make", "-C", "model", "trail").output, "receives \"@\\x02\\x00");
}

Test(network, a_damaged_cache_is_refused_and_a_changed_program_leaves_it) {
    Outcome outcome = run_verify("impatient.c" TALLY("") ARGS);
    const char *schedule = json_text_at(confirmed_results(outcome.output), "0.properties.schedule");
    assert_status(run_command("sed", "-i", "s/\"a\"/\"z\"/", "impatient.c"), 0);
    Outcome replay = run_heddle("replay", schedule);
    assert_status(replay, 0);
    assert_contains(replay.errors, "has no answer");
    const char *cache = arena_printf(test_arena(), "%.*s.peers",
                                     (int)(strlen(schedule) - strlen(".json")), schedule);
    assert_status(run_command("truncate", "-s", "-1", cache), 0);
    replay = run_heddle("replay", schedule);
    assert_status(replay, 2);
    assert_contains(replay.errors, "the peer cache is damaged");
}

Test(network, pictures_show_messages_protocols_and_the_cache) {
    assert_status(
        run_verify("gateway.c --graphs g" SENSORS PEER("mosquitto -p {port2}") ARGS " {port2}"), 1);
    assert_contains(read_file("g/messages.svg"), "sensor&#45;2/main");
    assert_contains(read_file("g/messages.dot"), "\\\\x04MQTT");
    assert_contains(read_file("g/protocol-sensor.dot"), "connects to port");
    assert_contains(read_file("g/protocol-main.dot"), "gateway.c:26");
    assert_contains(read_file("g/peer-cache.dot"), "@\\\\x02\\\\x00\\\\x02");
}
