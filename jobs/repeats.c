#include "jobs/repeats.h"

#include "base/text.h"

ReportMark repeats_mark(const Report *report) {
    return (ReportMark){report->findings.count, report->graphs.count, report->notices.count};
}

// The subject alone does not tell, since two programs may each have a variable of one name.
static Finding *find_earlier(const Report *report, ReportMark mark, const Finding *finding) {
    for (uint32_t i = 0; i < mark.findings; i++) {
        Finding *earlier = &report->findings.items[i];
        bool is_same =
            earlier->rule == finding->rule && same_string(earlier->subject, finding->subject);
        for (uint32_t j = 0; is_same && j < finding->sides.count; j++) {
            is_same = finding_touches_line(earlier, &finding->sides.items[j].at);
        }
        if (is_same) {
            return earlier;
        }
    }
    return NULL;
}

static void number_graph(Report *report, ReportMark mark, Graph *graph) {
    uint32_t number = 1;
    for (uint32_t i = 0; i < mark.graphs; i++) {
        number += starts_with(report->graphs.items[i].name, graph->name);
    }
    if (number > 1) {
        graph->name = arena_printf(report->arena, "%s-%u", graph->name, number);
    }
}

void repeats_merge(Report *report, ReportMark mark, const char *program) {
    uint32_t kept = mark.findings;
    for (uint32_t i = mark.findings; i < report->findings.count; i++) {
        Finding finding = report->findings.items[i];
        Finding *earlier = find_earlier(report, mark, &finding);
        if (!earlier) {
            report->findings.items[kept++] = finding;
        } else if (finding.confidence > earlier->confidence) {
            *earlier = finding;
        }
    }
    report->findings.count = kept;
    for (uint32_t i = mark.graphs; i < report->graphs.count; i++) {
        number_graph(report, mark, &report->graphs.items[i]);
    }
    for (uint32_t i = mark.notices; program && i < report->notices.count; i++) {
        Notice *notice = &report->notices.items[i];
        if (!notice->at.file) {
            notice->message = arena_printf(report->arena, "%s (in %s)", notice->message, program);
        }
    }
}
