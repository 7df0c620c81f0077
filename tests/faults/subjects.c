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
    {"spawning", "explore forks.c --runs 3" SARIF, 0, "xplored"},
    {"verify", "verify deadlock.c" SARIF, 1, PROVED},
    {"pushdown", "verify deadlock.c --engine pushdown" SARIF, 1, PROVED},
    {"network",
     "verify short_read_client.c --peer 'alphabet_server.c -DCONNECTIONS=0 -- {port}'" SARIF
     " -- {port}",
     1, "[assertion, confirmed]"},
    {"report", "report given.sarif --graphs graphs" SARIF, 1, PROVED},
    {"extract", "extract deadlock.c -j1 -o model", 0, "The model is", OUTPUT_MODEL},
    {"fix", "fix mine.c -j1 --runs 1 --apply", 1, "repairs for 1 of 1", OUTPUT_SOURCE},
    {"suite", "replay given/schedules -j1 --format tap", 1, "not ok 1", OUTPUT_NONE},
    {"cc", "cc deadlock.c -o built", 0, "", OUTPUT_NONE},
    {"explain", "explain deadlock", 0, "deadlock", OUTPUT_NONE},
    {"upload",
     "upload given.sarif --dry-run --api-url http://127.0.0.1:1 --repo a/b --ref refs/heads/main "
     "--commit 0123456789012345678901234567890123456789",
     0, "a/b", OUTPUT_NONE},
};
const size_t subject_count = COUNT_OF(subjects);

const char *subject_output(const Subject *subject) {
    static const char *const paths[] = {[OUTPUT_SARIF] = "out.sarif",
                                        [OUTPUT_TRACE] = "out.trace",
                                        [OUTPUT_MODEL] = "model/model.pml",
                                        [OUTPUT_SOURCE] = "mine.c",
                                        [OUTPUT_NONE] = "untouched"};
    return paths[subject->output];
}
