#include "sarif/read/log.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "sarif/details.h"
#include "sarif/read/reader.h"
#include "sarif/uri.h"

static void read_standing(LogReader *reader, json_object *properties, Finding *finding) {
    JsonReader *json = &reader->json;
    const char *evidence = json_read_string(json, properties, "evidence");
    if (!evidence_find(evidence, &finding->evidence)) {
        json_reject(json, "this heddle knows no evidence \"%s\"; a newer one may", evidence);
    }
    const char *confidence = json_read_optional_string(json, properties, "confidence");
    if (!confidence_find(confidence ? confidence : "medium", &finding->confidence)) {
        json_reject(json, "this heddle knows no confidence \"%s\"; a newer one may", confidence);
    }
    const char *attempts[] = {NULL, attempt_name(ATTEMPT_NOT_REACHED),
                              attempt_name(ATTEMPT_NOT_REPRODUCED)};
    finding->attempt =
        (Attempt)read_choice(reader, properties, "attempt", attempts, COUNT_OF(attempts));
    const char *cause = json_read_optional_string(json, properties, "cause");
    if (cause && rule_find(cause, &finding->cause.rule)) {
        finding->cause.patterns = json_read_strings(json, properties, "causePatterns");
    }
    finding->schedule = json_read_optional_string(json, properties, "schedule");
    finding->picture = json_read_optional_string(json, properties, "picture");
    finding->no_patch = json_read_optional_string(json, properties, "noFix");
}

static void read_fingerprints(LogReader *reader, json_object *fingerprints, Finding *finding) {
    JsonReader *json = &reader->json;
    const char *own = json_read_optional_string(json, fingerprints, "heddleCause/v1");
    uint64_t stored = own ? strtoull(own, NULL, 16) : 0;
    finding->fingerprint = stored == finding_fingerprint(finding) ? 0 : stored;
    finding->line_hash = json_read_optional_string(json, fingerprints, "primaryLocationLineHash");
    if (!finding->line_hash) {
        finding->line_hash =
            arena_printf(json->arena, "%016" PRIx64 ":1", finding_fingerprint(finding));
    }
}

static void read_result(LogReader *reader, json_object *result, Report *report) {
    JsonReader *json = &reader->json;
    Finding finding = {0};
    const char *rule = json_read_string(json, result, "ruleId");
    if (!rule_find(rule, &finding.rule)) {
        json_reject(json, "this heddle knows no rule \"%s\"; a newer one may", rule);
    }
    json_object *properties = read_object(reader, result, "properties");
    read_standing(reader, properties, &finding);
    json_object *details = read_object(reader, properties, "details");
    if (details) {
        read_details(reader, details, &finding);
    } else {
        read_without_details(reader, result, &finding);
    }
    if (finding.sides.count == 0) {
        json_reject(json, "\"sides\" is missing");
        return;
    }
    read_each(fix, reader, result, "fixes") {
        finding.patch = read_fix(reader, fix);
    }
    read_fingerprints(reader, read_object(reader, result, "partialFingerprints"), &finding);
    vec_push(json->arena, &report->findings, finding);
}

static void read_notification(LogReader *reader, json_object *notification, Report *report) {
    Notice notice = {
        (NoticeLevel)read_choice(reader, notification, "level", sarif_notice_levels,
                                 COUNT_OF(sarif_notice_levels)),
        read_exact_place(reader, read_object(reader, notification, "properties"), "at"),
        read_message(reader, notification, "message"),
    };
    read_each(location, reader, notice.at.file ? NULL : notification, "locations") {
        notice.at = read_location(reader, location);
    }
    if (notice.message && !same_string(notice.message, report->verdict)) {
        vec_push(report->arena, &report->notices, notice);
    }
}

static void read_invocation(LogReader *reader, json_object *invocation, Report *report) {
    read_each(notification, reader, invocation, "toolExecutionNotifications") {
        read_notification(reader, notification, report);
    }
    if (!read_flag(reader, invocation, "executionSuccessful") && report_is_complete(report)) {
        report_notice(report, NOTICE_SKIPPED, NULL, "%s says that its run did not succeed",
                      reader->json.name);
    }
}

