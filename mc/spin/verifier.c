#include "mc/spin/verifier.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <utime.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/process.h"
#include "base/words.h"
#include "core/installation.h"
#include "core/out_dir.h"
#include "mc/spin/model_files.h"

enum {
    KEPT_MODELS = 40,
    KEPT_SECONDS = 3600, // Another heddle may be using a folder that is younger.
    LEAST_SPIN_SECONDS = 5,
    SPIN_MEGABYTES = 4096,
    LONGEST_COMPLAINT = 600,
    LEAST_ROOM = 256 << 10, // Every pan.c is longer.
};

bool spin_check_present(Arena *arena, Error *error) {
    return path_find_program(arena, "spin") ||
           fail(error, "`spin` is not in PATH; install it, as with `apt-get install spin`");
}

static const char *complaint_of(Arena *arena, const ProcessResult *result) {
    const char *text =
        arena_printf(arena, "%s%s", text_string(&result->errors), text_string(&result->output));
    const char *end = process_describe_end(arena, result->end, result->code);
    text = arena_strndup(arena, text, strnlen(text, LONGEST_COMPLAINT));
    if (text[0] && result->end == PROCESS_SIGNALLED) {
        return arena_printf(arena, "it %s, and had printed: %s", end, text);
    }
    return text[0] ? text : end;
}

// SPIN ignores failed writes. If it ran out of room, so does a file longer than its longest.
static bool check_room(Arena *arena, const char *folder, Error *error) {
    struct stat status;
    size_t size = stat(path_join(arena, folder, "pan.c"), &status) == 0 ? status.st_size : 0;
    size = size < LEAST_ROOM ? LEAST_ROOM : size + 1;
    const char *probe = path_join(arena, folder, "room");
    Arena *scratch = arena_create();
    bool has_room = file_write(probe, arena_alloc(scratch, size), size, error);
    arena_destroy(scratch);
    remove(probe);
    return has_room || fail(error, "no room for SPIN to write the verifier: %s", error->message);
}

static bool generate(Arena *arena, const char *folder, double seconds, Error *error) {
    ProcessSpec spec = {.directory = folder,
                        .timeout = seconds > LEAST_SPIN_SECONDS ? seconds : LEAST_SPIN_SECONDS,
                        .memory_limit = (size_t)SPIN_MEGABYTES << 20};
    words_split(arena, "spin -a -o1 -o2 -o3 model.pml", &spec.arguments);
    ProcessResult result;
    if (!process_run(arena, &spec, &result, error)) {
        return false;
    }
    if (result.end == PROCESS_TIMED_OUT) {
        return fail(error,
                    "SPIN did not translate the model, or the formula, in time; raise --timeout");
    }
    if (!check_room(arena, folder, error)) {
        return false;
    }
    // SPIN's exit status means nothing.
    return (result.end == PROCESS_EXITED && file_exists(path_join(arena, folder, "pan.t")) &&
            !strstr(text_string(&result.output), "Error")) ||
           fail(error, "SPIN could not read the model; `heddle extract` writes it out:\n  %s",
                complaint_of(arena, &result));
}

// SPIN refuses a breadth-first search of any model with hidden variables, since it can't restore
// them. Those of our models last for one d_step or for the whole search, so it need not.
static bool allow_breadth_first(Arena *arena, const char *folder, Error *error) {
    const char *path = path_join(arena, folder, "pan.h");
    FileContents header;
    if (!file_read(arena, path, &header, error)) {
        return false;
    }
    char *text = arena_strdup(arena, header.data);
    char *refusal = strstr(text, "#error cannot use BFS on models with variables declared hidden");
    if (refusal) {
        refusal[0] = refusal[1] = '/';
    }
    return file_write(path, text, header.size, error);
}

static void prune_models(Arena *arena, const char *models) {
    StringVec names;
    directory_list(arena, models, &names, &(Error){0});
    for (uint32_t i = 0; names.count > KEPT_MODELS && i < names.count; i++) {
        const char *path = path_join(arena, models, names.items[i]);
        struct stat status;
        if (strlen(names.items[i]) == 16 && strspn(names.items[i], "0123456789abcdef") == 16 &&
            stat(path, &status) == 0 && status.st_mtime + KEPT_SECONDS < time(NULL)) {
            directory_remove(path);
        }
    }
}

