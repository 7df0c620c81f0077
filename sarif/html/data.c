#include "sarif/html/data.h"

#include "base/path.h"
#include "base/utf8.h"
#include "base/words.h"
#include "sarif/graph/changes.h"
#include "sarif/places.h"
#include "sarif/summary.h"
#include "sarif/text/excerpt.h"
#include "sarif/uri.h"

enum {
    LINES_AROUND = 4,
    LONGEST_LINE = 400, // In bytes.
};

typedef struct {
    Arena *arena;
    const char *root;
    SourceText sources;
    Interner paths;
    json_object *files; // One for each path.
} Collector;

static const char *shown_line(Arena *arena, const SourceLine *line) {
    Text shown = {.arena = arena};
    const char *next = line->start;
    while (next < line->end && next - line->start < LONGEST_LINE) {
        uint32_t character = utf8_read(&next, line->end);
        utf8_add(&shown, character != '\t' && is_control_character(character) ? ' ' : character);
    }
    text_add(&shown, next < line->end ? "…" : "");
    return text_string(&shown);
}

static uint32_t file_index(Collector *collector, const char *file) {
    Arena *arena = collector->arena;
    uint32_t index = intern_string(arena, &collector->paths, file);
    if (index == json_length(collector->files)) {
        json_object *entry = json_append_object(collector->files);
        bool is_inside = path_is_below(collector->root, file);
        sarif_set_text(arena, entry, "path",
                       is_inside ? path_relative(arena, collector->root, file) : file);
        json_set_object(entry, "lines");
    }
    return index;
}

// Keeps the lines around the place, and returns its file's index.
static uint32_t collect(Collector *collector, const Location *at) {
    uint32_t index = file_index(collector, at->file);
    json_object *lines =
        json_object_object_get(json_object_array_get_idx(collector->files, index), "lines");
    if (!at->line || !excerpt_may_be_shared(collector->root, at->file)) {
        return index;
    }
    SourceLine line;
    for (uint32_t number = at->line > LINES_AROUND ? at->line - LINES_AROUND : 1;
         number <= at->line + LINES_AROUND &&
         source_line(&collector->sources, at->file, number, &line) && line.start < line.file_end;
         number++) {
        const char *key = arena_printf(collector->arena, "%u", number);
        if (!json_has(lines, key)) {
            json_set_string(lines, key, shown_line(collector->arena, &line));
        }
    }
    return index;
}

static void set_place(Collector *collector, json_object *object, const char *key,
                      const Location *at) {
    if (!at->file) {
        return;
    }
    uint32_t numbers[] = {collect(collector, at), at->line, 0, 0};
    SourceLine line;
    if (source_line(&collector->sources, at->file, at->line, &line)) {
        uint32_t first = 0;
        uint32_t last = 0;
        source_line_extent(&line, &first, &last);
        bool has_end = at->end_line == at->line && at->end_column > at->column;
        numbers[2] = source_utf16_column(&line, at->column ? at->column : first) - 1;
        numbers[3] = source_utf16_column(&line, has_end ? at->end_column : last) - 1;
    }
    json_object *place = json_set_array(object, key);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        json_object_array_add(place, json_object_new_uint64(numbers[i]));
    }
}

static json_object *add_stop(Collector *collector, json_object *stops, const char *text,
                             const Location *at) {
    json_object *stop = json_append_object(stops);
    sarif_set_text(collector->arena, stop, "text", text);
    set_place(collector, stop, "at", at);
    return stop;
}

static void add_side(Collector *collector, json_object *sides, const Side *side) {
    Arena *arena = collector->arena;
    json_object *trail = json_set_array(
        add_stop(collector, sides, side_describe_with_thread(arena, side), &side->at), "trail");
    vec_each(frame, &side->path) {
        add_stop(collector, trail,
                 arena_printf(arena, "%s `%s`", frame == side->path.items ? "in" : "called from",
                              frame->function),
                 &frame->at);
    }
    if (side->spawned_at.file) {
        add_stop(collector, trail, "thread started", &side->spawned_at);
    }
    vec_each(lock, &side->held) {
        if (lock->taken_at.file) {
            add_stop(collector, trail, arena_printf(arena, "`%s` taken", lock->name),
                     &lock->taken_at);
        }
    }
}

