#include "witness/run/build.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/words.h"
#include "core/out_dir.h"
#include "core/project/compiler.h"
#include "witness/run/centralize.h"
#include "witness/run/instrument.h"

enum {
    COMPILE_SECONDS = 600,
    COMPILER_OUTPUT_LIMIT = 16 << 20,
};

typedef struct {
    uint64_t hash;
    bool failed;
    Error error;
} UnitResult;

typedef struct {
    const Project *project; // With the units of all processes.
    IndexVec process_ends;  // Where those of each end. Empty unless the network is modelled.
    const char *directory;  // Where the link flags were given.
    bool is_native;
    Toolchain toolchain;
    const char *scratch;
    UnitResult *results;
} Build;

static void hash_unit(void *context, size_t index) {
    Build *build = context;
    UnitResult *result = &build->results[index];
    Arena *arena = arena_create();
    FileContents text = {0};
    result->failed =
        !compiler_preprocess(arena, build->project->compiler, &build->project->units.items[index],
                             &text, &result->error);
    result->hash = result->failed ? 0 : hash_bytes(text.data, text.size, 0);
    arena_destroy(arena);
}

static bool run_compiler(Arena *arena, const Build *build, const StringVec *arguments,
                         const Unit *unit, Error *error) {
    ProcessSpec spec = {.directory = unit ? unit->directory : build->directory,
                        .timeout = COMPILE_SECONDS,
                        .output_limit = COMPILER_OUTPUT_LIMIT};
    vec_push(arena, &spec.environment, "LC_ALL=C");
    overlay_add_environment(unit ? unit->overlay : NULL, arena, &spec.environment);
    ProcessResult result;
    if (build->is_native) {
        vec_push(arena, &spec.arguments, build->project->compiler);
        vec_append(arena, &spec.arguments, arguments);
        words_split(arena, "-pthread -idirafter", &spec.arguments);
        vec_push(arena, &spec.arguments, path_join(arena, build->toolchain.runtime, "public"));
    }
    if ((!build->is_native &&
         !toolchain_command(arena, &build->toolchain, arguments, &spec.arguments, error)) ||
        !process_run(arena, &spec, &result, error)) {
        return false;
    }
    return process_succeeded(&result) || fail(error, "%s", compiler_complaint(arena, &result));
}

static const char *object_path(Arena *arena, const Build *build, size_t index) {
    return arena_printf(arena, "%s/%zu.o", build->scratch, index);
}

static void compile_unit(void *context, size_t index) {
    Build *build = context;
    const Unit *unit = &build->project->units.items[index];
    Error *error = &build->results[index].error;
    Arena *arena = arena_create();
    StringVec arguments = {0};
    vec_append(arena, &arguments, &unit->flags);
    words_split(arena, "-O0 -w -c -o", &arguments);
    vec_push(arena, &arguments, object_path(arena, build, index));
    vec_push(arena, &arguments, unit->path);
    if (!run_compiler(arena, build, &arguments, unit, error)) {
        build->results[index].failed = true;
        error_set(error, "%s: %s:\n  %s", path_for_display(arena, unit->path),
                  compiler_lacks_room(error->message) ? "no room to write its object file"
                                                      : "does not compile",
                  error->message);
    }
    arena_destroy(arena);
}

static bool for_each_unit(Build *build, unsigned workers, PoolTask *task, Error *error) {
    pool_run(workers, build->project->units.count, task, build);
    for (uint32_t i = 0; i < build->project->units.count; i++) {
        if (build->results[i].failed) {
            *error = build->results[i].error;
            return false;
        }
    }
    return true;
}

static bool list_objects(Arena *arena, const Build *build, StringVec *linked, Error *error) {
    StringVec objects = {0};
    for (uint32_t i = 0; i < build->project->units.count; i++) {
        vec_push(arena, &objects, object_path(arena, build, i));
        if (linked->count < build->process_ends.count &&
            build->process_ends.items[linked->count] == i + 1) {
            const char *process =
                arena_printf(arena, "%s/process-%u.o", build->scratch, linked->count);
            if (!centralize_process(arena, &objects, linked->count, process, error)) {
                return false;
            }
            vec_push(arena, linked, process);
            objects.count = 0;
        }
    }
    vec_append(arena, linked, &objects);
    return true;
}

// Another heddle may be running the same program, and could not name its code if it were replaced.
static bool put_in_place(Arena *arena, const char *linked, const char *program) {
    FileContents fresh;
    FileContents present;
    Error unread;
    return link(linked, program) == 0 ||
           (access(program, X_OK) == 0 && file_read(arena, linked, &fresh, &unread) &&
            file_read(arena, program, &present, &unread) && fresh.size == present.size &&
            memcmp(fresh.data, present.data, fresh.size) == 0) ||
           rename(linked, program) == 0;
}

static bool link_program(Arena *arena, const Build *build, const char *program, Error *error) {
    const char *linked = path_join(arena, build->scratch, "linked");
    StringVec arguments = {0};
    if (!list_objects(arena, build, &arguments, error)) {
        return false;
    }
    vec_append(arena, &arguments, &build->project->link_flags);
    words_split(arena, "-lm -o", &arguments);
    vec_push(arena, &arguments, linked);
    if (run_compiler(arena, build, &arguments, NULL, error)) {
        return put_in_place(arena, linked, program) ||
               fail(error, "%s: cannot write: %s", program, strerror(errno));
    }
    if (compiler_lacks_room(error->message)) {
        return fail(error, "%s: no room to write the program:\n  %s", program, error->message);
    }
    if (strstr(error->message, "undefined reference to `main'")) {
        return fail(error, "the sources have no `main`; add a file that calls them from threads");
    }
    return fail(error,
                "the sources do not link as one program; name its files and libraries, or "
                "build it with `heddle cc` and use --exec:\n  %s",
                error->message);
}