static void read_properties(LogReader *reader, json_object *properties, Report *report) {
    JsonReader *json = &reader->json;
    uint32_t format = read_count(reader, properties, "heddleFormat");
    if (format > SARIF_FORMAT) {
        json_reject(json,
                    "the log has format %u, but this heddle reads up to %d; use a newer heddle",
                    format, SARIF_FORMAT);
    }
    report->verdict = json_read_optional_string(json, properties, "verdict");
    json_object *statistics = read_object(reader, properties, "stats");
    if (statistics) {
        json_object_object_foreach(statistics, name, value) {
            (void)value;
            report_count(report, utf8_printable(json->arena, name),
                         json_read_number(json, statistics, name, INT64_MAX));
        }
    }
}

static Report read_run(LogReader *reader, json_object *run) {
    JsonReader *json = &reader->json;
    Report report = {.arena = json->arena};
    read_properties(reader, read_object(reader, run, "properties"), &report);
    read_each(invocation, reader, run, "invocations") {
        read_invocation(reader, invocation, &report);
    }
    const char *path = json->name;
    if (!json_object_object_get(run, "results")) {
        report_notice(&report, NOTICE_SKIPPED, NULL, "%s has a run with no list of results", path);
    }
    read_each(result, reader, run, "results") {
        json->name = arena_printf(json->arena, "%s: result %u", path, report.findings.count + 1);
        read_result(reader, result, &report);
        json->name = path;
    }
    read_each(graph, reader, run, "graphs") {
        vec_push(json->arena, &report.graphs, read_graph(reader, graph));
    }
    return report;
}

static const char *root_of_run(LogReader *reader, json_object *run) {
    json_object *root =
        read_object(reader, read_object(reader, run, "originalUriBaseIds"), "SRCROOT");
    const char *uri = json_read_optional_string(&reader->json, root, "uri");
    return uri ? uri_to_path(reader->json.arena, uri) : NULL;
}

static void read_runs(LogReader *reader, json_object *document, ReadLog *log) {
    JsonReader *json = &reader->json;
    StringVec strangers = {0};
    read_each(run, reader, document, "runs") {
        json_object *driver = read_object(reader, read_object(reader, run, "tool"), "driver");
        const char *tool = json_read_string(json, driver, "name");
        if (same_string(tool, "heddle")) {
            log->made_in = log->runs.count ? log->made_in : root_of_run(reader, run);
            vec_push(json->arena, &log->runs, read_run(reader, run));
        } else if (!strings_contain(&strangers, tool)) {
            vec_push(json->arena, &strangers, tool);
        }
    }
    const char *tools = strings_join(json->arena, &strangers, " and ");
    if (log->runs.count == 0 && strangers.count) {
        json_reject(json, "this log is from %s, and heddle reads only its own", tools);
    } else if (log->runs.count == 0) {
        json_reject(json, "this log holds no run");
    } else if (strangers.count) {
        report_notice(&log->runs.items[0], NOTICE_SKIPPED, NULL,
                      "%s: the runs of %s are left out, as heddle reads only its own", log->path,
                      tools);
    }
}

static json_object *parse(const char *path, Error *error) {
    Arena *scratch = arena_create();
    FileContents contents;
    json_object *document = NULL;
    if (file_read(scratch, path, &contents, error)) {
        if (contents.size == 0) {
            error_set(error, "%s: the file is empty; make the log again with --sarif", path);
        } else if (starts_with(contents.data, "\x1F\x8B") || starts_with(contents.data, "PK\3\4")) {
            error_set(error, "%s: the file is compressed; unpack it first", path);
        } else {
            document = json_parse(path, contents.data, contents.size, error);
        }
    }
    arena_destroy(scratch);
    return document;
}

bool sarif_read(Arena *arena, const char *path, const char *root, ReadLog *log, Error *error) {
    json_object *document = parse(path, error);
    if (!document) {
        return false;
    }
    LogReader reader = {{arena, path, error}, root, .sources.arena = arena};
    *log = (ReadLog){path};
    if (!json_has(document, "runs") || !json_has(document, "version")) {
        json_reject(&reader.json, "not a SARIF log: it has no \"version\" and \"runs\"");
    }
    const char *version = json_read_string(&reader.json, document, "version");
    if (!same_string(version, "2.1.0")) {
        json_reject(&reader.json, "this is SARIF %s, but heddle reads 2.1.0", version);
    }
    read_runs(&reader, document, log);
    log->files = reader.files;
    json_object_put(document);
    return !reader.json.failed;
}
