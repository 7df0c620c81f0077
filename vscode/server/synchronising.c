#include "vscode/server/synchronising.h"

#include <string.h>

#include "base/path.h"
#include "base/uri.h"

static const char *uri_named(json_object *parameters) {
    return json_object_get_string(json_find(parameters, "textDocument.uri", json_type_string));
}

static int64_t version_named(json_object *parameters) {
    return json_object_get_int64(json_find(parameters, "textDocument.version", json_type_int));
}

Document *document_named(const Workspace *workspace, json_object *parameters) {
    return documents_by_uri(&workspace->documents, uri_named(parameters));
}

static void tell_codebases(Workspace *workspace, const char *path,
                           void (*note)(Codebase *codebase)) {
    vec_each(codebase, &workspace->codebases) {
        if (codebase_involves(*codebase, path)) {
            note(*codebase);
        }
    }
}

static void close_document(Workspace *workspace, Document *document) {
    vec_each(codebase, &workspace->codebases) {
        codebase_note_closing(*codebase, document);
    }
    documents_close(&workspace->documents, document);
}

bool note_opened(Workspace *workspace, json_object *parameters) {
    json_object *text = json_find(parameters, "textDocument.text", json_type_string);
    if (!text || !uri_named(parameters)) {
        return false;
    }
    Document *document = document_named(workspace, parameters);
    if (document) {
        close_document(workspace, document);
    }
    document = documents_open(&workspace->documents, uri_named(parameters), text);
    if (document) {
        document->version = version_named(parameters);
        vec_each(codebase, &workspace->codebases) {
            codebase_note_opened(*codebase, document);
        }
        workspace_find_codebases(workspace);
    }
    return true;
}

bool note_changed(Workspace *workspace, json_object *parameters) {
    Document *document = document_named(workspace, parameters);
    json_object *changes = json_find(parameters, "contentChanges", json_type_array);
    if (!document || !changes) {
        return changes != NULL;
    }
    bool is_well_formed = true;
    for (size_t i = 0; is_well_formed && i < json_length(changes); i++) {
        is_well_formed = document_change(document, json_object_array_get_idx(changes, i));
    }
    document->version = version_named(parameters);
    tell_codebases(workspace, document->path, codebase_note_edit);
    return is_well_formed;
}

// Saving changes nothing for a file that was analysed. But it may be the file's first save, or that
// of a text that was held back, and for an editor with no watchers it is the time to look at the
// disk again.
bool note_saved(Workspace *workspace, json_object *parameters) {
    const Document *document = document_named(workspace, parameters);
    if (!document) {
        return uri_named(parameters) != NULL;
    }
    vec_each(codebase, &workspace->codebases) {
        if (codebase_involves(*codebase, document->path) &&
            (!workspace->client.watches_files || codebase_holds_back(*codebase, document) ||
             !run_find_text(&(*codebase)->good, document->path))) {
            codebase_note_disk_change(*codebase);
        }
    }
    workspace_find_codebases(workspace);
    return true;
}

bool note_closed(Workspace *workspace, json_object *parameters) {
    Document *document = document_named(workspace, parameters);
    if (document) {
        close_document(workspace, document);
        workspace_find_codebases(workspace);
    }
    return uri_named(parameters) != NULL;
}

static bool is_input(const Workspace *workspace, Arena *arena, const char *path) {
    static const char *const endings[] = {
        ".c",          ".h", ".i", ".inc", ".def", "/compile_commands.json", "/compile_flags.txt",
        "/heddle.json"};
    const char *inner = workspace->root ? path_relative(arena, workspace->root, path) : path;
    if (starts_with(inner, "heddle-out/") || strstr(inner, "/heddle-out/")) {
        return false;
    }
    bool is_read = same_string(path, workspace->options.baseline);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        is_read |= ends_with(path, endings[i]);
    }
    vec_each(codebase, &workspace->codebases) {
        vec_each(unit, &(*codebase)->good.outcome.units) {
            is_read |= path_is_below(path, *unit);
        }
    }
    return is_read;
}

bool note_watched_files(Workspace *workspace, json_object *parameters) {
    json_object *changes = json_find(parameters, "changes", json_type_array);
    Arena *arena = arena_create();
    for (size_t i = 0; i < json_length(changes); i++) {
        json_object *uri =
            json_find(json_object_array_get_idx(changes, i), "uri", json_type_string);
        const char *path = uri ? path_of_file_uri(arena, json_object_get_string(uri)) : NULL;
        if (!path) {
            continue;
        }
        path = path_resolve(arena, path);
        bool is_overlaid = documents_by_path(&workspace->documents, path) && file_exists(path);
        vec_each(codebase, &workspace->codebases) {
            bool is_known = is_overlaid && run_find_text(&(*codebase)->good, path);
            if (!is_known && codebase_involves(*codebase, path) &&
                is_input(workspace, arena, path)) {
                codebase_note_disk_change(*codebase);
            }
        }
    }
    arena_destroy(arena);
    workspace_find_codebases(workspace);
    return changes != NULL;
}
