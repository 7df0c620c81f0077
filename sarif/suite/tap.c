// A suite in the Test Anything Protocol.
#include <string.h>

#include "base/utf8.h"
#include "sarif/suite/suite.h"

// On one line, with a backslash before each of the `special` characters.
static void add_escaped(Text *tap, const char *text, const char *special) {
    for (const char *next = utf8_printable(tap->arena, text); *next; next++) {
        if (*next == '\n') {
            text_add(tap, "\\n");
        } else {
            text_add(tap, strchr(special, *next) ? "\\" : "");
            text_add_char(tap, *next);
        }
    }
}

static void add_yaml(Text *tap, const char *lead, const char *value) {
    text_printf(tap, "  %s \"", lead);
    add_escaped(tap, value, "\\\"");
    text_add(tap, "\"\n");
}

static void add_test(Text *tap, const ScheduleTest *test, uint32_t number) {
    const char *outcome = test_outcome_name(test->outcome);
    text_printf(tap, "%s %u - ", test->outcome == TEST_REPAIRED ? "ok" : "not ok", number);
    // A bare `#` would begin a directive, and `# TODO` turns a failure into a pass.
    add_escaped(tap, test->path, "\\#");
    text_printf(tap, ": %s\n  ---\n", outcome);
    add_yaml(tap, "outcome:", outcome);
    add_yaml(tap, "message:", test->reason);
    if (test->outcome == TEST_MASKED) {
        add_yaml(tap, "schedule:", test->finding->schedule);
    }
    if (test->remarks.count) {
        add_yaml(tap, "remarks:", strings_join(tap->arena, &test->remarks, "\n"));
    }
    text_add(tap, "  ...\n");
}

const char *suite_render_tap(Arena *arena, const ScheduleTestVec *tests) {
    Text tap = {.arena = arena};
    text_printf(&tap, "TAP version 13\n1..%u\n", tests->count);
    for (uint32_t i = 0; i < tests->count; i++) {
        add_test(&tap, &tests->items[i], i + 1);
    }
    return text_string(&tap);
}
