#include "sarif/text/patch_text.h"

#include "base/path.h"
#include "base/utf8.h"

// No text of the user's can end the comment.
static void add_comment(Text *text, const char *line) {
    text_add(text, "# ");
    for (const char *next = utf8_printable(text->arena, line); *next; next++) {
        text_add_char(text, (char)(*next == '\n' ? ' ' : *next));
    }
    text_add(text, "\n");
}

static void add_finding(Text *text, const Report *report, const Finding *finding) {
    Arena *arena = text->arena;
    const Location *at = &finding->sides.items[0].at;
    const Finding *first = report->findings.items;
    while (first->patch != finding->patch) {
        first++;
    }
    add_comment(text, arena_printf(arena, "%s:%u: %s [%s]",
                                   at->file ? path_for_display(arena, at->file) : "(no source)",
                                   at->line, finding->message, rule_info(finding->rule)->id));
    if (!finding->patch) {
        add_comment(text, arena_printf(arena, "  No safe repair: %s.", finding->no_patch));
    } else if (first != finding) {
        add_comment(text, arena_printf(arena, "  Also repaired by: %s.", finding->patch->title));
    } else {
        add_comment(text, arena_printf(arena, "  Repair: %s.", finding->patch->title));
        add_comment(text, arena_printf(arena, "  Checked: %s.", finding->patch->checks));
    }
}

const char *text_render_patches(Arena *arena, const Report *report, const OriginalVec *originals,
                                const EditVec *edits, bool is_applied) {
    Text text = {.arena = arena};
    unsigned confirmed = 0;
    unsigned repaired = 0;
    unsigned unproved = 0;
    vec_each(finding, &report->findings) {
        if (finding->evidence == EVIDENCE_CONFIRMED) {
            add_finding(&text, report, finding);
        }
        confirmed += finding->evidence == EVIDENCE_CONFIRMED;
        repaired += finding->patch != NULL;
        unproved += finding->evidence != EVIDENCE_CONFIRMED && finding->confidence > CONFIDENCE_LOW;
    }
    add_comment(&text,
                !confirmed
                    ? "No fault was confirmed, so there is nothing to repair."
                    : arena_printf(arena, "%s %u of %s.",
                                   is_applied ? "Applied repairs for" : "There are repairs for",
                                   repaired, counted(arena, confirmed, "confirmed finding")));
    if (unproved) {
        add_comment(&text, arena_printf(arena, "Left alone: %s, which `heddle confirm` lists.",
                                        counted(arena, unproved, "unproved finding")));
    }
    vec_each(original, originals) {
        edits_add_diff(&text, original,
                       path_relative(arena, path_resolve(arena, "."), original->path), edits);
    }
    return text_string(&text);
}
