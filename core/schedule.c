#include "core/schedule.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "core/source_text.h"

#define FORMAT_NAME "heddle-schedule"

enum {
    FARTHEST_MOVE = 2000, // In lines.
    LONGEST_LINE_TEXT = 200,
};

static const uint64_t largest_count = (uint64_t)1 << 53;
static const uint64_t latest_time = (uint64_t)1 << 33;

static const char *const choice_names[] = {"choose", "rand", "alloc", "wakeup", "clock",   "short",
                                           "accept", "late", "loss",  "dup",    "reorder", "reset"};

static const char *const post_names[] = {"access", "lock", "nested-lock"};
static const uint64_t longest_patience = 60000000;

// What turns a stored place into a Location, and back.
typedef struct {
    const Target *target;
    SourceText sources;
    const char *edited; // A file in which a line has moved or changed.
} Places;

static const char *line_text(Places *places, const char *file, uint32_t number) {
    SourceLine line;
    uint32_t column = 0;
    uint32_t end = 0;
    if (!source_line(&places->sources, file, number, &line)) {
        return NULL;
    }
    source_line_extent(&line, &column, &end);
    size_t length = end - column < LONGEST_LINE_TEXT ? end - column : LONGEST_LINE_TEXT;
    Arena *arena = places->sources.arena;
    return utf8_printable(arena, arena_strndup(arena, line.start + column - 1, length));
}

static void write_place(Places *places, json_object *object, const Location *at) {
    if (at->file) {
        json_set_string(object, "file",
                        target_store_path(places->sources.arena, places->target, at->file));
        json_set_number(object, "line", at->line);
        json_set_string(object, "text", line_text(places, at->file, at->line));
    }
}

