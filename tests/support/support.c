#include "tests/support/support.h"

#include <glob.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

// Only a guard against hangs: no test measures time.
enum {
    COMMAND_SECONDS = 300
};

static struct {
    Arena *arena;
    const char *scratch;
    json_object *documents;
} test;

Arena *test_arena(void) {
    if (!test.arena) {
        test.arena = arena_create();
    }
    return test.arena;
}

void scratch_enter(void) {
    Error error;
    const char *parent = getenv("TMPDIR");
    test.scratch = directory_create_scratch(test_arena(), parent ? parent : "/tmp", &error);
    cr_assert(test.scratch && chdir(test.scratch) == 0, "%s", error.message);
}

void scratch_leave(void) {
    directory_remove(test.scratch);
}

static const char *required_variable(const char *name) {
    const char *value = getenv(name);
    cr_assert(value, "%s is not set; run the tests with `make check`", name);
    return value;
}

const char *project_path(const char *relative) {
    return path_join(test_arena(), required_variable("HEDDLE_ROOT"), relative);
}

StringVec project_files(const char *folder, const char *ending) {
    glob_t found;
    const char *pattern = arena_printf(test_arena(), "%s/*%s", project_path(folder), ending);
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0, "nothing matches %s", pattern);
    StringVec paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        vec_push(test_arena(), &paths, arena_strdup(test_arena(), found.gl_pathv[i]));
    }
    globfree(&found);
    return paths;
}

const char *heddle_path(void) {
    return required_variable("HEDDLE");
}

void write_file(const char *path, const char *text) {
    Error error;
    bool written = directory_create(path_directory(test_arena(), path), &error) &&
                   file_write(path, text, strlen(text), &error);
    cr_assert(written, "%s", error.message);
}

const char *read_file(const char *path) {
    Error error;
    FileContents contents = {0};
    cr_assert(file_read(test_arena(), path, &contents, &error), "%s", error.message);
    return contents.data;
}

Outcome run_words(const char *const words[]) {
    ProcessSpec spec = {.timeout = COMMAND_SECONDS};
    for (size_t i = 0; words[i]; i++) {
        vec_push(test_arena(), &spec.arguments, words[i]);
    }
    // A sanitizer's default status, 1, would pass for a finding.
    vec_push(test_arena(), &spec.environment, "ASAN_OPTIONS=exitcode=99");
    vec_push(test_arena(), &spec.environment, "UBSAN_OPTIONS=exitcode=99:print_stacktrace=1");
    Error error;
    ProcessResult result;
    cr_assert(process_run(test_arena(), &spec, &result, &error), "%s", error.message);
    cr_assert_neq(result.end, PROCESS_TIMED_OUT, "%s hangs",
                  strings_join(test_arena(), &spec.arguments, " "));
    return (Outcome){
        .status = result.end == PROCESS_EXITED ? result.code : 128 + result.code,
        .output = text_string(&result.output),
        .errors = text_string(&result.errors),
    };
}

json_object *json_at(json_object *root, const char *path) {
    while (root && *path) {
        size_t length = strcspn(path, ".");
        const char *key = arena_strndup(test_arena(), path, length);
        root = json_object_is_type(root, json_type_array)
                   ? json_object_array_get_idx(root, strtoul(key, NULL, 10))
                   : json_object_object_get(root, key);
        path += length + (path[length] == '.');
    }
    return root;
}

const char *json_text_at(json_object *root, const char *path) {
    json_object *member = json_at(root, path);
    return member ? json_object_get_string(member) : "";
}

json_object *parse_json(const char *text) {
    Error error;
    json_object *root = json_parse("the output", text, strlen(text), &error);
    cr_assert(root, "%s\n%.2000s", error.message, text);
    if (!test.documents) {
        test.documents = json_object_new_array();
    }
    json_object_array_add(test.documents, root);
    return root;
}

unsigned long setting(const char *name, unsigned long usual) {
    const char *text = getenv(name);
    return text ? strtoul(text, NULL, 10) : usual;
}
