#include "vscode/server/requests.h"

static json_object *hover_in(Views *views, const Document *document, Position position) {
    const View *view = views_get(views, document->path);
    Location at;
    const char *name = view_name_at(view, views->arena, position, &at);
    const Portrait *portrait = name ? portrait_find(&views->run->outcome, name, &at) : NULL;
    if (!portrait) {
        return NULL;
    }
    json_object *hover = json_object_new_object();
    json_object *contents = json_set_object(hover, "contents");
    json_set_string(contents, "kind",
                    views->workspace->client.reads_markdown ? "markdown" : "plaintext");
    json_set_string(contents, "value", portrait->text);
    json_object_object_add(hover, "range", view_range(view, &at));
    return hover;
}

json_object *hover_answer(const Workspace *workspace, const Document *document, Position position) {
    Arena *arena = arena_create();
    json_object *hover = NULL;
    vec_each(codebase, &workspace->codebases) {
        if (!hover && !workspace_is_overruled(workspace, *codebase, document->path)) {
            hover = hover_in(&(Views){arena, workspace, &(*codebase)->good}, document, position);
        }
    }
    arena_destroy(arena);
    return hover;
}
