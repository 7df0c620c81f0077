#include "base/utf8.h"
#include "vscode/server/diagnostics.h"
#include "vscode/server/edits.h"
#include "vscode/server/requests.h"

typedef struct {
    Views views;
    const View *view;
    json_object *actions;
    Interner *titles;
} Offer;

// Takes over `edit`. Returns NULL if there is none, or the action is offered already.
static json_object *add_action(Offer *offer, const char *title, const Location *at,
                               json_object *edit) {
    Arena *arena = offer->views.arena;
    uint32_t known = offer->titles->count;
    if (!edit || intern_string(arena, offer->titles,
                               arena_printf(arena, "%s %u", title, at->line)) < known) {
        json_object_put(edit);
        return NULL;
    }
    json_object *action = json_append_object(offer->actions);
    json_set_string(action, "title", utf8_printable(arena, title));
    json_set_string(action, "kind", "quickfix");
    json_object_object_add(action, "edit", edit);
    return action;
}

static void offer_suppression(Offer *offer, const Problem *problem) {
    const char *title =
        arena_printf(offer->views.arena, "Suppress this %s, with a reason", problem->code);
    json_object *action =
        add_action(offer, title, &problem->at, edit_suppress(&offer->views, problem));
    if (action) {
        json_object_array_add(json_set_array(action, "diagnostics"),
                              diagnostic_of(&offer->views, problem));
        json_set_string(json_set_object(action, "data"), "placeholder", REASON_PLACEHOLDER);
    }
}

static void offer_annotation(Offer *offer, const Portrait *portrait) {
    if (!portrait || !portrait->annotations.count) {
        return;
    }
    Arena *arena = offer->views.arena;
    const Annotation *first = &portrait->annotations.items[0];
    const char *title = arena_printf(arena, "Annotate `%s` with %s", first->subject, first->macro);
    if (portrait->annotations.count > 1) {
        title = arena_printf(arena, "%s, and %s with HEDDLE_REQUIRES", title,
                             counted(arena, portrait->annotations.count - 1, "function"));
    }
    add_action(offer, title, &first->at, edit_annotate(&offer->views, &portrait->annotations));
}

static void offer_for_problem(Offer *offer, const Problem *problem) {
    offer_suppression(offer, problem);
    const Portrait *best = NULL;
    vec_each(portrait, &offer->views.run->outcome.portraits) {
        for (uint32_t i = 0; portrait->annotations.count && i < portrait->uses.count; i++) {
            const Location *use = &portrait->uses.items[i];
            if (use->line == problem->at.line && use->end_column == problem->at.end_column &&
                location_compare(use, &problem->at) == 0 &&
                (!best || portrait->weight > best->weight)) {
                best = portrait;
            }
        }
    }
    offer_annotation(offer, best);
}

static void offer_all(Offer *offer, Position start, Position end) {
    const Outcome *outcome = &offer->views.run->outcome;
    vec_each(problem, &outcome->problems) {
        if (problem->fingerprint && same_string(problem->at.file, offer->view->path)) {
            uint32_t line = view_line(offer->view, problem->at.line).line - 1;
            uint32_t last =
                problem->at.end_line ? view_line(offer->view, problem->at.end_line).line - 1 : line;
            if (line <= end.line && last >= start.line) {
                offer_for_problem(offer, problem);
            }
        }
    }
    Location at;
    const char *name = view_name_at(offer->view, offer->views.arena, start, &at);
    offer_annotation(offer, name ? portrait_find(outcome, name, &at) : NULL);
}

json_object *actions_answer(const Workspace *workspace, const Document *document, Position start,
                            Position end) {
    Arena *arena = arena_create();
    json_object *actions = json_object_new_array();
    Interner titles = {0};
    vec_each(codebase, &workspace->codebases) {
        if (!workspace_is_overruled(workspace, *codebase, document->path)) {
            Offer offer = {{arena, workspace, &(*codebase)->good}, NULL, actions, &titles};
            offer.view = views_get(&offer.views, document->path);
            offer_all(&offer, start, end);
        }
    }
    arena_destroy(arena);
    return actions;
}
