#include "analyzer/front/syntax/needed.h"

static bool is_root(const TokenStream *stream, const External *external) {
    uint32_t token = external->name ? external->name : external->range.first;
    uint32_t file = stream->tokens.items[token].file;
    return file == stream->main_file || file == 0 ||
           (!token_is_system(stream, token) && (external->is_exported || external->fault));
}

static void need(Arena *arena, ExternalVec *externals, IndexVec *pending, uint32_t index) {
    if (!externals->items[index].is_needed) {
        externals->items[index].is_needed = true;
        vec_push(arena, pending, index);
    }
}

void mark_needed(Arena *arena, const TokenStream *stream, ExternalVec *externals) {
    IndexVec *declarers = arena_array(arena, IndexVec, stream->names.count);
    IndexVec pending = {0};
    for (uint32_t i = 0; i < externals->count; i++) {
        vec_each(name, &externals->items[i].declared) {
            vec_push(arena, &declarers[*name], i);
        }
        if (is_root(stream, &externals->items[i])) {
            need(arena, externals, &pending, i);
        }
    }
    while (pending.count) {
        TokenRange range = externals->items[vec_pop(&pending)].range;
        for (uint32_t i = range.first; i <= range.last; i++) {
            const Token *token = &stream->tokens.items[i];
            if (token->kind == TOKEN_IDENTIFIER && token[-1].kind != TOKEN_DOT &&
                token[-1].kind != TOKEN_ARROW) {
                while (declarers[token->name].count) {
                    need(arena, externals, &pending, vec_pop(&declarers[token->name]));
                }
            }
        }
    }
}
