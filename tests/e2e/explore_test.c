// `heddle explore`: what it finds, and what it says of the rest.
#include "base/words.h"
#include "tests/support/programs.h"

SCRATCH_SUITE(explore);

typedef struct {
    const char *rule, *flags, *program;
} Twins;

static json_object *proof_of(const char *sarif, const char *rule) {
    json_object *proofs = confirmed_results(sarif);
    for (size_t i = 0; i < json_length(proofs); i++) {
        if (same_string(json_text_at(json_object_array_get_idx(proofs, i), "ruleId"), rule)) {
            return json_object_array_get_idx(proofs, i);
        }
    }
    return NULL;
}

static json_object *assert_found(const char *words, const char *rule) {
    Outcome outcome = run_explore(words);
    cr_assert_eq(outcome.status, 1, "%s: status %d\n%s", words, outcome.status, outcome.errors);
    json_object *proof = proof_of(outcome.output, rule);
    cr_assert(proof, "%s: `%s`, and no %s\n%s", words, rules_found(outcome.output), rule,
              outcome.errors);
    Outcome replay = run_heddle("replay", "--strict", json_text_at(proof, "properties.schedule"));
    assert_status(replay, 1);
    assert_contains(replay.output, rule);
    return proof;
}

// With -DBUG=1 each must have a fault of its rule that replays, and with -DBUG=0 none.
static void assert_twins(const Twins *rows, size_t count) {
    for (const Twins *row = rows; row < rows + count; row++) {
        write_program("twin.c", row->program);
        Outcome clean =
            run_explore(arena_printf(test_arena(), "twin.c -DBUG=0 --runs=100 %s", row->flags));
        cr_assert_eq(clean.status, 0, "%s\n%.2000s%s", row->program, clean.output, clean.errors);
        assert_found(
            arena_printf(test_arena(), "twin.c -DBUG=1 --until=%s %s", row->rule, row->flags),
            row->rule);
    }
}

Test(explore, every_strategy_finds_the_bluetooth_bug) {
    static const char *const names[] = {"portfolio", "random", "pct",  "pos",
                                        "surw",      "chess",  "dpor", "directed"};
    copy_in("tests/cases/papers/bluetooth_v1.c");
    copy_in("tests/cases/papers/bluetooth_v1_fixed.c");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_found(
            arena_printf(test_arena(), "bluetooth_v1.c --until=assertion --strategy=%s", names[i]),
            "assertion");
        assert_status(run_explore(arena_printf(
                          test_arena(), "bluetooth_v1_fixed.c --runs=200 --strategy=%s", names[i])),
                      0);
    }
}

Test(explore, everything_is_a_choice) {
    static const Twins rows[] = {
        {"crash", "", "int main() { return 6 / (heddle_choose(9) - 9 + BUG) < -6; }"},
        {"assertion", "",
         "int go; void *f(void *a) { LOCK(&m); if (!go) do pthread_cond_wait(&c, &m); while (!BUG "
         "&& !go);\n"
         "  assert(go); UNLOCK(&m); return a; }\n"
         "int main() { GO(t, f, 0); LOCK(&m); go = 1; pthread_cond_signal(&c); UNLOCK(&m); "
         "JOIN(t); }"},
        {"lost-wakeup", "",
         "int turn, waiting; void *f(void *a) { LOCK(&m); done++; while (turn != (long)a) "
         "pthread_cond_wait(&c, &m);\n"
         "  turn++; pthread_cond_broadcast(&c); UNLOCK(&m); return a; }\n"
         "int main() { GO(t, f, (void *)1); while (done < 1) usleep(1); GO(u, f, (void *)2); while "
         "(done < 2) usleep(1);\n"
         "  LOCK(&m); turn = 1; BUG ? pthread_cond_signal(&c) : pthread_cond_broadcast(&c); "
         "UNLOCK(&m); JOIN(t); JOIN(u); }"},
        {"assertion", "",
         "int go; void *f(void *a) { LOCK(&m); go = 1; pthread_cond_signal(&c); UNLOCK(&m); return "
         "a; }\n"
         "int main() { struct timespec late = {time(0) + 3600}; LOCK(&m); GO(t, f, 0);\n"
         "  while (!go && !(pthread_cond_timedwait(&c, &m, &late) && BUG)); assert(go); "
         "UNLOCK(&m); JOIN(t); }"},
        {"deadlock", "",
         "void on(int s) { if (BUG) { LOCK(&m); UNLOCK(&m); } }\n"
         "void *f(void *a) { LOCK(&m); UNLOCK(&m); return a; }\n"
         "int main() { signal(SIGUSR1, on); GO(t, f, 0); pthread_kill(t, SIGUSR1); JOIN(t); }"},
        {"deadlock", "",
         "void on(int s) { LOCK(&m); UNLOCK(&m); } void *f(void *a) { kill(getpid(), SIGHUP); "
         "return a; }\n"
         "int main() { signal(SIGHUP, on); sigset_t hup; sigemptyset(&hup); sigaddset(&hup, "
         "SIGHUP); GO(t, f, 0);\n"
         "  if (!BUG) pthread_sigmask(SIG_BLOCK, &hup, 0); LOCK(&m); UNLOCK(&m); JOIN(t); }"},
        {"lock-misuse", "--faults=alloc",
         "void *f(void *a) { LOCK(&m); char *p = strdup(\"x\"); if (p || !BUG) UNLOCK(&m); "
         "free(p); return a; }\n"
         "int main() { GO(t, f, 0); JOIN(t); }"},
        {"assertion", "",
         "int main() { int s[2]; char b[4]; socketpair(AF_UNIX, SOCK_STREAM, 0, s); write(s[0], "
         "\"abcd\", 4);\n"
         "  assert(recv(s[1], b, 4, BUG ? 0 : MSG_WAITALL) == 4); }"},
    };
    assert_twins(rows, COUNT_OF(rows));
}

