#include "mc/explore/lookout.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_VALUES = 4
};

typedef struct Watched {
    const char *thread, *spelling;
    Location at;
    bool writes;
    uint64_t runs, last_run;
    int64_t values[MOST_VALUES];
    uint32_t value_count; // One more than fit, if there are others.
} Watched;

// "dropped" is the name of `ring->dropped`, and of `struct ring.dropped`.
static bool is_called(const char *known, const char *name) {
    if (!known || !ends_with(known, name)) {
        return false;
    }
    size_t before = strlen(known) - strlen(name);
    return !before || strchr(".> ", known[before - 1]);
}

static bool has_name(const Named *named, const char *name) {
    return is_called(named->spelling, name) || is_called(named->subject, name);
}

bool lookout_watches(Lookout *lookout, const Namer *namer, Arena *arena, const Journal *journal,
                     uint32_t index) {
    const Entry *entry = &journal->entries[index];
    uint64_t key = key_mix(entry->site, entry->object);
    uint32_t is_watched = false;
    if (!lookout->variables.count || !entry_touches_memory(entry) ||
        int_map_get(&lookout->is_watched, key, &is_watched)) {
        return is_watched;
    }
    Named named = name_event(namer, &namer->trace->events.items[index]);
    vec_each(name, &lookout->variables) {
        is_watched |= has_name(&named, *name);
    }
    int_map_put(arena, &lookout->is_watched, key, is_watched);
    return is_watched;
}

static void note_value(Watched *row, const Entry *entry) {
    int64_t value = entry->size == sizeof(int32_t) ? (int32_t)entry->value : (int64_t)entry->value;
    for (uint32_t i = 0; i < row->value_count && i < MOST_VALUES; i++) {
        if (row->values[i] == value) {
            return;
        }
    }
    uint32_t place = row->value_count;
    for (; place < MOST_VALUES && place && row->values[place - 1] > value; place--) {
        row->values[place] = row->values[place - 1];
    }
    if (place < MOST_VALUES) {
        row->values[place] = value;
    }
    row->value_count += row->value_count <= MOST_VALUES;
}

void lookout_take(Lookout *lookout, const Namer *namer, Knowledge *knowledge,
                  const Journal *journal) {
    Arena *arena = knowledge->atlas.arena;
    Namer lasting = *namer;
    lasting.arena = arena;
    lookout->runs++;
    // On a thread's own stack, what no other touches is likely the compiler's copy of the variable.
    IntMap shared = {0};
    journal_each(entry, journal) {
        if (entry_touches_memory(entry) && !(entry->marks & MARK_OWN_STACK)) {
            int_map_put(namer->arena, &shared, entry->object, 0);
        }
    }
    for (uint32_t i = 0; i < journal->result.entry_count; i++) {
        const Entry *entry = &journal->entries[i];
        if (entry->marks & MARK_PLANNED || !int_map_get(&shared, entry->object, NULL) ||
            !lookout_watches(lookout, namer, arena, journal, i)) {
            continue;
        }
        const Event *event = &namer->trace->events.items[i];
        const char *key = arena_printf(namer->arena, "%s %u %u", name_thread(namer, entry->thread),
                                       event->site, entry->kind);
        uint32_t place = intern_string(arena, &lookout->keys, key);
        if (place == lookout->rows.count) {
            Named named = name_event(&lasting, event);
            vec_push(arena, &lookout->rows,
                     (Watched){name_thread(&lasting, entry->thread),
                               named.spelling ? named.spelling : named.subject, named.at,
                               wire_writes(entry->kind)});
            knowledge_add_point(knowledge, wire_is_access(entry->kind) ? entry->site : 0);
        }
        Watched *row = &lookout->rows.items[place];
        row->runs += row->last_run != lookout->runs;
        row->last_run = lookout->runs;
        if (!(event->flags & FLAG_NO_VALUE)) {
            note_value(row, entry);
        }
    }
}

static int compare_rows(const void *left_item, const void *right_item) {
    const Watched *left = left_item;
    const Watched *right = right_item;
    int order = strverscmp(left->thread, right->thread);
    order = order ? order : location_compare(&left->at, &right->at);
    return order ? order : COMPARE(left->writes, right->writes);
}

static const char *list_values(Arena *arena, const Watched *row) {
    Text text = {.arena = arena};
    for (uint32_t i = 0; i < row->value_count && i < MOST_VALUES; i++) {
        text_add(&text, i ? " or " : row->writes ? ", which was " : ", which is ");
        text_printf(&text, row->values[i] > UINT32_MAX ? "%#" PRIx64 : "%" PRId64, row->values[i]);
    }
    text_add(&text, row->value_count > MOST_VALUES ? " or something else" : "");
    return text_string(&text);
}

void lookout_report(const Lookout *lookout, Report *report) {
    Vec(Watched) rows = {0};
    vec_append(report->arena, &rows, &lookout->rows);
    vec_sort(&rows, compare_rows);
    vec_each(row, &rows) {
        report_notice(report, NOTICE_NOTE, &row->at, "%s %s `%s`%s, in %" PRIu64 " of %s",
                      row->thread, row->writes ? "writes" : "reads", row->spelling,
                      list_values(report->arena, row), row->runs,
                      counted(report->arena, lookout->runs, "schedule"));
    }
    if (lookout->variables.count && !rows.count) {
        report_notice(report, NOTICE_WARNING, NULL, "no run touched `%s` once it had threads",
                      strings_join(report->arena, &lookout->variables, "` or `"));
    }
}
