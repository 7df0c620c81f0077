#include "vscode/server/diagnostics.h"

#include "base/hash.h"

typedef enum {
    SEVERITY_WARNING = 2,
    SEVERITY_INFORMATION = 3,
} Severity;

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    Published *next;
    Vec(json_object *) files; // The parameters for each of its URIs.
    Interner seen;
} Batch;

json_object *diagnostic_of(Views *views, const Problem *problem) {
    json_object *diagnostic = json_object_new_object();
    json_object_object_add(diagnostic, "range",
                           view_range(views_get(views, problem->at.file), &problem->at));
    json_set_number(diagnostic, "severity",
                    problem->fingerprint && !problem->is_doubtful ? SEVERITY_WARNING
                                                                  : SEVERITY_INFORMATION);
    json_set_string(diagnostic, "source", "heddle");
    json_set_string(diagnostic, "code", problem->code);
    json_set_string(diagnostic, "message", problem->message);
    if (!problem->fingerprint) {
        return diagnostic;
    }
    json_set_string(json_set_object(diagnostic, "data"), "fingerprint", problem->fingerprint);
    json_object *related = json_set_array(diagnostic, "relatedInformation");
    vec_each(remark, &problem->related) {
        const View *view = views_get(views, remark->at.file);
        json_object *item = json_append_object(related);
        json_object *location = json_set_object(item, "location");
        json_set_string(location, "uri", view->uri);
        json_object_object_add(location, "range", view_range(view, &remark->at));
        json_set_string(item, "message", remark->text);
    }
    return diagnostic;
}

static void add_problem(Batch *batch, Views *views, const Problem *problem) {
    const View *view = views_get(views, problem->at.file);
    uint32_t known = batch->seen.count;
    const char *key = arena_printf(batch->arena, "%s %u %s", view->uri,
                                   view_line(view, problem->at.line).line, problem->message);
    if (intern_string(batch->arena, &batch->seen, key) < known) {
        return;
    }
    uint32_t index = intern_string(batch->next->arena, &batch->next->uris, view->uri);
    if (index == batch->files.count) {
        json_object *file = json_object_new_object();
        json_set_string(file, "uri", view->uri);
        if (view->document) {
            json_object_object_add(file, "version", json_object_new_int64(view->document->version));
        }
        json_set_array(file, "diagnostics");
        vec_push(batch->arena, &batch->files, file);
    }
    json_object_array_add(json_object_object_get(batch->files.items[index], "diagnostics"),
                          diagnostic_of(views, problem));
}

// Notices are shown only in open files, as a project may have one in each.
static void add_codebase(Batch *batch, const Codebase *codebase) {
    const Workspace *workspace = batch->workspace;
    Views views = {batch->arena, workspace, &codebase->good};
    vec_each(problem, &codebase->good.outcome.problems) {
        if (!workspace_is_overruled(workspace, codebase, problem->at.file) &&
            file_exists(problem->at.file) &&
            (problem->fingerprint || documents_by_path(&workspace->documents, problem->at.file))) {
            add_problem(batch, &views, problem);
        }
    }
    views = (Views){batch->arena, workspace, &codebase->setback};
    vec_each(problem, &codebase->setback.outcome.problems) {
        const Document *document = documents_by_path(&workspace->documents, problem->at.file);
        if (problem->is_skip && document &&
            (!codebase->held.count || codebase_holds_back(codebase, document)) &&
            !workspace_is_overruled(workspace, codebase, problem->at.file)) {
            add_problem(batch, &views, problem);
        }
    }
}

static void add_unsaved(Batch *batch) {
    Views views = {batch->arena, batch->workspace, &(Run){0}};
    vec_each(document, &batch->workspace->documents.items) {
        if (!file_exists((*document)->path)) {
            add_problem(batch, &views,
                        &(Problem){{(*document)->path},
                                   "this file is not analysed until it has been saved",
                                   "skipped"});
        }
    }
}

static bool find_uri(const Published *published, const Interner *uris, uint32_t index,
                     uint32_t *found) {
    return interner_find(&published->uris, uris->strings[index].text, uris->strings[index].length,
                         found);
}

void diagnostics_publish(Workspace *workspace, Published *published) {
    static const char method[] = "textDocument/publishDiagnostics";
    Published next = {arena_create()};
    Batch batch = {arena_create(), workspace, &next};
    vec_each(codebase, &workspace->codebases) {
        add_codebase(&batch, *codebase);
    }
    add_unsaved(&batch);
    // Clearing comes first, since the editor may take two spellings of a URI for one file.
    uint32_t found = 0;
    for (uint32_t i = 0; i < published->uris.count; i++) {
        if (!find_uri(&next, &published->uris, i, &found)) {
            json_object *file = json_object_new_object();
            json_set_string(file, "uri", interned_text(&published->uris, i));
            json_set_array(file, "diagnostics");
            client_notify(&workspace->client, method, file);
        }
    }
    for (uint32_t i = 0; i < batch.files.count; i++) {
        uint64_t hash = hash_string(json_object_to_json_string(batch.files.items[i]), 0);
        vec_push(next.arena, &next.hashes, hash);
        if (find_uri(published, &next.uris, i, &found) && published->hashes.items[found] == hash) {
            json_object_put(batch.files.items[i]);
        } else {
            client_notify(&workspace->client, method, batch.files.items[i]);
        }
    }
    arena_destroy(batch.arena);
    arena_destroy(published->arena);
    *published = next;
}
