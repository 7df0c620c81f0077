// ThreadSanitizer's suppression files, and heddle's own comments, matched against one race.
#include "tests/fuzz/fuzz.h"

void fuzz_suppressions(Arena *arena, FileContents input) {
    const char *path = fuzz_file("input.supp", input);
    Finding race = {RULE_DATA_RACE, .subject = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"};
    Side side = {{path, 2, 1}, .object = "queue->length", .thread = "main"};
    vec_push(arena, &side.path, (Frame){"logger_write", {"/project/src/logger.c", 7}});
    vec_push(arena, &race.sides, side);
    vec_push(arena, &race.sides, side);
    Report report = {arena};
    silencers_load(arena, path, &report.silencers, &(Error){0});
    report_suppresses(&report, &race);
    report_idle_suppressions(&report, path);
}
