#include "analyzer/front/text/origin.h"

#include <string.h>

#include "analyzer/front/text/align.h"
#include "analyzer/front/text/scanner.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

enum {
    LONGEST_SPELLING = 160
};

typedef struct {
    const char *text;
    uint32_t length;
    uint32_t line, column;
    uint8_t kind;
    // A stretch is a logical line, and those that follow while a parenthesis is open. No use of a
    // macro reaches over two, so each is aligned on its own.
    bool starts_stretch;
} WrittenToken;

typedef struct {
    const char *path; // NULL until it is first needed.
    bool is_scanned, is_readable;
    uint32_t lines;
    Vec(WrittenToken) tokens; // Without those of directives.
} WrittenFile;

typedef enum {
    TRACE_PENDING,
    TRACE_FOUND,
    TRACE_LINE_ONLY,
} TraceState;

typedef struct {
    Provenance provenance;
    uint32_t file;
    TraceState state;
} Trace;

struct Origins {
    Arena *keep, *scratch;
    const Unit *unit;
    const TokenStream *stream;
    WrittenFile *files;
    Trace *traces; // For each token of the stream.
    Vec(AlignedToken) written, output;
    Vec(Provenance) aligned;
};

Origins *origins_create(Arena *keep, Arena *scratch, const Unit *unit, const TokenStream *stream) {
    Origins *origins = arena_new(scratch, Origins);
    *origins = (Origins){
        .keep = keep,
        .scratch = scratch,
        .unit = unit,
        .stream = stream,
        .files = arena_array(scratch, WrittenFile, stream->files.count),
        .traces = arena_array(scratch, Trace, stream->tokens.count),
    };
    return origins;
}

static const char *file_path(Origins *origins, uint32_t index) {
    WrittenFile *file = &origins->files[index];
    if (!file->path) {
        const MarkedFile *marked = &origins->stream->files.items[index];
        const char *joined = path_join(origins->scratch, origins->unit->directory, marked->name);
        // Resolving takes a system call for each folder, and each unit has dozens of system
        // headers.
        bool is_plain =
            marked->is_system && starts_with(joined, "/usr/include/") && !strstr(joined, "/.");
        file->path =
            arena_strdup(origins->keep, is_plain ? joined : path_resolve(origins->scratch, joined));
    }
    return file->path;
}

static void scan_file(Arena *arena, FileContents contents, WrittenFile *file) {
    Scanner scanner = scanner_start(contents.data, contents.size);
    bool in_directive = false;
    uint32_t open_parentheses = 0;
    TokenKind before = TOKEN_END;
    while (scanner_advance(&scanner)) {
        in_directive = scanner.starts_line ? scanner.kind == TOKEN_HASH : in_directive;
        if (in_directive) {
            open_parentheses = 0;
            before = TOKEN_END;
            continue;
        }
        bool starts_arguments = before == TOKEN_IDENTIFIER && scanner.kind == TOKEN_OPEN_PAREN;
        vec_push(
            arena, &file->tokens,
            (WrittenToken){
                .text = scanner.text,
                .length = scanner.length,
                .line = scanner.line,
                .column = (uint32_t)(scanner.text - scanner.line_start) + 1,
                .kind = scanner.kind,
                .starts_stretch = scanner.starts_line && open_parentheses == 0 && !starts_arguments,
            });
        open_parentheses += scanner.kind == TOKEN_OPEN_PAREN;
        open_parentheses -= scanner.kind == TOKEN_CLOSE_PAREN && open_parentheses > 0;
        before = scanner.kind;
    }
    file->lines = scanner.line - (scanner.line_start == scanner.end);
}

static const WrittenFile *written_file(Origins *origins, uint32_t index) {
    WrittenFile *file = &origins->files[index];
    if (!file->is_scanned) {
        FileContents contents = {origins->stream->text, origins->stream->size};
        Error ignored;
        file->is_scanned = true;
        file->is_readable = (index == 0 && ends_with(origins->unit->path, ".i")) ||
                            overlay_read(origins->unit->overlay, origins->scratch,
                                         file_path(origins, index), &contents, &ignored);
        if (file->is_readable) {
            scan_file(origins->scratch, contents, file);
        }
    }
    return file;
}

