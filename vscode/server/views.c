#include "vscode/server/views.h"

#include <ctype.h>
#include <string.h>

static View create(const Views *views, const char *path) {
    Arena *arena = views->arena;
    View view = {path, workspace_uri(views->workspace, arena, path),
                 documents_by_path(&views->workspace->documents, path)};
    FileContents current;
    if (view.document) {
        current = (FileContents){text_string(&view.document->text), view.document->text.length};
    } else if (!file_read(arena, path, &current, &(Error){0})) {
        current = (FileContents){""};
    }
    view.analysed = view.current = source_file_of(arena, current);
    const OpenFile *analysed = run_find_text(views->run, path);
    if (analysed && (analysed->text.size != current.size ||
                     memcmp(analysed->text.data, current.data, current.size) != 0)) {
        view.analysed = source_file_of(arena, analysed->text);
        view.map = line_map(arena, &view.analysed, &view.current);
    }
    return view;
}

const View *views_get(Views *views, const char *path) {
    uint32_t index = intern_string(views->arena, &views->paths, path);
    if (index == views->items.count) {
        View view = create(views, interned_text(&views->paths, index));
        vec_push(views->arena, &views->items, arena_copy(views->arena, &view, sizeof view));
    }
    return views->items.items[index];
}

MappedLine view_line(const View *view, uint32_t analysed_line) {
    uint32_t count = view->analysed.line_starts.count;
    if (analysed_line == 0 || analysed_line > count) {
        return (MappedLine){analysed_line ? view->current.line_starts.count : 1};
    }
    return view->map ? view->map[analysed_line - 1] : (MappedLine){analysed_line, true};
}

// The analysed line that is now that one, unchanged; or 0.
static uint32_t analysed_line_of(const View *view, uint32_t current_line) {
    for (uint32_t i = 0; view->map && i < view->analysed.line_starts.count; i++) {
        if (view->map[i].is_same && view->map[i].line == current_line) {
            return i + 1;
        }
    }
    return view->map ? 0 : current_line;
}

static void set_position(json_object *range, const char *key, const View *view, uint32_t number,
                         uint32_t column) {
    SourceLine line;
    bool exists = source_file_line(&view->current, number, &line);
    json_object *position = json_set_object(range, key);
    json_set_number(position, "line", number ? number - 1 : 0);
    json_set_number(position, "character", exists ? source_utf16_column(&line, column) - 1 : 0);
}

json_object *view_range(const View *view, const Location *at) {
    MappedLine first = view_line(view, at->line);
    MappedLine last = view_line(view, at->end_line);
    uint32_t column = 1;
    uint32_t end_column = 1;
    SourceLine line;
    if (source_file_line(&view->current, first.line, &line)) {
        source_line_extent(&line, &column, &end_column);
    }
    bool has_start = first.is_same && at->column;
    bool has_end = has_start && last.is_same && at->end_column && last.line >= first.line;
    json_object *range = json_object_new_object();
    set_position(range, "start", view, first.line, has_start ? at->column : column);
    set_position(range, "end", view, has_end ? last.line : first.line,
                 has_end ? at->end_column : end_column);
    return range;
}

static void set_position_in_text(json_object *range, const char *key, const View *view,
                                 const char *place) {
    const IndexVec *starts = &view->current.line_starts;
    uint32_t offset = (uint32_t)(place - view->current.text);
    uint32_t line = 1;
    while (line < starts->count && starts->items[line] <= offset) {
        line++;
    }
    set_position(range, key, view, line, offset - starts->items[line - 1] + 1);
}

json_object *view_range_of_text(const View *view, const char *start, const char *end) {
    json_object *range = json_object_new_object();
    set_position_in_text(range, "start", view, start);
    set_position_in_text(range, "end", view, end);
    return range;
}

static bool is_in_name(char character) {
    return (unsigned char)character >= 0x80 || isalnum((unsigned char)character) ||
           character == '_' || character == '$';
}

const char *view_name_at(const View *view, Arena *arena, Position position, Location *at) {
    SourceLine line;
    uint32_t number = analysed_line_of(view, position.line + 1);
    if (!source_file_line(&view->analysed, number, &line)) {
        return NULL;
    }
    const char *start = line.start + source_byte_column(&line, position.character + 1) - 1;
    const char *end = start;
    while (start > line.start && is_in_name(start[-1])) {
        start--;
    }
    while (end < line.end && is_in_name(*end)) {
        end++;
    }
    *at = (Location){view->path, number, (uint32_t)(start - line.start) + 1, number,
                     (uint32_t)(end - line.start) + 1};
    return start < end ? arena_strndup(arena, start, (size_t)(end - start)) : NULL;
}

// How far the use reaches past the name, which is least for the innermost; or -1 if it does not
// hold the name.
static int64_t overhang(const Location *use, const Location *name) {
    int64_t start = (int64_t)pair_key(use->line, use->column);
    int64_t end = (int64_t)(use->end_column ? pair_key(use->end_line, use->end_column)
                                            : pair_key(use->line, INT32_MAX));
    int64_t past = end - (int64_t)pair_key(name->line, name->end_column);
    return start <= (int64_t)pair_key(name->line, name->column) && past >= 0 &&
                   same_string(use->file, name->file)
               ? past
               : -1;
}

const Portrait *portrait_find(const Outcome *outcome, const char *name, const Location *at) {
    const Portrait *best = NULL;
    int64_t least = INT64_MAX;
    vec_each(portrait, &outcome->portraits) {
        for (uint32_t i = same_string(portrait->name, name) ? portrait->uses.count : 0; i--;) {
            int64_t past = overhang(&portrait->uses.items[i], at);
            if (past >= 0 &&
                (!best || past < least || (past == least && portrait->weight > best->weight))) {
                best = portrait;
                least = past;
            }
        }
    }
    return best;
}
