#include "sarif/text/text_report.h"

#include <string.h>

#include "base/path.h"
#include "base/utf8.h"
#include "base/words.h"
#include "sarif/text/excerpt.h"

enum {
    MOST_OTHER_PLACES = 6,
    MOST_FRAMES = 10
};

typedef struct {
    Arena *arena;
    Text out;
    SourceText sources;
    const char *bold, *red, *magenta, *cyan, *green, *plain; // Empty without colour.
} Printer;

static Printer printer_for(Arena *arena, bool colour) {
    return (Printer){
        .arena = arena,
        .out.arena = arena,
        .sources.arena = arena,
        .bold = colour ? "\033[1m" : "",
        .red = colour ? "\033[1;31m" : "",
        .magenta = colour ? "\033[1;35m" : "",
        .cyan = colour ? "\033[1;36m" : "",
        .green = colour ? "\033[1;32m" : "",
        .plain = colour ? "\033[0m" : "",
    };
}

static const char *safe(const Printer *printer, const char *text) {
    return utf8_printable(printer->arena, text);
}

static const char *file_and_line(const Printer *printer, const Location *at) {
    if (!at->file) {
        return "(no source)";
    }
    const char *file = safe(printer, path_for_display(printer->arena, at->file));
    return at->line ? arena_printf(printer->arena, "%s:%u", file, at->line) : file;
}

static void add_diagnostic(Printer *printer, const Location *at, const char *level,
                           const char *message) {
    const char *colour = strcmp(level, "error") == 0     ? printer->red
                         : strcmp(level, "warning") == 0 ? printer->magenta
                                                         : printer->cyan;
    text_printf(&printer->out, "%s%s", printer->bold,
                at->file ? file_and_line(printer, at) : "heddle");
    if (at->file && at->column) {
        text_printf(&printer->out, ":%u", at->column);
    }
    text_printf(&printer->out, ":%s %s%s:%s %s\n", printer->plain, colour, level, printer->plain,
                safe(printer, message));
}

static void add_side(Printer *printer, const Side *side) {
    Arena *arena = printer->arena;
    Text *out = &printer->out;
    add_diagnostic(printer, &side->at, "note", side_describe_with_thread(arena, side));
    excerpt_add(out, &printer->sources, &side->at, printer->green, printer->plain);
    for (uint32_t i = 0; i < side->path.count; i++) {
        const Frame *frame = &side->path.items[i];
        if (i < MOST_FRAMES || i + 1 == side->path.count) {
            text_printf(out, "        %s %s at %s\n", i ? "called from" : "in",
                        safe(printer, frame->function), file_and_line(printer, &frame->at));
        } else if (i == MOST_FRAMES) {
            text_printf(out, "        ... %s\n",
                        counted(arena, side->path.count - i - 1, "more call"));
        }
    }
    if (side->spawned_at.file) {
        text_printf(out, "        thread started at %s\n",
                    file_and_line(printer, &side->spawned_at));
    }
    vec_each(lock, &side->held) {
        if (lock->taken_at.file) {
            text_printf(out, "        `%s` taken at %s\n", safe(printer, lock->name),
                        file_and_line(printer, &lock->taken_at));
        }
    }
}

static void add_other_places(Printer *printer, const Finding *finding) {
    StringVec places = {0};
    vec_each(other, &finding->others) {
        const char *place = file_and_line(printer, &other->at);
        if (places.count == MOST_OTHER_PLACES) {
            size_t left = (size_t)(finding->others.items + finding->others.count - other);
            vec_push(printer->arena, &places, arena_printf(printer->arena, "and %zu more", left));
            break;
        }
        if (!strings_contain(&places, place)) {
            vec_push(printer->arena, &places, place);
        }
    }
    if (places.count) {
        text_printf(&printer->out, "  The same cause shows at %s.\n",
                    strings_join(printer->arena, &places, ", "));
    }
}

static void add_steps(Printer *printer, const Finding *finding) {
    int thread_width = 0;
    int place_width = 0;
    vec_each(step, &finding->steps) {
        int thread = (int)strlen(step->thread);
        int place = (int)strlen(file_and_line(printer, &step->at));
        thread_width = thread > thread_width ? thread : thread_width;
        place_width = place > place_width ? place : place_width;
    }
    for (uint32_t i = 0; i < finding->steps.count; i++) {
        const Step *step = &finding->steps.items[i];
        if (step->left_out_before) {
            text_printf(&printer->out, "         ... %s\n",
                        counted(printer->arena, step->left_out_before, "other step"));
        }
        text_printf(&printer->out, "%s%7u. %-*s  %-*s  %s%s\n", step->at_fault ? printer->bold : "",
                    i + 1, thread_width, safe(printer, step->thread), place_width,
                    file_and_line(printer, &step->at), safe(printer, step->text),
                    step->at_fault ? printer->plain : "");
    }
}

static void add_finding(Printer *printer, const Finding *finding) {
    Arena *arena = printer->arena;
    add_diagnostic(printer, &finding->sides.items[0].at, finding_level(finding),
                   arena_printf(arena, "%s [%s, %s]", finding->message,
                                rule_info(finding->rule)->id, evidence_name(finding->evidence)));
    vec_each(side, &finding->sides) {
        add_side(printer, side);
    }
    add_other_places(printer, finding);
    if (finding->cause.patterns.count) {
        text_printf(&printer->out, "  %s\n", safe(printer, finding_likely_cause(arena, finding)));
    }
    for (uint32_t i = 1; i < finding->cause.patterns.count; i++) {
        text_printf(&printer->out, "  Less likely: %s.\n",
                    safe(printer, finding->cause.patterns.items[i]));
    }
    if (finding->steps.count) {
        text_add(&printer->out, "  The interleaving:\n");
        add_steps(printer, finding);
    }
    if (finding->evidence != EVIDENCE_CANDIDATE || finding->attempt != ATTEMPT_NONE) {
        text_printf(&printer->out, "  %s\n", finding_standing(finding));
    }
    if (finding->schedule) {
        text_printf(&printer->out, "  Replay:  %sheddle replay %s%s\n", printer->bold,
                    safe(printer, word_quote(arena, finding->schedule)), printer->plain);
    }
    if (finding->patch) {
        text_printf(&printer->out, "  Repair:  %s\n", safe(printer, finding->patch->title));
    }
    if (finding->picture) {
        text_printf(&printer->out, "  Picture: %s\n", safe(printer, finding->picture));
    }
    text_add_char(&printer->out, '\n');
}

const char *text_render_findings(Arena *arena, const Report *report, bool colour) {
    Printer printer = printer_for(arena, colour);
    vec_each(finding, &report->findings) {
        add_finding(&printer, finding);
    }
    return text_string(&printer.out);
}

const char *text_render_notices(Arena *arena, const Report *report, bool colour) {
    Printer printer = printer_for(arena, colour);
    vec_each(notice, &report->notices) {
        add_diagnostic(&printer, &notice->at, notice->level == NOTICE_NOTE ? "note" : "warning",
                       notice->message);
    }
    return text_string(&printer.out);
}

const char *text_render_steps(Arena *arena, const Finding *finding) {
    Printer printer = printer_for(arena, false);
    add_steps(&printer, finding);
    return text_string(&printer.out);
}