Test(explore, every_run_is_watched) {
    static const Twins rows[] = {
        {"data-race", "",
         "int x; void *f(void *a) { if (done == 1) x++; return a; }\n"
         "int main() { GO(t, f, 0); done = 1; done = 2; if (!BUG) JOIN(t); x++; }"},
        {"use-after-free", "",
         "int *_Atomic p; void *f(void *a) { int *q = p; if (q) done = *q; return a; }\n"
         "int main() { int *q = p = calloc(1, 4); GO(t, f, 0); p = 0; if (!BUG) JOIN(t); free(q); "
         "if (BUG) JOIN(t); }"},
        {"typestate", "",
         "int fd; void *f(void *a) { if (!done) write(fd, \"x\", 1); return a; }\n"
         "int main() { fd = creat(\"log\", 0600); GO(t, f, 0); done = 1; if (!BUG) JOIN(t); "
         "close(fd); if (BUG) JOIN(t); }"},
        {"assertion", "",
         "int p[2]; char big[1 << 18]; void *f(void *a) { write(p[1], big, sizeof big); done = 1; "
         "return a; }\n"
         "int main() { char in[1 << 16]; pipe(p); GO(t, f, 0); for (long got = 0; got < sizeof "
         "big;) got += read(p[0], in, sizeof in);\n"
         "  JOIN(t); assert(!BUG); }"},
        {"typestate", "",
         "FILE *out; void *f(void *a) { if (!done) fputs(\"x\", out); return a; }\n"
         "int main() { out = tmpfile(); GO(t, f, 0); done = 1; if (!BUG) JOIN(t); fclose(out); if "
         "(BUG) JOIN(t); }"},
        {"typestate", "",
         "void *f(void *a) { if (!done && !LOCK(&m)) UNLOCK(&m); return a; }\n"
         "int main() { GO(t, f, 0); done = 1; if (!BUG) JOIN(t); pthread_mutex_destroy(&m); if "
         "(BUG) JOIN(t); }"},
        {"crash", "",
         "int *_Atomic p; void *f(void *a) { while (!done) usleep(1); return (void *)(long)*p; }\n"
         "pthread_t t; void end(void) { if (BUG) p = 0; done = 1; }\n"
         "int main() { p = calloc(1, 4); atexit(end); pthread_create(&t, 0, f, 0); }"},
    };
    assert_twins(rows, COUNT_OF(rows));
}

