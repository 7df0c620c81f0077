#include "tests/bench/subjects.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"

StringVec words_of(Arena *arena, const char *program, const char *rest) {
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
    if (ends_with(subject.name, "rapid") || ends_with(subject.name, "sctbench")) {
        return;
    }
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

Cost subject_compile(const Bench *bench, const Subject *subject, const StringVec *compiler) {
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

StringVec subject_build(const Bench *bench, const Subject *subject, StringVec compiler) {
    Arena *arena = bench->arena;
    const char *program = path_join(arena, bench->scratch, "program");
    bool compiled = subject_compile(bench, subject, &compiler).status == 0;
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

void subjects_find(Bench *bench) {
    const char *corpora = bench->corpora;
    add_own(bench, "heddle's own sources", "base core analyzer witness sarif jobs", false);
    add_own(bench, "matcher", "tests/bench/programs/matcher.c", true);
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
