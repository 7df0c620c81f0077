#include "jobs/report_merge.h"

#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/memo.h"
#include "base/text.h"
#include "core/causes.h"

typedef struct {
    Report *report;
    Memo by_key;        // Of a subject, a fingerprint or a line: the findings that have it.
    IndexVec last_runs; // For each finding, the last run that gave it or merged into it.
    uint32_t run;
    Interner notices;
} Merger;

typedef Vec(uint64_t) KeyVec;

// Two findings of one cause have at least one of these in common.
static KeyVec keys_of(Arena *arena, const Finding *finding) {
    KeyVec keys = {0};
    vec_push(arena, &keys, hash_string(finding->subject, 0));
    vec_push(arena, &keys, finding_fingerprint(finding));
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        const Side *side = finding_place(finding, i);
        vec_push(arena, &keys, location_line_key(&side->at));
        for (uint32_t j = 0; side->action == ACTION_ACQUIRE && j < side->path.count; j++) {
            vec_push(arena, &keys, location_line_key(&side->path.items[j].at));
        }
    }
    return keys;
}

// Engines name one cause in different ways, and then its lines tell. One engine does not.
static bool has_same_lines(Finding *known, Finding *finding) {
    bool may_differ =
        known->evidence != EVIDENCE_CANDIDATE || finding->evidence != EVIDENCE_CANDIDATE;
    return may_differ && rule_is_static(finding->rule) &&
           (causes_find(&(FindingVec){known, 1}, finding) ||
            causes_find(&(FindingVec){finding, 1}, known));
}

// Two files may each have a static variable of one name, so a cause also needs a file in common.
static Finding *find_cause(Merger *merger, Finding *finding, const KeyVec *keys, bool by_lines) {
    vec_each(key, keys) {
        const IndexVec *found = memo_find(&merger->by_key, finding->rule, *key);
        for (uint32_t i = 0; found && i < found->count; i++) {
            Finding *known = &merger->report->findings.items[found->items[i]];
            uint32_t *last_run = &merger->last_runs.items[found->items[i]];
            if (*last_run != merger->run &&
                (by_lines ? has_same_lines(known, finding)
                          : findings_share_subject(known, finding)) &&
                findings_share_file(known, finding)) {
                *last_run = merger->run;
                return known;
            }
        }
    }
    return NULL;
}

static void absorb(Arena *arena, Finding *known, Finding finding) {
    const Finding *named = known->fingerprint && !finding.fingerprint ? &finding : known;
    known->fingerprint = finding.fingerprint = named->fingerprint;
    known->subject = finding.subject = named->subject;
    if (known->evidence == finding.evidence && finding.attempt > known->attempt) {
        known->attempt = finding.attempt;
    }
    causes_add(arena, &(FindingVec){known, 1}, &finding);
}

static void add_finding(Merger *merger, const Finding *finding, const KeyVec *keys) {
    Report *report = merger->report;
    vec_each(key, keys) {
        void **slot = memo_slot(report->arena, &merger->by_key, finding->rule, *key);
        IndexVec *found = *slot = *slot ? *slot : arena_new(report->arena, IndexVec);
        vec_push(report->arena, found, report->findings.count);
    }
    vec_push(report->arena, &report->findings, *finding);
    vec_push(report->arena, &merger->last_runs, merger->run);
}

static void merge_findings(Merger *merger, const FindingVec *findings) {
    Arena *arena = merger->report->arena;
    bool *is_merged = arena_array(arena, bool, findings->count);
    for (int by_lines = 0; by_lines < 2; by_lines++) {
        for (uint32_t i = 0; i < findings->count; i++) {
            Finding *finding = &findings->items[i];
            KeyVec keys = keys_of(arena, finding);
            Finding *known = is_merged[i] || merger->run == 1
                                 ? NULL
                                 : find_cause(merger, finding, &keys, by_lines);
            if (known) {
                absorb(arena, known, *finding);
                is_merged[i] = true;
            } else if (by_lines && !is_merged[i]) {
                add_finding(merger, finding, &keys);
            }
        }
    }
}

static uint64_t hash_graph(const Graph *graph) {
    uint64_t hash = hash_string(graph->title, 0);
    vec_each(node, &graph->nodes) {
        hash = hash_string(node->label, hash_combine(hash, location_line_key(&node->at)));
    }
    vec_each(edge, &graph->edges) {
        hash = hash_string(edge->label ? edge->label : "",
                           hash_combine(hash, pair_key(edge->from, edge->to)));
    }
    return hash;
}

static bool has_graph_named(const Report *report, const char *name) {
    vec_each(graph, &report->graphs) {
        if (same_string(graph->name, name)) {
            return true;
        }
    }
    return false;
}

static void merge_graph(Merger *merger, Graph graph) {
    Report *report = merger->report;
    const char *name = graph.name;
    if (memo_add(report->arena, &merger->by_key, hash_string(name, hash_graph(&graph)))) {
        for (unsigned number = 2; has_graph_named(report, graph.name); number++) {
            graph.name = arena_printf(report->arena, "%s-%u", name, number);
        }
        vec_push(report->arena, &report->graphs, graph);
    }
}

static void merge_run(Merger *merger, const Report *run) {
    Report *report = merger->report;
    merger->run++;
    merge_findings(merger, &run->findings);
    uint32_t earlier = merger->notices.count;
    vec_each(notice, &run->notices) {
        const char *key =
            arena_printf(report->arena, "%d %s:%u %s", notice->level,
                         notice->at.file ? notice->at.file : "", notice->at.line, notice->message);
        if (intern_string(report->arena, &merger->notices, key) >= earlier) {
            vec_push(report->arena, &report->notices, *notice);
        }
    }
    vec_each(statistic, &run->statistics) {
        report_count(report, statistic->name, statistic->value);
    }
    vec_each(graph, &run->graphs) {
        merge_graph(merger, *graph);
    }
}

void report_merge(Report *report, const ReadLogVec *logs) {
    Merger merger = {report};
    bool is_alone = logs->count == 1 && logs->items[0].runs.count == 1;
    vec_each(log, logs) {
        vec_each(run, &log->runs) {
            merge_run(&merger, run);
            // One run's proof says nothing of what the others looked at.
            if (is_alone) {
                report->verdict = run->verdict;
            } else if (run->verdict) {
                report_notice(report, NOTICE_NOTE, NULL, "%s: %s", log->path, run->verdict);
            }
            if (!is_alone && !report_has_statistic(run, "logs")) {
                report_count(report, "logs", 1);
            }
        }
    }
}
