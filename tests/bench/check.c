#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "tests/bench/tables.h"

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
    Cost peer = subject_compile(bench, subject, &compiler);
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

void print_check(const Bench *bench) {
    printf(
        "\n`check` beside `gcc -O2 -c`, in processor time, and again with one file to read anew\n"
        "%-28s %8s %8s %7s %8s %8s %8s %8s\n",
        "", "heddle s", "gcc s", "ratio", "MB", "gcc MB", "again s", "of first");
    vec_each(subject, &bench->subjects) {
        bench_check(bench, subject);
    }
}
