#include "tests/support/proofs.h"

#include "base/path.h"
#include "base/text.h"
#include "tests/support/programs.h"

#define MARK "// expect: "

const char *copy_in(const char *path) {
    const char *name = path_base_name(path);
    write_file(name, read_file(path[0] == '/' ? path : project_path(path)));
    return name;
}

json_object *confirmed_results(const char *sarif) {
    json_object *results = json_at(parse_json(sarif), "runs.0.results");
    json_object *confirmed = parse_json("[]");
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_object_array_get_idx(results, i);
        if (same_string(json_text_at(result, "properties.evidence"), "confirmed")) {
            json_object_array_add(confirmed, json_object_get(result));
        }
    }
    return confirmed;
}

static bool points_at(json_object *result, unsigned line) {
    static const char *const lists[] = {"locations", "relatedLocations"};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        json_object *places = json_at(result, lists[list]);
        for (size_t i = 0; i < json_length(places); i++) {
            json_object *start =
                json_at(json_object_array_get_idx(places, i), "physicalLocation.region.startLine");
            if (json_object_get_int64(start) == line) {
                return true;
            }
        }
    }
    return false;
}

// Returns how many lines are marked, and counts the marked lines of each proof.
static unsigned match_marks(const char *name, json_object *proofs, unsigned *marks_in_proof) {
    unsigned marks = 0;
    unsigned number = 1;
    char *rest = arena_strdup(test_arena(), read_file(name));
    for (const char *line; (line = strsep(&rest, "\n")); number++) {
        const char *mark = strstr(line, MARK);
        bool is_proved = false;
        for (size_t i = 0; mark && i < json_length(proofs); i++) {
            json_object *proof = json_object_array_get_idx(proofs, i);
            if (strstr(mark, json_text_at(proof, "ruleId")) && points_at(proof, number)) {
                is_proved = true;
                marks_in_proof[i]++;
            }
        }
        cr_assert(!mark || is_proved, "%s:%u is in no proof", name, number);
        marks += mark != NULL;
    }
    return marks;
}

static void assert_replays(json_object *proof) {
    const char *wanted = getenv("HEDDLE_REPLAYS");
    for (long left = wanted ? strtol(wanted, NULL, 10) : 3; left > 0; left--) {
        Outcome replay = run_heddle("replay", "--strict", "--format=sarif",
                                    json_text_at(proof, "properties.schedule"));
        assert_status(replay, 1);
        assert_lacks(replay.errors, "left the schedule");
        json_object *seen = json_at(confirmed_results(replay.output), "0");
        cr_assert_str_eq(json_text_at(seen, "message.text"), json_text_at(proof, "message.text"));
    }
}

static void assert_as_marked(const char *name, Outcome outcome) {
    cr_assert_leq(outcome.status, 1, "%s: status %d\n%s", name, outcome.status, outcome.errors);
    assert_lacks(outcome.errors, "the recorded run");
    json_object *proofs = confirmed_results(outcome.output);
    unsigned *marks_in_proof = arena_array(test_arena(), unsigned, json_length(proofs) + 1);
    unsigned marks = match_marks(name, proofs, marks_in_proof);
    assert_status(outcome, marks > 0);
    for (size_t i = 0; i < json_length(proofs); i++) {
        json_object *proof = json_object_array_get_idx(proofs, i);
        cr_assert(marks_in_proof[i], "%s: unexpected: %s", name,
                  json_text_at(proof, "message.text"));
        assert_replays(proof);
    }
}

void assert_proved_as_marked(const char *path, const char *compiler) {
    const char *name = copy_in(path);
    assert_as_marked(name, run_heddle("confirm", "--format=sarif", "--cc", compiler, name));
}

Outcome run_verify(const char *words) {
    return run_heddle_on(
        arena_printf(test_arena(), "verify --format=sarif --memory=1000 %s", words));
}

Outcome run_explore(const char *words) {
    return run_heddle_on(arena_printf(test_arena(), "explore --format=sarif %s", words));
}

void assert_verified_as_marked(const char *path, const char *flags) {
    const char *name = copy_in(path);
    Outcome outcome = run_verify(arena_printf(test_arena(), "%s %s", name, flags));
    assert_lacks(outcome.output, "only modelled");
    assert_as_marked(name, outcome);
}

const char *rules_found(const char *sarif) {
    json_object *results = json_at(parse_json(sarif), "runs.0.results");
    StringVec rules = {0};
    for (size_t i = 0; i < json_length(results); i++) {
        const char *rule = json_text_at(json_object_array_get_idx(results, i), "ruleId");
        if (!strings_contain(&rules, rule)) {
            vec_push(test_arena(), &rules, rule);
        }
    }
    vec_sort(&rules, compare_strings);
    return strings_join(test_arena(), &rules, " ");
}
