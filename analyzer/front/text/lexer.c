#include "analyzer/front/text/lexer.h"

#include <string.h>

#include "analyzer/front/limits.h"
#include "analyzer/front/text/literal.h"
#include "analyzer/front/text/scanner.h"

typedef struct {
    const char *text;
    TokenKind kind;
    bool is_contextual; // Only some dialects reserve it, so it may be a user's name.
} Keyword;

static const Keyword keywords[] = {
    {"if", TOKEN_IF},
    {"else", TOKEN_ELSE},
    {"while", TOKEN_WHILE},
    {"do", TOKEN_DO},
    {"for", TOKEN_FOR},
    {"switch", TOKEN_SWITCH},
    {"case", TOKEN_CASE},
    {"default", TOKEN_DEFAULT},
    {"break", TOKEN_BREAK},
    {"continue", TOKEN_CONTINUE},
    {"goto", TOKEN_GOTO},
    {"return", TOKEN_RETURN},
    {"asm", TOKEN_ASM, true},
    {"__asm", TOKEN_ASM},
    {"__asm__", TOKEN_ASM},
    {"__label__", TOKEN_LABEL},
    {"_Static_assert", TOKEN_STATIC_ASSERT},
    {"static_assert", TOKEN_STATIC_ASSERT, true},
    {"sizeof", TOKEN_SIZEOF},
    {"_Alignof", TOKEN_ALIGNOF},
    {"__alignof", TOKEN_ALIGNOF},
    {"__alignof__", TOKEN_ALIGNOF},
    {"alignof", TOKEN_ALIGNOF, true},
    {"_Generic", TOKEN_GENERIC},
    {"__builtin_offsetof", TOKEN_OFFSETOF},
    {"__real", TOKEN_REAL},
    {"__real__", TOKEN_REAL},
    {"__imag", TOKEN_IMAGINARY},
    {"__imag__", TOKEN_IMAGINARY},
    {"__extension__", TOKEN_NOISE},
    {"restrict", TOKEN_NOISE},
    {"__restrict", TOKEN_NOISE},
    {"__restrict__", TOKEN_NOISE},
    {"_Nonnull", TOKEN_NOISE},
    {"_Nullable", TOKEN_NOISE},
    {"_Null_unspecified", TOKEN_NOISE},
    {"typedef", TOKEN_TYPEDEF},
    {"extern", TOKEN_EXTERN},
    {"static", TOKEN_STATIC},
    {"auto", TOKEN_AUTO},
    {"register", TOKEN_REGISTER},
    {"_Thread_local", TOKEN_THREAD_LOCAL},
    {"__thread", TOKEN_THREAD_LOCAL},
    {"thread_local", TOKEN_THREAD_LOCAL, true},
    {"inline", TOKEN_INLINE, true},
    {"__inline", TOKEN_INLINE},
    {"__inline__", TOKEN_INLINE},
    {"_Noreturn", TOKEN_NORETURN},
    {"const", TOKEN_CONST},
    {"__const", TOKEN_CONST},
    {"__const__", TOKEN_CONST},
    {"volatile", TOKEN_VOLATILE},
    {"__volatile", TOKEN_VOLATILE},
    {"__volatile__", TOKEN_VOLATILE},
    {"_Atomic", TOKEN_ATOMIC},
    {"signed", TOKEN_SIGNED},
    {"__signed", TOKEN_SIGNED},
    {"__signed__", TOKEN_SIGNED},
    {"unsigned", TOKEN_UNSIGNED},
    {"short", TOKEN_SHORT},
    {"long", TOKEN_LONG},
    {"_Complex", TOKEN_COMPLEX},
    {"__complex", TOKEN_COMPLEX},
    {"__complex__", TOKEN_COMPLEX},
    {"void", TOKEN_VOID},
    {"_Bool", TOKEN_BOOL},
    {"char", TOKEN_CHAR},
    {"int", TOKEN_INT},
    {"__int128", TOKEN_INT128},
    {"float", TOKEN_FLOAT},
    {"double", TOKEN_DOUBLE},
    {"__auto_type", TOKEN_AUTO_TYPE},
    {"struct", TOKEN_STRUCT},
    {"union", TOKEN_UNION},
    {"enum", TOKEN_ENUM},
    {"typeof", TOKEN_TYPEOF, true},
    {"__typeof", TOKEN_TYPEOF},
    {"__typeof__", TOKEN_TYPEOF},
    {"typeof_unqual", TOKEN_TYPEOF_UNQUALIFIED, true},
    {"__typeof_unqual__", TOKEN_TYPEOF_UNQUALIFIED},
    {"_Alignas", TOKEN_ALIGNAS},
    {"alignas", TOKEN_ALIGNAS, true},
    {"__attribute", TOKEN_ATTRIBUTE},
    {"__attribute__", TOKEN_ATTRIBUTE},
};

typedef struct {
    Arena *arena;
    TokenStream *stream;
    Scanner scanner;
    Interner file_names;
    uint32_t file;
    uint32_t line_shift; // From the scanner's line to the marked one, modulo 2^32.
    uint8_t pack;
    IndexVec saved_packs;
} Lexer;

static bool is_word(const Scanner *scanner, const char *word) {
    return !scanner->starts_line && scanner->length == strlen(word) &&
           memcmp(scanner->text, word, scanner->length) == 0;
}

static bool on_line(const Scanner *scanner, TokenKind kind) {
    return !scanner->starts_line && scanner->kind == kind;
}

