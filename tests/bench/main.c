// `make bench`: heddle beside a peer, on the same work in the same run. docs/performance.md says
// how to add outside programs.
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"
#include "core/project/project.h"
#include "tests/bench/editing.h"
#include "tests/bench/explore.h"
#include "tests/bench/measure.h"
#include "tests/bench/verify.h"

typedef struct {
    const char *name, *directory;
    StringVec sources; // As `heddle check` takes them.
    Project project;
    bool runs;
    StringVec link_flags, arguments;
} Subject;

typedef struct {
    Arena *arena;
    const char *heddle, *scratch;
    const char *corpora; // May be NULL.
    Vec(Subject) subjects;
} Bench;

static StringVec words_of(Arena *arena, const char *program, const char *rest) {
    StringVec words = {0};
    vec_push(arena, &words, program);
    words_split(arena, rest, &words);
    return words;
}

static void add_subject(Bench *bench, Subject subject, const ProjectRequest *request) {
    Report report = {bench->arena};
    Error error;
    if (project_load(request, &subject.project, &report, &error)) {
        vec_push(bench->arena, &bench->subjects, subject);
    } else {
        printf("skipped %s: %s\n", subject.name, error.message);
    }
}

static void add_own(Bench *bench, const char *name, const char *sources, bool runs) {
    ProjectRequest request = {0};
    Subject subject = {name, ".", .runs = runs};
    words_split(bench->arena, sources, &request.paths);
    words_split(bench->arena, "-std=gnu11 -D_GNU_SOURCE -I.", &request.compile_flags);
    vec_push(bench->arena, &request.compile_flags, "-DHEDDLE_VERSION=\"" HEDDLE_VERSION "\"");
    vec_append(bench->arena, &subject.sources, &request.paths);
    vec_append(bench->arena, &subject.sources, &request.compile_flags);
    add_subject(bench, subject, &request);
}

static void add_outside(Bench *bench, const char *folder) {
    Arena *arena = bench->arena;
    Subject subject = {path_base_name(folder), folder, words_of(arena, "-p", ".")};
    if (!file_exists(path_join(arena, folder, "compile_commands.json"))) {
        printf("skipped %s: it has no compile_commands.json\n", subject.name);
        return;
    }
    FileContents run;
    Error absent;
    subject.runs = file_read(arena, path_join(arena, folder, "bench-run.txt"), &run, &absent);
    if (subject.runs) {
        size_t length = strcspn(run.data, "\n");
        words_split(arena, arena_strndup(arena, run.data, length), &subject.link_flags);
        words_split(arena, run.data + length, &subject.arguments);
    } else {
        printf("skipped `record` on %s: it has no bench-run.txt\n", subject.name);
    }
    add_subject(bench, subject, &(ProjectRequest){.database = folder});
}

static const char *object_of(const Bench *bench, uint32_t index) {
    return arena_printf(bench->arena, "%s/%u.o", bench->scratch, index);
}

static Cost compile_all(const Bench *bench, const Subject *subject, const StringVec *compiler) {
    Arena *arena = bench->arena;
    Cost total = {0};
    for (uint32_t i = 0; i < subject->project.units.count; i++) {
        const Unit *unit = &subject->project.units.items[i];
        StringVec command = {0};
        vec_append(arena, &command, compiler);
        vec_append(arena, &command, &unit->flags);
        words_split(arena, "-O2 -c -o", &command);
        vec_push(arena, &command, object_of(bench, i));
        vec_push(arena, &command, unit->path);
        Cost cost = measure(arena, &command, unit->directory);
        total.processor += cost.processor;
        total.megabytes = cost.megabytes > total.megabytes ? cost.megabytes : total.megabytes;
        total.status |= cost.status;
    }
    return total;
}

static int compare_sizes(const void *left, const void *right) {
    struct stat first = {0};
    struct stat second = {0};
    stat(*(const char *const *)left, &first);
    stat(*(const char *const *)right, &second);
    return COMPARE(first.st_size, second.st_size);
}

// Has the effect of an edit of the middle-sized file, and leaves the subject's sources alone.
static void forget_one_file(Arena *arena, const char *out_dir) {
    glob_t found;
    if (glob(path_join(arena, out_dir, "cache/*"), 0, NULL, &found) == 0) {
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_sizes);
        unlink(found.gl_pathv[found.gl_pathc / 2]);
        globfree(&found);
    }
}

static void bench_check(const Bench *bench, const Subject *subject) {
    StringVec compiler = words_of(bench->arena, "gcc", "");
    Cost peer = compile_all(bench, subject, &compiler);
    StringVec command = words_of(bench->arena, bench->heddle, "check --out-dir");
    const char *out_dir = directory_create_scratch(bench->arena, bench->scratch, &(Error){0});
    vec_push(bench->arena, &command, out_dir);
    vec_append(bench->arena, &command, &subject->sources);
    Cost own = measure(bench->arena, &command, subject->directory);
    if (peer.status || own.status < 0 || own.status > 1) {
        printf("%-28s failed: gcc exits with %d, heddle with %d\n", subject->name, peer.status,
               own.status);
        return;
    }
    forget_one_file(bench->arena, out_dir);
    Cost again = measure(bench->arena, &command, subject->directory);
    if (again.status != own.status) {
        printf("%-28s failed: heddle exits with %d, and then with %d\n", subject->name, own.status,
               again.status);
        return;
    }
    printf("%-28s %8.2f %8.2f %6.2fx %8.0f %8.0f %8.2f %7.2fx\n", subject->name, own.processor,
           peer.processor, own.processor / peer.processor, own.megabytes, peer.megabytes,
           again.processor, again.processor / own.processor);
}