uint32_t origin_count_lines(Origins *origins) {
    bool is_preprocessed = ends_with(origins->unit->path, ".i");
    return written_file(origins, is_preprocessed ? 0 : origins->stream->main_file)->lines;
}

static uint64_t token_key(TokenKind kind, const char *text, size_t length) {
    return token_punctuator(kind) ? kind : hash_bytes(text, length, 0);
}

// How many of the file's tokens stand before that line.
static uint32_t tokens_before_line(const WrittenFile *file, uint32_t line) {
    uint32_t low = 0;
    for (uint32_t high = file->tokens.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (file->tokens.items[middle].line < line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// The tokens of the stretch that reaches over this line. Fails if there is none.
static bool find_stretch(const WrittenFile *file, uint32_t line, TokenRange *stretch) {
    const WrittenToken *tokens = file->tokens.items;
    uint32_t first = tokens_before_line(file, line);
    if (first == file->tokens.count) {
        return false;
    }
    uint32_t last = first;
    while (first > 0 && !tokens[first].starts_stretch) {
        first--;
    }
    while (last + 1 < file->tokens.count && !tokens[last + 1].starts_stretch) {
        last++;
    }
    *stretch = (TokenRange){first, last};
    return tokens[first].line <= line;
}

// The run of output tokens around `token` that belong to those lines of its file.
static TokenRange find_output(const Origins *origins, uint32_t token, uint32_t first_line,
                              uint32_t last_line) {
    const Token *tokens = origins->stream->tokens.items;
    TokenRange range = {token, token};
    for (int step = -1; step <= 1; step += 2) {
        uint32_t *end = step < 0 ? &range.first : &range.last;
        for (const Token *next = &tokens[token] + step;
             next->kind != TOKEN_END && next->file == tokens[token].file &&
             next->line >= first_line && next->line <= last_line;
             next += step) {
            *end = (uint32_t)(next - tokens);
        }
    }
    return range;
}

static void align_stretch(Origins *origins, uint32_t file, TokenRange stretch, TokenRange output) {
    const TokenStream *stream = origins->stream;
    origins->written.count = origins->output.count = 0;
    for (uint32_t i = stretch.first; i <= stretch.last; i++) {
        const WrittenToken *token = &origins->files[file].tokens.items[i];
        uint64_t key = token_key(token->kind, token->text, token->length);
        vec_push(origins->scratch, &origins->written,
                 (AlignedToken){key, token->kind, token->line});
    }
    for (uint32_t i = output.first; i <= output.last; i++) {
        const Token *token = &stream->tokens.items[i];
        uint64_t key =
            token_is_word(token->kind)
                ? token_key(token->kind, token_name(stream, i), strlen(token_name(stream, i)))
                : token_key(token->kind, token_start(stream, i), token->length);
        vec_push(origins->scratch, &origins->output, (AlignedToken){key, token->kind, token->line});
    }
    vec_reserve(origins->scratch, &origins->aligned, origins->output.count);
    memset(origins->aligned.items, 0, origins->output.count * sizeof(Provenance));
    Arena *arena = arena_create();
    align_tokens(arena, (AlignedTokens){origins->written.items, origins->written.count},
                 (AlignedTokens){origins->output.items, origins->output.count},
                 origins->aligned.items);
    arena_destroy(arena);
    for (uint32_t i = output.first; i <= output.last; i++) {
        Provenance provenance = origins->aligned.items[i - output.first];
        provenance.first += stretch.first;
        provenance.last += stretch.first;
        origins->traces[i] = (Trace){provenance, file, TRACE_FOUND};
    }
}

// An .i file often outlives the files that its markers name; then it is the only place to show.
static void trace_into_unit(Origins *origins, uint32_t token) {
    const WrittenFile *file = written_file(origins, 0);
    if (file->tokens.count == 0) {
        return;
    }
    const WrittenToken *tokens = file->tokens.items;
    uint32_t wanted = origins->stream->tokens.items[token].offset;
    uint32_t low = 0;
    for (uint32_t high = file->tokens.count - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (tokens[middle].text < origins->stream->text + wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    origins->traces[token] = (Trace){{low, low, .is_exact = true}, 0, TRACE_FOUND};
}

static const Trace *trace_token(Origins *origins, uint32_t index) {
    Trace *trace = &origins->traces[index];
    const Token *token = &origins->stream->tokens.items[index];
    if (trace->state != TRACE_PENDING) {
        return trace;
    }
    *trace = (Trace){.file = token->file, .state = TRACE_LINE_ONLY};
    if (token->kind == TOKEN_END || token_is_system(origins->stream, index)) {
        return trace;
    }
    const WrittenFile *file = written_file(origins, token->file);
    TokenRange stretch;
    if (ends_with(origins->unit->path, ".i") && (token->file == 0 || !file->is_readable)) {
        trace_into_unit(origins, index);
    } else if (find_stretch(file, token->line, &stretch)) {
        TokenRange output = find_output(origins, index, file->tokens.items[stretch.first].line,
                                        file->tokens.items[stretch.last].line);
        align_stretch(origins, token->file, stretch, output);
    }
    return trace;
}

// The written tokens that cover the range. Fails if only the line is known.
static bool trace_range(Origins *origins, TokenRange range, TokenRange *written) {
    const Trace *first = trace_token(origins, range.first);
    const Trace *last = trace_token(origins, range.last);
    *written = (TokenRange){first->provenance.first, first->provenance.last};
    if (last->state == TRACE_FOUND && last->file == first->file) {
        written->first =
            last->provenance.first < written->first ? last->provenance.first : written->first;
        written->last =
            last->provenance.last > written->last ? last->provenance.last : written->last;
    }
    return first->state == TRACE_FOUND;
}

Location origin_location(Origins *origins, TokenRange range) {
    TokenRange written;
    bool is_found = trace_range(origins, range, &written);
    uint32_t file = origins->traces[range.first].file;
    Location location = {.file = file_path(origins, file)};
    if (!is_found) {
        location.line = origins->stream->tokens.items[range.first].line;
        return location;
    }
    const WrittenToken *first = &origins->files[file].tokens.items[written.first];
    const WrittenToken *last = &origins->files[file].tokens.items[written.last];
    location.line = first->line;
    location.column = first->column;
    location.end_line = last->line;
    location.end_column = last->column + last->length;
    return location;
}

typedef struct {
    char text[LONGEST_SPELLING + sizeof "..."];
    size_t length;
} Spelling;

// Fails, leaving an ellipsis, once the spelling is full.
static bool spell(Spelling *spelling, bool after_space, const char *text, size_t length) {
    if (spelling->length + after_space + length > LONGEST_SPELLING) {
        memcpy(spelling->text + spelling->length, "...", 3);
        spelling->length += 3;
        return false;
    }
    if (after_space) {
        spelling->text[spelling->length++] = ' ';
    }
    memcpy(spelling->text + spelling->length, text, length);
    spelling->length += length;
    return true;
}

// The parenthesis that closes the one at `open`, if all between is a name with members and
// subscripts, perhaps after `&`; else 0.
static uint32_t end_of_plain_operand(const TokenStream *stream, TokenRange range, uint32_t open) {
    int depth = 0;
    uint32_t first = open + 1 + (token_kind(stream, open + 1) == TOKEN_AMPERSAND);
    for (uint32_t i = first; i <= range.last && i - open < LONGEST_SPELLING; i++) {
        TokenKind kind = token_kind(stream, i);
        if (depth == 0 && kind == TOKEN_CLOSE_PAREN) {
            return i > first ? i : 0;
        }
        if (depth == 0 && !token_opens(kind) && kind != TOKEN_IDENTIFIER && kind != TOKEN_DOT &&
            kind != TOKEN_ARROW) {
            return 0;
        }
        depth += token_nesting(kind);
    }
    return 0;
}

// Macros wrap their arguments in parentheses that the user never wrote: `(p)->next`,
// `(&head)->first`. Returns the end of such a pair that starts at `open`, or 0.
static uint32_t end_of_idle_parentheses(const TokenStream *stream, TokenRange range,
                                        uint32_t open) {
    TokenKind before = token_kind(stream, open - 1);
    if (token_kind(stream, open) != TOKEN_OPEN_PAREN ||
        (open > range.first && (token_is_word(before) || token_closes(before)))) {
        return 0;
    }
    uint32_t close = end_of_plain_operand(stream, range, open);
    TokenKind after = close < range.last ? token_kind(stream, close + 1) : TOKEN_CLOSE_PAREN;
    bool is_postfix = after == TOKEN_DOT || after == TOKEN_OPEN_BRACKET;
    return after == TOKEN_ARROW || token_closes(after) ||
                   (is_postfix && token_kind(stream, open + 1) != TOKEN_AMPERSAND)
               ? close
               : 0;
}

static bool spell_token(Spelling *spelling, const TokenStream *stream, uint32_t index) {
    const Token *token = &stream->tokens.items[index];
    bool is_tight = token_opens(token[-1].kind) || token_closes(token->kind) ||
                    token->kind == TOKEN_ARROW || token->kind == TOKEN_DOT ||
                    token[-1].kind == TOKEN_ARROW || token[-1].kind == TOKEN_DOT;
    bool after_space =
        spelling->length > 0 && !is_tight && token[-1].offset + token[-1].length < token->offset;
    bool is_word = token_is_word(token->kind);
    const char *text = is_word ? token_name(stream, index) : token_start(stream, index);
    return spell(spelling, after_space, text, is_word ? strlen(text) : token->length);
}

static bool spell_tokens(Spelling *spelling, const TokenStream *stream, TokenRange range) {
    bool has_room = true;
    for (uint32_t i = range.first; i <= range.last && has_room; i++) {
        uint32_t close = end_of_idle_parentheses(stream, range, i);
        if (!close) {
            has_room = spell_token(spelling, stream, i);
            continue;
        }
        bool is_member = token_kind(stream, i + 1) == TOKEN_AMPERSAND && close < range.last &&
                         token_kind(stream, close + 1) == TOKEN_ARROW;
        has_room = spell_tokens(spelling, stream, (TokenRange){i + 1 + is_member, close - 1}) &&
                   (!is_member || spell(spelling, false, ".", 1));
        i = close + is_member;
    }
    return has_room;
}

const char *origin_expansion(Origins *origins, TokenRange range) {
    Spelling spelling = {.length = 0};
    spell_tokens(&spelling, origins->stream, range);
    return arena_strndup(origins->keep, spelling.text, spelling.length);
}

// Whether the written text that covers the range stands for no more than the range.
static bool is_written_whole(Origins *origins, TokenRange range) {
    const Trace *first = trace_token(origins, range.first);
    const Trace *last = trace_token(origins, range.last);
    if (last->state != TRACE_FOUND || last->file != first->file) {
        return false;
    }
    const Provenance *start = &first->provenance;
    const Provenance *end = &last->provenance;
    if (start->is_exact && end->is_exact) {
        return start->first <= end->first;
    }
    bool is_one_use = start->last >= end->first;
    bool starts = start->starts_expansion || (start->is_exact && !is_one_use);
    bool ends = end->ends_expansion || (end->is_exact && !is_one_use);
    if (starts && ends) {
        return true;
    }
    TokenRange wider = {range.first - 1, range.last + 1};
    return is_one_use && token_kind(origins->stream, wider.first) == TOKEN_OPEN_PAREN &&
           token_kind(origins->stream, wider.last) == TOKEN_CLOSE_PAREN &&
           trace_token(origins, wider.first)->provenance.starts_expansion &&
           trace_token(origins, wider.last)->provenance.ends_expansion &&
           trace_token(origins, wider.first)->provenance.first ==
               trace_token(origins, wider.last)->provenance.first;
}

const char *origin_spelling(Origins *origins, TokenRange range) {
    TokenRange written;
    if (!trace_range(origins, range, &written) || !is_written_whole(origins, range)) {
        return origin_expansion(origins, range);
    }
    const WrittenToken *tokens = origins->files[origins->traces[range.first].file].tokens.items;
    Spelling spelling = {.length = 0};
    int depth = 0;
    for (uint32_t i = written.first; i <= written.last; i++) {
        depth += token_nesting(tokens[i].kind);
        if (depth < 0 || (depth == 0 && tokens[i].kind == TOKEN_COMMA)) {
            return origin_expansion(origins, range); // The ends are in different arguments.
        }
        bool after_space =
            i > written.first && tokens[i - 1].text + tokens[i - 1].length < tokens[i].text;
        if (!spell(&spelling, after_space, tokens[i].text, tokens[i].length)) {
            break;
        }
    }
    return arena_strndup(origins->keep, spelling.text, spelling.length);
}
