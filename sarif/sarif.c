#include "sarif/sarif.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/utf8.h"
#include "sarif/flows.h"
#include "sarif/line_hash.h"
#include "sarif/uri.h"

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// GitHub keeps 5,000 results of a run, and 100 locations of a result.
enum {
    MOST_RESULTS = 5000,
    MOST_RELATED_LOCATIONS = 99
};

typedef struct {
    Arena *arena;
    SarifPlaces places;
    LineHashes line_hashes;
} Writer;

static void add_rule(Arena *arena, json_object *rules, const RuleInfo *info) {
    json_object *rule = json_append_object(rules);
    json_set_string(rule, "id", info->id);
    json_set_string(rule, "name", info->name);
    sarif_set_message(rule, "shortDescription", info->summary);
    sarif_set_message(rule, "fullDescription", info->description);
    json_object *help = json_set_object(rule, "help");
    json_set_string(help, "text",
                    arena_printf(arena, "%s\n\nRepair: %s", info->description, info->repair));
    json_set_string(help, "markdown",
                    arena_printf(arena, "%s\n\n**Repair.** %s", info->description, info->repair));
    json_set_string(json_set_object(rule, "defaultConfiguration"), "level", "warning");
    const char *tags[] = {"correctness", "concurrency",
                          arena_printf(arena, "external/cwe/cwe-%s", info->weakness)};
    json_set_strings(json_set_object(rule, "properties"), "tags",
                     &(StringVec){.items = tags, .count = COUNT_OF(tags)});
}

static void add_tool(Arena *arena, json_object *run) {
    json_object *driver = json_set_object(json_set_object(run, "tool"), "driver");
    json_set_string(driver, "name", "heddle");
    json_set_string(driver, "informationUri", "pkg:generic/heddle"); // It has no home page.
    json_set_string(driver, "version", HEDDLE_VERSION);
    json_set_string(driver, "semanticVersion", HEDDLE_VERSION);
    json_object *rules = json_set_array(driver, "rules");
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        add_rule(arena, rules, rule_info((Rule)rule));
    }
}

static const char *side_sentence(Arena *arena, const Side *side) {
    return arena_printf(arena, "%s%s %s.", side->thread ? "Thread " : "A thread",
                        side->thread ? side->thread : "", side_describe(arena, side));
}

// Returns the new location's id, or 0 if it was left out.
static size_t add_place(Writer *writer, json_object *related, const Location *at,
                        const char *sentence) {
    size_t id = json_length(related) + 1;
    if (!at->file || id > MOST_RELATED_LOCATIONS) {
        return 0;
    }
    json_object *location = json_append_object(related);
    json_set_number(location, "id", id);
    sarif_fill_location(&writer->places, location, at, sentence);
    return id;
}

static size_t add_related(Writer *writer, json_object *related, const Side *side) {
    return add_place(writer, related, &side->at, side_sentence(writer->arena, side));
}

// In a deadlock, where each lock was taken is as much at fault as where it is awaited.
static void add_locks_of_cycle(Writer *writer, json_object *related, const Finding *finding) {
    vec_each(side, &finding->sides) {
        for (uint32_t i = 0; side->action == ACTION_ACQUIRE && i < side->held.count; i++) {
            const HeldLock *lock = &side->held.items[i];
            add_place(writer, related, &lock->taken_at,
                      arena_printf(writer->arena, "Thread %s takes `%s`.",
                                   side->thread ? side->thread : "unknown", lock->name));
        }
    }
}

// The first sentence becomes the alert's title.
static void add_message_and_related(Writer *writer, json_object *result, const Finding *finding) {
    Arena *arena = writer->arena;
    Text message = {.arena = arena};
    text_printf(&message, "%s.", sarif_inert(arena, finding->message));
    message.data[0] = (char)toupper((unsigned char)message.data[0]);
    json_object *related = json_set_array(result, "relatedLocations");
    for (uint32_t i = 1; i < finding->sides.count; i++) {
        size_t id = add_related(writer, related, &finding->sides.items[i]);
        if (id) {
            text_printf(&message, " See [%s](%zu).",
                        finding->sides.count == 2 ? "the other side"
                                                  : arena_printf(arena, "side %u", i + 1),
                        id);
        }
    }
    add_locks_of_cycle(writer, related, finding);
    vec_each(other, &finding->others) {
        add_related(writer, related, other);
    }
    text_printf(&message, " %s", finding_standing(finding));
    sarif_set_message(result, "message", text_string(&message));
}

