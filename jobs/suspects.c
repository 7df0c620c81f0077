#include "jobs/suspects.h"

#include "analyzer/checks/rules.h"
#include "analyzer/passes/analysis.h"
#include "base/pool.h"

typedef struct {
    Report candidates;
    const Program *program;
    const Config *config;
} Suspicion;

static void analyse(void *context, size_t index) {
    (void)index;
    Suspicion *suspicion = context;
    Arena *scratch = arena_create();
    const Analysis *analysis = analysis_run(scratch, suspicion->program, suspicion->config, NULL);
    check_all_rules(survey_of_analysis(scratch, analysis, &suspicion->candidates));
    arena_destroy(scratch);
}

LocationVec suspects_of_races(Arena *arena, const Program *program, const Config *config) {
    Suspicion suspicion = {{arena}, program, config};
    pool_run(1, 1, analyse, &suspicion); // For the pool's large stack.
    LocationVec suspects = {0};
    vec_each(finding, &suspicion.candidates.findings) {
        if (finding->rule != RULE_DATA_RACE || finding->confidence == CONFIDENCE_LOW) {
            continue;
        }
        for (uint32_t i = 0; i < finding_place_count(finding); i++) {
            vec_push(arena, &suspects, finding_place(finding, i)->at);
        }
    }
    return suspects;
}
