// What the rules look up: who enters each context, and who else touches what an event touches.
//
// Invariant: a rule has at most one finding for each subject; further places join it as `others`.
#pragma once

#include "analyzer/checks/conflicts.h"
#include "analyzer/checks/discipline.h"
#include "analyzer/checks/sides.h"
#include "analyzer/passes/analysis.h"

typedef Vec(const Visit *) VisitVec;
typedef Vec(Point) PointVec;

// An access, in one of the cells that it may touch.
typedef struct {
    const Cell *cell;
    const AccessGroup *group;
    const Access *access;
} Contact;

typedef Vec(Contact) ContactVec;

typedef struct {
    Arena *arena; // For scratch; findings go in the report's.
    const Analysis *analysis;
    Locksets *locksets;
    Report *report;
    VisitVec *visits;  // By context.
    PointVec *callers; // By context.
    Judge judge;
    Disciplines *disciplines;
    ContactVec *contacts; // By the number of the event.
    Interner subjects;
    IndexVec findings; // For each of those, its place in the report.
} Survey;

Survey *survey_of_analysis(Arena *arena, const Analysis *analysis, Report *report);
// None if no other thread could disturb the event.
ContactVec survey_contacts(const Survey *survey, const Event *access);
// Whether the two can meet in one object if locks, atomics and handshakes are left aside.
Verdict survey_judge_unguarded(Survey *survey, const Cell *cell, const AccessGroup *left,
                               const AccessGroup *right);
bool survey_moment(const Survey *survey, const Visit *visit, const Event *event, Moment *moment);
// Those of Visits.synchronisations that are sure, and wanted.
MomentVec survey_sure_moments(const Survey *survey, bool (*is_wanted)(const Event *event));
// The locks that the context itself holds at an event, or NULL if that is never reached.
const Holdings *survey_own_locks(const Survey *survey, Point point);
// Whether the event, or a function that it calls, releases the lock and leaves it so.
bool survey_releases(const Survey *survey, Point point, const Hold *lock);
// Whether some lock is held all the way from one event of a visit to a later one.
bool survey_holds_throughout(const Survey *survey, const Visit *visit, const Event *first,
                             const Event *second);
// Copies the subject; the rest must be in the report's arena. One that is suppressed is left out.
void survey_add(Survey *survey, Finding finding);
// The same, with these sides, which end with a NULL.
void survey_report(Survey *survey, Finding finding, const Side *const sides[]);

// A hold that may be of the same lock, whether certain or not; or NULL.
const Hold *holdings_find(const Holdings *held, const Hold *lock);
// Where the inner lock is taken, outside any wrapper: all locking passes through the line in there.
Moment nesting_outside_wrappers(const Locksets *locksets, const Nesting *nesting);
// The mutex of a wait on a condition variable.
Hold mutex_of_wait(Point wait);
// "struct pool.lock", "table_lock".
const char *lock_subject(Arena *arena, const Hold *lock);
Side side_of_access(Arena *arena, const Access *access);
// The wait for the inner lock.
Side side_of_nesting(const Survey *survey, const Nesting *nesting);
// Whether the stage's thread has started `child`, and has neither joined it nor awaited anything.
bool stage_has_not_awaited(Stage stage, Handshake handshake, const Thread *child);
// Whether the visit rests on no guess, and stands for one way in.
bool visit_is_sure(const Visit *visit);
// Whether its visit is, and it is in the user's source.
bool moment_is_sure(const Moment *moment);