static void enter_file(Lexer *lexer) {
    Scanner *scanner = &lexer->scanner;
    TokenStream *stream = lexer->stream;
    uint32_t file = intern_bytes(lexer->arena, &lexer->file_names, scanner->text, scanner->length);
    lexer->file = file + 1;
    if (lexer->file < stream->files.count) {
        return;
    }
    // Only the first marker tells: gcc also flags a user's file while it expands a system macro.
    Text name = {.arena = lexer->arena};
    literal_decode(scanner->text, scanner->length, 1, &name);
    MarkedFile marked = {.name = text_string(&name)};
    while (scanner_advance(scanner) && on_line(scanner, TOKEN_NUMBER)) {
        marked.is_system |= is_word(scanner, "3");
    }
    vec_push(lexer->arena, &stream->files, marked);
    if (stream->main_file == 0) {
        stream->main_file = lexer->file;
    }
}

static void read_line_marker(Lexer *lexer) {
    Scanner *scanner = &lexer->scanner;
    lexer->line_shift = (uint32_t)strtoul(scanner->text, NULL, 10) - (scanner->line + 1);
    if (scanner_advance(scanner) && on_line(scanner, TOKEN_STRING)) {
        enter_file(lexer);
    }
}

static void read_pack_pragma(Lexer *lexer) {
    Scanner *scanner = &lexer->scanner;
    bool is_empty = true;
    while (scanner_advance(scanner) && !scanner->starts_line) {
        if (is_word(scanner, "push")) {
            vec_push(lexer->arena, &lexer->saved_packs, lexer->pack);
        } else if (is_word(scanner, "pop") && lexer->saved_packs.count) {
            lexer->pack = (uint8_t)vec_pop(&lexer->saved_packs);
        } else if (scanner->kind == TOKEN_NUMBER) {
            lexer->pack = (uint8_t)strtoul(scanner->text, NULL, 0);
        }
        is_empty &= token_nesting(scanner->kind) != 0;
    }
    if (is_empty) {
        lexer->pack = 0;
    }
}

// Leaves the scanner at the first token of the next line.
static void read_directive(Lexer *lexer) {
    Scanner *scanner = &lexer->scanner;
    scanner_advance(scanner);
    if (is_word(scanner, "line")) {
        scanner_advance(scanner);
    }
    if (on_line(scanner, TOKEN_NUMBER)) {
        read_line_marker(lexer);
    } else if (is_word(scanner, "pragma") && scanner_advance(scanner) && is_word(scanner, "pack")) {
        read_pack_pragma(lexer);
    }
    while (!scanner->starts_line) {
        scanner_advance(scanner);
    }
}

static uint32_t intern_word(Lexer *lexer) {
    const Scanner *scanner = &lexer->scanner;
    Interner *names = &lexer->stream->names;
    if (!memchr(scanner->text, '\\', scanner->length)) {
        return intern_bytes(lexer->arena, names, scanner->text, scanner->length);
    }
    Text name = {.arena = lexer->arena};
    literal_unescape(scanner->text, scanner->text + scanner->length, 1, &name);
    return intern_bytes(lexer->arena, names, text_string(&name), name.length);
}

static void add_token(Lexer *lexer) {
    const Scanner *scanner = &lexer->scanner;
    Token token = {
        .kind = scanner->kind,
        .pack = lexer->pack,
        .offset = (uint32_t)(scanner->text - lexer->stream->text),
        .length = scanner->length,
        .file = lexer->file,
        .line = scanner->line + lexer->line_shift,
    };
    if (token.kind == TOKEN_IDENTIFIER) {
        token.name = intern_word(lexer);
        token.kind = token.name < COUNT_OF(keywords) ? keywords[token.name].kind : token.kind;
    }
    if (token.kind != TOKEN_NOISE) {
        vec_push(lexer->arena, &lexer->stream->tokens, token);
    }
}

static bool acts_as_keyword(TokenKind kind, TokenKind before, TokenKind after) {
    if (before == TOKEN_DOT || before == TOKEN_ARROW) {
        return false;
    }
    if (kind == TOKEN_THREAD_LOCAL || kind == TOKEN_INLINE) {
        return token_is_word(after) || before == TOKEN_ASM;
    }
    return after == TOKEN_OPEN_PAREN || (kind == TOKEN_ASM && token_is_word(after));
}

static void settle_contextual_keywords(TokenStream *stream) {
    for (uint32_t i = 1; i + 1 < stream->tokens.count; i++) {
        Token *token = &stream->tokens.items[i];
        if (token->kind > TOKEN_IDENTIFIER && keywords[token->name].is_contextual &&
            !acts_as_keyword(token->kind, token[-1].kind, token[1].kind)) {
            token->kind = TOKEN_IDENTIFIER;
        }
    }
}

bool lex(Arena *arena, const char *path, FileContents text, TokenStream *stream) {
    *stream = (TokenStream){.text = text.data, .size = text.size};
    Lexer lexer = {
        .arena = arena, .stream = stream, .scanner = scanner_start(text.data, text.size)};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        intern_string(arena, &stream->names, keywords[i].text);
    }
    vec_push(arena, &stream->files, (MarkedFile){.name = path});
    vec_push(arena, &stream->tokens, (Token){.kind = TOKEN_END});
    scanner_advance(&lexer.scanner);
    while (lexer.scanner.kind != TOKEN_END) {
        if (stream->tokens.count > MOST_TOKENS || text.size >= UINT32_MAX) {
            return false;
        }
        if (lexer.scanner.kind == TOKEN_HASH && lexer.scanner.starts_line) {
            read_directive(&lexer);
        } else {
            add_token(&lexer);
            scanner_advance(&lexer.scanner);
        }
    }
    vec_push(arena, &stream->tokens, (Token){.kind = TOKEN_END, .offset = (uint32_t)text.size});
    settle_contextual_keywords(stream);
    return true;
}
