// SARIF logs: merged and rendered as by `heddle report`, and taken as their own baseline.
#include "jobs/baseline.h"
#include "jobs/report.h"
#include "tests/fuzz/fuzz.h"

void fuzz_sarif(Arena *arena, FileContents input) {
    const char *path = fuzz_file("input.sarif", input);
    StringVec paths = {0};
    vec_push(arena, &paths, path);
    Report report = {arena};
    Error error;
    if (!job_report(&paths, &report, &error)) {
        return;
    }
    fuzz_render(&report);
    const Baseline *baseline = baseline_load(arena, path, &error);
    if (baseline) {
        baseline_filter(baseline, &report, &(SourceText){.arena = arena});
    }
}
