// Leads: suspicions that no planned steps have proved, and that steered runs are to follow up.
#pragma once

#include "base/map.h"
#include "core/report.h"
#include "core/schedule.h"

typedef enum {
    LEAD_WEAK,   // Only a detector's alarm, a guess at harm, or a static candidate.
    LEAD_STRONG, // It is predicted, or both static analysis and a detector suspect it.
} LeadStrength;

typedef struct {
    Finding sketch; // Enough to tell whether its cause has been proved.
    PostVec posts;
    LeadStrength strength;
    unsigned tries;
} Lead;

typedef struct {
    Vec(Lead) items;
    Interner keys;
} Leads;

// Merges it with one that has the same posts. All that it points to must outlive the report.
void leads_add(Report *report, Leads *leads, Lead lead);
// How many have not been tried at all, and are not proved.
uint32_t leads_count_fresh(Report *report, const Leads *leads);
// Makes each prediction doubtful that steering has tried in vain.
void leads_doubt_failures(Report *report, const Leads *leads);
// The posts for the next steered run, whose holds may take about `seconds`; none if no lead is
// left. `*expects_freed` says whether the run should look for the use of freed memory.
PostVec leads_choose_posts(Arena *arena, Report *report, Leads *leads, double seconds,
                           bool *expects_freed);
