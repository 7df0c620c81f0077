#include "tests/support/programs.h"

#include "base/text.h"
#include "base/words.h"

#define PRELUDE                                                                            \
    "#define _GNU_SOURCE\n#include <assert.h>\n#include <fcntl.h>\n#include <pthread.h>\n" \
    "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"  \
    "#include <sys/socket.h>\n#include <unistd.h>\n#include \"heddle.h\"\n"                \
    "#define GO(t, f, a) pthread_t t; pthread_create(&t, 0, f, a)\n"                       \
    "#define JOIN(t) pthread_join(t, 0)\n"                                                 \
    "#define LOCK pthread_mutex_lock\n#define UNLOCK pthread_mutex_unlock\n"               \
    "pthread_mutex_t m, n; pthread_cond_t c; _Atomic int done;\n"

void write_program(const char *path, const char *text) {
    write_file("prelude.h", PRELUDE);
    write_file(path, arena_printf(test_arena(), "#include \"prelude.h\"\n%s\n", text));
}

Outcome run_heddle_on(const char *words) {
    StringVec command = {0};
    vec_push(test_arena(), &command, heddle_path());
    words_split(test_arena(), words, &command);
    vec_push(test_arena(), &command, NULL);
    return run_words(command.items);
}

void build_program_as(const char *name, const char *text, const char *flags) {
    write_program(arena_printf(test_arena(), "%s.c", name), text);
    assert_status(run_heddle_on(arena_printf(test_arena(), "cc %s.c -o %s %s", name, name, flags)),
                  0);
}

const char *confirmed_subjects(Outcome outcome) {
    cr_assert_leq(outcome.status, 1, "status %d\n%s", outcome.status, outcome.errors);
    json_object *proofs = confirmed_results(outcome.output);
    StringVec subjects = {0};
    for (size_t i = 0; i < json_length(proofs); i++) {
        vec_push(test_arena(), &subjects,
                 json_text_at(json_object_array_get_idx(proofs, i), "properties.details.subject"));
    }
    vec_sort(&subjects, compare_strings);
    return strings_join(test_arena(), &subjects, " ");
}

Outcome replay_first_proof(Outcome outcome) {
    return run_heddle("replay",
                      json_text_at(confirmed_results(outcome.output), "0.properties.schedule"));
}
