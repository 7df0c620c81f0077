#include "tests/support/runner.h"

#include <yaml.h>

#include "base/path.h"
#include "base/words.h"

static json_object *convert(yaml_document_t *document, int index) {
    yaml_node_t *node = yaml_document_get_node(document, index);
    if (node->type == YAML_SCALAR_NODE) {
        return json_object_new_string((const char *)node->data.scalar.value);
    }
    if (node->type == YAML_SEQUENCE_NODE) {
        json_object *array = json_object_new_array();
        for (int *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
             item++) {
            json_object_array_add(array, convert(document, *item));
        }
        return array;
    }
    json_object *object = json_object_new_object();
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const char *key =
            (const char *)yaml_document_get_node(document, pair->key)->data.scalar.value;
        json_object_object_add(object, key, convert(document, pair->value));
    }
    return object;
}

json_object *read_yaml(const char *path) {
    const char *text = read_file(path);
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    cr_assert(yaml_parser_load(&parser, &document), "%s: %s", path, parser.problem);
    json_object *root = convert(&document, 1);
    yaml_document_delete(&document);
    yaml_parser_delete(&parser);
    return parse_json(json_finish(test_arena(), root, false));
}

static const char *evaluate(json_object *contexts, const char *text) {
    if (!strstr(text, "${{")) {
        return text;
    }
    char name[100];
    int length = 0;
    cr_assert(sscanf(text, "${{ %99[a-z_.-] }}%n", name, &length) == 1 && !text[length], "%s",
              text);
    cr_assert(!starts_with(name, "inputs.") || json_at(contexts, name), "no such input: %s", name);
    return json_text_at(contexts, name);
}

static void take_inputs(json_object *action, json_object *with, json_object *contexts) {
    json_object *inputs = json_set_object(contexts, "inputs");
    json_object_object_foreach(json_at(action, "inputs"), name, input) {
        json_set_string(inputs, name, evaluate(contexts, json_text_at(input, "default")));
    }
    json_object_object_foreach(with, given, value) {
        cr_assert(json_has(inputs, given), "the action has no input %s", given);
        json_set_string(inputs, given, json_object_get_string(value));
    }
}

static void take_results(const char *folder, json_object *outputs) {
    Arena *arena = test_arena();
    char *rest = arena_strdup(arena, read_file(path_join(arena, folder, "GITHUB_OUTPUT")));
    while (rest && rest[0]) {
        char *value = strsep(&rest, "\n");
        const char *name = strsep(&value, "=");
        json_set_string(outputs, name, value);
    }
    rest = arena_strdup(arena, read_file(path_join(arena, folder, "GITHUB_PATH")));
    while (rest && rest[0]) {
        setenv("PATH", arena_printf(arena, "%s:%s", strsep(&rest, "\n"), getenv("PATH")), true);
    }
}

static StringVec command_of(json_object *step, json_object *contexts, const char *folder) {
    static const char *const files[] = {"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"};
    Arena *arena = test_arena();
    StringVec words = {0};
    const char *directory = evaluate(contexts, json_text_at(step, "working-directory"));
    vec_push(arena, &words, "env");
    vec_push(arena, &words, arena_printf(arena, "--chdir=%s", directory[0] ? directory : "."));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = path_join(arena, folder, files[i]);
        write_file(path, "");
        vec_push(arena, &words, arena_printf(arena, "%s=%s", files[i], path));
    }
    json_object_object_foreach(json_at(step, "env"), name, value) {
        vec_push(
            arena, &words,
            arena_printf(arena, "%s=%s", name, evaluate(contexts, json_object_get_string(value))));
    }
    words_split(arena, "bash --noprofile --norc -eo pipefail -c", &words);
    vec_push(arena, &words, json_text_at(step, "run"));
    vec_push(arena, &words, NULL);
    return words;
}

ActionRun run_action(json_object *with, json_object *github) {
    Arena *arena = test_arena();
    json_object *action = read_yaml(project_path("action.yml"));
    json_object *contexts = parse_json("{\"steps\":{}}");
    json_object_object_add(contexts, "github", json_object_get(github));
    take_inputs(action, with, contexts);
    const char *folder = getenv("RUNNER_TEMP");
    setenv("GITHUB_ACTION_PATH", project_path("."), true);

    ActionRun run = {.log = "", .summary = "", .outputs = parse_json("{}")};
    json_object *steps = json_at(action, "runs.steps");
    for (size_t i = 0; i < json_length(steps) && run.status == 0; i++) {
        json_object *step = json_object_array_get_idx(steps, i);
        cr_assert(same_string(json_text_at(step, "shell"), "bash") && !json_has(step, "if"));
        assert_lacks(json_text_at(step, "run"), "${{");
        Outcome outcome = run_words(command_of(step, contexts, folder).items);
        run.status = outcome.status;
        run.log = arena_printf(arena, "%s%s%s", run.log, outcome.output, outcome.errors);
        run.summary = arena_printf(arena, "%s%s", run.summary,
                                   read_file(path_join(arena, folder, "GITHUB_STEP_SUMMARY")));
        json_object *state = json_set_object(json_at(contexts, "steps"), json_text_at(step, "id"));
        take_results(folder, json_set_object(state, "outputs"));
    }
    json_object_object_foreach(json_at(action, "outputs"), name, output) {
        json_set_string(run.outputs, name, evaluate(contexts, json_text_at(output, "value")));
    }
    return run;
}