static void keep_on_one_line(json_object *object) {
    char *line = strdup(json_object_to_json_string_ext(object, JSON_C_TO_STRING_SPACED |
                                                                   JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_set_serializer(object, json_object_userdata_to_json_string, line,
                               json_object_free_userdata);
}

static void write_choice(json_object *object, const Choice *choice) {
    json_set_string(object, "thread", choice->thread);
    json_set_string(object, "kind", choice_names[choice->kind]);
    json_set_number(object, "occurrence", choice->occurrence);
    json_set_number(object, "value", choice->value);
    keep_on_one_line(object);
}

static void write_mark(json_object *object, const ScheduleStep *step) {
    json_set_string(object, "kind", step->mark == MARK_LAP ? "lap" : "holds");
    if (step->mark == MARK_HOLDS) {
        json_set_string(object, "variable", step->variable);
        json_set_number(object, "offset", step->offset);
        json_set_number(object, "size", step->size);
        json_set_number(object, "value", step->value);
    }
    keep_on_one_line(object);
}

static void write_step(Places *places, json_object *object, const ScheduleStep *step) {
    if (step->mark) {
        write_mark(object, step);
        return;
    }
    json_set_string(object, "thread", step->thread);
    json_set_number(object, "sync", step->sync);
    if (step->at_access || step->at_use) {
        json_set_string(object, "kind", step->at_use ? "use" : step->is_write ? "write" : "read");
        json_set_number(object, step->occurrence ? "occurrence" : "ordinal",
                        step->occurrence ? step->occurrence : step->ordinal);
        write_place(places, object, &step->at);
    }
    keep_on_one_line(object);
}

static void write_steering(Places *places, json_object *root, const Schedule *schedule) {
    if (schedule->process.program) {
        json_object *process = json_set_object(root, "process");
        json_set_string(
            process, "program",
            target_store_path(places->sources.arena, places->target, schedule->process.program));
        json_set_number(process, "occurrence", schedule->process.occurrence);
        keep_on_one_line(process);
    }
    if (schedule->seed) {
        json_set_number(root, "seed", schedule->seed);
    }
    json_object *posts = schedule->posts.count ? json_set_array(root, "posts") : NULL;
    vec_each(post, &schedule->posts) {
        json_object *object = json_append_object(posts);
        json_set_string(object, "before", post_names[post->kind]);
        write_place(places, object, &post->at);
        json_set_number(object, "patience", post->patience);
        json_set_number(object, "arrival", post->arrival);
        json_set_number(object, "reach", post->reach);
        keep_on_one_line(object);
    }
}

bool schedule_write(const Schedule *schedule, const char *path, Error *error) {
    Arena *arena = arena_create();
    Places places = {&schedule->target, {.arena = arena}};
    json_object *root = json_object_new_object();
    json_set_string(root, "format", FORMAT_NAME);
    json_set_number(root, "version", SCHEDULE_VERSION);
    json_object_object_add(root, "program", target_to_json(arena, &schedule->target, path));
    json_set_number(root, "startTime", schedule->start_time);

    json_object *fault = json_set_object(root, "fault");
    json_set_string(fault, "rule", rule_info(schedule->rule)->id);
    json_set_string(fault, "subject", schedule->subject);
    json_set_string(fault, "message", schedule->message);
    json_object *sides = json_set_array(fault, "sides");
    vec_each(place, &schedule->places) {
        json_object *side = json_append_object(sides);
        json_set_string(side, "function", place->function);
        write_place(&places, side, &place->at);
        keep_on_one_line(side);
    }
    json_object *choices = schedule->choices.count ? json_set_array(root, "choices") : NULL;
    vec_each(choice, &schedule->choices) {
        write_choice(json_append_object(choices), choice);
    }
    write_steering(&places, root, schedule);
    json_object *steps = json_set_array(root, "steps");
    vec_each(step, &schedule->steps) {
        write_step(&places, json_append_object(steps), step);
    }
    const char *text = json_finish(arena, root, true);
    bool written = file_write(path, text, strlen(text), error);
    arena_destroy(arena);
    return written;
}

static uint32_t find_moved_line(Places *places, const Location *at, const char *text) {
    for (uint32_t distance = 0; text && distance <= FARTHEST_MOVE; distance++) {
        if (same_string(line_text(places, at->file, at->line + distance), text)) {
            return at->line + distance;
        }
        if (distance < at->line &&
            same_string(line_text(places, at->file, at->line - distance), text)) {
            return at->line - distance;
        }
    }
    return at->line;
}

static Location read_place(JsonReader *reader, Places *places, json_object *object) {
    const char *file = json_read_optional_string(reader, object, "file");
    if (!file) {
        return (Location){0};
    }
    Location at = {target_load_path(reader->arena, places->target, file),
                   (uint32_t)json_read_number(reader, object, "line", INT32_MAX)};
    const char *text = json_read_optional_string(reader, object, "text");
    if (text && !same_string(text, line_text(places, at.file, at.line))) {
        places->edited = at.file;
        at.line = find_moved_line(places, &at, text);
    }
    return at;
}

// Whether the name is a spawn path, such as "main.2.1" or "server/main.1".
static bool is_thread_name(const char *name) {
    name = strchr(name, '/') ? strchr(name, '/') + 1 : name;
    if (!starts_with(name, "main")) {
        return false;
    }
    for (name += strlen("main"); name[0] == '.' && name[1] >= '1' && name[1] <= '9';) {
        name += 1 + strspn(name + 1, "0123456789");
    }
    return *name == '\0';
}

static const char *read_thread(JsonReader *reader, json_object *object) {
    const char *thread = json_read_string(reader, object, "thread");
    if (!reader->failed && !is_thread_name(thread)) {
        json_reject(reader, "`%s` is not the name of a thread, such as main.2", thread);
    }
    return thread;
}

static Choice read_choice(JsonReader *reader, json_object *object) {
    Choice choice = {read_thread(reader, object),
                     .occurrence = json_read_number(reader, object, "occurrence", largest_count),
                     .value = json_read_number(reader, object, "value", INT32_MAX)};
    const char *kind = json_read_string(reader, object, "kind");
    while (choice.kind < COUNT_OF(choice_names) && !same_string(kind, choice_names[choice.kind])) {
        choice.kind++;
    }
    if (!reader->failed && choice.kind == COUNT_OF(choice_names)) {
        json_reject(reader, "there is no choice of the `kind` `%s`", kind);
    }
    return choice;
}

static ScheduleStep read_holds(JsonReader *reader, json_object *object) {
    return (ScheduleStep){.mark = MARK_HOLDS,
                          .variable = json_read_string(reader, object, "variable"),
                          .offset = json_read_number(reader, object, "offset", UINT32_MAX),
                          .size = json_read_number(reader, object, "size", sizeof(uint32_t)),
                          .value = json_read_number(reader, object, "value", UINT32_MAX)};
}

static ScheduleStep read_step(JsonReader *reader, Places *places, json_object *object) {
    const char *kind = json_read_optional_string(reader, object, "kind");
    if (same_string(kind, "lap") || same_string(kind, "holds")) {
        return kind[0] == 'l' ? (ScheduleStep){.mark = MARK_LAP} : read_holds(reader, object);
    }
    ScheduleStep step = {
        .thread = read_thread(reader, object),
        .sync = json_read_number(reader, object, "sync", largest_count),
    };
    if (!kind) {
        return step;
    }
    step.at_use = strcmp(kind, "use") == 0;
    step.at_access = !step.at_use;
    step.is_write = strcmp(kind, "write") == 0;
    if (!step.is_write && !step.at_use && strcmp(kind, "read") != 0) {
        json_reject(reader, "a step's `kind` is read, write, use, lap or holds, not `%s`", kind);
    }
    step.at = read_place(reader, places, object);
    if (step.at_use || json_has(object, "ordinal")) {
        step.ordinal = json_read_number(reader, object, "ordinal", largest_count);
    } else {
        step.occurrence = json_has(object, "occurrence")
                              ? json_read_number(reader, object, "occurrence", largest_count)
                              : 1;
    }
    return step;
}

static void read_fault(JsonReader *reader, Places *places, json_object *fault, Schedule *schedule) {
    const char *rule = json_read_string(reader, fault, "rule");
    if (!reader->failed && !rule_find(rule, &schedule->rule)) {
        json_reject(reader, "there is no rule `%s`", rule);
    }
    schedule->subject = json_read_optional_string(reader, fault, "subject");
    schedule->message = json_read_optional_string(reader, fault, "message");
    json_object *sides = json_read_member(reader, fault, "sides", json_type_array);
    for (size_t i = 0; i < json_length(sides) && !reader->failed; i++) {
        json_object *side = json_object_array_get_idx(sides, i);
        vec_push(reader->arena, &schedule->places,
                 (Frame){json_read_optional_string(reader, side, "function"),
                         read_place(reader, places, side)});
    }
    if (schedule->rule == RULE_DATA_RACE && schedule->places.count != 2) {
        json_reject(reader, "a data race has two `sides`");
    }
}

static Post read_post(JsonReader *reader, Places *places, json_object *object) {
    const char *kind = json_read_string(reader, object, "before");
    Post post = {read_place(reader, places, object), 0,
                 json_read_number(reader, object, "patience", longest_patience),
                 json_read_number(reader, object, "arrival", largest_count)};
    post.reach = json_read_number(reader, object, "reach", INT64_MAX);
    while (post.kind < COUNT_OF(post_names) && !same_string(kind, post_names[post.kind])) {
        post.kind++;
    }
    if (!reader->failed && (post.kind == COUNT_OF(post_names) || !post.at.file)) {
        json_reject(reader, "a post has a `file`, and is `before` an access, lock or nested-lock");
    }
    return post;
}

static void read_steering(JsonReader *reader, Places *places, json_object *root,
                          Schedule *schedule) {
    if (json_has(root, "process")) {
        json_object *process = json_read_member(reader, root, "process", json_type_object);
        const char *program = json_read_string(reader, process, "program");
        schedule->process = (ProcessName){
            reader->failed ? NULL : target_load_path(reader->arena, places->target, program),
            json_read_number(reader, process, "occurrence", largest_count)};
    }
    schedule->seed =
        json_has(root, "seed") ? json_read_number(reader, root, "seed", largest_count) : 0;
    json_object *posts = json_read_optional_array(reader, root, "posts");
    for (size_t i = 0; i < json_length(posts) && !reader->failed; i++) {
        vec_push(reader->arena, &schedule->posts,
                 read_post(reader, places, json_object_array_get_idx(posts, i)));
    }
}

static bool check_format(JsonReader *reader, json_object *root) {
    json_object *format = NULL;
    if (!json_object_object_get_ex(root, "format", &format) ||
        !same_string(json_object_get_string(format), FORMAT_NAME)) {
        return fail(reader->error, "%s: not a schedule; `heddle confirm` writes those",
                    reader->name);
    }
    uint64_t version = json_read_number(reader, root, "version", largest_count);
    if (!reader->failed && version != SCHEDULE_VERSION) {
        json_reject(reader, "the schedule's format is %llu, but this heddle reads %d",
                    (unsigned long long)version, SCHEDULE_VERSION);
    }
    return !reader->failed;
}

bool schedule_read(Arena *arena, const char *path, Schedule *schedule, Error *error) {
    *schedule = (Schedule){0};
    json_object *root = json_parse_file(path, error);
    JsonReader reader = {arena, path, error};
    if (!root || !check_format(&reader, root)) {
        json_object_put(root);
        return false;
    }
    Places places = {&schedule->target, {.arena = arena}};
    target_from_json(&reader, json_read_member(&reader, root, "program", json_type_object), path,
                     &schedule->target);
    schedule->start_time = json_read_number(&reader, root, "startTime", latest_time);
    read_fault(&reader, &places, json_read_member(&reader, root, "fault", json_type_object),
               schedule);
    json_object *steps = json_read_member(&reader, root, "steps", json_type_array);
    for (size_t i = 0; i < json_length(steps) && !reader.failed; i++) {
        vec_push(arena, &schedule->steps,
                 read_step(&reader, &places, json_object_array_get_idx(steps, i)));
    }
    if (!reader.failed && schedule->steps.count && schedule->steps.items[0].mark) {
        json_reject(&reader, "the first step must run a thread");
    }
    json_object *choices = json_read_optional_array(&reader, root, "choices");
    for (size_t i = 0; i < json_length(choices) && !reader.failed; i++) {
        vec_push(arena, &schedule->choices,
                 read_choice(&reader, json_object_array_get_idx(choices, i)));
    }
    read_steering(&reader, &places, root, schedule);
    schedule->edited_file = places.edited;
    json_object_put(root);
    return !reader.failed;
}
