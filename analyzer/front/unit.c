#include "analyzer/front/unit.h"

#include "analyzer/front/cache/codec.h"
#include "analyzer/front/limits.h"
#include "analyzer/front/lower/lower.h"
#include "analyzer/front/syntax/needed.h"
#include "analyzer/front/text/preprocess.h"
#include "base/path.h"
#include "base/text.h"

static void add_notice(Arena *arena, Module *module, NoticeLevel level, const Unit *unit,
                       const char *message) {
    vec_push(arena, &module->notices, (Notice){level, {.file = unit->path}, message});
}

static void note_missing_headers(Arena *arena, Module *module, const Unit *unit,
                                 const Preprocessed *source) {
    vec_each(header, &source->replaced_headers) {
        if (header->folder) {
            // It names no unit, so that it is said once for all of them.
            const char *message =
                arena_printf(arena, "headers that were not on the search path were taken from `%s`",
                             path_relative(arena, unit->directory, header->folder));
            vec_push(arena, &module->notices, (Notice){NOTICE_NOTE, .message = message});
            continue;
        }
        add_notice(arena, module, NOTICE_WARNING, unit,
                   arena_printf(arena,
                                "header `%s` was not found, so the names that it declares are "
                                "opaque; add its folder with -I",
                                header->name));
    }
    if (source->complaints) {
        add_notice(arena, module, NOTICE_WARNING, unit,
                   arena_printf(arena, "passed over what a missing header may have caused:%s",
                                source->complaints));
    }
}

static bool lower(Arena *keep, Arena *scratch, const Unit *unit, const Preprocessed *source,
                  Module *module, Error *error) {
    TokenStream stream;
    if (!lex(scratch, unit->path, source->text, &stream)) {
        return fail(error, "%s: has more than %d tokens once it is preprocessed",
                    path_for_display(scratch, unit->path), MOST_TOKENS);
    }
    vec_each(file, &stream.files) {
        file->is_system &= !preprocessed_is_guessed(source, file->name);
    }
    Parser *parser = parser_create(scratch);
    if (!parser) {
        return fail(error, "%s: the installed tree-sitter library can't use heddle's C grammar",
                    path_for_display(scratch, unit->path));
    }
    note_missing_headers(keep, module, unit, source);
    bool lacks_headers = preprocessed_lacks_headers(source);
    ExternalVec externals = outline_unit(scratch, &stream, lacks_headers);
    mark_needed(scratch, &stream, &externals);
    UnitSyntax syntax = {
        .stream = &stream,
        .externals = &externals,
        .target = target_detect(keep, &unit->flags, &stream),
        .origins = origins_create(keep, scratch, unit, &stream),
        .parser = parser,
        .lacks_headers = lacks_headers,
    };
    lower_unit(keep, scratch, &syntax, module);
    module->lines = origin_count_lines(syntax.origins);
    parser_destroy(parser);
    return true;
}

bool unit_load(Arena *arena, const char *compiler, Cache *cache, const Unit *unit, Module *module) {
    FileContents cached;
    if (cache && cache_find(cache, arena, unit, &cached) && module_decode(arena, cached, module)) {
        return true;
    }
    Arena *scratch = arena_create();
    Preprocessed source;
    Error error;
    *module = (Module){0};
    module->is_read = preprocess_unit(scratch, compiler, unit, &source, &error) &&
                      lower(arena, scratch, unit, &source, module, &error);
    if (!module->is_read) {
        // A failure is not cached, since the machine's load may have caused it.
        add_notice(arena, module, NOTICE_SKIPPED, unit, arena_strdup(arena, error.message));
    } else if (cache) {
        cache_store(cache, unit, &source, module_encode(scratch, module));
    }
    arena_destroy(scratch);
    return false;
}