static void add_fingerprints(Writer *writer, json_object *result, const Finding *finding) {
    const Location *at = &finding->sides.items[0].at;
    const char *own = arena_printf(writer->arena, "%016" PRIx64, finding_fingerprint(finding));
    const char *line = at->file ? line_hash(&writer->line_hashes, at->file, at->line) : NULL;
    json_object *fingerprints = json_set_object(result, "partialFingerprints");
    json_set_string(fingerprints, "primaryLocationLineHash",
                    line ? line : arena_printf(writer->arena, "%s:1", own));
    json_set_string(fingerprints, "heddleCause/v1", own);
}

static void add_result(Writer *writer, json_object *results, const Finding *finding) {
    json_object *result = json_append_object(results);
    json_set_string(result, "ruleId", rule_info(finding->rule)->id);
    json_set_number(result, "ruleIndex", finding->rule);
    json_set_string(result, "level", finding_level(finding));
    add_message_and_related(writer, result, finding);
    const Side *first = &finding->sides.items[0];
    json_object *locations = json_set_array(result, "locations");
    if (first->at.file) {
        sarif_fill_location(&writer->places, json_append_object(locations), &first->at,
                            side_sentence(writer->arena, first));
    }
    add_fingerprints(writer, result, finding);
    sarif_add_code_flows(&writer->places, result, finding);
    sarif_add_stacks(&writer->places, result, finding);

    json_object *properties = json_set_object(result, "properties");
    json_set_string(properties, "evidence", evidence_name(finding->evidence));
    json_set_string(properties, "confidence", confidence_name(finding->confidence));
    json_set_string(properties, "attempt", attempt_name(finding->attempt));
    if (finding->schedule) {
        json_set_string(properties, "schedule", utf8_printable(writer->arena, finding->schedule));
    }
    if (finding->picture) {
        json_set_string(properties, "picture", utf8_printable(writer->arena, finding->picture));
    }
}

static void add_notification(Writer *writer, json_object *notifications, const Notice *notice) {
    static const char *const levels[] = {
        [NOTICE_NOTE] = "note", [NOTICE_WARNING] = "warning", [NOTICE_SKIPPED] = "error"};
    json_object *notification = json_append_object(notifications);
    json_set_string(notification, "level", levels[notice->level]);
    sarif_set_message(notification, "message", sarif_inert(writer->arena, notice->message));
    if (notice->at.file) {
        json_object *location = json_append_object(json_set_array(notification, "locations"));
        sarif_fill_location(&writer->places, location, &notice->at, NULL);
    }
}

static void add_invocation(Writer *writer, json_object *run, const Report *report) {
    const char *root = uri_of_folder(writer->arena, writer->places.root);
    json_set_string(json_set_object(json_set_object(run, "originalUriBaseIds"), "SRCROOT"), "uri",
                    root);
    json_object *invocation = json_append_object(json_set_array(run, "invocations"));
    json_set_bool(invocation, "executionSuccessful", report_is_complete(report));
    json_set_string(json_set_object(invocation, "workingDirectory"), "uri", root);
    json_object *notifications = json_set_array(invocation, "toolExecutionNotifications");
    vec_each(notice, &report->notices) {
        add_notification(writer, notifications, notice);
    }
    if (report->findings.count > MOST_RESULTS) {
        Notice trimmed = {.level = NOTICE_WARNING};
        trimmed.message =
            arena_printf(writer->arena, "only the strongest %d of %u findings are listed",
                         MOST_RESULTS, report->findings.count);
        add_notification(writer, notifications, &trimmed);
    }
}

const char *sarif_render(Arena *arena, const Report *report) {
    Writer writer = {.arena = arena, .places = sarif_places(arena)};
    writer.line_hashes.sources = &writer.places.sources;
    json_object *log = json_object_new_object();
    json_set_string(log, "$schema", SCHEMA);
    json_set_string(log, "version", "2.1.0");
    json_object *run = json_append_object(json_set_array(log, "runs"));
    add_tool(arena, run);
    add_invocation(&writer, run, report);
    json_set_string(run, "columnKind", "utf16CodeUnits");
    json_object *results = json_set_array(run, "results");
    for (uint32_t i = 0; i < report->findings.count && i < MOST_RESULTS; i++) {
        add_result(&writer, results, &report->findings.items[i]);
    }
    json_object *statistics = json_set_object(json_set_object(run, "properties"), "stats");
    vec_each(statistic, &report->statistics) {
        json_set_number(statistics, statistic->name, statistic->value);
    }
    return json_finish(arena, log, true);
}