static void fill_finding(Collector *collector, json_object *object, const Finding *finding) {
    Arena *arena = collector->arena;
    json_set_string(object, "id", finding_file_stem(arena, finding));
    json_set_string(object, "rule", rule_info(finding->rule)->id);
    json_set_string(object, "evidence", evidence_name(finding->evidence));
    json_set_bool(object, "isDoubtful", finding->confidence == CONFIDENCE_LOW);
    sarif_set_text(arena, object, "message", finding->message);
    json_set_string(object, "standing", finding_standing(finding));
    sarif_set_text(arena, object, "cause", finding_likely_cause(arena, finding));
    if (finding->schedule) {
        sarif_set_text(
            arena, object, "replay",
            arena_printf(arena, "heddle replay %s", word_quote(arena, finding->schedule)));
    }
    json_object *sides = json_set_array(object, "sides");
    vec_each(side, &finding->sides) {
        add_side(collector, sides, side);
    }
    json_object *others = json_set_array(object, "others");
    vec_each(other, &finding->others) {
        add_stop(collector, others, side_describe_with_thread(arena, other), &other->at);
    }
    json_object *steps = json_set_array(object, "steps");
    vec_each(step, &finding->steps) {
        json_object *entry = add_stop(collector, steps, step->text, &step->at);
        sarif_set_text(arena, entry, "thread", step->thread);
        json_set_bool(entry, "atFault", step->at_fault);
        json_set_number(entry, "leftOutBefore", step->left_out_before);
    }
}

static void fill_graph(Collector *collector, json_object *object, const Graph *graph) {
    Arena *arena = collector->arena;
    sarif_set_text(arena, object, "name", graph->name);
    json_set_bool(object, "hasChanged", graph_has_changed(graph));
    json_set_string(object, "changes", graph->is_compared ? changes_summary(arena, graph) : NULL);
    json_object *nodes = json_set_array(object, "nodes");
    vec_each(node, &graph->nodes) {
        add_stop(collector, nodes, node->label, &node->at);
    }
}

static void add_rules(json_object *data) {
    json_object *rules = json_set_object(data, "rules");
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        const RuleInfo *info = rule_info((Rule)rule);
        json_object *entry = json_set_object(rules, info->id);
        json_set_string(entry, "description", info->description);
        json_set_string(entry, "repair", info->repair);
    }
}

const char *html_data(Arena *arena, const Report *report) {
    json_object *data = json_object_new_object();
    Collector collector = {arena,
                           uri_root_of(arena, report),
                           {.arena = arena},
                           .files = json_set_array(data, "files")};
    json_set_string(data, "headline", summary_of_findings(arena, report));
    json_set_string(data, "summary", summary_of_report(arena, report));
    sarif_set_text(arena, data, "verdict", report->verdict);
    json_set_bool(data, "isComplete", report_is_complete(report));
    add_rules(data);
    json_object *findings = json_set_array(data, "findings");
    vec_each(finding, &report->findings) {
        fill_finding(&collector, json_append_object(findings), finding);
    }
    json_object *graphs = json_set_array(data, "graphs");
    vec_each(graph, &report->graphs) {
        fill_graph(&collector, json_append_object(graphs), graph);
    }
    json_object *notices = json_set_array(data, "notices");
    vec_each(notice, &report->notices) {
        static const char *const levels[] = {
            [NOTICE_NOTE] = "note", [NOTICE_WARNING] = "warning", [NOTICE_SKIPPED] = "skipped"};
        json_set_string(add_stop(&collector, notices, notice->message, &notice->at), "level",
                        levels[notice->level]);
    }
    return json_finish(arena, data, false);
}
