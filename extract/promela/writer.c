#include "extract/promela/writer.h"

#include <string.h>

#include "base/bits.h"

enum {
    LONGEST_RUN = 40,    // SPIN limits the size of a d_step.
    MOST_D_STEPS = 1700, // And their number, to 2,048. The rest are for runs that need one.
    LONGEST_COMMENT = 70,
};

// NOLINTBEGIN(bugprone-macro-parentheses): `text` is a name being declared.
#define FORMAT_INTO(text, writer, format)                                  \
    va_list arguments;                                                     \
    va_start(arguments, format);                                           \
    const char *text = arena_vprintf(arena_of(writer), format, arguments); \
    va_end(arguments)
// NOLINTEND(bugprone-macro-parentheses)

const char *comment_text(Arena *arena, const char *text, size_t length) {
    Text safe = {.arena = arena};
    for (size_t i = 0; i < length; i++) {
        bool is_plain = text[i] >= ' ' && text[i] <= '~' && text[i] != '\\';
        bool pairs_up = i > 0 && ((text[i] == '/' && text[i - 1] == '*') ||
                                  (text[i] == '*' && text[i - 1] == '/') ||
                                  (text[i] == '?' && text[i - 1] == '?'));
        text_add(&safe, pairs_up ? " " : "");
        text_add_char(&safe, is_plain ? text[i] : ' ');
    }
    return text_string(&safe);
}

static const char *line_comment(Writer *writer, const Location *at) {
    Arena *arena = arena_of(writer);
    Text text = {.arena = arena};
    text_add(&text, location_brief(arena, at));
    SourceLine line;
    if (at->file && source_line(&writer->output->sources, at->file, at->line, &line)) {
        uint32_t column = 0;
        uint32_t end = 0;
        source_line_extent(&line, &column, &end);
        text_add(&text, "  ");
        text_add_bytes(&text, line.start + column - 1,
                       end - column < LONGEST_COMMENT ? end - column : LONGEST_COMMENT);
    }
    return arena_printf(arena, "/* %s */", comment_text(arena, text.data, text.length));
}

void move_to_site(Writer *writer, uint32_t site) {
    const Location *at = &plan_of(writer)->model->sites.items[site].at;
    writer->site = site;
    if (at->file && !location_same_line(at, &writer->commented)) {
        writer->commented = *at;
        writer->comment = line_comment(writer, at);
    }
}

static void add_comment(Writer *writer, Text *text, const char *indent) {
    if (writer->comment) {
        text_printf(text, "%s%s\n", indent, writer->comment);
        writer->comment = NULL;
    }
}

const char *add_segment(Writer *writer, const char *statements) {
    Output *output = writer->output;
    const char *name = worded(writer, "segment_%u", output->segments.count + 1);
    vec_push(arena_of(writer), &output->segments, name);
    text_printf(&output->code, "static void %s(void) {\n%s}\n\n", name, statements);
    return name;
}

static void end_segment(Writer *writer) {
    if (writer->segment.length) {
        text_printf(&writer->run, "            in_c(%s);\n",
                    add_segment(writer, text_string(&writer->segment)));
        writer->segment = (Text){.arena = arena_of(writer)};
        writer->run_count++;
        writer->is_run_simple = false;
    }
}

static void end_run(Writer *writer) {
    end_segment(writer);
    Output *output = writer->output;
    bool is_simple = writer->run_count == 1 && writer->is_run_simple;
    bool is_loose = writer->run_count && !is_simple && !writer->needs_d_step &&
                    output->d_step_count >= MOST_D_STEPS;
    output->has_loose_statements |= is_loose;
    if (is_simple || is_loose) {
        for (const char *line = text_string(&writer->run); *line; line = strchr(line, '\n') + 1) {
            text_add_bytes(&writer->text, line + 4, strcspn(line, "\n") - 3);
        }
    } else if (writer->run_count) {
        output->d_step_count++;
        text_printf(&writer->text, "        %sd_step {\n%s        }\n",
                    writer->is_at_label ? "skip; " : "", text_string(&writer->run));
    }
    writer->is_at_label &= !writer->run_count;
    writer->run = (Text){.arena = arena_of(writer)};
    writer->run_count = 0;
    writer->needs_d_step = false;
}

void say(Writer *writer, const char *format, ...) {
    FORMAT_INTO(statement, writer, format);
    end_segment(writer);
    if (writer->run_count >= LONGEST_RUN && !writer->dense.body) {
        end_run(writer);
    }
    add_comment(writer, &writer->run, "            ");
    text_printf(&writer->run, "            %s;\n", statement);
    size_t name = strcspn(statement, " (");
    writer->is_run_simple = starts_with(statement + name, " = ") && !strchr(statement, ';');
    writer->run_count++;
}

void say_alone(Writer *writer, const char *format, ...) {
    FORMAT_INTO(statement, writer, format);
    if (writer->dense.body) {
        say(writer, "%s", statement);
        return;
    }
    end_run(writer);
    add_comment(writer, &writer->text, "        ");
    text_printf(&writer->text, "        %s;\n", statement);
    writer->is_at_label = false;
}