Test(explore, orders_that_are_easily_overlooked_are_tried) {
    static const Twins rows[] = {
        {"assertion", "",
         "volatile sig_atomic_t x, y; void on(int s) { assert(x == y || !BUG); }\n"
         "void *f(void *a) { x = 1; y = 1; return a; }\n"
         "int main() { signal(SIGUSR1, on); GO(t, f, 0); pthread_kill(t, SIGUSR1); JOIN(t); }"},
        {"assertion", "--strategy=dpor",
         "void *f(void *a) { done = 1; return a; }\n"
         "int main() { GO(t, f, 0); for (int i = 0; i < 8; i++) usleep(1); assert(done || !BUG); "
         "JOIN(t); }"},
        {"assertion", "--strategy=dpor",
         "#include <semaphore.h>\nsem_t s; void *f(void *a) { int v; if (BUG) sem_getvalue(&s, "
         "&v);\n"
         "  if (BUG ? v : !sem_trywait(&s)) assert(!BUG || !sem_trywait(&s)); return a; }\n"
         "int main() { sem_init(&s, 0, 1); GO(t, f, 0); f(0); JOIN(t); }"},
        {"livelock", "--liveness",
         "void *f(void *a) { while (!done); return a; }\n"
         "int main() { GO(t, f, 0); done = !BUG; JOIN(t); }"},
    };
    assert_twins(rows, COUNT_OF(rows));
}

Test(explore, correct_programs_with_odd_habits_are_clean) {
    static const char *const programs[] = {
        "void *f(void *a) { for (int i = 0; i < 2; i++) { LOCK(a); UNLOCK(a); done++; } return a; "
        "}\n"
        "int main() { assert(open(\"pid\", O_CREAT | O_EXCL, 0600) >= 0); GO(t, f, &m); GO(u, f, "
        "&n); f(&m);\n"
        "  JOIN(t); JOIN(u); unlink(\"pid\"); }",
        "void *f(void *a) { done++; return a; }\n"
        "int main() { assert(!(fcntl(0, F_GETFL) & O_NONBLOCK)); fcntl(0, F_SETFL, O_NONBLOCK); "
        "GO(t, f, 0); JOIN(t); }",
        "void *f(void *a) { LOCK(&m); return a; }\n"
        "int main() { pthread_mutexattr_t a; pthread_mutexattr_init(&a); "
        "pthread_mutexattr_setrobust(&a, PTHREAD_MUTEX_ROBUST);\n"
        "  pthread_mutex_init(&m, &a); GO(t, f, 0); JOIN(t); LOCK(&m); "
        "pthread_mutex_consistent(&m); UNLOCK(&m); }",
        "int p[2]; void *f(void *a) { close(p[0]); return a; }\n"
        "int main() { pipe(p); GO(t, f, 0); JOIN(t); for (int i = 3; i < 9; i++) close(i); }",
        "void on(int s) { done = 1; } void *f(void *a) { for (;;) pause(); }\n"
        "int main() { signal(SIGUSR1, on); GO(t, f, 0); pthread_kill(t, SIGUSR1); "
        "pthread_cancel(t); JOIN(t); }",
    };
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        write_program("odd.c", programs[i]);
        Outcome outcome = run_heddle("explore", "odd.c", "--runs=200", "--timeout=20");
        cr_assert_eq(outcome.status, 0, "%s\n%s%s", programs[i], outcome.output, outcome.errors);
    }
}

Test(explore, faults_are_seen_beside_a_poller_and_late_in_a_run) {
    assert_found(arena_printf(test_arena(), "%s --until=any",
                              copy_in("tests/cases/verify/cycle_beside_poller.c")),
                 "deadlock");
    assert_found(arena_printf(test_arena(), "%s --until=any",
                              copy_in("tests/cases/runtime/late_in_a_long_run.c")),
                 "data-race");
}

Test(explore, livelock_and_starvation_are_seen_only_when_asked_for) {
    static const char *const rules[] = {"livelock", "starvation"};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const char *name = copy_in(arena_printf(test_arena(), "examples/rules/%s.c", rules[i]));
        const char *fixed =
            copy_in(arena_printf(test_arena(), "examples/rules/%s.fixed.c", rules[i]));
        assert_found(arena_printf(test_arena(), "%s --liveness --until=%s", name, rules[i]),
                     rules[i]);
        assert_status(run_explore(arena_printf(test_arena(),
                                               "%s --liveness --runs=100 --max-turns=500", fixed)),
                      0);
        assert_status(run_explore(arena_printf(test_arena(), "%s --runs=20 --max-turns=500", name)),
                      0);
    }
    write_program(
        "count.c",
        "void *f(void *a) { for (int i = 0; i < 300; i++) { LOCK(&m); UNLOCK(&m); } return a; }\n"
        "int main() { GO(t, f, 0); f(0); JOIN(t); }");
    assert_status(run_explore("count.c --liveness --runs=50"), 0);
}

