// What the runs so far have taught about the program. It changes only between rounds of runs, which
// keeps a search the same whatever the number of workers.
#pragma once

#include "mc/explore/aims.h"
#include "mc/explore/profile.h"

typedef enum {
    LESSON_UNORDERED, // Two accesses that no synchronisation orders.
    LESSON_FINE,      // A try, signal or cancellation, which can tell when others do anything.
    LESSON_EXIT_HANDLERS,
    LESSON_MUST_END,
    // The rest are sightings of a fault.
    LESSON_RACE,
    LESSON_MISUSE,
    LESSON_FAULT,
    LESSON_CYCLE,
} LessonKind;

typedef struct {
    LessonKind kind;
    uint64_t key;        // Equal in runs that teach the same.
    uint32_t first, end; // It is about entries `first` and `end` - 1.
} Lesson;

typedef Vec(Lesson) LessonVec;

typedef struct {
    Atlas atlas;
    IntMap learnt; // By key.
    SiteKeyVec points;
    IntMap point_set;
    bool is_fine, has_exit_handlers, must_end;
    bool has_ended;       // Some run has.
    bool lacks_points;    // There were too many for the board.
    unsigned version;     // Changes when the decisions of a run do.
    uint32_t longest_run; // In turns.
    Profile profile;
    Aims aims;
} Knowledge;

LessonVec lessons_list(Arena *arena, const Knowledge *knowledge, const Journal *journal);
// Only those that are sightings of a race, a misuse or a fault.
LessonVec lessons_sighted(Arena *arena, const Journal *journal);

static inline bool lesson_is_sighting(const Lesson *lesson) {
    return lesson->kind >= LESSON_RACE;
}

// Takes in a lesson that is no sighting.
void knowledge_learn(Knowledge *knowledge, const Journal *journal, const Lesson *lesson);
void knowledge_add_point(Knowledge *knowledge, SiteKey site);
// Takes in where the run's threads met, for later runs to aim at.
void knowledge_study(Knowledge *knowledge, const Journal *journal);
void knowledge_post_points(const Knowledge *knowledge, Board *board);
