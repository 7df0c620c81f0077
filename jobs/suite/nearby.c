#include "jobs/suite/nearby.h"

#include <string.h>

#include "base/hash.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/text.h"
#include "core/causes.h"

enum {
    DEFAULT_RUNS = 2000,
    LEAST_SECONDS = 20,
};

// A subject such as "struct ring.dropped" ends in the name that the source has.
static bool is_renamed(Arena *arena, const Schedule *schedule, const char *file) {
    const char *name = schedule->subject;
    for (const char *next = name; next && *next; next++) {
        name = strchr(" .>", *next) ? next + 1 : name;
    }
    FileContents source;
    Error unread;
    return !name || (file_read(arena, file, &source, &unread) && !strstr(source.data, name));
}

bool is_fault_of(Arena *arena, const Schedule *schedule, const Finding *finding) {
    if (finding->rule != schedule->rule || same_string(finding->subject, schedule->subject)) {
        return finding->rule == schedule->rule;
    }
    vec_each(place, &schedule->places) {
        if (place->at.file && !finding_touches_line(finding, &place->at) &&
            !(finding_has_side_in(finding, place->function) &&
              is_renamed(arena, schedule, place->at.file))) {
            return false;
        }
    }
    return true;
}

// New schedules are named for their fault, as the old one may be, so they get a folder apart.
static const char *folder_for(Arena *arena, const char *path, const char *out_dir) {
    uint64_t hash = hash_string(path_for_display(arena, path_resolve(arena, path)), 0);
    return path_join(arena, out_dir, arena_printf(arena, "nearby/%06x", (unsigned)(hash >> 40)));
}

static ExploreJob job_around(Arena *arena, const char *path, const Schedule *schedule,
                             const NearbyOptions *options) {
    ExploreJob job = {options->verify,
                      {.from = path},
                      options->runs ? options->runs : DEFAULT_RUNS,
                      .is_time_a_budget = true,
                      .proof_dir = folder_for(arena, path, options->verify.run.out_dir)};
    job.verify.draws = false;
    job.verify.request.checks_liveness = rule_is_temporal(schedule->rule);
    if (job.verify.run.timeout < LEAST_SECONDS) {
        job.verify.run.timeout = LEAST_SECONDS;
    }
    vec_each(choice, &schedule->choices) {
        job.verify.request.fails_allocations |= choice->kind == CHOOSES_ALLOCATION;
    }
    return job;
}

static void take_findings(const Schedule *schedule, const Report *report, Nearby *nearby) {
    vec_each(finding, &report->findings) {
        bool is_same = is_fault_of(report->arena, schedule, finding);
        if (finding->evidence != EVIDENCE_CONFIRMED) {
            nearby->gap =
                is_same ? "the search saw the fault, but could not replay it" : nearby->gap;
        } else if (is_same) {
            nearby->same = nearby->same ? nearby->same : finding;
        } else {
            causes_add(report->arena, &nearby->others, finding);
        }
    }
}

static void search(Arena *arena, const Schedule *schedule, const ExploreJob *job, const char *where,
                   Nearby *nearby) {
    Report report = {arena};
    Error error;
    bool done = job_explore(NULL, job, &report, &error);
    interrupt_deliver();
    if (!done) {
        nearby->gap = arena_strdup(arena, error.message);
        return;
    }
    take_findings(schedule, &report, nearby);
    nearby->gap = nearby->gap ? nearby->gap : report_first_skip(&report);
    nearby->extent = arena_printf(arena, "%s%s%s: %s", nearby->extent,
                                  nearby->extent[0] ? "\n" : "", where, report.verdict);
}

Nearby nearby_search(Arena *arena, const char *path, const Schedule *schedule,
                     const NearbyOptions *options) {
    Nearby nearby = {.extent = ""};
    if (schedule->rule == RULE_LTL) {
        nearby.gap = "only `heddle verify --ltl` can search for another breach of a formula";
        return nearby;
    }
    ExploreJob job = job_around(arena, path, schedule, options);
    if (!rule_is_temporal(schedule->rule)) {
        search(arena, schedule, &job, "Around the schedule", &nearby);
    }
    // An edit may have moved the decisive moment to before the schedule's suspect access.
    if (!nearby.same) {
        job.request = (ExploreRequest){"portfolio", .from = path, .has_at = true};
        search(arena, schedule, &job, "From the start", &nearby);
    }
    if (schedule->target.network.cache_path) {
        nearby.extent =
            arena_printf(arena, "%s\nThe peers' answers came from the saved cache.", nearby.extent);
    }
    return nearby;
}