Test(explore, peers_and_processes_work_as_in_verify) {
    copy_in("tests/cases/network/receipt_server.c");
    copy_in("tests/cases/network/receipt_client.c");
    static const char *const kinds[] = {"peer", "process"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        assert_found(
            arena_printf(test_arena(),
                         "receipt_server.c --until=assertion --%s 'receipt_client.c -- {port} ann' "
                         "--%s 'receipt_client.c -- {port} bob' -- {port}",
                         kinds[i], kinds[i]),
            "assertion");
    }
    copy_in("tests/cases/network/udp_receiver.c");
    copy_in("tests/cases/network/udp_sender.c");
    assert_status(
        run_explore("udp_receiver.c --runs=100 --process 'udp_sender.c -- {port}' -- {port}"), 0);
    assert_found("udp_receiver.c --faults=loss,dup,reorder --until=assertion --process "
                 "'udp_sender.c -- {port}' -- {port}",
                 "assertion");
}

Test(explore, the_cause_of_a_failure_is_named) {
    copy_in("examples/exploring/seats.c");
    json_object *proof = assert_found("seats.c", "assertion");
    cr_assert_str_eq(json_text_at(proof, "properties.cause"), "atomicity-violation");
    assert_contains(json_text_at(proof, "properties.causePatterns.0"),
                    "reads `seats` at seats.c:12");
    assert_contains(json_object_to_json_string(json_at(proof, "relatedLocations")),
                    "\"startLine\": 21");
    write_program("late.c", "int *_Atomic p; void *f(void *a) { return (void *)(long)*p; }\n"
                            "int main() { GO(t, f, 0); p = calloc(1, 4); JOIN(t); }");
    cr_assert_str_eq(json_text_at(assert_found("late.c", "crash"), "properties.cause"),
                     "order-violation");
}

Test(explore, a_schedule_is_shrunk_to_the_fewest_switches) {
    write_program("noisy.c",
                  "_Atomic int noise, x;\n"
                  "void *f(void *a) { for (int i = 0; i < 10; i++) noise++; int v = x; x = v + 1; "
                  "return a; }\n"
                  "int main() { GO(t, f, 0); GO(u, f, 0); JOIN(t); JOIN(u); assert(x == 2); }");
    json_object *proof = assert_found("noisy.c --strategy=random --until=any", "assertion");
    json_object *schedule = parse_json(read_file(json_text_at(proof, "properties.schedule")));
    cr_assert_eq(json_length(json_at(schedule, "steps")), 5);
}

Test(explore, the_result_depends_on_the_seed_and_not_on_the_workers) {
    copy_in("tests/cases/papers/bluetooth_v2.c");
    const char *one =
        run_heddle("explore", "bluetooth_v2.c", "--runs=600", "--seed=5", "-j1").output;
    assert_contains(one, "[assertion, confirmed]");
    cr_assert_str_eq(
        run_heddle("explore", "bluetooth_v2.c", "--runs=600", "--seed=5", "-j3").output, one);
}

Test(explore, each_strategy_says_what_its_runs_amount_to) {
    copy_in("tests/cases/threads/conn_limit_fixed.c");
    assert_contains(run_explore("conn_limit_fixed.c --strategy=dpor").output,
                    "All schedules were seen");
    assert_contains(run_explore("conn_limit_fixed.c --strategy=chess --runs=20").output,
                    "at most 0 preemptions");
    assert_contains(run_explore("conn_limit_fixed.c --strategy=pct --runs=50 --depth=2").output,
                    "bug of depth 2 with a probability of at least");
    assert_contains(run_explore("conn_limit_fixed.c --strategy=pos --runs=50").output,
                    "Others may hold more");
    write_program("dice.c", "void *f(void *a) { done = rand(); return a; }\nint main() { "
                            "GO(t, f, 0); f(0); JOIN(t); }");
    assert_contains(run_explore("dice.c --strategy=dpor").output, "proves nothing, since `rand`");
}

