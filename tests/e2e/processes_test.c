// `confirm --exec` on real builds: libraries, C++, and commands that start many processes.
#include "tests/support/programs.h"

SCRATCH_SUITE(processes);

// Defines `race()`, in which two threads add to the variable NAME.
#define RACE                                               \
    "int NAME; void *add(void *a) { NAME++; return a; }\n" \
    "void race(void) { GO(t, add, 0); add(0); JOIN(t); }\n"

static Outcome confirm(const char *command) {
    return run_heddle("confirm", "--format=sarif", "--runs=4", "--exec", command);
}

Test(processes, each_of_a_script_is_searched_and_replayed) {
    build_program_as("quiet", "int main() {}", "");
    build_program_as("one", RACE "int main() { race(); }", "-DNAME=hits -O2");
    build_program_as("two", RACE "int main(int n, char **w) { if (n > 1) race(); }", "-DNAME=sum");
    write_file("suite.sh", "./quiet; ./two; ./one; env -i ./two race; ./one\n");
    Outcome outcome = confirm("sh suite.sh");
    cr_assert_str_eq(confirmed_subjects(outcome), "hits sum");
    json_object *proofs = confirmed_results(outcome.output);
    assert_status(run_heddle("replay", "--strict", json_text_at(proofs, "0.properties.schedule")),
                  1);
    assert_status(run_heddle("replay", "--strict", json_text_at(proofs, "1.properties.schedule")),
                  1);

    assert_contains(run_heddle("record", "--exec", "sh suite.sh", "-o", "t").errors,
                    "of 5 processes");
    cr_assert_str_eq(confirmed_subjects(run_heddle("witness", "t", "--format=sarif")), "hits sum");
}

Test(processes, children_are_followed) {
    static const char *const mains[] = {
        "int main() { if (!fork()) { race(); _exit(0); } wait(0); }",
        "int main(int n, char **w) { if (n > 1) race(); else execl(*w, *w, \"again\", NULL); }",
        "int main() { daemon(1, 1); race(); }",
    };
    for (size_t i = 0; i < COUNT_OF(mains); i++) {
        build_program_as("parent",
                         arena_printf(test_arena(), "#include <sys/wait.h>\n" RACE "%s", mains[i]),
                         "-DNAME=hits");
        Outcome outcome = confirm("./parent");
        cr_assert_str_eq(confirmed_subjects(outcome), "hits", "%s\n%s", mains[i], outcome.errors);
        assert_status(replay_first_proof(outcome), 1);
    }
}

Test(processes, a_race_is_found_in_an_archive_and_in_a_plugin) {
    write_file("stored.c", "int stored; void store(void) { stored++; }\n");
    write_file("plugin.c", "static int plugged; void plug(void) { plugged++; }\n");
    write_file("plain.c", "void twice(void (*call)(void)) { call(); call(); }\n");
    assert_status(run_heddle_on("cc -c -O2 stored.c"), 0);
    assert_status(run_command("ar", "rcs", "libstored.a", "stored.o"), 0);
    assert_status(run_heddle_on("cc -shared -fPIC -Wl,-z -Wl,defs plugin.c -o plugin.so"), 0);
    assert_status(run_command("cc", "-shared", "-fPIC", "plain.c", "-o", "libplain.so"), 0);
    build_program_as("host",
                     "#include <dlfcn.h>\n"
                     "void store(void), twice(void (*)(void));\n"
                     "void *use(void *plug) { twice(store); twice(plug); return 0; }\n"
                     "int main() { void *plugin = dlopen(\"./plugin.so\", RTLD_NOW);\n"
                     "  void *plug = dlsym(plugin, \"plug\");\n"
                     "  GO(t, use, plug); use(plug); JOIN(t); dlclose(plugin); }",
                     "-L. -lstored ./libplain.so");
    cr_assert_str_eq(confirmed_subjects(confirm("./host")), "plugged stored");
}

Test(processes, cxx_is_checked_by_its_own_synchronisation, .disabled = IS_SANITIZED) {
    write_file("a.cpp", "#include <future>\n"
                        "#include <thread>\n"
                        "int racy, guarded, promised; std::mutex lock;\n"
                        "struct Lazy { int value = getpid(); virtual ~Lazy() {} };\n"
                        "int lazy() { static Lazy one; return one.value; }\n"
                        "void work(std::shared_ptr<Lazy> shared) {\n"
                        "    racy += lazy() + shared->value;\n"
                        "    std::lock_guard<std::mutex> hold(lock);\n"
                        "    guarded++;\n"
                        "}\n"
                        "int main() {\n"
                        "    auto shared = std::make_shared<Lazy>();\n"
                        "    std::promise<void> promise;\n"
                        "    auto future = promise.get_future();\n"
                        "    std::thread other([shared, &promise] {\n"
                        "        work(shared); promised = 1; promise.set_value(); });\n"
                        "    work(std::move(shared));\n"
                        "    future.wait();\n"
                        "    promised++;\n"
                        "    other.join();\n"
                        "}\n");
    static const char *const builds[] = {"c++ -static-libstdc++", "c++ --cc=clang++ -O2"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        assert_status(
            run_heddle_on(arena_printf(test_arena(), "%s -include unistd.h a.cpp -o a", builds[i])),
            0);
        cr_assert_str_eq(confirmed_subjects(confirm("./a")), "racy");
    }
}

