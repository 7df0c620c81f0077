#include "analyzer/front/front.h"

#include <stdatomic.h>

#include "analyzer/front/link/link.h"
#include "analyzer/front/unit.h"
#include "analyzer/ir/normalize.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "core/project/compiler.h"

typedef struct {
    const Project *project;
    Progress *progress;
    Arena **arenas;
    Module *modules;
    atomic_uint started;
} Loading;

static void load_one(void *context, size_t index) {
    Loading *loading = context;
    const UnitVec *units = &loading->project->units;
    progress_update(loading->progress, "reading %u/%u: %s", ++loading->started, units->count,
                    path_base_name(units->items[index].path));
    loading->arenas[index] = arena_create();
    unit_load(loading->arenas[index], loading->project->compiler, &units->items[index],
              &loading->modules[index]);
}

static bool needs_compiler(const Project *project) {
    vec_each(unit, &project->units) {
        if (!ends_with(unit->path, ".i")) {
            return true;
        }
    }
    return false;
}

static void report_module(Report *report, const Module *module) {
    vec_each(notice, &module->notices) {
        report_notice(report, notice->level, &notice->at, "%s", notice->message);
    }
    report_count(report, "files", module->is_read);
    report_count(report, "lines", module->lines);
}

static void count_program(Report *report, const Program *program) {
    uint64_t defined = 0;
    vec_each(function, &program->functions) {
        defined += function->is_defined;
    }
    report_count(report, "functions", defined);
    report_count(report, "unknownInstructions", program_count_unknown(program));
}

bool front_load(const Project *project, const FrontOptions *options, Program *program,
                Report *report, Error *error) {
    Arena *arena = report->arena;
    uint32_t count = project->units.count;
    if (count == 0) {
        return fail(error, "there is no C file to read");
    }
    if (needs_compiler(project) && !compiler_check_present(arena, project->compiler, error)) {
        return false;
    }
    Loading loading = {
        .project = project,
        .progress = options->progress,
        .arenas = arena_array(arena, Arena *, count),
        .modules = arena_array(arena, Module, count),
    };
    pool_run(options->workers, count, load_one, &loading);
    *program = (Program){0};
    bool is_any_read = false;
    for (uint32_t i = 0; i < count; i++) {
        arena_adopt(arena, loading.arenas[i]);
        vec_push(arena, &program->units, project->units.items[i].path);
        is_any_read |= loading.modules[i].is_read;
    }
    if (!is_any_read) {
        return fail(error, "%s%s", loading.modules[0].notices.items[0].message,
                    count > 1 ? "\nno other file could be read either" : "");
    }
    for (uint32_t i = 0; i < count; i++) {
        report_module(report, &loading.modules[i]);
    }
    link_modules(arena, loading.modules, count, program);
    program_mark_taken_addresses(program);
    count_program(report, program);
    return true;
}
