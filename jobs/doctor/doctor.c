#include "jobs/doctor/doctor.h"

#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/words.h"
#include "core/project/compiler.h"
#include "jobs/doctor/trials.h"

#define USE_USUAL_COMPILER "use gcc or clang, with --cc or HEDDLE_CC"

typedef struct {
    const char *name;
    bool (*try)(Trial *trial);
    const char *needs; // Earlier parts.
    Health without;
    const char *cost, *remedy;
} Part;

static const Part parts[] = {
    {"files", try_files, "", HEALTH_BROKEN, "`confirm`, `verify` and `cc` can't run",
     "install heddle again; it looks for lib/heddle beside its executable, or one folder up"},
    {"compiler", try_compiler, "", HEALTH_BROKEN, "no C can be read or built",
     "`apt-get install gcc libc6-dev`, or name a compiler with --cc or HEDDLE_CC; and TMPDIR must "
     "allow programs to run"},
    {"check", try_check, "files compiler", HEALTH_BROKEN, "there is no static analysis",
     USE_USUAL_COMPILER},
    {"Graphviz", try_graphviz, "check", HEALTH_BROKEN,
     "there are no pictures, and a command that draws one exits with 2",
     "`apt-get install graphviz`"},
    {"runtime", try_runtime, "files compiler", HEALTH_BROKEN, "nothing can be recorded or replayed",
     USE_USUAL_COMPILER ", with glibc 2.32 or later and GNU ld"},
    {"Z3", try_z3, "", HEALTH_BROKEN, "`confirm` and `witness` can't reorder a run",
     "`apt-get install --reinstall libz3-4`"},
    {"confirm", try_confirm, "runtime Z3 Graphviz", HEALTH_BROKEN, "no finding can be confirmed",
     "run `heddle confirm` on a small program to see more"},
    {"SPIN", try_spin, "", HEALTH_BROKEN, "`verify` can't run",
     "`apt-get install spin gcc`, first in PATH; the `spin` of conda-forge and PyPI is another "
     "tool"},
    {"verify", try_verify, "check SPIN", HEALTH_BROKEN, "no program can be proved",
     "run `heddle verify` on a small program to see more"},
    {"tcc", try_tcc, "", HEALTH_LACKING, "`verify` takes seconds longer to build each verifier",
     "`apt-get install tcc`"},
    {"curl", try_curl, "", HEALTH_LACKING, "`upload` can't send", "`apt-get install curl`"},
    {"git", try_git, "", HEALTH_LACKING,
     "outside GitHub Actions, `upload` needs --repo, --commit and --ref", "`apt-get install git`"},
    {"make", try_make, "", HEALTH_LACKING, "the Makefile that `extract` writes can't run",
     "`apt-get install make`"},
    {"PATH", try_path, "", HEALTH_LACKING, "editors, hooks and build systems won't run this heddle",
     "put its folder first in PATH"},
};

// The first part that this one needs and that is not among the `working`, or NULL.
static const char *unmet_need(Arena *arena, const Part *part, const StringVec *working) {
    StringVec needs = {0};
    words_split(arena, part->needs, &needs);
    vec_each(need, &needs) {
        if (!strings_contain(working, *need)) {
            return *need;
        }
    }
    return NULL;
}

static Diagnosis examine(Trial *trial, const Part *part, StringVec *working) {
    const char *need = unmet_need(trial->arena, part, working);
    if (need) {
        return (Diagnosis){part->name, HEALTH_UNTRIED,
                           arena_printf(trial->arena, "it needs: %s", need)};
    }
    if (!part->try(trial)) {
        return (Diagnosis){part->name, part->without, trial->detail, part->cost, part->remedy};
    }
    vec_push(trial->arena, working, part->name);
    return (Diagnosis){part->name, HEALTH_GOOD, trial->detail};
}

bool job_doctor(Arena *arena, const char *compiler, Progress *progress, DiagnosisVec *diagnoses,
                Error *error) {
    compiler = compiler_choose(compiler);
    interrupt_hold();
    Trial trial = {
        arena,
        directory_create_scratch(arena, path_temporary(), error),
        path_resolve(arena, "/proc/self/exe"),
        // The trials run in another folder.
        strchr(compiler, '/') ? path_join(arena, path_resolve(arena, "."), compiler) : compiler,
    };
    StringVec working = {0};
    for (size_t i = 0; trial.folder && i < COUNT_OF(parts) && !interrupt_pending(); i++) {
        progress_update(progress, "trying %s", parts[i].name);
        vec_push(arena, diagnoses, examine(&trial, &parts[i], &working));
    }
    if (trial.folder) {
        directory_remove(trial.folder);
    }
    interrupt_release();
    return trial.folder != NULL;
}
