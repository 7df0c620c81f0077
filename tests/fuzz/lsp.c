// An editor's stream, which arrives in pieces, cut into messages that are then parsed.
#include "base/json.h"
#include "tests/fuzz/fuzz.h"
#include "vscode/server/framing.h"

enum {
    LARGEST_PIECE = 97
};

static void receive(Arena *arena, FileContents input, size_t piece) {
    Framing framing = {.buffer.arena = arena};
    size_t given = 0;
    size_t messages = 0;
    for (size_t at = 0; at < input.size; at += piece) {
        framing_add(&framing, input.data + at, input.size - at < piece ? input.size - at : piece);
        for (FileContents body; framing_next(&framing, &body);) {
            given += body.size;
            fuzz_require(given + ++messages <= input.size, "more came out than went in");
            // In a copy, the sanitizer sees where the body ends.
            const char *copy = arena_copy(arena, body.data, body.size);
            json_object_put(json_parse("the message", copy, body.size, &(Error){0}));
        }
    }
}

void fuzz_lsp(Arena *arena, FileContents input) {
    receive(arena, input, input.size);
    receive(arena, input, 1 + input.size % LARGEST_PIECE);
}
