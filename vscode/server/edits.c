#include "vscode/server/edits.h"

#include <string.h>

#include "base/path.h"
#include "core/installation.h"
#include "vscode/server/declarations.h"

typedef struct {
    const View *view;
    const char *place; // In its current text.
    const char *text;
} Insertion;

typedef Vec(Insertion) InsertionVec;

static const char *line_ending(const View *view) {
    return view->current.text[strcspn(view->current.text, "\r\n")] == '\r' ? "\r\n" : "\n";
}

static void add_edit(json_object *edits, const Insertion *insertion) {
    json_object *edit = json_append_object(edits);
    json_object_object_add(edit, "range",
                           view_range_of_text(insertion->view, insertion->place, insertion->place));
    json_set_string(edit, "newText", insertion->text);
}

// The form that every editor knows.
static json_object *plain_edit(const InsertionVec *insertions) {
    json_object *edit = json_object_new_object();
    json_object *changes = json_set_object(edit, "changes");
    vec_each(insertion, insertions) {
        json_object *edits = json_object_object_get(changes, insertion->view->uri);
        add_edit(edits ? edits : json_set_array(changes, insertion->view->uri), insertion);
    }
    return edit;
}

// The same, in the form that can first create a file.
static json_object *creating_edit(const InsertionVec *insertions, const char *uri) {
    json_object *plain = plain_edit(insertions);
    json_object *edit = json_object_new_object();
    json_object *changes = json_set_array(edit, "documentChanges");
    json_object *creation = json_append_object(changes);
    json_set_string(creation, "kind", "create");
    json_set_string(creation, "uri", uri);
    json_object_object_foreach(json_object_object_get(plain, "changes"), file, edits) {
        json_object *change = json_append_object(changes);
        json_object *document = json_set_object(change, "textDocument");
        json_set_string(document, "uri", file);
        json_object_object_add(document, "version", NULL);
        json_object_object_add(change, "edits", json_object_get(edits));
    }
    json_object_put(plain);
    return edit;
}

static bool find_unchanged_line(const View *view, uint32_t analysed_line, SourceLine *line) {
    MappedLine mapped = view_line(view, analysed_line);
    return mapped.is_same && source_file_line(&view->current, mapped.line, line);
}

json_object *edit_suppress(Views *views, const Problem *problem) {
    Arena *arena = views->arena;
    const View *view = views_get(views, problem->at.file);
    SourceLine line;
    if (!find_unchanged_line(view, problem->at.line, &line)) {
        return NULL;
    }
    const char *text = view->current.text;
    const char *comment =
        arena_printf(arena, "heddle: ignore[%s] " REASON_PLACEHOLDER, problem->code);
    int indent = (int)strspn(line.start, " \t");
    Insertion insertion = {view, line.start};
    if (line_is_continued(text, line.start)) {
        insertion =
            (Insertion){view, line.start + indent, arena_printf(arena, "/* %s */ ", comment)};
    } else {
        bool is_old_style = strstr(text, "/*") && !strstr(text, "// ");
        insertion.text =
            arena_printf(arena, "%.*s%s %s%s%s", indent, line.start, is_old_style ? "/*" : "//",
                         comment, is_old_style ? " */" : "", line_ending(view));
    }
    return plain_edit(&(InsertionVec){&insertion, 1});
}

static bool place_annotation(Views *views, const Annotation *annotation, Insertion *insertion) {
    const View *view = views_get(views, annotation->at.file);
    SourceLine line;
    if (!find_unchanged_line(view, annotation->at.line, &line) || !annotation->at.column ||
        annotation->at.column > line.end - line.start) {
        return false;
    }
    const char *name = line.start + annotation->at.column - 1;
    if (!starts_with(name, annotation->name)) {
        return false;
    }
    if (!annotation->is_of_function) {
        *insertion = (Insertion){view, declarator_end(name),
                                 arena_printf(views->arena, " %s", annotation->macro)};
        return insertion->place != NULL;
    }
    const char *start = definition_start(view->current.text, name);
    bool starts_line = start == view->current.text || start[-1] == '\n';
    *insertion = (Insertion){view, start,
                             arena_printf(views->arena, "%s%s", annotation->macro,
                                          starts_line ? line_ending(view) : " ")};
    return true;
}

// The project's own copy of heddle.h, in or above the folder; or NULL.
static const char *find_header(const Views *views, const char *folder) {
    static const char *const names[] = {"heddle.h", "include/heddle.h", "src/heddle.h"};
    const char *top = views->workspace->root ? views->workspace->root : folder;
    for (; strlen(folder) > 1 && path_is_below(top, folder);
         folder = path_directory(views->arena, folder)) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            if (file_exists(path_join(views->arena, folder, names[i]))) {
                return path_join(views->arena, folder, names[i]);
            }
        }
    }
    return NULL;
}

// By a relative path, so that the project builds with the flags that it has.
static void add_includes(Views *views, const InsertionVec *annotations, const char *header,
                         InsertionVec *all) {
    Arena *arena = views->arena;
    vec_each(item, &views->items) {
        const View *view = *item;
        const char *first = NULL;
        vec_each(insertion, annotations) {
            first = insertion->view == view && (!first || insertion->place < first)
                        ? insertion->place
                        : first;
        }
        if (first && !memmem(view->current.text, (size_t)(first - view->current.text), "heddle.h",
                             strlen("heddle.h"))) {
            const char *name = header
                                   ? path_relative(arena, path_directory(arena, view->path), header)
                                   : "heddle.h";
            vec_push(
                arena, all,
                (Insertion){view, include_place(view->current.text, first),
                            arena_printf(arena, "#include \"%s\"%s", name, line_ending(view))});
        }
    }
}

json_object *edit_annotate(Views *views, const AnnotationVec *annotations) {
    Arena *arena = views->arena;
    InsertionVec placed = {0};
    vec_each(annotation, annotations) {
        Insertion insertion;
        if (!place_annotation(views, annotation, &insertion)) {
            return NULL;
        }
        vec_push(arena, &placed, insertion);
    }
    const char *folder = path_directory(arena, annotations->items[0].at.file);
    const char *header = find_header(views, folder);
    FileContents ours;
    bool creates = !header && views->workspace->client.creates_files &&
                   file_read(arena, installed_file(arena, "public/heddle.h"), &ours, &(Error){0});
    header = creates ? path_join(arena, folder, "heddle.h") : header;
    InsertionVec all = {0};
    add_includes(views, &placed, header, &all);
    creates &= all.count > 0;
    vec_append(arena, &all, &placed);
    if (!creates) {
        return plain_edit(&all);
    }
    const View *created = views_get(views, header);
    vec_push(arena, &all, (Insertion){created, created->current.text, ours.data});
    return creating_edit(&all, created->uri);
}
