#include "vscode/server/portraits.h"

#include <string.h>

#include "base/utf8.h"

enum {
    MOST_LISTED = 10
};

// In a code span nothing is markup, so only a backquote or a line break could end it.
static const char *code(Arena *arena, const char *text) {
    char *span = arena_printf(arena, "`%s`", text);
    for (char *next = span + 1; next[1]; next++) {
        if (*next == '`' || *next == '\n') {
            *next = '\'';
        }
    }
    return span;
}

static const char *list(Arena *arena, StringVec items) {
    if (items.count <= MOST_LISTED) {
        return strings_join(arena, &items, ", ");
    }
    uint32_t more = items.count - MOST_LISTED;
    items.count = MOST_LISTED;
    return arena_printf(arena, "%s and %u more", strings_join(arena, &items, ", "), more);
}

static void add_guard(Text *text, const Variable *variable) {
    Arena *arena = text->arena;
    const char *guard = code(arena, variable->guard);
    uint32_t missing = variable->lines - variable->guarded_lines;
    if (!missing) {
        text_printf(text, "is guarded by %s at %s.", guard,
                    variable->lines == 1
                        ? "its one shared access"
                        : arena_printf(arena, "all %u shared accesses", variable->lines));
        return;
    }
    StringVec places = {0};
    vec_each(at, &variable->unguarded) {
        vec_push(arena, &places, code(arena, location_brief(arena, at)));
    }
    if (variable->guarded_lines * 2 >= variable->lines) {
        text_printf(text, "is guarded by %s at", guard);
    } else {
        text_printf(text, "has no one lock. %s is held at", guard);
    }
    text_printf(text, " %u of %u shared accesses, but not at %s%s.", variable->guarded_lines,
                variable->lines, list(arena, places), missing > places.count ? " and others" : "");
}

static void add_guarded(Text *text, const Variable *lock, const VariableVec *variables) {
    StringVec names = {0};
    vec_each(variable, variables) {
        if (variable->guard && variable->guarded_lines * 2 >= variable->lines &&
            variable->guard_at.line == lock->at.line &&
            location_compare(&variable->guard_at, &lock->at) == 0) {
            const char *name = code(text->arena, variable->subject);
            if (!strings_contain(&names, name)) {
                vec_push(text->arena, &names, name);
            }
        }
    }
    text_printf(text, "is a lock%s%s.", names.count ? " that guards " : "",
                list(text->arena, names));
}

static void add_standing(Text *text, const Variable *variable, const VariableVec *variables) {
    if (variable->is_lock) {
        add_guarded(text, variable, variables);
    } else if (variable->guard) {
        add_guard(text, variable);
    } else {
        text_add(text, variable->is_thread_local ? "is thread-local."
                       : !variable->is_shared ? "was not seen to be shared between running threads."
                       : variable->is_atomic  ? "is atomic at every shared access."
                       : variable->is_written ? "is shared, and no lock guards it."
                                              : "is only read while it is shared.");
    }
    if (variable->declared_guard) {
        text_printf(text, " Its annotation names %s.", code(text->arena, variable->declared_guard));
    }
}

static void add_user(Text *text, const Variable *variable, const VariableUser *user) {
    Arena *arena = text->arena;
    text_printf(text, "\n- thread %s %s", code(arena, user->thread),
                variable->is_lock ? "takes it"
                : !user->writes   ? "reads it"
                : user->reads     ? "reads and writes it"
                                  : "writes it");
    if (variable->is_shared && !variable->is_lock && !user->is_shared) {
        text_add(text, " while it is not shared");
    }
    if (user->started_at.file) {
        text_printf(text, " (started at %s)",
                    code(arena, location_brief(arena, &user->started_at)));
    }
}

static const char *describe(Arena *arena, const Variable *variable, const VariableVec *variables) {
    Text text = {.arena = arena};
    text_printf(&text, "%s ", code(arena, variable->subject));
    add_standing(&text, variable, variables);
    text_add(&text, "\n");
    for (uint32_t i = 0; i < variable->users.count && i < MOST_LISTED; i++) {
        add_user(&text, variable, &variable->users.items[i]);
    }
    if (variable->users.count > MOST_LISTED) {
        text_printf(&text, "\n- and %s",
                    counted(arena, variable->users.count - MOST_LISTED, "more thread"));
    }
    return utf8_printable(arena, text_string(&text));
}

void portraits_describe(Arena *arena, const VariableVec *variables, Outcome *outcome) {
    vec_each(variable, variables) {
        // With no thread, its functions were never reached, and so nothing is known of it.
        if (variable->users.count) {
            Portrait portrait = {variable->name, describe(arena, variable, variables),
                                 variable->is_shared + variable->lines, variable->uses,
                                 variable->annotations};
            vec_push(arena, &portrait.uses, variable->at);
            vec_push(arena, &outcome->portraits, portrait);
        }
    }
}
