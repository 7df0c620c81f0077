// Reads the `fixes` that sarif/places.c writes.
#include "sarif/read/reader.h"

const Patch *read_fix(LogReader *reader, json_object *fix) {
    JsonReader *json = &reader->json;
    Patch *patch = arena_new(json->arena, Patch);
    const char *title = read_message(reader, fix, "description");
    patch->title = title ? title : "";
    patch->checks =
        json_read_optional_string(json, read_object(reader, fix, "properties"), "checks");
    read_each(change, reader, fix, "artifactChanges") {
        read_each(replacement, reader, change, "replacements") {
            Location at = read_region(reader, read_object(reader, change, "artifactLocation"),
                                      read_object(reader, replacement, "deletedRegion"));
            const char *text =
                json_read_string(json, read_object(reader, replacement, "insertedContent"), "text");
            if (!at.file || !at.line) {
                json_reject(json, "a fix names no place in a file");
            }
            uint32_t order = patch->edits.count;
            vec_push(json->arena, &patch->edits, (Edit){at, order, order, text});
        }
    }
    return patch->edits.count ? patch : NULL;
}
