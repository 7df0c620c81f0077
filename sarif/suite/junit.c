// A suite in JUnit's XML.
#include <string.h>

#include "base/utf8.h"
#include "sarif/suite/suite.h"

static bool is_xml_character(uint32_t character) {
    return character < 0xD800 || (character > 0xDFFF && character < 0xFFFE) || character > 0xFFFF;
}

// Fit for an attribute as well as for content.
static const char *escaped(Arena *arena, const char *text) {
    Text xml = {.arena = arena};
    const char *next = utf8_printable(arena, text);
    for (const char *end = next + strlen(next); next < end;) {
        uint32_t character = utf8_read(&next, end);
        if (character < 0x80 && strchr("<>&\"\n", (int)character)) {
            text_printf(&xml, "&#%u;", character);
        } else {
            utf8_add(&xml, is_xml_character(character) ? character : 0xFFFD);
        }
    }
    return text_string(&xml);
}

static void add_test(Text *xml, const ScheduleTest *test) {
    Arena *arena = xml->arena;
    const char *outcome = test_outcome_name(test->outcome);
    const char *path = escaped(arena, test->path);
    const char *said = escaped(arena, arena_printf(arena, "%s: %s", outcome, test->reason));
    text_printf(xml, "    <testcase classname=\"heddle.replay\" name=\"%s\" file=\"%s\">\n", path,
                path);
    if (test->outcome != TEST_REPAIRED) {
        const char *element = test->finding ? "failure" : "error";
        text_printf(xml, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", element, outcome, said,
                    said, element);
    }
    text_printf(xml, "      <system-out>%s", said);
    vec_each(remark, &test->remarks) {
        text_printf(xml, "\n%s", escaped(arena, *remark));
    }
    text_add(xml, "</system-out>\n    </testcase>\n");
}

const char *suite_render_junit(Arena *arena, const ScheduleTestVec *tests) {
    unsigned failures = 0;
    unsigned errors = 0;
    vec_each(test, tests) {
        failures += test->finding != NULL;
        errors += !test->finding && test->outcome != TEST_REPAIRED;
    }
    const char *totals =
        arena_printf(arena, "name=\"heddle replay\" tests=\"%u\" failures=\"%u\" errors=\"%u\"",
                     tests->count, failures, errors);
    Text xml = {.arena = arena};
    text_printf(&xml,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
                "  <testsuite %s skipped=\"0\">\n",
                totals, totals);
    vec_each(test, tests) {
        add_test(&xml, test);
    }
    text_add(&xml, "  </testsuite>\n</testsuites>\n");
    return text_string(&xml);
}
