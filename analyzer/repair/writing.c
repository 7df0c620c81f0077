// Edits that keep to the file's indentation and line ends.
#include <string.h>

#include "analyzer/repair/proposer.h"

static uint32_t line_start(const Sketch *sketch, uint32_t offset) {
    const char *newline = memrchr(sketch->text.data, '\n', offset);
    return newline ? (uint32_t)(newline + 1 - sketch->text.data) : 0;
}

static void locate(const Sketch *sketch, uint32_t offset, uint32_t *line, uint32_t *column) {
    *line = 1;
    for (uint32_t i = 0; i < offset; i++) {
        *line += sketch->text.data[i] == '\n';
    }
    bool has_mark = *line == 1 && offset >= 3 && starts_with(sketch->text.data, "\xef\xbb\xbf");
    *column = offset - line_start(sketch, offset) + 1 - (has_mark ? 3 : 0);
}

Location shape_location(const Shape *shape) {
    Location at = {shape->sketch->path};
    locate(shape->sketch, shape->start, &at.line, &at.column);
    return at;
}

static const char *line_end_of(const Sketch *sketch) {
    const char *newline = strchr(sketch->text.data, '\n');
    return newline && newline > sketch->text.data && newline[-1] == '\r' ? "\r\n" : "\n";
}

static const char *indent_of(const Shape *shape) {
    const char *line = shape->sketch->text.data + line_start(shape->sketch, shape->start);
    return arena_strndup(shape->sketch->arena, line, strspn(line, " \t"));
}

static bool begins_line(const Shape *shape) {
    return line_start(shape->sketch, shape->start) + strlen(indent_of(shape)) == shape->start;
}

// The start of the next line, if only a comment follows on this one; else 0.
static uint32_t next_line_after(const Shape *shape) {
    const char *data = shape->sketch->text.data;
    const char *rest = data + shape->end + strspn(data + shape->end, " \t\r");
    const char *newline = strchr(rest, '\n');
    const char *closing = starts_with(rest, "/*") ? strstr(rest, "*/") : NULL;
    rest = closing ? closing + 2 + strspn(closing + 2, " \t\r") : rest;
    return newline && rest <= newline && (rest == newline || starts_with(rest, "//"))
               ? (uint32_t)(newline + 1 - data)
               : 0;
}

void edit_range(EditVec *edits, const Sketch *sketch, uint32_t start, uint32_t end,
                const char *text) {
    Edit edit = {{sketch->path}, start, end, text};
    locate(sketch, start, &edit.at.line, &edit.at.column);
    locate(sketch, end, &edit.at.end_line, &edit.at.end_column);
    vec_push(sketch->arena, edits, edit);
}

void edit_replace(EditVec *edits, const Shape *shape, const char *text) {
    edit_range(edits, shape->sketch, shape->start, shape->end, text);
}

// A comment after it stays.
void edit_remove(EditVec *edits, const Shape *statement) {
    const Sketch *sketch = statement->sketch;
    uint32_t end = statement->end + (uint32_t)strspn(sketch->text.data + statement->end, " \t\r");
    bool is_alone = begins_line(statement) && sketch->text.data[end] == '\n';
    edit_range(edits, sketch, is_alone ? line_start(sketch, statement->start) : statement->start,
               is_alone ? end + 1 : end - (sketch->text.data[end - 1] == '\r'), "");
}

static const char *level_at(const Shape *statement) {
    const Shape *body = shape_field(function_around(statement), "body");
    return body && body->children.count ? indent_of(body->children.items[0]) : "    ";
}

// As whole lines at the statement's depth, or else in a row between `lead` and `tail`.
static const char *laid_out(const Shape *statement, const char *lines, bool is_whole,
                            const char *lead, const char *tail) {
    Text text = {.arena = statement->sketch->arena};
    text_add(&text, is_whole ? indent_of(statement) : lead);
    for (const char *next = lines; *next; next++) {
        if (*next == '\n') {
            text_add(&text, is_whole ? line_end_of(statement->sketch) : " ");
            text_add(&text, is_whole ? indent_of(statement) : "");
        } else if (*next == '\t' && next > lines && next[-1] == '\n') {
            text_add(&text, is_whole ? level_at(statement) : "");
        } else if (*next != '\r') {
            text_add_char(&text, *next);
        }
    }
    text_add(&text, is_whole ? line_end_of(statement->sketch) : tail);
    return text_string(&text);
}