// Returns the command that runs the program, which is empty if it does not build.
static StringVec build(const Bench *bench, const Subject *subject, StringVec compiler) {
    Arena *arena = bench->arena;
    const char *program = path_join(arena, bench->scratch, "program");
    bool compiled = compile_all(bench, subject, &compiler).status == 0;
    for (uint32_t i = 0; i < subject->project.units.count; i++) {
        vec_push(arena, &compiler, object_of(bench, i));
    }
    vec_append(arena, &compiler, &subject->link_flags);
    words_split(arena, "-pthread -o", &compiler);
    vec_push(arena, &compiler, program);
    StringVec command = {0};
    if (compiled && measure(arena, &compiler, subject->directory).status == 0) {
        vec_push(arena, &command, program);
        vec_append(arena, &command, &subject->arguments);
    }
    return command;
}

static Cost time_plain(const Bench *bench, const Subject *subject, const char *flags) {
    StringVec command = build(bench, subject, words_of(bench->arena, "gcc", flags));
    return command.count ? measure_best(bench->arena, &command, subject->directory)
                         : (Cost){.status = -1};
}

static Cost time_recorded(const Bench *bench, const Subject *subject) {
    Arena *arena = bench->arena;
    StringVec program = build(bench, subject, words_of(arena, bench->heddle, "cc --cc=gcc"));
    if (!program.count) {
        return (Cost){.status = -1};
    }
    StringVec command = words_of(arena, bench->heddle, "record --out-dir");
    vec_push(arena, &command, bench->scratch);
    vec_push(arena, &command, "--exec");
    vec_push(arena, &command, word_quote(arena, program.items[0]));
    vec_push(arena, &command, "--");
    vec_append(arena, &command, &subject->arguments);
    return measure_best(arena, &command, subject->directory);
}

static void bench_record(const Bench *bench, const Subject *subject) {
    enum {
        SANITIZER_REPORTED = 66
    };
    Cost native = time_plain(bench, subject, "");
    Cost peer = time_plain(bench, subject, "-g -fsanitize=thread");
    Cost own = time_recorded(bench, subject);
    if (native.status || own.status || (peer.status && peer.status != SANITIZER_REPORTED)) {
        printf("%-28s failed: exits with %d alone, %d under ThreadSanitizer, %d under heddle\n",
               subject->name, native.status, peer.status, own.status);
        return;
    }
    printf("%-28s %8.2f %8.2f %6.2fx %8.0f %8.0f %8.2f\n", subject->name, own.wall, peer.wall,
           own.wall / peer.wall, own.megabytes, peer.megabytes, native.wall);
}

static void find_subjects(Bench *bench, const char *corpora) {
    add_own(bench, "heddle's own sources", "base core analyzer witness sarif jobs", false);
    add_own(bench, "stencil", "tests/bench/programs/stencil.c", true);
    add_own(bench, "queue", "tests/bench/programs/queue.c", true);
    glob_t found;
    if (!corpora || glob(path_join(bench->arena, corpora, "*/"), 0, NULL, &found) != 0) {
        puts("skipped `check` and `record` on outside programs: give their folder as CORPORA");
        return;
    }
    for (size_t i = 0; i < found.gl_pathc; i++) {
        add_outside(bench, path_resolve(bench->arena, found.gl_pathv[i]));
    }
    globfree(&found);
}

static void print_check(const Bench *bench) {
    printf(
        "\n`check` beside `gcc -O2 -c`, in processor time, and again with one file to read anew\n"
        "%-28s %8s %8s %7s %8s %8s %8s %8s\n",
        "", "heddle s", "gcc s", "ratio", "MB", "gcc MB", "again s", "of first");
    vec_each(subject, &bench->subjects) {
        bench_check(bench, subject);
    }
}

static void print_editing(const Bench *bench) {
    bench_editing_heading();
    vec_each(subject, &bench->subjects) {
        if (subject->project.units.count > 1) {
            bench_editing(bench->arena, bench->heddle, subject->name, subject->directory,
                          &subject->sources, &subject->project);
        }
    }
}

static void print_record(const Bench *bench) {
    printf("\n`record` beside ThreadSanitizer, in wall time\n%-28s %8s %8s %7s %8s %8s %8s\n", "",
           "heddle s", "TSan s", "ratio", "MB", "TSan MB", "native s");
    vec_each(subject, &bench->subjects) {
        if (subject->runs) {
            bench_record(bench, subject);
        }
    }
}

static void print_verify(const Bench *bench) {
    bench_verify(bench->arena, bench->heddle, bench->scratch);
}

static void print_explore(const Bench *bench) {
    bench_explore_speed(bench->arena, bench->heddle, bench->scratch);
}

static void print_strategies(const Bench *bench) {
    bench_strategies(bench->arena, bench->heddle, bench->scratch, bench->corpora);
}

static const struct {
    const char *name;
    void (*print)(const Bench *bench);
} tables[] = {{"check", print_check},     {"lsp", print_editing},
              {"record", print_record},   {"verify", print_verify},
              {"explore", print_explore}, {"strategies", print_strategies}};

int main(int count, char **words) {
    if (count < 2) {
        fputs("usage: heddle-bench HEDDLE [CORPORA]\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    Arena *arena = arena_create();
    Bench bench = {arena, path_resolve(arena, words[1]), .corpora = words[2]};
    Error error;
    bench.scratch = directory_create_scratch(arena, path_directory(arena, bench.heddle), &error);
    if (!bench.scratch) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    find_subjects(&bench, words[2]);
    const char *only = getenv("ONLY");
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!only || !only[0] || same_string(only, tables[i].name)) {
            tables[i].print(&bench);
        }
    }
    directory_remove(bench.scratch);
    arena_destroy(arena);
    return 0;
}
