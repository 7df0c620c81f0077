// The parts of the language server that work on text alone.
#include "tests/support/support.h"
#include "vscode/server/declarations.h"
#include "vscode/server/framing.h"
#include "vscode/server/line_map.h"

static SourceFile file_of(const char *text) {
    return source_file_of(test_arena(), (FileContents){text, strlen(text)});
}

Test(editor, messages_come_whole_however_the_stream_is_cut) {
    unsigned seed = 1;
    for (int round = 0; round < 50; round++) {
        Text stream = {test_arena()};
        StringVec bodies = {0};
        for (int i = 0; i < 20; i++) {
            const char *body = arena_printf(test_arena(), "{\"a\":\"Content-Length: 3\\r\\n%*d\"}",
                                            rand_r(&seed) % 3000, i);
            vec_push(test_arena(), &bodies, body);
            text_printf(&stream, "%sContent-Length: %zu\r\n%s\r\n%s", i % 3 ? "" : "junk: 1\r\n",
                        strlen(body), i % 2 ? "Content-Type: any\r\n" : "", body);
        }
        Framing framing = {{test_arena()}};
        uint32_t count = 0;
        for (size_t sent = 0; sent < stream.length;) {
            size_t size = 1 + (size_t)rand_r(&seed) % (round % 2 ? 9 : 5000);
            size = size < stream.length - sent ? size : stream.length - sent;
            framing_add(&framing, stream.data + sent, size);
            sent += size;
            for (FileContents body; framing_next(&framing, &body); count++) {
                cr_assert(same_string(arena_strndup(test_arena(), body.data, body.size),
                                      bodies.items[count]));
            }
        }
        cr_assert_eq(count, bodies.count);
    }
}

Test(editor, lines_are_followed_through_edits) {
    static const char *const rows[][3] = {
        {"a\n}\nb\n}\nc", "x\na\n}\ny\nb\n}\nz\nc", "2 3 5 6 8"},
        {"a\nb\nc\nd", "a\nB\nc\nD", "1 ~2 3 ~4"},
        {"a\nb\nc\nd", "c\nd\na\nb", "3 4 1 2"},
        {"a\nb\nc\nd", "a\nd", "1 ~2 ~2 2"},
        {"a\nb", "", "~1 ~1"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SourceFile before = file_of(rows[i][0]);
        SourceFile after = file_of(rows[i][1]);
        const MappedLine *map = line_map(test_arena(), &before, &after);
        Text seen = {test_arena()};
        for (uint32_t line = 0; line < before.line_starts.count; line++) {
            text_printf(&seen, "%s%s%u", line ? " " : "", map[line].is_same ? "" : "~",
                        map[line].line);
        }
        cr_expect_str_eq(seen.data, rows[i][2]);
    }
}

// In these rows, `$` is the declared name and `@` the wanted place.
static void expect_places(const char *const *rows, size_t count,
                          const char *(*find)(const char *, const char *)) {
    for (size_t i = 0; i < count; i++) {
        size_t wanted = strcspn(rows[i], "@");
        const char *text =
            arena_printf(test_arena(), "%.*s%s", (int)wanted, rows[i], rows[i] + wanted + 1);
        cr_expect_eq(find(text, strchr(text, '$')), text + wanted, "%s", rows[i]);
    }
}

static const char *find_declarator_end(const char *text, const char *name) {
    (void)text;
    return declarator_end(name);
}

Test(editor, a_guard_goes_after_the_whole_declarator) {
    static const char *const rows[] = {"int $@;", "int $[f(1, 2)]@ = {1};", "int $ : 3@, b;",
                                       "void (*$)(int, int)@ /* ; */ ;",
                                       "char *$@ // ,\n = \";\";"};
    expect_places(rows, COUNT_OF(rows), find_declarator_end);
}

Test(editor, a_requirement_goes_before_the_whole_definition) {
    static const char *const rows[] = {
        "@int $(void) {}", "int a;\n/* b; */\n@static char *\n$(void) {}",
        "#define A \\\n    b\n@int $(void) {}", "LIST(a)\n@int $(void) {}",
        "int f(void) { return '}'; } @int $(void) {}"};
    expect_places(rows, COUNT_OF(rows), definition_start);
}

Test(editor, an_include_goes_where_no_condition_governs_it) {
    static const char *const rows[] = {
        "@int $;",
        "/* a */\n@int $;",
        "#pragma once\n@int $;",
        "#include <a.h>\n@#ifdef B\n#include <b.h>\n#endif\nint $;\n#include <c.h>\n",
        "#ifndef A_H\n#define A_H\n@int $;\n#endif\n",
        "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n#include <a.h> /* b\n c */\n@int $;"};
    expect_places(rows, COUNT_OF(rows), include_place);
}
