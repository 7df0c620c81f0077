// Schedules, as far as the plan that the runtime would be given, and written out again.
#include "tests/fuzz/fuzz.h"
#include "witness/run/encode.h"

void fuzz_schedule(Arena *arena, FileContents input) {
    Schedule schedule;
    Error error;
    if (!schedule_read(arena, fuzz_file("input.json", input), &schedule, &error)) {
        return;
    }
    target_missing_file(&schedule.target);
    Launch launch = launch_of_schedule(&schedule);
    encode_launch(arena, &(Launcher){arena, schedule.target}, &launch);
    schedule_write(&schedule, "output.json", &error);
}
