#include "sarif/results.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "sarif/details.h"
#include "sarif/flows.h"

// GitHub keeps 100 locations of a result.
enum {
    MOST_RELATED_LOCATIONS = 99
};

static const char *side_sentence(Arena *arena, const Side *side) {
    char *sentence = arena_printf(arena, "%s.", side_describe_with_thread(arena, side));
    sentence[0] = (char)toupper((unsigned char)sentence[0]);
    return sentence;
}

// Returns the new location's id, or 0 if it was left out.
static size_t add_place(ResultWriter *writer, json_object *related, const Location *at,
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

static size_t add_related(ResultWriter *writer, json_object *related, const Side *side) {
    return add_place(writer, related, &side->at, side_sentence(writer->arena, side));
}

// In a deadlock, where each lock was taken is as much at fault as where it is awaited.
static void add_locks_of_cycle(ResultWriter *writer, json_object *related, const Finding *finding) {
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
static void add_message_and_related(ResultWriter *writer, json_object *result,
                                    const Finding *finding) {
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
    writer->short_of_places += finding_place_count(finding) > 1 + MOST_RELATED_LOCATIONS;
    sarif_set_message(result, "message", text_string(&message));
}

static void add_fingerprints(ResultWriter *writer, json_object *result, const Finding *finding) {
    const Location *at = &finding->sides.items[0].at;
    const char *own = arena_printf(writer->arena, "%016" PRIx64, finding_fingerprint(finding));
    const char *line = finding->line_hash;
    if (!line && at->file) {
        line = line_hash(&writer->line_hashes, at->file, at->line);
    }
    json_object *fingerprints = json_set_object(result, "partialFingerprints");
    json_set_string(fingerprints, "primaryLocationLineHash",
                    line ? line : arena_printf(writer->arena, "%s:1", own));
    json_set_string(fingerprints, "heddleCause/v1", own);
}

static Finding without_paths(Arena *arena, const Finding *finding) {
    Finding brief = *finding;
    brief.steps.count = 0;
    brief.sides = (SideVec){0};
    vec_each(side, &finding->sides) {
        vec_push(arena, &brief.sides, *side);
        vec_last(&brief.sides).path.count = side->path.count > 0;
    }
    return brief;
}

void sarif_add_result(ResultWriter *writer, json_object *results, const Finding *finding,
                      bool is_brief) {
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
    json_set_string(result, "baselineState", writer->has_baseline ? "new" : NULL);
    if (!is_brief) {
        writer->short_of_steps += !sarif_add_code_flows(&writer->places, result, finding);
        sarif_add_stacks(&writer->places, result, finding);
    }
    if (finding->patch) {
        sarif_fill_fix(&writer->places, json_append_object(json_set_array(result, "fixes")),
                       finding->patch);
    }

    json_object *properties = json_set_object(result, "properties");
    json_set_string(properties, "evidence", evidence_name(finding->evidence));
    json_set_string(properties, "confidence", confidence_name(finding->confidence));
    json_set_string(properties, "attempt", attempt_name(finding->attempt));
    if (finding->cause.patterns.count) {
        json_set_string(properties, "cause", rule_info(finding->cause.rule)->id);
        json_set_strings(properties, "causePatterns", &finding->cause.patterns);
    }
    sarif_set_text(writer->arena, properties, "schedule", finding->schedule);
    sarif_set_text(writer->arena, properties, "noFix", finding->no_patch);
    sarif_set_text(writer->arena, properties, "picture", finding->picture);
    Finding kept = is_brief ? without_paths(writer->arena, finding) : *finding;
    sarif_fill_details(&writer->places, json_set_object(properties, "details"), &kept);
}
