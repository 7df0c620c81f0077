#include "tests/faults/subjects.h"

#include "base/vec.h"

#define SARIF " -j1 --sarif out.sarif"
#define PROVED "[deadlock, confirmed]"

const Subject subjects[] = {
    {"check", "check deadlock.c" SARIF, 1, "[deadlock, candidate]"},
    {"confirm", "confirm deadlock.c" SARIF, 1, PROVED},
    {"record", "record deadlock.c -j1 -o out.trace", 0, "next: heddle witness", OUTPUT_TRACE},
    {"forking", "record forks.c -j1 -o out.trace", 0, "next: heddle witness", OUTPUT_TRACE},
    {"witness", "witness given.trace" SARIF, 1, PROVED},
    {"replay", "replay given/schedules/given.json" SARIF, 1, PROVED},
    {"explore", "explore deadlock.c --runs 20" SARIF, 1, PROVED},
    {"verify", "verify deadlock.c" SARIF, 1, PROVED},
    {"pushdown", "verify deadlock.c --engine pushdown" SARIF, 1, PROVED},
    {"network",
     "verify short_read_client.c --peer 'alphabet_server.c -DCONNECTIONS=0 -- {port}'" SARIF
     " -- {port}",
     1, "[assertion, confirmed]"},
    {"report", "report given.sarif --graphs graphs" SARIF, 1, PROVED},
    {"extract", "extract deadlock.c -j1 -o model", 0, "The model is", OUTPUT_MODEL},
};
const size_t subject_count = COUNT_OF(subjects);

const char *subject_output(const Subject *subject) {
    static const char *const paths[] = {[OUTPUT_SARIF] = "out.sarif",
                                        [OUTPUT_TRACE] = "out.trace",
                                        [OUTPUT_MODEL] = "model/model.pml"};
    return paths[subject->output];
}
