#include "jobs/upload/limits.h"

#include <string.h>

#include "base/text.h"

#define HOW_TO_TRIM "`heddle report` can filter the results, or merge runs; see its --help"

enum {
    MOST_COMPRESSED_BYTES = 10 * 1000 * 1000,
    LONGEST_ROUTE = 3,
};

// What is counted in each thing that `each` leads to from a run: the items at the end of `route`.
typedef struct {
    const char *what, *each;
    const char *route[LONGEST_ROUTE + 1];
    size_t most, kept;
} Limit;

static const Limit limits[] = {
    {"results in a run", NULL, {"results"}, 25000, 5000},
    {"rules in a run", NULL, {"tool.driver.rules"}, 25000, 25000},
    {"tool extensions in a run", NULL, {"tool.extensions"}, 100, 100},
    {"locations in a result", "results", {"locations"}, 1000, 100},
    {"flow steps in a result", "results", {"codeFlows", "threadFlows", "locations"}, 10000, 1000},
    {"tags on a rule", "tool.driver.rules", {"properties.tags"}, 20, 10},
};

static size_t count_along(json_object *root, const char *const route[]) {
    json_object *items = json_find(root, route[0], json_type_array);
    if (!route[1]) {
        return json_length(items);
    }
    size_t count = 0;
    for (size_t i = 0; i < json_length(items); i++) {
        count += count_along(json_object_array_get_idx(items, i), route + 1);
    }
    return count;
}

static size_t largest_count(json_object *run, const Limit *limit) {
    if (!limit->each) {
        return count_along(run, limit->route);
    }
    json_object *items = json_find(run, limit->each, json_type_array);
    size_t largest = 0;
    for (size_t i = 0; i < json_length(items); i++) {
        size_t count = count_along(json_object_array_get_idx(items, i), limit->route);
        largest = count > largest ? count : largest;
    }
    return largest;
}

static bool check_run(const char *path, json_object *run, Report *report, Error *error) {
    if (!json_find_string(run, "tool.driver.name")[0]) {
        return fail(error, "%s: not SARIF: a run has no tool.driver.name", path);
    }
    for (const Limit *limit = limits; limit < limits + COUNT_OF(limits); limit++) {
        size_t count = largest_count(run, limit);
        if (count > limit->most) {
            return fail(error, "%s: has %zu %s, and GitHub takes %zu; " HOW_TO_TRIM, path, count,
                        limit->what, limit->most);
        }
        if (count > limit->kept) {
            report_notice(report, NOTICE_WARNING, NULL, "%s: has %zu %s, of which GitHub keeps %zu",
                          path, count, limit->what, limit->kept);
        }
    }
    return true;
}

// GitHub tells analyses apart by tool and category. The category is the id up to its last slash.
static const char *identity_of(Arena *arena, json_object *run) {
    const char *id = json_find_string(run, "automationDetails.id");
    const char *slash = strrchr(id, '/');
    return arena_printf(arena, "%s\n%.*s", json_find_string(run, "tool.driver.name"),
                        slash ? (int)(slash - id) : 0, id);
}

bool limits_check_log(const char *path, json_object *log, Report *report, Error *error) {
    enum {
        MOST_RUNS = 20
    };
    json_object *runs = json_find(log, "runs", json_type_array);
    if (!same_string(json_find_string(log, "version"), "2.1.0") || !json_length(runs)) {
        return fail(error, "%s: not a SARIF 2.1.0 log with a run; `--sarif FILE` writes one", path);
    }
    if (json_length(runs) > MOST_RUNS) {
        return fail(error, "%s: has %zu runs, and GitHub takes %d; " HOW_TO_TRIM, path,
                    json_length(runs), MOST_RUNS);
    }
    StringVec identities = {0};
    for (size_t i = 0; i < json_length(runs); i++) {
        json_object *run = json_object_array_get_idx(runs, i);
        if (!check_run(path, run, report, error)) {
            return false;
        }
        const char *identity = identity_of(report->arena, run);
        if (strings_contain(&identities, identity)) {
            return fail(error,
                        "%s: has several runs of %s in one category, which GitHub refuses; "
                        "`heddle report --sarif FILE` merges them",
                        path, json_find_string(run, "tool.driver.name"));
        }
        vec_push(report->arena, &identities, identity);
    }
    return true;
}

bool limits_check_size(const char *path, size_t compressed_size, Error *error) {
    return compressed_size <= MOST_COMPRESSED_BYTES ||
           fail(error, "%s: is %.1f MB when compressed, and GitHub takes 10; " HOW_TO_TRIM, path,
                (double)compressed_size / 1e6);
}