// Each assertion fails if a run sees anything of the one before.
Test(explore, a_restored_run_starts_as_a_new_process_does) {
    write_file("input", "first\nsecond\n");
    write_program(
        "fresh.c",
        "static char big[64 << 20]; int given = 7, exits; __thread int own; pthread_key_t key;\n"
        "void end(void) { assert(!exits++); }\n"
        "void *f(void *a) { assert(!own++); done++; LOCK(&m); pthread_cond_wait(&c, &m); return a; "
        "}\n"
        "int main() { char line[9]; assert(!strcmp(fgets(line, 9, stdin), \"first\\n\"));\n"
        "  assert(given++ == 7 && !own++ && rand() == 1804289383); atexit(end);\n"
        "  assert(open(\"input\", O_RDONLY) == 3 && signal(SIGUSR1, SIG_IGN) == SIG_DFL);\n"
        "  assert(!big[heddle_choose(64) << 20]++); pthread_key_create(&key, 0); assert(key < 2);\n"
        "  assert(!*(char *)calloc(1, 5000)); GO(t, f, 0); done++; "
        "pthread_cond_destroy(&(pthread_cond_t){0}); }");
    Outcome outcome =
        run_explore("fresh.c --stdin=input --strategy=pos --runs=400 --until=assertion");
    cr_assert_not(strstr(rules_found(outcome.output), "assertion"));
    assert_lacks(outcome.errors, "not when replayed");
    cr_assert_str_eq(json_text_at(parse_json(outcome.output), "runs.0.properties.stats.restored"),
                     "400");
}

Test(explore, a_program_built_elsewhere_is_explored_alone_or_under_a_script) {
    copy_in("examples/exploring/seats.c");
    assert_status(run_heddle("cc", "-O2", "seats.c", "-o", "seats"), 0);
    write_file("test.sh", "echo ran >>count; ./seats\n");
    assert_found("--exec ./seats --until=assertion", "assertion");
    assert_found("--exec 'sh test.sh' --until=assertion", "assertion");
    assert_contains(read_file("count"), "ran\nran\nran\n");
}

Test(explore, a_search_that_did_nothing_is_never_clean) {
    write_program("usage.c", "int main(int count) { puts(\"give a file\"); return 2; }");
    Outcome outcome = run_explore("usage.c");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "give a file");
    write_program("stuck.c", "int main() { for (;;); }");
    outcome = run_explore("stuck.c --timeout=0.3");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "time limit");
    write_program("once.c", "void *f(void *a) { return a; }\n"
                            "int main() { assert(open(\"used\", O_CREAT | O_EXCL, 0600) >= "
                            "0); GO(t, f, 0); JOIN(t); }");
    outcome = run_explore("once.c");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "a job that can be repeated");
    write_program(
        "waits.c",
        "int p[2]; void *f(void *a) { if (!done) write(p[1], \"x\", 1); return a; }\n"
        "int main() { pipe(p); GO(t, f, 0); done = 1; read(p[0], &(char){0}, 1); JOIN(t); }");
    outcome = run_explore("waits.c --runs=30");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "that is a deadlock");
    outcome = run_explore("--exec true");
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "heddle cc");
}

Test(explore, mistakes_are_named) {
    static const char *const rows[][2] = {
        {"a.c --strategy=best", "portfolio"},
        {"a.c --shard=3/2", "--shard"},
        {"a.c --shard=2", "I/N"},
        {"a.c --until=bug", "no rule 'bug'"},
        {"a.c --depth=2", "--depth goes with"},
        {"a.c --at=1", "--at goes with"},
        {"a.c --from=a.c", "its own program"},
        {"--from=a.c", "not valid JSON"},
        {"a.c --strategy=dpor --shard=1/2", "can't split"},
        {"--exec true --peer true", "need sources"},
    };
    write_file("a.c", "int main(void) { return 0; }\n");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = run_explore(rows[i][0]);
        assert_status(outcome, 2);
        assert_contains(outcome.errors, rows[i][1]);
    }
}

Test(explore, confirm_proves_what_no_recorded_run_can) {
    static const char *const rows[][2] = {
        {"close_in_use", "typestate"},          {"conn_limit", "assertion"},
        {"leak_on_enomem", "lock-misuse"},      {"locked_check_then_act", "assertion"},
        {"ref_after_unlock", "use-after-free"}, {"signal_log", "deadlock"},
        {"stop_lost_wakeup", "lost-wakeup"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *name =
            copy_in(arena_printf(test_arena(), "tests/cases/threads/%s.c", rows[i][0]));
        Outcome outcome = run_heddle("confirm", "--format=sarif", name);
        json_object *proof = proof_of(outcome.output, rows[i][1]);
        cr_assert(proof, "%s: %s", name, rules_found(outcome.output));
        assert_lacks(outcome.output, "\"candidate\"");
        assert_status(run_heddle("replay", "--strict", json_text_at(proof, "properties.schedule")),
                      1);
    }
}

Test(explore, a_process_may_begin_with_a_language_standard) {
    write_file("a.c", "int main(void) { return 0; }\n");
    assert_status(run_heddle("explore", "a.c", "--runs=2", "--process", "-std=c11 a.c"), 0);
}
