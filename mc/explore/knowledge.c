#include "mc/explore/knowledge.h"

#include "mc/explore/cycles.h"
#include "mc/explore/races.h"

static void add_lesson(Arena *arena, LessonVec *lessons, LessonKind kind, uint64_t detail,
                       uint32_t first, uint32_t end) {
    uint64_t key = key_mix(detail, kind + 1);
    if (!lessons->count || vec_last(lessons).key != key) {
        vec_push(arena, lessons, (Lesson){kind, key, first, end});
    }
}

LessonVec lessons_sighted(Arena *arena, const Journal *journal) {
    LessonVec lessons = {0};
    journal_each(entry, journal) {
        uint32_t index = (uint32_t)(entry - journal->entries);
        if (entry->type == ENTRY_RACE) {
            add_lesson(arena, &lessons, LESSON_RACE, key_of_sites(entry->site, entry->other_site),
                       index, index + 1);
        } else if (entry->type == ENTRY_MISUSE) {
            add_lesson(arena, &lessons, LESSON_MISUSE, entry->site, index, index + 1);
        }
    }
    if (journal->result.ending == ENDING_FAULT) {
        add_lesson(arena, &lessons, LESSON_FAULT, journal->result.signature, 0,
                   journal->result.entry_count);
    }
    return lessons;
}

static bool needs_fine_points(const Entry *entry) {
    return entry->kind == EVENT_KILL || entry->kind == EVENT_CANCEL ||
           (entry->flags & FLAG_MAY_FAIL &&
            (wire_is_acquire(entry->kind) || entry->kind == EVENT_JOIN));
}

static void list_habits(Arena *arena, const Journal *journal, LessonVec *lessons) {
    bool is_fine = false;
    bool has_exit_handlers = false;
    uint32_t exiting = NONE;
    journal_each(entry, journal) {
        if (entry->type == ENTRY_OPERATION) {
            is_fine |= needs_fine_points(entry);
            has_exit_handlers |= entry->thread == exiting;
            exiting = entry->kind == EVENT_EXIT ? entry->thread : exiting;
        }
    }
    if (is_fine) {
        add_lesson(arena, lessons, LESSON_FINE, 0, 0, 0);
    }
    if (has_exit_handlers) {
        add_lesson(arena, lessons, LESSON_EXIT_HANDLERS, 0, 0, 0);
    }
    if (journal->result.has_exited && journal->result.status == 0) {
        add_lesson(arena, lessons, LESSON_MUST_END, 0, 0, 0);
    }
}

LessonVec lessons_list(Arena *arena, const Knowledge *knowledge, const Journal *journal) {
    LessonVec lessons = lessons_sighted(arena, journal);
    list_habits(arena, journal, &lessons);
    UnorderedVec pairs = races_find(arena, journal);
    vec_each(pair, &pairs) {
        add_lesson(
            arena, &lessons, LESSON_UNORDERED,
            key_of_sites(journal->entries[pair->earlier].site, journal->entries[pair->later].site),
            pair->earlier, pair->later + 1);
    }
    Cycle cycle;
    if (journal->orders.hashes_states && cycle_find(arena, journal, knowledge->has_ended, &cycle)) {
        add_lesson(arena, &lessons, LESSON_CYCLE, cycle.signature, cycle.first, cycle.last + 1);
    }
    return lessons;
}

void knowledge_add_point(Knowledge *knowledge, SiteKey site) {
    if (!site || int_map_get(&knowledge->point_set, site, NULL)) {
        return;
    }
    if (knowledge->points.count == BOARD_POINTS / 2) {
        knowledge->lacks_points = true;
        return;
    }
    int_map_put(knowledge->atlas.arena, &knowledge->point_set, site, 0);
    vec_push(knowledge->atlas.arena, &knowledge->points, site);
    knowledge->version++;
}

static void learn_unordered(Knowledge *knowledge, const Entry *earlier, const Entry *later) {
    if (wire_is_access(earlier->kind)) {
        knowledge_add_point(knowledge, earlier->site);
    }
    if (wire_is_access(later->kind)) {
        knowledge_add_point(knowledge, later->site);
    }
    if (wire_touches_memory(earlier->kind) && wire_touches_memory(later->kind)) {
        aims_add_race(&knowledge->aims, knowledge->atlas.arena, earlier->site, later->site);
    }
}

void knowledge_learn(Knowledge *knowledge, const Journal *journal, const Lesson *lesson) {
    if (lesson->kind == LESSON_UNORDERED) {
        learn_unordered(knowledge, &journal->entries[lesson->first],
                        &journal->entries[lesson->end - 1]);
        return;
    }
    knowledge->is_fine |= lesson->kind == LESSON_FINE;
    knowledge->has_exit_handlers |= lesson->kind == LESSON_EXIT_HANDLERS;
    knowledge->must_end |= lesson->kind == LESSON_MUST_END;
    knowledge->version++;
}

void knowledge_study(Knowledge *knowledge, const Journal *journal) {
    profile_learn(&knowledge->profile, &knowledge->atlas, &knowledge->point_set, journal);
    aims_learn(&knowledge->aims, &knowledge->atlas, journal);
}

void knowledge_post_points(const Knowledge *knowledge, Board *board) {
    vec_each(site, &knowledge->points) {
        *board_point_slot(board, *site) = *site;
    }
}