void say_in_c(Writer *writer, const char *format, ...) {
    FORMAT_INTO(statement, writer, format);
    Text *code = writer->process ? &writer->segment : &writer->text;
    if (writer->comment && writer->process) {
        text_printf(&writer->run, "            %s\n", writer->comment);
    }
    add_comment(writer, code, "    ");
    text_printf(code, "    %s;\n", statement);
}

void say_label(Writer *writer, const char *label) {
    if (writer->dense.body) {
        end_segment(writer);
        text_printf(&writer->run, "        %s: skip;\n", label);
        return;
    }
    end_run(writer);
    text_printf(&writer->text, "%s    %s:\n", writer->is_at_label ? "        skip;\n" : "", label);
    writer->is_at_label = true;
}

void say_jump_if(Writer *writer, const char *condition, const char *label) {
    say_alone(writer, "if :: %s -> goto %s :: else fi", condition, label);
}

const char *new_label(Writer *writer, const char *prefix) {
    return worded(writer, "%s_%u", prefix, ++writer->label_count);
}

void say_fail(Writer *writer, const char *fault) {
    if (writer->process) {
        say(writer, "fail(%s, %u)", fault, writer->site);
        say_alone(writer, "goto stopped");
    } else {
        say_in_c(writer, "model_fail(%s, %u)", fault, writer->site);
    }
}

void say_number(Writer *writer, Destination destination, const char *number) {
    const char *name = destination.promela;
    if (destination.is_wide) {
        say(writer, "%s.low = %s; %s.high = %s.low >> 31", name, number, name, name);
    } else {
        say(writer, "%s = %s", name, number);
    }
}

void say_assignment(Writer *writer, Destination destination, Value value) {
    const Scope *scope = &writer->scope;
    if (destination.promela && promela_can_compute(scope, value) &&
        (!destination.is_wide || value.type->is_signed || type_size(value.type) != 4)) {
        say_number(writer, destination, promela_value(scope, value));
    } else {
        say_in_c(writer, "%s = %s", destination.c, c_value(scope, value));
    }
}

static Destination result_destination(const Writer *writer) {
    return cell_destination(&writer->scope, temp_cell(&writer->scope, writer->instruction->result));
}

void say_result(Writer *writer, const char *number) {
    if (!is_result_needed(routine_of(writer), writer->instruction)) {
        return;
    }
    if (writer->process) {
        say_number(writer, result_destination(writer), number);
    } else {
        say_in_c(writer, "%s = %s", result_destination(writer).c, number);
    }
}

void say_result_in_c(Writer *writer, const char *expression) {
    if (is_result_needed(routine_of(writer), writer->instruction)) {
        say_in_c(writer, "%s = %s", result_destination(writer).c, expression);
    } else {
        say_in_c(writer, "%s", expression);
    }
}

void say_clear(Writer *writer, const Cell *cell) {
    if (cell->length && writer->process) {
        say(writer, "clear_array(%s, %u)", cell->name, cell->length);
    } else if (cell->length) {
        say_in_c(writer, "memset(%s, 0, sizeof %s)", cell->name, cell->name);
    } else if (writer->process) {
        say(writer, cell->is_wide ? "clear_wide(%s)" : "%s = 0", cell->name);
    } else {
        say_in_c(writer, "%s = 0", cell->name);
    }
}

void clear_dead_cells(Writer *writer, const uint64_t *live) {
    const Cells *cells = writer->scope.cells;
    const char *comment = writer->comment;
    writer->comment = NULL;
    for (uint32_t i = 0; writer->dirty && i < cells->cells.count; i++) {
        if (bits_has(writer->dirty, i) && !(live && bits_has(live, i))) {
            say_clear(writer, &cells->cells.items[i]);
            bits_remove(writer->dirty, i);
        }
    }
    writer->comment = comment;
}

void say_boundary(Writer *writer, Boundary boundary) {
    const Location *at = &plan_of(writer)->model->sites.items[writer->site].at;
    const char *past = boundary.unless ? new_label(writer, "past") : NULL;
    writer->comment = NULL;
    if (past) {
        say_jump_if(writer, boundary.unless, past);
    }
    if (plan_of(writer)->model->checks_cycles) {
        say_alone(writer, "maybe_watch()");
    }
    say(writer, "%s", boundary.await);
    end_run(writer);
    text_printf(&writer->text, "    }\n    atomic { %s\n", line_comment(writer, at));
    say(writer, "may_resume%s%s -> resume()", boundary.guard ? " && " : "",
        boundary.guard ? boundary.guard : "");
    if (past) {
        say_label(writer, past);
    }
}

void say_turn(Writer *writer, const char *awaited, const char *unless) {
    say_boundary(writer, (Boundary){worded(writer, "await(%s, 0, %u)", awaited, writer->site),
                                    .unless = unless});
}
