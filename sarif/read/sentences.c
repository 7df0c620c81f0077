// A result of format 0 has no `details`, so the finding is taken back out of its sentences. They
// don't tell where a thread started, where most locks were taken, or the exact subject.
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "sarif/read/reader.h"

static const char *quoted_in(Arena *arena, const char *text) {
    const char *start = text ? strchr(text, '`') : NULL;
    return start ? arena_strndup(arena, start + 1, strcspn(start + 1, "`")) : NULL;
}

static void parse_held(Arena *arena, const char *list, Side *side) {
    for (const char *name; (name = quoted_in(arena, list));) {
        list = strchr(list, '`') + 1 + strlen(name);
        list += *list == '`';
        vec_push(arena, &side->held, (HeldLock){name, .shared = starts_with(list, " for reading")});
    }
}

// Whether `phrase` is what side_describe says of the side, with some action.
static bool find_action(Arena *arena, const char *phrase, Side *side) {
    for (side->action = ACTION_READ; side->action <= ACTION_RETRY; side->action++) {
        if (same_string(side_describe(arena, side), phrase)) {
            return true;
        }
    }
    side->action = ACTION_USE;
    return false;
}

// Splits "Thread NAME PHRASE." and returns the phrase. A name may be followed by " (2)".
static const char *split_sentence(Arena *arena, const char *sentence, const char **thread) {
    const char *phrase = arena_strdup(arena, sentence ? sentence : "");
    if (starts_with(phrase, "Thread ")) {
        phrase += strlen("Thread ");
        *thread = arena_strndup(arena, phrase, strcspn(phrase, " "));
        phrase += strlen(*thread);
    } else if (starts_with(phrase, "A thread")) {
        phrase += strlen("A thread");
    }
    phrase += *phrase == ' ';
    return arena_strndup(arena, phrase, strlen(phrase) - ends_with(phrase, "."));
}

// Fails if the location says where a lock was taken. That lock is then the side's object.
static bool parse_side(LogReader *reader, json_object *location, Side *side) {
    Arena *arena = reader->json.arena;
    *side = (Side){read_location(reader, location)};
    const char *phrase =
        split_sentence(arena, read_message(reader, location, "message"), &side->thread);
    const char *held = strstr(phrase, ", holding ");
    side->object =
        quoted_in(arena, held ? arena_strndup(arena, phrase, (size_t)(held - phrase)) : phrase);
    parse_held(arena, held, side);
    return find_action(arena, phrase, side) || !starts_with(phrase, "takes `");
}

static void place_lock(Finding *finding, const Side *taking) {
    vec_each(side, &finding->sides) {
        vec_each(lock, &side->held) {
            if (!lock->taken_at.file && same_string(lock->name, taking->object) &&
                same_string(side->thread ? side->thread : "unknown", taking->thread)) {
                lock->taken_at = taking->at;
                return;
            }
        }
    }
}

// Sets the finding's message, and returns how many sides the result's message links to.
static uint32_t parse_message(LogReader *reader, json_object *result, Finding *finding) {
    Arena *arena = reader->json.arena;
    const char *stored = read_inert_message(reader, result, "message");
    char *text = arena_strdup(arena, stored ? stored : rule_info(finding->rule)->summary);
    uint32_t links = 0;
    for (const char *link = text; (link = strstr(link, " See [")); link++) {
        links++;
    }
    char *end = strstr(text, ". See [");
    end = end ? end : strstr(text, arena_printf(arena, ". %s", finding_standing(finding)));
    if (end) {
        *end = '\0';
    }
    text[0] = (char)tolower((unsigned char)text[0]);
    finding->message = read_undo_inert(arena, text);
    return links;
}

static void parse_stacks(LogReader *reader, json_object *result, Finding *finding) {
    Arena *arena = reader->json.arena;
    read_each(stack, reader, result, "stacks") {
        const char *title = read_message(reader, stack, "message");
        size_t side =
            title && starts_with(title, "Side ") ? strtoul(title + strlen("Side "), NULL, 10) : 0;
        read_each(frame, reader, side && side <= finding->sides.count ? stack : NULL, "frames") {
            json_object *location = read_object(reader, frame, "location");
            const char *function = quoted_in(arena, read_message(reader, location, "message"));
            vec_push(arena, &finding->sides.items[side - 1].path,
                     (Frame){function ? function : "?", read_location(reader, location)});
        }
    }
}

static void parse_steps(LogReader *reader, json_object *story, Finding *finding) {
    read_each(flow, reader, story, "threadFlows") {
        read_each(entry, reader, flow, "locations") {
            json_object *location = read_object(reader, entry, "location");
            const char *importance = json_read_optional_string(&reader->json, entry, "importance");
            Step step = {"unknown", read_location(reader, location),
                         .at_fault = same_string(importance, "essential")};
            step.text = split_sentence(reader->json.arena,
                                       read_message(reader, location, "message"), &step.thread);
            vec_push(reader->json.arena, &finding->steps, step);
        }
    }
}

void read_without_details(LogReader *reader, json_object *result, Finding *finding) {
    Arena *arena = reader->json.arena;
    uint32_t links = parse_message(reader, result, finding);
    const char *name = quoted_in(arena, finding->message);
    finding->subject = name ? name : finding->message;
    Side side = {.action = ACTION_USE};
    read_each(location, reader, result, "locations") {
        parse_side(reader, location, &side);
    }
    vec_push(arena, &finding->sides, side);
    read_each(location, reader, result, "relatedLocations") {
        SideVec *places = finding->sides.count <= links ? &finding->sides : &finding->others;
        if (parse_side(reader, location, &side)) {
            vec_push(arena, places, side);
        } else {
            place_lock(finding, &side);
        }
    }
    parse_stacks(reader, result, finding);
    read_each(story, reader, result, "codeFlows") {
        const char *title = read_message(reader, story, "message");
        if (title && starts_with(title, "The interleaving")) {
            parse_steps(reader, story, finding);
        }
    }
}