static void insert(EditVec *edits, const Sketch *sketch, uint32_t offset, const char *text) {
    edit_range(edits, sketch, offset, offset, text);
}

void edit_indent(EditVec *edits, const Shape *statement) {
    if (begins_line(statement)) {
        insert(edits, statement->sketch, statement->start, level_at(statement));
    }
}

static void open_brace(EditVec *edits, const Shape *statement) {
    const Shape *head = statement->parent;
    const Sketch *sketch = statement->sketch;
    const char *data = sketch->text.data;
    uint32_t offset = statement->start;
    while (offset > head->start && strchr(" \t\r\n", data[offset - 1])) {
        offset--;
    }
    const char *line = data + line_start(sketch, offset);
    bool ends_in_comment = memmem(line, (size_t)(data + offset - line), "//", 2);
    const Shape *condition = shape_field(head, "condition");
    if (!ends_in_comment) {
        insert(edits, sketch, offset, " {");
    } else if (shape_is(condition, "parenthesized_expression") && condition->end <= offset) {
        insert(edits, sketch, condition->end, " {");
    } else {
        insert(edits, sketch, line_start(sketch, statement->start),
               laid_out(head, "{", true, "", ""));
    }
}

void edit_surround(EditVec *edits, Span span, const char *before, const char *after) {
    const Sketch *sketch = span.first->sketch;
    bool needs_braces = !is_in_block(span.first);
    bool begins = begins_line(span.first);
    uint32_t next_line = begins_line(span.last) ? next_line_after(span.last) : 0;
    uint32_t end = next_line ? next_line : span.last->end;
    if (needs_braces) {
        open_brace(edits, span.first);
    }
    if (before) {
        insert(edits, sketch, begins ? line_start(sketch, span.first->start) : span.first->start,
               laid_out(span.first, before, begins, "", " "));
    }
    if (after) {
        insert(edits, sketch, end, laid_out(span.last, after, next_line, " ", ""));
    }
    if (needs_braces) {
        insert(edits, sketch, end, laid_out(span.first->parent, "}", next_line, " ", ""));
    }
}

// Its later lines lose the statement's own depth.
static const char *without_indent(const Shape *statement, uint32_t end) {
    const char *data = statement->sketch->text.data;
    const char *indent = indent_of(statement);
    Text text = {.arena = statement->sketch->arena};
    for (uint32_t i = statement->start; i < end; i++) {
        text_add_char(&text, data[i]);
        i += data[i] == '\n' && starts_with(data + i + 1, indent) ? (uint32_t)strlen(indent) : 0;
    }
    return text_string(&text);
}

void edit_move(EditVec *edits, const Shape *statement, Span span, int direction) {
    const Sketch *sketch = statement->sketch;
    const Shape *near = direction < 0 ? span.first : span.last;
    uint32_t next_line = begins_line(statement) ? next_line_after(statement) : 0;
    bool is_whole = next_line && begins_line(near) && (direction < 0 || next_line_after(near));
    const char *text = without_indent(statement, is_whole ? next_line - 1 : statement->end);
    edit_surround(edits, span, direction < 0 ? text : NULL, direction < 0 ? NULL : text);
    if (is_whole) {
        edit_range(edits, sketch, line_start(sketch, statement->start), next_line, "");
    } else {
        edit_remove(edits, statement);
    }
}

// `head` begins the declaration that `right` then has.
static bool split_between(EditVec *edits, const Shape *left, const Shape *right, const char *head) {
    const Sketch *sketch = left->sketch;
    bool is_whole = begins_line(left->parent);
    edit_range(edits, sketch, left->end, right->start,
               arena_printf(sketch->arena, ";%s%s%s", is_whole ? line_end_of(sketch) : " ",
                            is_whole ? indent_of(left->parent) : "", head));
    return left->end + strspn(sketch->text.data + left->end, ", \t\r\n") == right->start;
}

