#include <inttypes.h>

#include "analyzer/passes/outline.h"

enum {
    DEEPEST_PRINTED_TERM = 8
};

typedef struct {
    const Program *program;
    const Function *function;
    FILE *out;
} Printer;

static const char *named(const char *name) {
    return name ? name : "(unnamed)";
}

static void print_leaf(const Printer *printer, const Term *term) {
    static const char *const names[] = {
        [TERM_OPAQUE] = "opaque",   [TERM_UNSET] = "unset",   [TERM_ALLOCATION] = "new",
        [TERM_HANDLE] = "thread",   [TERM_RESULT] = "result", [TERM_PHI] = "phi",
        [TERM_LOAD] = "load",       [TERM_FIELD] = "field",   [TERM_ELEMENT] = "element",
        [TERM_OPERATION] = "value",
    };
    FILE *out = printer->out;
    switch (term->kind) {
    case TERM_CONSTANT:
        fprintf(out, "%" PRId64, term->number);
        break;
    case TERM_PARAMETER:
        fprintf(out, "parameter%" PRId64, term->number);
        break;
    case TERM_GLOBAL:
        fprintf(out, "&%s", named(printer->program->globals.items[term->number].name));
        break;
    case TERM_LOCAL:
        fprintf(out, "&%s", named(printer->function->locals.items[term->number].name));
        break;
    case TERM_FUNCTION:
        fputs(printer->program->functions.items[term->number].name, out);
        break;
    case TERM_LIBRARY_OBJECT:
        fprintf(out, "&(%s)", term->library_object->name);
        break;
    default:
        fprintf(out, "%s%u", names[term->kind], term->index);
    }
}

static void print_term(const Printer *printer, const Term *term, int depth) {
    FILE *out = printer->out;
    if (!term->left || term->kind == TERM_OPERATION || depth == 0) {
        print_leaf(printer, term);
        return;
    }
    fputs(term->kind == TERM_LOAD ? "*(" : "", out);
    print_term(printer, term->left, depth - 1);
    if (term->kind == TERM_LOAD) {
        fputc(')', out);
    } else if (term->kind == TERM_ELEMENT) {
        fputc('[', out);
        print_term(printer, term->right, depth - 1);
        fputc(']', out);
    } else if (term->field) {
        fprintf(out, ".%s", named(term->field->name));
    } else {
        fprintf(out, "%+" PRId64, term->number);
    }
}

static void print_event(const Printer *printer, const Event *event) {
    static const char *const names[] = {
        [EVENT_READ] = "read",       [EVENT_WRITE] = "write",       [EVENT_FREE] = "free",
        [EVENT_COPY] = "copy",       [EVENT_ALLOCATE] = "allocate", [EVENT_CALL] = "call",
        [EVENT_SPAWN] = "spawn",     [EVENT_JOIN] = "join",         [EVENT_ACQUIRE] = "acquire",
        [EVENT_RELEASE] = "release", [EVENT_AWAIT] = "await",       [EVENT_NOTIFY] = "notify",
        [EVENT_ASSUME] = "assume",   [EVENT_SET_UP] = "set up",     [EVENT_USE] = "use",
        [EVENT_CLOSE] = "close",     [EVENT_END] = "end",
    };
    fprintf(printer->out, "  line %u: %s%s%s ", event->source ? event->source->at.line : 0,
            event->is_guess ? "guessed " : "", event->is_atomic ? "atomic " : "",
            names[event->kind]);
    const Term *subject = event->address ? event->address : event->value;
    if (subject || event->result) {
        print_term(printer, subject ? subject : event->result, DEEPEST_PRINTED_TERM);
    }
    vec_each(argument, &event->arguments) {
        fputs(", ", printer->out);
        print_term(printer, *argument, DEEPEST_PRINTED_TERM);
    }
    if (event->value && (event->kind == EVENT_WRITE || event->kind == EVENT_COPY)) {
        fputs(" = ", printer->out);
        print_term(printer, event->value, DEEPEST_PRINTED_TERM);
    }
    fputc('\n', printer->out);
}

void outlines_dump(const Outlines *outlines, FILE *out) {
    for (uint32_t i = 0; i < outlines->count; i++) {
        const Outline *outline = outlines->items[i];
        if (outline) {
            Printer printer = {outlines->program, outline->function, out};
            fprintf(out, "%s%s\n", outline->function->name,
                    outline->never_returns ? " (never returns)" : "");
            vec_each(event, &outline->events) {
                print_event(&printer, *event);
            }
        }
    }
}
