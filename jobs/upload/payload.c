#include "jobs/upload/payload.h"

#include <limits.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/text.h"
#include "jobs/upload/limits.h"

static void set_category(Arena *arena, json_object *run, const char *category) {
    json_object *details = json_object_object_get(run, "automationDetails");
    if (!json_object_is_type(details, json_type_object)) {
        details = json_set_object(run, "automationDetails");
    }
    // What follows the last slash would be taken for the id of one run.
    json_set_string(details, "id",
                    arena_printf(arena, "%s%s", category, ends_with(category, "/") ? "" : "/"));
}

// GitHub files no results of a run that was not successful, lest it close alerts that still hold.
static void settle_skips(const UploadRequest *request, json_object *run, Report *report) {
    json_object *invocations = json_find(run, "invocations", json_type_array);
    for (size_t i = 0; i < json_length(invocations); i++) {
        json_object *invocation = json_object_array_get_idx(invocations, i);
        json_object *success = json_object_object_get(invocation, "executionSuccessful");
        if (!success || json_object_get_boolean(success)) {
            continue;
        }
        json_set_bool(invocation, "executionSuccessful", request->is_partial);
        report_notice(report, NOTICE_WARNING, NULL, "%s: part of the job was skipped; %s",
                      request->path,
                      request->is_partial
                          ? "GitHub will close any alerts in that part as fixed"
                          : "GitHub takes that for a failed analysis, unless you add --partial");
    }
}

// GitHub closes, as fixed, each alert that an upload lacks.
static bool check_unfiltered(const UploadRequest *request, json_object *run, Error *error) {
    json_object *properties = json_object_object_get(run, "properties");
    json_object *stats = json_object_object_get(properties, "stats");
    int64_t hidden = json_object_get_int64(json_object_object_get(stats, STATISTIC_KNOWN));
    bool is_filtered = json_object_get_int64(json_object_object_get(stats, STATISTIC_FILTERED));
    return request->is_partial || (!hidden && !is_filtered) ||
           fail(error,
                "%s: %s left findings out, whose alerts GitHub would close as fixed; upload the "
                "whole log, or add --partial",
                request->path, hidden ? "--baseline" : "a filter");
}

static bool gzip(Arena *arena, const char *text, const uint8_t **data, size_t *size) {
    enum {
        GZIP_HEADER = 16,
        MEMORY_LEVEL = 8,
    };
    size_t length = strlen(text);
    z_stream stream = {.next_in = (const Bytef *)text, .avail_in = (uInt)length};
    if (length > INT_MAX ||
        deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_HEADER,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
        return false;
    }
    stream.avail_out = (uInt)deflateBound(&stream, length);
    *data = stream.next_out = arena_alloc(arena, stream.avail_out);
    bool is_whole = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    *size = stream.total_out;
    deflateEnd(&stream);
    return is_whole;
}

static const char *base64(Arena *arena, const uint8_t *data, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    Text text = {.arena = arena};
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++) {
            group = group << 8 | (at + i < size ? data[at + i] : 0);
        }
        for (size_t i = 0; i < 4; i++) {
            text_add_char(&text, at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
        }
    }
    return text_string(&text);
}

bool payload_prepare(const UploadRequest *request, Report *report, Payload *payload, Error *error) {
    Arena *arena = report->arena;
    *payload = (Payload){0};
    json_object *log = json_parse_file(request->path, error);
    if (!log) {
        return false;
    }
    json_object *runs = json_find(log, "runs", json_type_array);
    for (size_t i = 0; i < json_length(runs); i++) {
        json_object *run = json_object_array_get_idx(runs, i);
        if (request->category && json_object_is_type(run, json_type_object)) {
            set_category(arena, run, request->category);
        }
        if (!check_unfiltered(request, run, error)) {
            json_object_put(log);
            return false;
        }
        settle_skips(request, run, report);
        payload->results += json_length(json_find(run, "results", json_type_array));
    }
    if (!limits_check_log(request->path, log, report, error)) {
        json_object_put(log);
        return false;
    }
    const uint8_t *compressed = NULL;
    if (!gzip(arena, json_finish(arena, log, false), &compressed, &payload->compressed_size)) {
        return fail(error, "%s: too large to compress", request->path);
    }
    if (!limits_check_size(request->path, payload->compressed_size, error)) {
        return false;
    }
    payload->encoded = base64(arena, compressed, payload->compressed_size);
    return true;
}
