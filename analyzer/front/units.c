#include "analyzer/front/units.h"

#include <stdatomic.h>

#include "analyzer/front/unit.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "core/project/compiler.h"

typedef struct {
    const Project *project;
    Progress *progress;
    Cache *cache;
    Arena **arenas;
    Module *modules;
    atomic_uint started, hits;
} Loading;

static void load_one(void *context, size_t index) {
    Loading *loading = context;
    const UnitVec *units = &loading->project->units;
    progress_update(loading->progress, "reading %u/%u: %s", ++loading->started, units->count,
                    path_base_name(units->items[index].path));
    loading->arenas[index] = arena_create();
    loading->hits += unit_load(loading->arenas[index], loading->project->compiler, loading->cache,
                               &units->items[index], &loading->modules[index]);
}

static bool needs_compiler(const Project *project) {
    vec_each(unit, &project->units) {
        if (!ends_with(unit->path, ".i")) {
            return true;
        }
    }
    return false;
}

static void report_modules(Report *report, const Loading *loading) {
    uint32_t count = loading->project->units.count;
    Interner said = {0};
    for (const Module *module = loading->modules; module < loading->modules + count; module++) {
        vec_each(notice, &module->notices) {
            uint32_t known = said.count;
            if (notice->at.file || intern_string(report->arena, &said, notice->message) == known) {
                report_notice(report, notice->level, &notice->at, "%s", notice->message);
            }
        }
        report_count(report, "files", module->is_read);
        report_count(report, "lines", module->lines);
    }
    if (loading->cache) {
        report_count(report, "cacheHits", loading->hits);
        report_count(report, "cacheMisses", count - loading->hits);
    }
}

Module *units_load(const Project *project, const FrontOptions *options, Report *report,
                   Error *error) {
    Arena *arena = report->arena;
    uint32_t count = project->units.count;
    if (count == 0) {
        error_set(error, "there is no C file to read");
        return NULL;
    }
    if (needs_compiler(project) && !compiler_check_present(arena, project->compiler, error)) {
        return NULL;
    }
    Loading loading = {
        .project = project,
        .progress = options->progress,
        .cache = options->cache_dir ? cache_open(options->cache_dir, project->compiler,
                                                 project->units.items[0].overlay)
                                    : NULL,
        .arenas = arena_array(arena, Arena *, count),
        .modules = arena_array(arena, Module, count),
    };
    pool_run(options->workers, count, load_one, &loading);
    bool is_any_read = false;
    for (uint32_t i = 0; i < count; i++) {
        arena_adopt(arena, loading.arenas[i]);
        is_any_read |= loading.modules[i].is_read;
    }
    if (is_any_read) {
        report_modules(report, &loading);
    } else {
        error_set(error, "%s%s", loading.modules[0].notices.items[0].message,
                  count > 1 ? "\nno other file could be read either" : "");
    }
    if (loading.cache) {
        cache_close(loading.cache);
    }
    return is_any_read ? loading.modules : NULL;
}
