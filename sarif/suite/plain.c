// A suite as a list to read.
#include "base/text.h"

#include "sarif/suite/suite.h"

static void add_indented(Text *text, const char *lines) {
    for (; *lines; lines++) {
        text_add_char(text, *lines);
        text_add(text, *lines == '\n' && lines[1] ? "    " : "");
    }
}

const char *suite_render_text(Arena *arena, const ScheduleTestVec *tests) {
    Text text = {.arena = arena};
    unsigned counts[TEST_OUTCOME_COUNT] = {0};
    vec_each(test, tests) {
        counts[test->outcome]++;
        add_indented(&text, arena_printf(arena, "%s: %s\n%s", test->path,
                                         test_outcome_name(test->outcome), test->reason));
        text_add(&text, ends_with(test->reason, "\n") ? "" : "\n");
    }
    StringVec parts = {0};
    for (int outcome = 0; outcome < TEST_OUTCOME_COUNT; outcome++) {
        if (counts[outcome]) {
            vec_push(arena, &parts,
                     arena_printf(arena, "%s: %u", test_outcome_name((TestOutcome)outcome),
                                  counts[outcome]));
        }
    }
    text_printf(&text, "%s (%s).", counted(arena, tests->count, "schedule"),
                strings_join(arena, &parts, ", "));
    return text_string(&text);
}
