// All that a job has to say: its findings, and what it did not or could not do.
#pragma once

#include "core/finding.h"
#include "core/graph.h"
#include "core/schedule_test.h"
#include "core/silencers.h"
#include "core/suppressions.h"

typedef enum {
    NOTICE_NOTE,    // A stated bound, or other plain information.
    NOTICE_WARNING, // Something was abstracted or left undecided.
    NOTICE_SKIPPED, // Part of the job was not done, so silence about it proves nothing.
} NoticeLevel;

typedef struct {
    NoticeLevel level;
    Location at; // May be unknown.
    const char *message;
} Notice;

typedef Vec(Notice) NoticeVec;

typedef struct {
    const char *name; // As in SARIF's `properties.stats`.
    uint64_t value;
} Statistic;

typedef struct {
    Arena *arena; // Owns the lists, and outlives all that they point to.
    FindingVec findings;
    NoticeVec notices;
    Vec(Statistic) statistics;
    Suppressions suppressions;
    Silencers silencers;
    GraphVec graphs;       // Those that belong to no one finding.
    const char *verdict;   // What a search of all schedules came to, or NULL.
    const char *root;      // What paths are written relative to; NULL for the repository around us.
    ScheduleTestVec tests; // Of a regression suite.
} Report;

// The statistics that say what the list of findings lacks.
#define STATISTIC_DOUBTFUL "doubtfulLeftOut"
#define STATISTIC_TRIMMED "resultsLeftOut"
#define STATISTIC_FILTERED "filteredOut"
#define STATISTIC_KNOWN "baselineKnown"
#define STATISTIC_GONE "baselineGone"

// Says nothing if the same has been said before. `at` may be NULL.
void report_notice(Report *report, NoticeLevel level, const Location *at, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void report_count(Report *report, const char *statistic, uint64_t amount);
uint64_t report_statistic(const Report *report, const char *statistic);
bool report_has_statistic(const Report *report, const char *statistic);
// The message of the first NOTICE_SKIPPED, or NULL.
const char *report_first_skip(const Report *report);
// Whether nothing was skipped.
bool report_is_complete(const Report *report);
// Whether a suppression file hides the finding, or a comment any side of it. The comment then
// counts as used.
bool report_suppresses(Report *report, const Finding *finding);
// Drops the findings that are so hidden.
void report_drop_suppressed(Report *report);
// Warns of the file's comments that are ill-formed, or that hid nothing of a static rule.
void report_idle_suppressions(Report *report, const char *file);
