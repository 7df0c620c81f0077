// Turns places in the text that a run analysed into places in the text that the editor has now.
#pragma once

#include "vscode/server/line_map.h"
#include "vscode/server/workspace.h"

typedef struct {
    const char *path, *uri;
    const Document *document; // NULL if the file is not open.
    SourceFile analysed, current;
    const MappedLine *map; // NULL if the two are the same.
} View;

// Starts as `(Views){arena, workspace, run}`.
typedef struct {
    Arena *arena;
    const Workspace *workspace;
    const Run *run;
    Interner paths;
    Vec(View *) items;
} Views;

const View *views_get(Views *views, const char *path);
MappedLine view_line(const View *view, uint32_t analysed_line);
// The protocol's range. With no known columns it takes the whole line.
json_object *view_range(const View *view, const Location *at);
// The protocol's range of so many bytes of the current text.
json_object *view_range_of_text(const View *view, const char *start, const char *end);
// The name that the position is in or just after, with its place in the analysed text. NULL if
// there is none, or its line has changed.
const char *view_name_at(const View *view, Arena *arena, Position position, Location *at);
// Of the variables of that name that are used there, that with the most to tell; or NULL.
const Portrait *portrait_find(const Outcome *outcome, const char *name, const Location *at);