Test(processes, futexes_and_event_descriptors_order_threads) {
    build_program_as(
        "a",
        "#include <linux/futex.h>\n#include <sys/epoll.h>\n#include <sys/eventfd.h>\n"
        "#include <sys/syscall.h>\n"
        "_Atomic int word; int by_futex, by_event, racy, event; __thread int own;\n"
        "void *give(void *a) { own++;\n"
        "  by_futex = 1; word = 1; syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);\n"
        "  by_event = 1; eventfd_write(event, 1);\n"
        "  racy++; done = 1; return a; }\n"
        "int main() { int poller = epoll_create1(0); event = eventfd(0, 0);\n"
        "  struct epoll_event ready = {EPOLLIN}; epoll_ctl(poller, EPOLL_CTL_ADD, event, &ready);\n"
        "  GO(t, give, 0); pthread_detach(t); own++;\n"
        "  while (!word) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);\n"
        "  by_futex++;\n"
        "  eventfd_t count; epoll_wait(poller, &ready, 1, -1); eventfd_read(event, &count);\n"
        "  by_event++;\n"
        "  racy++;\n"
        "  while (!done) sched_yield(); }",
        "");
    Outcome outcome = confirm("./a");
    cr_assert_str_eq(confirmed_subjects(outcome), "racy");
    cr_assert_eq(json_length(json_at(parse_json(outcome.output), "runs.0.results")), 1);
}

Test(processes, a_race_in_an_inlined_template_is_shown_at_its_call, .disabled = IS_SANITIZED) {
    write_file("a.cpp", "#include <mutex>\n"
                        "#include <thread>\n"
                        "int left, right; std::once_flag once; int tries;\n"
                        "void fail_first() { std::this_thread::yield(); if (!tries++) throw 1; }\n"
                        "void work() {\n"
                        "    std::swap(left, right);\n"
                        "    try { std::call_once(once, fail_first); } catch (int) {}\n"
                        "}\n"
                        "int main() { std::thread other(work); work(); other.join(); }\n");
    assert_status(run_heddle_on("c++ -O2 a.cpp -o a"), 0);
    assert_status(run_heddle_on("record --exec ./a -o t"), 0);
    Outcome outcome = run_heddle_on("witness t");
    assert_contains(outcome.output, "a.cpp:6:");
    assert_contains(outcome.output, "[data-race, confirmed]");
    assert_lacks(outcome.output, "deadlock");
}

Test(processes, a_wait_in_shared_memory_may_be_ended_by_another) {
    static const char *const pairs[][2] = {
        {"sem_wait(&at->posts)", "sem_post(&at->posts)"},
        {"while (!at->word) syscall(SYS_futex, &at->word, FUTEX_WAIT, 0, NULL)",
         "at->word = 1, syscall(SYS_futex, &at->word, FUTEX_WAKE, 1)"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        build_program_as(
            "a",
            arena_printf(test_arena(),
                         "#include <linux/futex.h>\n#include <semaphore.h>\n"
                         "#include <sys/mman.h>\n#include <sys/syscall.h>\n"
                         "int main(int count, char **words) {\n"
                         "  struct { sem_t posts; _Atomic int word; } *at = mmap(0, 64, 3, "
                         "MAP_SHARED, open(\"memory\", O_RDWR), 0);\n"
                         "  if (count == 3) sem_init(&at->posts, 1, 0);\n"
                         "  else if (count == 2) %s; else { %s; puts(\"woken\"); } }",
                         pairs[i][1], pairs[i][0]),
            "");
        write_file("run.sh",
                   "truncate -s 64 memory; ./a set up; ./a & sleep 0.1; ./a post; wait\n");
        assert_contains(run_heddle("record", "--exec", "sh run.sh").errors, "woken");
    }
}

Test(processes, a_thread_with_no_hook_can_be_cancelled_anywhere) {
    build_program_as(
        "a",
        "#include <sys/syscall.h>\n"
        "void *wait_unseen(void *a) { char byte; int ends[2]; pipe(ends);\n"
        "  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, 0);\n"
        "  syscall(SYS_read, ends[0], &byte, 1); return a; }\n"
        "int main() { GO(t, wait_unseen, 0); usleep(1000); pthread_cancel(t); JOIN(t); }",
        "");
    assert_contains(run_heddle_on("record --exec ./a --timeout 10").errors, "with status 0");
}

#ifdef __x86_64__
Test(processes, a_thread_may_end_without_libc) {
    build_program_as("a",
                     "int value; void *leave(void *a) { value = 1;\n"
                     "  asm volatile(\"syscall\" : : \"a\"(60), \"D\"(0) : \"memory\"); }\n"
                     "int main() { GO(t, leave, 0); JOIN(t); value++; }",
                     "");
    assert_contains(run_heddle_on("record --exec ./a -o t --timeout 10").errors, "with status 0");
    assert_status(run_heddle_on("witness t"), 0);
}
#endif

Test(processes, a_server_that_did_no_work_is_not_clean) {
    build_program_as("server",
                     "#include <arpa/inet.h>\n"
                     "void *idle(void *a) { LOCK(&m); pthread_cond_wait(&c, &m); return a; }\n"
                     "int main(int count, char **words) { GO(t, idle, 0); usleep(1000);\n"
                     "  struct sockaddr_in at = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};\n"
                     "  int sink = socket(AF_INET, SOCK_DGRAM, 0); connect(sink, &at, sizeof at);\n"
                     "  if (count == 1) bind(socket(AF_INET, SOCK_STREAM, 0), &at, sizeof at);\n"
                     "  else return puts(\"bad option\"), 64; }",
                     "");
    Outcome unused = confirm("./server");
    assert_status(unused, 3);
    assert_contains(unused.errors, "`server` served no client");
    Outcome failed = confirm("sh -c './server --bad; true'");
    assert_status(failed, 3);
    assert_contains(failed.errors, "exited with status 64 before any thread of it did any work");
    assert_contains(failed.errors, "bad option");
}
