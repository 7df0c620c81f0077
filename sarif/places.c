#include "sarif/places.h"

#include <string.h>

#include "base/utf8.h"
#include "sarif/uri.h"

static void fill_artifact(const SarifPlaces *places, json_object *artifact, const char *file) {
    const char *uri = uri_of_file(places->arena, places->root, file);
    json_set_string(artifact, "uri", uri);
    json_set_string(artifact, "uriBaseId", starts_with(uri, "file://") ? NULL : "SRCROOT");
}

static uint32_t utf16_column(SarifPlaces *places, const char *file, uint32_t number,
                             uint32_t column) {
    SourceLine line;
    return source_line(&places->sources, file, number, &line) ? source_utf16_column(&line, column)
                                                              : column;
}

// GitHub wants all four corners, so a range with no known end runs to the end of its line.
static void fill_region(SarifPlaces *places, json_object *region, Location at) {
    uint32_t first = 1;
    uint32_t last = 1;
    SourceLine line;
    at.line = at.line ? at.line : 1;
    if (source_line(&places->sources, at.file, at.line, &line)) {
        source_line_extent(&line, &first, &last);
    }
    at.column = at.column ? at.column : first;
    if (at.end_line < at.line || at.end_column == 0) {
        at.end_line = at.line;
        at.end_column = last;
    }
    uint32_t start = utf16_column(places, at.file, at.line, at.column);
    uint32_t end = utf16_column(places, at.file, at.end_line, at.end_column);
    json_set_number(region, "startLine", at.line);
    json_set_number(region, "startColumn", start);
    json_set_number(region, "endLine", at.end_line);
    json_set_number(region, "endColumn", at.end_line == at.line && end <= start ? start + 1 : end);
}

void sarif_fill_location(SarifPlaces *places, json_object *location, const Location *at,
                         const char *message) {
    json_object *physical = json_set_object(location, "physicalLocation");
    fill_artifact(places, json_set_object(physical, "artifactLocation"), at->file);
    fill_region(places, json_set_object(physical, "region"), *at);
    if (message) {
        sarif_set_message(location, "message", sarif_inert(places->arena, message));
    }
}

static void add_replacement(SarifPlaces *places, json_object *replacements, const Edit *edit) {
    const Location *at = &edit->at;
    json_object *replacement = json_append_object(replacements);
    json_object *region = json_set_object(replacement, "deletedRegion");
    json_set_number(region, "startLine", at->line);
    json_set_number(region, "startColumn", utf16_column(places, at->file, at->line, at->column));
    json_set_number(region, "endLine", at->end_line);
    json_set_number(region, "endColumn",
                    utf16_column(places, at->file, at->end_line, at->end_column));
    json_set_string(json_set_object(replacement, "insertedContent"), "text", edit->text);
}

void sarif_fill_fix(SarifPlaces *places, json_object *fix, const Patch *patch) {
    Arena *arena = places->arena;
    json_object *changes = json_set_array(fix, "artifactChanges");
    StringVec files = {0};
    sarif_set_message(fix, "description", sarif_inert(arena, patch->title));
    sarif_set_text(arena, json_set_object(fix, "properties"), "checks", patch->checks);
    vec_each(first, &patch->edits) {
        if (strings_contain(&files, first->at.file)) {
            continue;
        }
        vec_push(arena, &files, first->at.file);
        json_object *change = json_append_object(changes);
        fill_artifact(places, json_set_object(change, "artifactLocation"), first->at.file);
        json_object *replacements = json_set_array(change, "replacements");
        EditVec edits = edits_of_file(arena, &patch->edits, first->at.file);
        vec_each(edit, &edits) {
            add_replacement(places, replacements, edit);
        }
    }
}

void sarif_set_exact_place(const SarifPlaces *places, json_object *object, const char *key,
                           const Location *at) {
    if (at->file) {
        json_set_string(object, key,
                        arena_printf(places->arena, "%s:%u:%u:%u:%u",
                                     uri_of_file(places->arena, places->root, at->file), at->line,
                                     at->column, at->end_line, at->end_column));
    }
}

void sarif_set_text(Arena *arena, json_object *object, const char *key, const char *text) {
    json_set_string(object, key, text ? utf8_printable(arena, text) : NULL);
}

const char *sarif_inert(Arena *arena, const char *text) {
    Text inert = {.arena = arena};
    text = utf8_printable(arena, text);
    bool resembles_link = strstr(text, "](") != NULL;
    for (const char *next = text; *next; next++) {
        if (resembles_link && strchr("[]\\", *next)) {
            text_add_char(&inert, '\\');
        } else if (*next == '{' || *next == '}') {
            text_add_char(&inert, *next);
        }
        text_add_char(&inert, *next);
    }
    return text_string(&inert);
}

void sarif_set_message(json_object *object, const char *key, const char *text) {
    json_set_string(json_set_object(object, key), "text", text);
}
