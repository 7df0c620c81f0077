#include "core/project/project.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "core/project/compiler.h"
#include "core/project/database.h"
#include "core/project/variants.h"

typedef struct {
    Arena *arena;
    const ProjectRequest *request;
    Project *project;
    Report *report;
    const char *here;
    Guesses *guesses;
    Interner seen; // Resolved files and folders, so that links bring neither repeats nor loops.
} Loader;

static bool is_new(Loader *loader, const char *resolved) {
    uint32_t known = loader->seen.count;
    return intern_string(loader->arena, &loader->seen, resolved) == known;
}

static void add_unit(Loader *loader, Unit unit) {
    if (!is_new(loader, unit.path)) {
        return;
    }
    vec_append(loader->arena, &unit.flags, &loader->project->config.flags);
    const StringVec *flags = &loader->request->compile_flags;
    for (uint32_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        bool runs_elsewhere = strcmp(unit.directory, loader->here) != 0;
        if (runs_elsewhere && i > 0 && flag_takes_path(flags->items[i - 1])) {
            flag = path_join(loader->arena, loader->here, flag);
        }
        vec_push(loader->arena, &unit.flags, flag);
    }
    vec_push(loader->arena, &loader->project->units, unit);
}

static void add_file(Loader *loader, const char *path) {
    add_unit(loader, (Unit){.path = path_resolve(loader->arena, path),
                            .directory = loader->here,
                            .guesses = loader->guesses});
}

static bool is_excluded(const Loader *loader, const char *path) {
    const Config *config = &loader->project->config;
    bool excludes =
        config->excluded.count && config_excludes(config, path_resolve(loader->arena, path));
    if (excludes) {
        report_notice(loader->report, NOTICE_NOTE, NULL, "files that %s excludes were left out",
                      path_for_display(loader->arena, config->path));
    }
    return excludes;
}

// `verify` and `extract` write C, which is no part of the project around it.
static bool holds_model(Arena *arena, const char *folder) {
    return file_exists(path_join(arena, folder, "model.pml")) &&
           file_exists(path_join(arena, folder, "before_pan.h"));
}

// Returns whether there is a header in the folder, or below it.
static bool add_folder(Loader *loader, const char *folder) {
    const char *resolved = path_resolve(loader->arena, folder);
    if (!is_new(loader, resolved)) {
        return false;
    }
    bool has_headers = false;
    StringVec names;
    Error error;
    if (!directory_list(loader->arena, folder, &names, &error)) {
        report_notice(loader->report, NOTICE_SKIPPED, NULL, "%s", error.message);
    }
    vec_each(name, &names) {
        const char *path = path_join(loader->arena, folder, *name);
        has_headers |= ends_with(path, ".h");
        if (is_excluded(loader, path)) {
            continue;
        }
        if (file_is_directory(path)) {
            has_headers |= !holds_model(loader->arena, path) && add_folder(loader, path);
        } else if (ends_with(path, ".c") && file_exists(path)) {
            add_file(loader, path);
        } else if (ends_with(path, ".c")) {
            report_notice(loader->report, NOTICE_SKIPPED, NULL, "%s: the link leads nowhere", path);
        }
    }
    if (has_headers) {
        vec_push(loader->arena, &loader->guesses->header_folders, resolved);
    }
    return has_headers;
}

// All folders that the user names share one set of guesses, so `src include` finds the headers.
static void add_tree(Loader *loader, const char *folder) {
    guesses_read_autoconf(loader->arena, loader->guesses, path_resolve(loader->arena, folder));
    add_folder(loader, folder);
}

static bool add_path(Loader *loader, const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return fail(error, "%s: cannot read: %s", path, strerror(errno));
    }
    if (S_ISDIR(status.st_mode)) {
        add_tree(loader, path);
        return true;
    }
    if (!is_c_file_name(path)) {
        return fail(error, "%s: not a C file; name .c files, .i files or folders%s", path,
                    ends_with(path, ".json")   ? ", or give a compile database with -p"
                    : status.st_mode & S_IXUSR ? ", or run a built program with --exec"
                                               : "");
    }
    if (!S_ISREG(status.st_mode)) {
        return fail(error, "%s: not a regular file", path);
    }
    add_file(loader, path);
    return true;
}

// Paths beside a database pick from its entries.
static bool is_picked(const Loader *loader, const Unit *unit) {
    vec_each(path, &loader->request->paths) {
        if (path_is_below(path_resolve(loader->arena, *path), unit->path)) {
            return true;
        }
    }
    return loader->request->paths.count == 0;
}

static bool add_database(Loader *loader, const char *path, Error *error) {
    if (file_is_directory(path)) {
        path = path_join(loader->arena, path, DATABASE_NAME);
    }
    UnitVec units = {0};
    if (!database_read(path, &units, loader->report, error)) {
        return false;
    }
    size_t variants = variants_choose(loader->arena, &units);
    if (variants) {
        report_notice(
            loader->report, NOTICE_NOTE, NULL,
            "%s lists %s with several sets of flags; each is read once, with the most usual", path,
            counted(loader->arena, variants, "file"));
    }
    vec_each(unit, &units) {
        if (!is_picked(loader, unit) || is_excluded(loader, unit->path)) {
            continue;
        }
        if (file_exists(unit->path)) {
            add_unit(loader, *unit);
        } else {
            report_notice(loader->report, NOTICE_SKIPPED, NULL, "%s: listed in %s, but missing",
                          path_for_display(loader->arena, unit->path), path);
        }
    }
    if (loader->project->units.count == 0 && loader->request->paths.count == 0) {
        return units.count ? fail(error, "%s: none of its C files exists, such as %s", path,
                                  units.items[0].path)
                           : fail(error, "%s: lists no C file", path);
    }
    return true;
}

bool project_load(const ProjectRequest *request, Project *project, Report *report, Error *error) {
    Arena *arena = report->arena;
    *project = (Project){.compiler = compiler_choose(request->compiler)};
    vec_append(arena, &project->link_flags, &request->link_flags);
    if (!config_load(arena, &project->config, error)) {
        return false;
    }
    Loader loader = {arena,
                     request,
                     project,
                     report,
                     .here = path_resolve(arena, "."),
                     .guesses = arena_new(arena, Guesses)};

    bool named_nothing = !request->database && request->paths.count == 0;
    const char *database = named_nothing ? database_find(arena, NULL) : request->database;
    if (database && !add_database(&loader, database, error)) {
        return false;
    }
    if (named_nothing && !database) {
        add_tree(&loader, ".");
    }
    vec_each(path, &request->paths) {
        bool picks_entries = database && file_is_directory(*path);
        if (!picks_entries && !add_path(&loader, *path, error)) {
            return false;
        }
    }
    return project->units.count > 0 ||
           fail(error, "no C files in %s; name files or folders, or a compile database with -p",
                named_nothing ? "this folder" : strings_join(arena, &request->paths, ", "));
}
