// libFuzzer's entry points. $HEDDLE_READER picks the target.
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "tests/fuzz/fuzz.h"

static const struct {
    const char *name;
    FuzzTarget *run;
} targets[] = {
    {"source", fuzz_source},     {"trace", fuzz_trace},
    {"schedule", fuzz_schedule}, {"peers", fuzz_peers},
    {"database", fuzz_database}, {"config", fuzz_config},
    {"sarif", fuzz_sarif},       {"lsp", fuzz_lsp},
    {"spin", fuzz_spin},         {"suppressions", fuzz_suppressions},
    {"formula", fuzz_formula},   {"module", fuzz_module},
    {"edits", fuzz_edits},       {"reply", fuzz_reply},
    {"graphs", fuzz_graphs},
};

static FuzzTarget *chosen_target(void) {
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (same_string(targets[i].name, getenv("HEDDLE_READER"))) {
            return targets[i].run;
        }
    }
    fputs("HEDDLE_READER must name a reader; see docs/fuzzing.md\n", stderr);
    exit(2);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_create();
    chosen_target()(arena, (FileContents){arena_strndup(arena, (const char *)data, size), size});
    arena_destroy(arena);
    return 0;
}
