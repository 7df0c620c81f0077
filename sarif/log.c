#include "sarif/log.h"

#include "base/text.h"
#include "base/utf8.h"
#include "sarif/details.h"
#include "sarif/results.h"
#include "sarif/uri.h"

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// Nobody reads a longer log by eye, and indentation would double its size.
enum {
    MOST_INDENTED_RESULTS = 1000
};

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

static void add_notification(SarifPlaces *places, json_object *notifications,
                             const Notice *notice) {
    json_object *notification = json_append_object(notifications);
    json_set_string(notification, "level", sarif_notice_levels[notice->level]);
    sarif_set_message(notification, "message", sarif_inert(places->arena, notice->message));
    if (notice->at.file) {
        json_object *location = json_append_object(json_set_array(notification, "locations"));
        sarif_fill_location(places, location, &notice->at, NULL);
        sarif_set_exact_place(places, json_set_object(notification, "properties"), "at",
                              &notice->at);
    }
}

static void add_notifications(SarifPlaces *places, json_object *notifications, const Report *report,
                              const NoticeVec *trims) {
    StringVec said = {0};
    vec_each(notice, &report->notices) {
        add_notification(places, notifications, notice);
        vec_push(places->arena, &said, notice->message);
    }
    if (report->verdict) {
        add_notification(places, notifications, &(Notice){.message = report->verdict});
    }
    vec_each(notice, trims) {
        if (!strings_contain(&said, notice->message)) {
            add_notification(places, notifications, notice);
        }
    }
}

// Returns its list of notifications.
static json_object *add_invocation(SarifPlaces *places, json_object *run, const Report *report) {
    const char *root = uri_of_folder(places->arena, places->root);
    json_set_string(json_set_object(json_set_object(run, "originalUriBaseIds"), "SRCROOT"), "uri",
                    root);
    json_object *invocation = json_append_object(json_set_array(run, "invocations"));
    json_set_bool(invocation, "executionSuccessful", report_is_complete(report));
    json_set_string(json_set_object(invocation, "workingDirectory"), "uri", root);
    return json_set_array(invocation, "toolExecutionNotifications");
}

static void add_properties(Arena *arena, json_object *run, const Report *report,
                           uint32_t left_out) {
    json_object *properties = json_set_object(run, "properties");
    json_set_number(properties, "heddleFormat", SARIF_FORMAT);
    sarif_set_text(arena, properties, "verdict", report->verdict);
    json_object *statistics = json_set_object(properties, "stats");
    vec_each(statistic, &report->statistics) {
        json_set_number(statistics, statistic->name, statistic->value);
    }
    if (left_out) {
        json_set_number(statistics, STATISTIC_TRIMMED,
                        left_out + report_statistic(report, STATISTIC_TRIMMED));
    }
}

static NoticeVec describe_trims(const ResultWriter *writer, const Report *report,
                                LogExtent extent) {
    Report said = {.arena = writer->arena};
    if (extent.results < report->findings.count) {
        report_notice(
            &said, NOTICE_WARNING, NULL,
            "only the strongest %u of %u findings are listed in the SARIF, to keep within "
            "GitHub's limits; --no-trim lists all",
            extent.results, report->findings.count);
    }
    if (extent.full_results < extent.results) {
        report_notice(&said, NOTICE_WARNING, NULL,
                      "to keep within GitHub's 10 MB, the SARIF has no graphs, and call paths and "
                      "steps only for the strongest %u findings; --no-trim keeps all",
                      extent.full_results);
    }
    if (writer->short_of_steps) {
        report_notice(&said, NOTICE_NOTE, NULL,
                      "GitHub keeps 1,000 steps of a result, so the SARIF's code flows lack their "
                      "middle in %s",
                      counted(said.arena, writer->short_of_steps, "finding"));
    }
    if (writer->short_of_places) {
        report_notice(&said, NOTICE_NOTE, NULL,
                      "GitHub keeps 100 locations of a result, so the SARIF's related locations "
                      "stop there in %s",
                      counted(said.arena, writer->short_of_places, "finding"));
    }
    return said.notices;
}

SarifLog sarif_write_log(Arena *arena, const Report *report, LogExtent extent) {
    ResultWriter writer = {
        .arena = arena,
        .places = {arena, uri_root_of(arena, report), .sources.arena = arena},
        .line_hashes.sources = &writer.places.sources,
        .has_baseline = report_has_statistic(report, STATISTIC_KNOWN),
    };
    json_object *log = json_object_new_object();
    json_set_string(log, "$schema", SCHEMA);
    json_set_string(log, "version", "2.1.0");
    json_object *run = json_append_object(json_set_array(log, "runs"));
    add_tool(arena, run);
    json_object *notifications = add_invocation(&writer.places, run, report);
    json_set_string(run, "columnKind", "utf16CodeUnits");
    json_object *results = json_set_array(run, "results");
    for (uint32_t i = 0; i < extent.results; i++) {
        sarif_add_result(&writer, results, &report->findings.items[i], i >= extent.full_results);
    }
    if (extent.has_graphs) {
        sarif_add_graphs(&writer.places, run, &report->graphs);
    }
    NoticeVec trims = describe_trims(&writer, report, extent);
    add_notifications(&writer.places, notifications, report, &trims);
    add_properties(arena, run, report, report->findings.count - extent.results);
    // JSON is UTF-8, whatever the encoding of the names and the code that it quotes.
    const char *text = json_finish(arena, log, extent.results <= MOST_INDENTED_RESULTS);
    return (SarifLog){utf8_valid(arena, text), trims};
}
