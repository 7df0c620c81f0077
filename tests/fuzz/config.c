// heddle.json.
#include "core/config.h"

#include "tests/fuzz/fuzz.h"

void fuzz_config(Arena *arena, FileContents input) {
    Config config;
    fuzz_file("heddle.json", input);
    if (config_load(arena, &config, &(Error){0})) {
        config_excludes(&config, "/project/vendor/library.c");
    }
}
