#include "witness/leads.h"

#include <string.h>

#include "base/text.h"
#include "core/causes.h"

enum {
    MOST_POSTS = 400,
    WEAK_TRIES = 2,
    STRONG_TRIES = 4,
    STRONG_WEIGHT = 4,
    WAITS_OF_A_POST = 6, // About so many of its holds wait for real.
    // In microseconds.
    LEAST_PATIENCE = 200,
    MOST_PATIENCE = 300000,
};

static const char *key_of(Arena *arena, const Post *post) {
    return arena_printf(arena, "%u %u %s\n", post->kind, post->at.line, post->at.file);
}

void leads_add(Report *report, Leads *leads, Lead lead) {
    Arena *scratch = arena_create();
    StringVec keys = {0};
    PostVec posts = {0};
    vec_each(post, &lead.posts) {
        if (post->at.file) {
            vec_push(scratch, &keys, key_of(scratch, post));
            vec_push(report->arena, &posts, *post);
        }
    }
    vec_sort(&keys, compare_strings);
    vec_push(scratch, &keys, lead.sketch.subject);
    lead.posts = posts;
    uint32_t index = intern_string(report->arena, &leads->keys, strings_join(scratch, &keys, ""));
    if (index == leads->items.count) {
        vec_push(report->arena, &leads->items, lead);
    } else if (lead.strength > leads->items.items[index].strength) {
        leads->items.items[index].strength = lead.strength;
    }
    arena_destroy(scratch);
}

static bool is_open(Report *report, const Lead *lead) {
    if (!lead->posts.count ||
        lead->tries >= (lead->strength == LEAD_STRONG ? STRONG_TRIES : WEAK_TRIES)) {
        return false;
    }
    const Finding *known = causes_find(&report->findings, &lead->sketch);
    return (!known || !finding_is_settled(known)) && !report_suppresses(report, &lead->sketch);
}

uint32_t leads_count_fresh(Report *report, const Leads *leads) {
    uint32_t count = 0;
    vec_each(lead, &leads->items) {
        count += !lead->tries && is_open(report, lead);
    }
    return count;
}

void leads_doubt_failures(Report *report, const Leads *leads) {
    vec_each(lead, &leads->items) {
        Finding *known = lead->tries ? causes_find(&report->findings, &lead->sketch) : NULL;
        if (known && known->evidence == EVIDENCE_PREDICTED) {
            known->confidence = CONFIDENCE_LOW;
        }
    }
}

// Until the last step, a post's patience is its weight.
static void add_posts(Arena *arena, Lead *lead, Interner *known, PostVec *posts) {
    uint64_t weight = lead->strength == LEAD_STRONG ? STRONG_WEIGHT : 1;
    vec_each(post, &lead->posts) {
        uint32_t index = intern_string(arena, known, key_of(arena, post));
        if (index == posts->count) {
            vec_push(arena, posts, (Post){post->at, post->kind});
        }
        Post *own = &posts->items[index];
        own->patience = own->patience > weight ? own->patience : weight;
    }
    lead->tries++;
}

PostVec leads_choose_posts(Arena *arena, Report *report, Leads *leads, double seconds,
                           bool *expects_freed) {
    PostVec posts = {0};
    vec_reserve(arena, &posts, 1);
    Interner known = {0};
    Tally harmed = {0};
    Vec(Lead *) open = {0};
    // Those that were tried least come first, and of those the strong.
    for (unsigned rank = 0; rank < 2 * STRONG_TRIES; rank++) {
        vec_each(lead, &leads->items) {
            if (2 * lead->tries + (lead->strength != LEAD_STRONG) == rank &&
                is_open(report, lead)) {
                vec_push(arena, &open, lead);
            }
        }
    }
    *expects_freed = false;
    for (uint32_t i = 0; i < open.count && posts.count < MOST_POSTS; i++) {
        const Finding *sketch = &open.items[i]->sketch;
        // To hold a thread before a check would spoil holding it between the check and the use.
        if (sketch->rule != RULE_DATA_RACE && sketch->rule != RULE_DEADLOCK &&
            ++*tally_of(arena, &harmed, sketch->subject, strlen(sketch->subject)) > 1) {
            continue;
        }
        add_posts(arena, open.items[i], &known, &posts);
        *expects_freed |= open.items[i]->sketch.rule == RULE_USE_AFTER_FREE;
    }
    uint64_t total = 0;
    vec_each(post, &posts) {
        total += post->patience;
    }
    vec_each(post, &posts) {
        double share = seconds * 1e6 * (double)post->patience / (double)total / WAITS_OF_A_POST;
        post->patience = share < LEAST_PATIENCE  ? LEAST_PATIENCE
                         : share > MOST_PATIENCE ? MOST_PATIENCE
                                                 : (uint64_t)share;
    }
    return posts;
}
