// The fault driver: `heddle-faults HEDDLE ROOT [SWEEP[/SUBJECT[/N]]...]`; see docs/faults.md.
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/faults/sweeps.h"

enum {
    USUAL_CAP = 1000,
    AIMS = 3, // A kill can come after its victim has ended.
};

typedef struct {
    unsigned points, injected, survived, absorbed;
} Score;

typedef struct {
    Rig rig;
    StringVec patterns;
    unsigned cap, seed;
} Campaign;

static unsigned setting(const char *name, unsigned usual) {
    const char *text = getenv(name);
    return text && text[0] ? (unsigned)strtoul(text, NULL, 10) : usual;
}

static void copy_file(Arena *arena, const char *from, const char *to) {
    FileContents contents;
    Error error;
    if (!file_read(arena, from, &contents, &error) ||
        !file_write(to, contents.data, contents.size, &error)) {
        give_up(error.message);
    }
}

static void prepare_inputs(Arena *arena, const Rig *rig, const char *root) {
    static const char *const sources[] = {
        "examples/rules/deadlock.c", "tests/faults/programs/forks.c",
        "tests/cases/network/short_read_client.c", "tests/cases/network/alphabet_server.c"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        copy_file(arena, path_join(arena, root, sources[i]), path_base_name(sources[i]));
    }
    run_plainly(arena, rig, "record deadlock.c -j1 --out-dir given -o given.trace");
    Ending ending =
        run_plainly(arena, rig, "witness given.trace --out-dir given --sarif given.sarif");
    glob_t found;
    if (glob("given/schedules/*.json", 0, NULL, &found) != 0) {
        give_up(ending.text);
    }
    copy_file(arena, found.gl_pathv[0], "given/schedules/given.json");
    globfree(&found);
}

static Plan *share_plan(const char *path) {
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || ftruncate(file, sizeof(Plan)) != 0) {
        give_up("cannot write the plan");
    }
    return mmap(NULL, sizeof(Plan), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

// With `nth` 0, whether any trial of the pair is.
static bool is_wanted(Arena *arena, const Campaign *campaign, const char *pair, unsigned nth) {
    const char *trial = arena_printf(arena, "%s/%u", pair, nth);
    vec_each(pattern, &campaign->patterns) {
        if (fnmatch(*pattern, trial, FNM_LEADING_DIR) == 0 ||
            (!nth && starts_with(*pattern, arena_printf(arena, "%s/", pair)))) {
            return true;
        }
    }
    return !campaign->patterns.count;
}

static double chance_of(const Campaign *campaign, const char *pair, unsigned nth) {
    uint64_t key[] = {campaign->seed, nth};
    return (double)(hash_bytes(key, sizeof key, hash_string(pair, 0)) >> 11) / 0x1p53;
}

static void try_point(const Campaign *campaign, const Sweep *sweep, const Subject *subject,
                      const Census *census, unsigned nth, Score *score) {
    Arena *arena = arena_create();
    const char *pair = arena_printf(arena, "%s/%s", sweep->name, subject->name);
    Plan *plan = campaign->rig.plan;
    Verdict verdict = {0};
    for (int aim = 0; aim < AIMS && !verdict.has_struck; aim++) {
        Blow blow = {.causes = sweep->causes, .twin = sweep->has_twin ? subject : NULL};
        memset(plan, 0, sizeof *plan);
        sweep->aim(sweep, census, nth, chance_of(campaign, pair, nth), plan, &blow);
        blow.delay /= 1 << aim;
        plan->delay /= 1 << 2 * aim;
        verdict = trial_run(arena, &campaign->rig, subject, census, &blow);
        if (!blow.delay && !plan->delay) {
            break;
        }
    }
    score->injected += verdict.has_struck;
    score->survived += verdict.has_struck && !verdict.complaint;
    score->absorbed += verdict.has_struck && !verdict.complaint && verdict.is_absorbed;
    if (verdict.complaint) {
        printf("FAILED %s/%u: %s\n%.600s\n", pair, nth, verdict.complaint, verdict.text);
    }
    arena_destroy(arena);
}

// Beyond the cap, the points are cut into so many equal stretches, and one is drawn from each.
static void try_subject(const Campaign *campaign, const Sweep *sweep, const Subject *subject,
                        Score *score) {
    Arena *arena = arena_create();
    const char *pair = arena_printf(arena, "%s/%s", sweep->name, subject->name);
    if (is_wanted(arena, campaign, pair, 0)) {
        Census census = trial_census(arena, &campaign->rig, subject);
        uint64_t points = sweep->count(sweep, &census);
        uint64_t trials = points < campaign->cap ? points : campaign->cap;
        score->points += points;
        for (unsigned i = 0; i < trials; i++) {
            unsigned first = i * points / trials;
            unsigned width = (i + 1) * points / trials - first;
            unsigned nth = 1 + first + (unsigned)(width * chance_of(campaign, pair, ~i));
            if (is_wanted(arena, campaign, pair, nth)) {
                try_point(campaign, sweep, subject, &census, nth, score);
            }
        }
    }
    arena_destroy(arena);
}

static bool run_sweeps(const Campaign *campaign) {
    bool has_passed = true;
    unsigned injected = 0;
    puts(
        "| Sweep | Points | Injected | Survived | With the normal result |\n|---|--:|--:|--:|--:|");
    for (const Sweep *sweep = sweeps; sweep < sweeps + sweep_count; sweep++) {
        Score score = {0};
        for (size_t i = 0; i < subject_count; i++) {
            try_subject(campaign, sweep, &subjects[i], &score);
        }
        if (score.points) {
            printf("| `%s` | %u | %u | %u | %u |\n", sweep->name, score.points, score.injected,
                   score.survived, score.absorbed);
        }
        injected += score.injected;
        has_passed &= score.survived == score.injected;
    }
    if (!injected) {
        puts("No fault was injected.");
    }
    return has_passed && injected;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        give_up("usage: heddle-faults HEDDLE ROOT [SWEEP[/SUBJECT[/N]]...]");
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    Arena *arena = arena_create();
    const char *heddle = path_resolve(arena, argv[1]);
    const char *root = path_resolve(arena, argv[2]);
    Error error;
    const char *scratch = directory_create_scratch(arena, path_temporary(), &error);
    if (!scratch || chdir(scratch) != 0 || !directory_create("tmp", &error)) {
        give_up("cannot make a folder to work in");
    }
    scratch = path_resolve(arena, ".");
    setenv("TMPDIR", path_join(arena, scratch, "tmp"), 1);
    Campaign campaign = {
        {heddle, path_join(arena, path_directory(arena, heddle), "libheddle-faults.so"),
         path_join(arena, scratch, "plan"), share_plan("plan"), arena, arena_new(arena, Memo)},
        .cap = setting("CAP", USUAL_CAP),
        .seed = setting("SEED", 1),
    };
    for (int i = 3; i < argc; i++) {
        vec_push(arena, &campaign.patterns, argv[i]);
    }
    prepare_inputs(arena, &campaign.rig, root);
    bool has_passed = run_sweeps(&campaign);
    directory_remove(scratch);
    arena_destroy(arena);
    return !has_passed;
}
