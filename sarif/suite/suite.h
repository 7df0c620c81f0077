// The tests of a regression suite, for people and for the harnesses of CI.
#pragma once

#include "core/schedule_test.h"

// An entry for each test, and then their count by outcome. It has no final newline.
const char *suite_render_text(Arena *arena, const ScheduleTestVec *tests);
// TAP version 13.
const char *suite_render_tap(Arena *arena, const ScheduleTestVec *tests);
// JUnit's XML: a fault is a failure, and a test that was not decided is an error.
const char *suite_render_junit(Arena *arena, const ScheduleTestVec *tests);
