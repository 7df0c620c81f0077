// An editor's changes to an open file: `{"uri": ..., "text": ..., "changes": [...]}`.
#include "tests/fuzz/fuzz.h"
#include "vscode/server/documents.h"

void fuzz_edits(Arena *arena, FileContents input) {
    json_object *root = json_parse("the message", input.data, input.size, &(Error){0});
    json_object *text = json_find(root, "text", json_type_string);
    json_object *uri = json_find(root, "uri", json_type_string);
    json_object *changes = json_find(root, "changes", json_type_array);
    Documents documents = {arena};
    Document *document =
        text && uri ? documents_open(&documents, json_object_get_string(uri), text) : NULL;
    for (size_t i = 0; document && i < json_length(changes); i++) {
        size_t length = document->text.length;
        bool is_done = document_change(document, json_object_array_get_idx(changes, i));
        fuzz_require(is_done || document->text.length == length, "a refused change was made");
    }
    if (document) {
        documents_close(&documents, document);
    }
    json_object_put(root);
}
