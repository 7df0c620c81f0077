// Trials of the programs and libraries that heddle calls.
#include <string.h>
#include <z3.h>

#include "base/path.h"
#include "base/text.h"
#include "jobs/doctor/trials.h"

static const char threaded_program[] = "#include <pthread.h>\n"
                                       "#include <stdio.h>\n"
                                       "static void *greet(void *word) { puts(word); return 0; }\n"
                                       "int main(void) {\n"
                                       "    pthread_t thread;\n"
                                       "    pthread_create(&thread, 0, greet, \"greeted\");\n"
                                       "    return pthread_join(thread, 0);\n"
                                       "}\n";

static bool tell_version(Trial *trial, const char *program, const char *flag) {
    return trial_run(trial, 0, "", program, flag);
}

static bool builds_threads(Trial *trial, const char *compiler) {
    return trial_write(trial, "greet.c", threaded_program) &&
           trial_run(trial, 0, "", compiler, "greet.c", "-o", "greet", "-pthread") &&
           trial_run(trial, 0, "greeted", "./greet");
}

bool try_compiler(Trial *trial) {
    return builds_threads(trial, trial->compiler) &&
           tell_version(trial, trial->compiler, "--version");
}

bool try_tcc(Trial *trial) {
    return builds_threads(trial, "tcc") && tell_version(trial, "tcc", "-v");
}

bool try_z3(Trial *trial) {
    Z3_config config = Z3_mk_config();
    Z3_context z3 = Z3_mk_context(config);
    Z3_del_config(config);
    Z3_solver solver = Z3_mk_simple_solver(z3);
    Z3_solver_inc_ref(z3, solver);
    Z3_ast time = Z3_mk_fresh_const(z3, "time", Z3_mk_int_sort(z3));
    Z3_solver_assert(z3, solver, Z3_mk_lt(z3, time, time));
    bool is_right = Z3_solver_check(z3, solver) == Z3_L_FALSE;
    Z3_solver_dec_ref(z3, solver);
    Z3_del_context(z3);
    return trial_conclude(trial, is_right, "%s%s", Z3_get_full_version(),
                          is_right ? "" : " did not refute a contradiction");
}

bool try_spin(Trial *trial) {
    const char *path = path_find_program(trial->arena, "spin");
    if (path && !trial_run(trial, 0, "Spin Version", "spin", "-V")) {
        return trial_conclude(trial, false, "%s is not the SPIN model checker", path);
    }
    return trial_write(trial, "sum.pml", "init { printf(\"sum %d\\n\", 40 + 2) }\n") &&
           trial_run(trial, 0, "sum 42", "spin", "sum.pml") && tell_version(trial, "spin", "-V");
}

bool try_curl(Trial *trial) {
    if (!trial_run(trial, 0, "Name:", "curl", "-q", "-sS", "--suppress-connect-headers",
                   "file:///proc/self/status")) {
        return false;
    }
    if (!trial_run(trial, 0, " https", "curl", "--version")) {
        return trial_conclude(trial, false, "`curl` was built without HTTPS");
    }
    // A long list of libraries follows the version.
    const char *version = trial->detail;
    const char *end = strstr(version, " (");
    return trial_conclude(trial, true, "%.*s",
                          (int)(end ? (size_t)(end - version) : strlen(version)), version);
}

bool try_git(Trial *trial) {
    return trial_run(trial, 0, "refs/heads/main", "git", "check-ref-format", "--normalize",
                     "refs/heads//main") &&
           tell_version(trial, "git", "--version");
}

bool try_make(Trial *trial) {
    return trial_write(trial, "greet.mk", "all: ; @echo $(subst a,e,graat)\n") &&
           trial_run(trial, 0, "greet", "make", "-f", "greet.mk") &&
           tell_version(trial, "make", "--version");
}
