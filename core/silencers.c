#include "core/silencers.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"

struct Silenced {
    Rule rule;
    Location lines[2];
    const char *subject; // One helper may touch many variables.
};

#define RULE_BIT(rule) (1U << (rule))

// A module has no name in a finding, and heddle has no rule for the last three.
static const struct {
    const char *name;
    uint32_t rules;
} types[] = {
    {"race", RULE_BIT(RULE_DATA_RACE) | RULE_BIT(RULE_USE_AFTER_FREE)},
    {"race_top", RULE_BIT(RULE_DATA_RACE) | RULE_BIT(RULE_USE_AFTER_FREE)},
    {"deadlock", RULE_BIT(RULE_DEADLOCK)},
    {"mutex", RULE_BIT(RULE_LOCK_MISUSE)},
    {"thread"},
    {"signal"},
    {"called_from_lib"},
};

static size_t type_index(const char *name) {
    size_t index = 0;
    while (index < COUNT_OF(types) && !same_string(name, types[index].name)) {
        index++;
    }
    return index;
}

// A pattern matches anywhere in a name, unless `^` or `$` ties it down. Only `*` is a wildcard.
static const char *as_glob(Arena *arena, const char *pattern) {
    Text glob = {.arena = arena};
    text_add(&glob, *pattern == '^' ? "" : "*");
    for (pattern += *pattern == '^'; *pattern && *pattern != '$'; pattern++) {
        text_add(&glob, *pattern == '*' ? "" : "\\");
        text_add_char(&glob, *pattern);
    }
    text_add(&glob, *pattern ? "" : "*");
    return text_string(&glob);
}

bool silencers_load(Arena *arena, const char *path, Silencers *silencers, Error *error) {
    FileContents file;
    if (!file_read(arena, path, &file, error)) {
        return false;
    }
    if (memchr(file.data, '\0', file.size)) {
        return fail(error, "%s: not a file of suppressions, which is text", path);
    }
    char *rest = arena_strdup(arena, utf8_skip_mark(file.data));
    for (unsigned number = 1; rest; number++) {
        char *pattern = trim_spaces(strsep(&rest, "\n"));
        if (!*pattern || *pattern == '#') {
            continue;
        }
        const char *type = trim_spaces(strsep(&pattern, ":"));
        pattern = pattern ? trim_spaces(pattern) : NULL;
        if (!pattern || !*pattern || type_index(type) == COUNT_OF(types)) {
            return fail(error,
                        "%s:%u: a suppression is TYPE:PATTERN, where TYPE is race, race_top, "
                        "deadlock, mutex, thread, signal or called_from_lib",
                        path, number);
        }
        vec_push(arena, &silencers->items, (Silencer){type, as_glob(arena, pattern)});
        // A frame has only the last part of a name of C++.
        const char *last = strrchr(arena_strndup(arena, pattern, strcspn(pattern, "($")), ':');
        if (last && (isalpha((unsigned char)last[1]) || last[1] == '_')) {
            vec_push(arena, &silencers->items,
                     (Silencer){type, as_glob(arena, arena_printf(arena, "^%s$", last + 1))});
        }
    }
    return true;
}

const char *silencers_default_path(Arena *arena) {
    static const char key[] = "suppressions=";
    static const char separators[] = " ,:\t\n\r";
    const char *options = getenv("TSAN_OPTIONS");
    const char *path = NULL;
    for (const char *at = options; at && (at = strstr(at, key)); at += strlen(key)) {
        const char *value = at + strlen(key);
        bool is_quoted = *value == '"' || *value == '\'';
        if (at == options || strchr(separators, at[-1])) {
            path = arena_strndup(
                arena, value + is_quoted,
                strcspn(value + is_quoted, is_quoted ? (char[]){*value, 0} : separators));
        }
    }
    return path && *path ? path : NULL;
}

static bool matches(const Silencer *silencer, const char *name) {
    return name && fnmatch(silencer->pattern, name, 0) == 0;
}

static bool matches_side(const Silencer *silencer, const Side *side) {
    bool is_top_only = same_string(silencer->type, "race_top");
    for (uint32_t i = 0; i < side->path.count && (!i || !is_top_only); i++) {
        const Frame *frame = &side->path.items[i];
        if (matches(silencer, frame->function) || matches(silencer, frame->at.file)) {
            return true;
        }
    }
    return matches(silencer, side->at.file);
}

static bool matches_finding(Arena *arena, const Silencer *silencer, const Finding *finding) {
    if (!(types[type_index(silencer->type)].rules & RULE_BIT(finding->rule))) {
        return false;
    }
    vec_each(side, &finding->sides) {
        if (matches_side(silencer, side)) {
            return true;
        }
    }
    bool names_variable = finding->subject && !strchr(finding->subject, ' ');
    return names_variable && matches(silencer, arena_strndup(arena, finding->subject,
                                                             strcspn(finding->subject, ".")));
}

static bool is_at(const struct Silenced *silenced, const struct Silenced *other) {
    const Location *own = silenced->lines;
    return silenced->rule == other->rule && same_string(silenced->subject, other->subject) &&
           ((location_same_line(own, other->lines) &&
             location_same_line(own + 1, other->lines + 1)) ||
            (location_same_line(own, other->lines + 1) &&
             location_same_line(own + 1, other->lines)));
}

bool silencers_hide(Arena *arena, Silencers *silencers, const Finding *finding) {
    if (!silencers->items.count || !finding->sides.count) {
        return false;
    }
    struct Silenced place = {finding->rule,
                             {finding->sides.items[0].at, vec_last(&finding->sides).at},
                             finding->subject};
    vec_each(hidden, &silencers->hidden) {
        if (is_at(hidden, &place)) {
            return true;
        }
    }
    vec_each(silencer, &silencers->items) {
        if (matches_finding(arena, silencer, finding)) {
            for (int i = 0; i < 2; i++) {
                place.lines[i].file =
                    place.lines[i].file ? arena_strdup(arena, place.lines[i].file) : NULL;
            }
            place.subject = place.subject ? arena_strdup(arena, place.subject) : NULL;
            vec_push(arena, &silencers->hidden, place);
            return true;
        }
    }
    return false;
}
