#include "sarif/markdown/markdown.h"

#include <string.h>

#include "sarif/graph/changes.h"
#include "sarif/markdown/inline.h"
#include "sarif/markdown/sections.h"
#include "sarif/summary.h"
#include "sarif/uri.h"

// A comment holds 65,536 characters, and a job's summary 1 MiB. In bytes:
enum {
    ROOM = 64000, // Which leaves some for the headings, the last line, and a line of the user's.
    ROOM_FOR_NOTICES = 6000,
    ROOM_FOR_CHANGES = 20000,
    ROOM_FOR_FIRST_DETAILS = 16000,
};

// A part that has no room stays NULL.
typedef struct {
    MarkdownWriter writer;
    const Report *report;
    size_t room;
    const char **headlines, **details, **graphs, **notices;
} Page;

// Takes the part if `kept` bytes are still free after it.
static bool take(Page *page, const char **slot, const char *part, size_t kept) {
    if (strlen(part) + kept > page->room) {
        return false;
    }
    page->room -= strlen(part);
    *slot = part;
    return true;
}

static size_t all_but(const Page *page, size_t share) {
    return page->room > share ? page->room - share : 0;
}

static void take_notices(Page *page) {
    const NoticeVec *notices = &page->report->notices;
    size_t kept = all_but(page, ROOM_FOR_NOTICES);
    for (int level = NOTICE_SKIPPED; level >= NOTICE_NOTE; level--) {
        for (uint32_t i = 0; i < notices->count; i++) {
            if ((int)notices->items[i].level == level &&
                !take(page, &page->notices[i], markdown_notice(&page->writer, &notices->items[i]),
                      kept)) {
                return;
            }
        }
    }
}

static void take_graphs(Page *page, bool changed, size_t kept) {
    for (uint32_t i = 0; i < page->report->graphs.count; i++) {
        const Graph *graph = &page->report->graphs.items[i];
        if (!graph->edges.count && !graph_has_changed(graph)) {
            page->graphs[i] = ""; // It would show nothing.
        } else if (!page->graphs[i] && graph_has_changed(graph) == changed) {
            take(page, &page->graphs[i], markdown_graph(&page->writer, graph), kept);
        }
    }
}

static void take_findings(Page *page) {
    const FindingVec *findings = &page->report->findings;
    size_t kept = findings->count ? ROOM_FOR_FIRST_DETAILS : 0;
    uint32_t listed = 0;
    while (listed < findings->count &&
           take(page, &page->headlines[listed],
                markdown_headline(&page->writer, &findings->items[listed]), kept)) {
        listed++;
    }
    for (uint32_t i = 0; i < listed; i++) {
        take(page, &page->details[i], markdown_details(&page->writer, &findings->items[i]), 0);
    }
}

static uint32_t count_missing(const char **parts, uint32_t count) {
    uint32_t missing = 0;
    for (uint32_t i = 0; i < count; i++) {
        missing += !parts[i];
    }
    return missing;
}

static void add_left_out(Text *out, const Page *page) {
    const Report *report = page->report;
    uint32_t unlisted = count_missing(page->headlines, report->findings.count);
    const struct {
        uint32_t count;
        const char *opening, *noun;
    } kinds[] = {
        {unlisted, "the weakest ", "finding"},
        {count_missing(page->details, report->findings.count - unlisted), "the details of ",
         "finding"},
        {count_missing(page->graphs, report->graphs.count), "", "graph"},
        {count_missing(page->notices, report->notices.count), "", "notice"},
    };
    StringVec parts = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].count) {
            vec_push(out->arena, &parts,
                     arena_printf(out->arena, "%s%s", kinds[i].opening,
                                  counted(out->arena, kinds[i].count, kinds[i].noun)));
        }
    }
    if (parts.count) {
        text_printf(out, "**Left out for lack of room:** %s. `--format html` shows all.\n\n",
                    strings_join(out->arena, &parts, ", "));
    }
}

static void add_parts(Text *out, const char **parts, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        text_add(out, parts[i] ? parts[i] : "");
    }
}

static void add_opening(Text *out, const Report *report) {
    text_add(out, "## heddle\n\n");
    markdown_add_prose(out, summary_of_report(out->arena, report));
    text_add(out, "\n\n");
    if (report->tests.count) {
        enum {
            LONGEST_LIST = 8000
        };
        markdown_add_block(out, "text",
                           arena_printf(out->arena, "%.*s%s\n", LONGEST_LIST, report->verdict,
                                        strlen(report->verdict) > LONGEST_LIST ? "\n..." : ""));
    } else if (report->verdict) {
        markdown_add_prose(out, arena_printf(out->arena, "%.2000s", report->verdict));
        text_add(out, "\n\n");
    }
}

const char *markdown_render(Arena *arena, const Report *report, const char *address) {
    Text out = {.arena = arena};
    add_opening(&out, report);
    Page page = {
        .writer = {arena, uri_root_of(arena, report), address, {.arena = arena}},
        .report = report,
        .room = ROOM - out.length,
        .headlines = arena_array(arena, const char *, report->findings.count),
        .details = arena_array(arena, const char *, report->findings.count),
        .graphs = arena_array(arena, const char *, report->graphs.count),
        .notices = arena_array(arena, const char *, report->notices.count),
    };
    take_notices(&page);
    take_graphs(&page, true, all_but(&page, ROOM_FOR_CHANGES));
    take_findings(&page);
    take_graphs(&page, true, 0);
    take_graphs(&page, false, 0);

    add_left_out(&out, &page);
    for (uint32_t i = 0; i < report->findings.count; i++) {
        add_parts(&out, &page.headlines[i], 1);
        add_parts(&out, &page.details[i], 1);
    }
    add_parts(&out, page.graphs, report->graphs.count);
    if (report->notices.count) {
        text_printf(&out, "### Notices\n\n<details%s><summary>%s</summary>\n\n",
                    report_is_complete(report) ? "" : " open",
                    counted(arena, report->notices.count, "notice"));
        add_parts(&out, page.notices, report->notices.count);
        text_add(&out, "\n</details>\n");
    }
    return text_string(&out);
}