bool model_folder_open(ModelFolder *folder, const char *out_dir, double seconds, Error *error) {
    Arena *arena = folder->arena;
    ModelFileVec files = {0};
    uint64_t hash = hash_string(folder->compiler, 0);
    const char *models = NULL;
    if (!model_files_gather(arena, folder->model, false, &files, &hash, error) ||
        !(models = out_dir_open(arena, out_dir, "models", error))) {
        return false;
    }
    models = path_resolve(arena, models);
    const char *path = arena_printf(arena, "%s/%016llx", models, (unsigned long long)hash);
    folder->folder = path;
    folder->vector_size = FIRST_VECTOR_SIZE;
    if (file_exists(path_join(arena, path, "pan.t"))) {
        utime(path, NULL);
        return true;
    }
    prune_models(arena, models);
    interrupt_hold();
    const char *scratch = directory_create_scratch(arena, models, error);
    bool done = scratch && model_files_write(arena, &files, scratch, error) &&
                generate(arena, scratch, seconds, error) &&
                allow_breadth_first(arena, scratch, error) &&
                (rename(scratch, path) == 0 || errno == ENOTEMPTY ||
                 fail(error, "%s: cannot write: %s", path, strerror(errno)));
    if (scratch && file_exists(scratch)) {
        directory_remove(scratch);
    }
    interrupt_release();
    interrupt_deliver();
    return done;
}

static bool compile(const ModelFolder *folder, const char *compiler, const char *flags,
                    const char *output, double seconds, ProcessResult *result) {
    Arena *arena = folder->arena;
    ProcessSpec spec = {.directory = folder->folder, .timeout = seconds};
    vec_push(arena, &spec.arguments, compiler);
    words_split(arena,
                arena_printf(arena, "-w -D_GNU_SOURCE %s %s verifier.c -o", flags,
                             model_compiler_flags(arena, folder->model, folder->vector_size)),
                &spec.arguments);
    vec_push(arena, &spec.arguments, output);
    vec_push(arena, &spec.arguments, installed_file(arena, "libheddle-model.a"));
    vec_push(arena, &spec.arguments, "-lm");
    Error error;
    if (!process_run(arena, &spec, result, &error)) {
        text_add(&result->errors, error.message);
        return false;
    }
    return process_succeeded(result);
}

const char *verifier_build(const ModelFolder *folder, VerifierKind kind, double seconds,
                           bool *is_late, Error *error) {
    static const struct {
        const char *name, *flags;
        bool is_quick;
    } kinds[] = {
        [VERIFIER_QUICK] = {"quick", "", true},
        [VERIFIER_FAST] = {"fast", ""},
        [VERIFIER_RANDOM] = {"random", "-DP_RAND -DT_RAND", true},
        [VERIFIER_BREADTH_FIRST] = {"breadth", "-DBFS"},
        [VERIFIER_BITSTATE] = {"bitstate", "-DBITSTATE"},
        [VERIFIER_SWARM] = {"swarm", "-DBITSTATE -DP_RAND -DT_RAND"},
        [VERIFIER_TALKING] = {"talking", "-DPRINTF", true},
    };
    Arena *arena = folder->arena;
    const char *path =
        arena_printf(arena, "%s/pan-%s-%u", folder->folder, kinds[kind].name, folder->vector_size);
    if (file_exists(path)) {
        return path;
    }
    interrupt_hold();
    const char *scratch = directory_create_scratch(arena, folder->folder, error);
    const char *output = scratch ? path_join(arena, scratch, "pan") : NULL;
    ProcessResult result = {0};
    // tcc compiles a verifier in a twentieth of the time, and is not needed.
    bool done = scratch && kinds[kind].is_quick && path_find_program(arena, "tcc") &&
                compile(folder, "tcc", kinds[kind].flags, output, seconds, &result);
    if (scratch && !done) {
        const char *flags = arena_printf(arena, "-O%d -fwrapv -fno-strict-aliasing %s",
                                         !kinds[kind].is_quick, kinds[kind].flags);
        done = compile(folder, folder->compiler, flags, output, seconds, &result) ||
               fail(error, "%s: the verifier does not compile:\n  %s", folder->folder,
                    complaint_of(arena, &result));
    }
    *is_late = result.end == PROCESS_TIMED_OUT;
    done = done && (rename(output, path) == 0 ||
                    fail(error, "%s: cannot write: %s", path, strerror(errno)));
    if (scratch) {
        directory_remove(scratch);
    }
    interrupt_release();
    interrupt_deliver();
    return done ? path : NULL;
}