bool edit_qualify(EditVec *edits, const Shape *declarator, const char *qualifier) {
    const Sketch *sketch = declarator->sketch;
    const Shape *whole = declarator->parent;
    const Shape *type = shape_field(whole, "type");
    const Shape *first = shape_field(whole, "declarator");
    const char *data = sketch->text.data;
    const char *storage =
        arena_strndup(sketch->arena, data + whole->start, type->start - whole->start);
    const char *rest = arena_strndup(sketch->arena, data + type->start, first->start - type->start);
    bool is_done = true;
    if (declarator == first) {
        insert(edits, sketch, type->start, qualifier);
    }
    for (uint32_t i = 1; i < whole->children.count; i++) {
        const Shape *left = whole->children.items[i - 1];
        const Shape *right = whole->children.items[i];
        if (same_string(left->field, "declarator") && same_string(right->field, "declarator") &&
            (left == declarator || right == declarator)) {
            is_done &= !shape_field(type, "body") &&
                       is_in_block(whole) == shape_is(whole, "declaration") &&
                       split_between(edits, left, right,
                                     arena_printf(sketch->arena, "%s%s%s", storage,
                                                  right == declarator ? qualifier : "", rest));
        }
    }
    return is_done;
}

static bool needs_lock(const Shape *value) {
    ShapeVec names = shape_find(value, "identifier");
    vec_each(name, &names) {
        const char *text = shape_text(*name);
        const Shape *local = local_named(value, text);
        const char *address = arena_printf(value->sketch->arena, "&%s", text);
        if (local ? starts_with(shape_text(local->parent), "static") ||
                        strstr(shape_text(function_around(value)), address)
                  : strpbrk(text, "abcdefghijklmnopqrstuvwxyz") ||
                        global_named(value->sketch, text)) {
            return true;
        }
    }
    return shape_find(value,
                      "call_expression field_expression subscript_expression pointer_expression")
        .count;
}

static const char *declare_result(const Shape *function, const char *name) {
    Text text = {.arena = function->sketch->arena};
    vec_each(child, &function->children) {
        if (shape_is(*child, "type_qualifier") || same_string((*child)->field, "type")) {
            text_printf(&text, "%s ", shape_text(*child));
        }
    }
    for (const Shape *part = shape_field(function, "declarator");
         shape_is(part, "pointer_declarator"); part = shape_field(part, "declarator")) {
        text_add(&text, "*");
    }
    text_add(&text, name);
    return text_string(&text);
}

const char *unused_name(const Shape *scope, const char *wanted) {
    const char *name = wanted;
    for (unsigned number = 2; strstr(shape_text(scope), name); number++) {
        name = arena_printf(scope->sketch->arena, "%s%u", wanted, number);
    }
    return name;
}

const char *edit_keep_result(EditVec *edits, const Shape *jump) {
    const Shape *value = jump->children.items[0];
    const char *name = unused_name(function_around(jump), "result");
    edit_replace(edits, value, name);
    bool is_list = shape_is(value, "comma_expression");
    return arena_printf(jump->sketch->arena, "%s = %s%s%s;",
                        declare_result(function_around(jump), name), is_list ? "(" : "",
                        shape_text(value), is_list ? ")" : "");
}

void edit_release_before(EditVec *edits, const Shape *jump, const char *first,
                         const char *release) {
    Arena *arena = jump->sketch->arena;
    const Shape *value =
        shape_is(jump, "return_statement") && jump->children.count ? jump->children.items[0] : NULL;
    const char *lines = release;
    if (value && needs_lock(value)) {
        lines = arena_printf(arena, "%s\n%s", edit_keep_result(edits, jump), release);
    }
    edit_surround(edits, (Span){jump, jump},
                  first ? arena_printf(arena, "%s\n%s", first, lines) : lines, NULL);
}