static uint64_t hash_words(const StringVec *words, uint64_t hash) {
    vec_each(word, words) {
        hash = hash_string(*word, hash);
    }
    return hash_combine(hash, words->count);
}

// Each way to build a set of files has one folder, whatever the files hold.
static const char *folder_name(Arena *arena, const Build *build) {
    const Project *project = build->project;
    uint64_t hash =
        hash_words(&project->link_flags, hash_string(project->compiler, build->is_native));
    vec_each(end, &build->process_ends) {
        hash = hash_combine(hash, *end);
    }
    vec_each(unit, &project->units) {
        hash =
            hash_words(&unit->flags, hash_string(unit->path, hash_string(unit->directory, hash)));
    }
    return arena_printf(arena, "build/%016llx", (unsigned long long)hash);
}

static const char *program_name(Arena *arena, const Project *project) {
    const char *name = path_base_name(vec_last(&project->units).path);
    size_t length = strcspn(name, ".");
    return length ? arena_strndup(arena, name, length) : "program";
}

// The linker copies these into the program, whereas a shared library is read at each start.
static uint64_t hash_static_libraries(const Build *build, uint64_t hash) {
    const StringVec *link_flags = &build->project->link_flags;
    Arena *scratch = arena_create();
    vec_each(folder, link_flags) {
        vec_each(library, link_flags) {
            if (!starts_with(*folder, "-L") || !starts_with(*library, "-l")) {
                continue;
            }
            const char *name = starts_with(*library, "-l:")
                                   ? *library + strlen("-l:")
                                   : arena_printf(scratch, "lib%s.a", *library + strlen("-l"));
            const char *place = path_join(scratch, build->directory, *folder + strlen("-L"));
            FileContents archive;
            Error absent;
            if (file_read(scratch, path_join(scratch, place, name), &archive, &absent)) {
                hash = hash_bytes(archive.data, archive.size, hash);
            }
        }
    }
    arena_destroy(scratch);
    return hash;
}

static const char *contents_stamp(Arena *arena, const Build *build, Error *error) {
    FileContents runtime;
    if (!file_read(arena, toolchain_library(arena, &build->toolchain), &runtime, error)) {
        return NULL;
    }
    uint64_t hash = hash_bytes(runtime.data, runtime.size, hash_string(HEDDLE_VERSION, 0));
    for (uint32_t i = 0; i < build->project->units.count; i++) {
        hash = hash_combine(hash, build->results[i].hash);
    }
    hash = hash_static_libraries(build, hash);
    return arena_printf(arena, "%016llx\n", (unsigned long long)hash);
}

static const char *build_all(Arena *arena, Build build, const char *out_dir, unsigned workers,
                             Error *error) {
    const Project *project = build.project;
    build.results = arena_array(arena, UnitResult, project->units.count);
    const char *stamp = NULL;
    const char *folder = NULL;
    if (!toolchain_find(arena, project->compiler, &build.toolchain, error) ||
        !for_each_unit(&build, workers, hash_unit, error) ||
        !(stamp = contents_stamp(arena, &build, error)) ||
        !(folder = out_dir_open(arena, out_dir, folder_name(arena, &build), error))) {
        return NULL;
    }
    folder = path_resolve(arena, folder);
    const char *program = path_join(arena, folder, program_name(arena, project));
    const char *stamp_path = path_join(arena, folder, "contents.hash");
    FileContents old_stamp;
    if (file_exists(program) && file_read(arena, stamp_path, &old_stamp, error) &&
        strcmp(old_stamp.data, stamp) == 0) {
        return program;
    }
    interrupt_hold();
    remove(stamp_path);
    build.scratch = directory_create_scratch(arena, folder, error);
    bool built = build.scratch && for_each_unit(&build, workers, compile_unit, error) &&
                 link_program(arena, &build, program, error) &&
                 file_write(stamp_path, stamp, strlen(stamp), error);
    if (build.scratch) {
        directory_remove(build.scratch);
    }
    interrupt_release();
    return built ? program : NULL;
}

const char *build_program(Arena *arena, const Target *target, const char *out_dir, unsigned workers,
                          Error *error) {
    Project whole = {target->project.compiler, .config = target->project.config};
    Build build = {&whole, .directory = target->directory};
    for (uint32_t i = 0; i <= target->processes.count; i++) {
        const Project *project = i ? &target->processes.items[i - 1].project : &target->project;
        vec_append(arena, &whole.units, &project->units);
        vec_append(arena, &whole.link_flags, &project->link_flags);
        if (target->network.is_modelled) {
            vec_push(arena, &build.process_ends, whole.units.count);
        }
    }
    return build_all(arena, build, out_dir, workers, error);
}

const char *build_natively(Arena *arena, const Project *project, const char *out_dir,
                           unsigned workers, Error *error) {
    return build_all(arena, (Build){project, .directory = ".", .is_native = true}, out_dir, workers,
                     error);
}