void edit_guard(EditVec *edits, Span span, LockText lock) {
    ShapeVec exits = span_exits(span);
    if (shape_is(span.first, JUMPS)) {
        edit_release_before(edits, span.first, lock.acquire, lock.release);
        return;
    }
    // An exit's closing brace may go where the last release does, and must come first.
    vec_each(exit, &exits) {
        edit_release_before(edits, *exit, NULL, lock.release);
    }
    edit_surround(edits, span, lock.acquire, shape_is(span.last, JUMPS) ? NULL : lock.release);
}

void edit_guard_test(EditVec *edits, const Shape *loop, LockText lock) {
    const Shape *body = shape_field(loop, "body");
    if (!body->children.count && strchr(shape_text(body), '/')) { // Its comment stays.
        insert(edits, body->sketch, body->start + 1,
               arena_printf(body->sketch->arena, " %s %s", lock.release, lock.acquire));
    } else if (!body->children.count) {
        Arena *arena = loop->sketch->arena;
        bool is_whole = begins_line(loop);
        const char *block =
            laid_out(loop, arena_printf(arena, "{\n\t%s\n\t%s\n}", lock.release, lock.acquire),
                     is_whole, "", "");
        block = strchr(block, '{');
        edit_replace(edits, body,
                     arena_strndup(arena, block, (size_t)(strrchr(block, '}') + 1 - block)));
    } else if (shape_is(body, "compound_statement")) {
        edit_surround(edits, (Span){body->children.items[0], vec_last(&body->children)},
                      lock.release, lock.acquire);
    } else {
        edit_surround(edits, (Span){body, body}, lock.release, lock.acquire);
    }
    edit_surround(edits, (Span){loop, loop}, lock.acquire, lock.release);
}

static LockText text_of_mutex(Arena *arena, const char *name) {
    return (LockText){arena_printf(arena, "pthread_mutex_lock(&%s);", name),
                      arena_printf(arena, "pthread_mutex_unlock(&%s);", name)};
}

LockText edit_share_mutex(EditVec *edits, const ShapeVec *declarators, const char *subject) {
    Arena *arena = declarators->items[0]->sketch->arena;
    const char *name = arena_printf(arena, "%s_lock", subject);
    vec_each(declarator, declarators) {
        const Shape *whole = (*declarator)->parent;
        bool is_extern = starts_with(shape_text(whole), "extern");
        edit_surround(edits, (Span){whole, whole},
                      strstr(whole->sketch->text.data, "pthread") ? NULL : "#include <pthread.h>",
                      arena_printf(arena, "%spthread_mutex_t %s%s;", is_extern ? "extern " : "",
                                   name, is_extern ? "" : " = PTHREAD_MUTEX_INITIALIZER"));
    }
    return text_of_mutex(arena, name);
}

LockText edit_add_mutex(EditVec *edits, const Shape *function, const char *subject) {
    const Sketch *sketch = function->sketch;
    Arena *arena = sketch->arena;
    const char *name = unused_name(sketch->root, arena_printf(arena, "%s_lock", subject));
    const char *end = line_end_of(sketch);
    const Shape *above = NULL;
    vec_each(other, &function->parent->children) {
        above = (*other)->end <= function->start && !(*other)->field ? *other : above;
    }
    // It goes above the function's comment.
    uint32_t offset = !above                                      ? 0
                      : sketch->text.data[above->end - 1] == '\n' ? line_start(sketch, above->end)
                      : sketch->text.data[above->end] == ';'
                          ? next_line_after(&(Shape){.end = above->end + 1, .sketch = sketch})
                          : next_line_after(above);
    offset = offset ? offset : function->start;
    bool is_spaced = strchr("\r\n", sketch->text.data[offset]);
    insert(edits, sketch, offset,
           arena_printf(arena, "%s%s%sstatic pthread_mutex_t %s = PTHREAD_MUTEX_INITIALIZER;%s",
                        is_spaced ? end : "",
                        strstr(sketch->text.data, "pthread") ? "" : "#include <pthread.h>",
                        strstr(sketch->text.data, "pthread") ? "" : end, name, end));
    return text_of_mutex(arena, name);
}
