#include "core/finding.h"

#include <ctype.h>
#include <string.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

static const char *const evidence_names[] = {"candidate", "modelled", "predicted", "confirmed"};

const char *evidence_name(Evidence evidence) {
    return evidence_names[evidence];
}

bool evidence_find(const char *name, Evidence *evidence) {
    for (size_t i = 0; i < COUNT_OF(evidence_names); i++) {
        if (strcmp(evidence_names[i], name) == 0) {
            *evidence = (Evidence)i;
            return true;
        }
    }
    return false;
}

const char *attempt_name(Attempt attempt) {
    static const char *const names[] = {NULL, "not-reached", "not-reproduced"};
    return names[attempt];
}

const char *confidence_name(Confidence confidence) {
    static const char *const names[] = {"low", "medium", "high"};
    return names[confidence];
}

bool confidence_find(const char *name, Confidence *confidence) {
    for (Confidence next = CONFIDENCE_LOW; next <= CONFIDENCE_HIGH; next++) {
        if (strcmp(confidence_name(next), name) == 0) {
            *confidence = next;
            return true;
        }
    }
    return false;
}

const char *finding_level(const Finding *finding) {
    if (finding->evidence == EVIDENCE_CONFIRMED) {
        return "error";
    }
    return finding->confidence == CONFIDENCE_LOW ? "note" : "warning";
}

const char *finding_likely_cause(Arena *arena, const Finding *finding) {
    const LikelyCause *cause = &finding->cause;
    return cause->patterns.count
               ? arena_printf(arena, "The likely cause is an %s: %s.",
                              cause->rule == RULE_ORDER_VIOLATION ? "order violation"
                                                                  : "atomicity violation",
                              cause->patterns.items[0])
               : NULL;
}

const char *finding_standing(const Finding *finding) {
    static const char *const standings[] = {
        [EVIDENCE_CANDIDATE] = "A candidate from static analysis, not proved.",
        [EVIDENCE_MODELLED] = "Found in a model of the program, but not seen in a replay.",
        [EVIDENCE_PREDICTED] = "Predicted from a recorded run, but not seen in a replay.",
        [EVIDENCE_CONFIRMED] = "Confirmed: seen in a replay of the real binary.",
    };
    if (finding->evidence != EVIDENCE_CANDIDATE || finding->attempt == ATTEMPT_NONE) {
        return standings[finding->evidence];
    }
    return finding->attempt == ATTEMPT_NOT_REACHED
               ? "Not proved: no run reached every side of it."
               : "Not proved: runs reached it, but none reproduced it.";
}

const char *side_describe(Arena *arena, const Side *side) {
    static const struct {
        const char *verb, *unnamed;
    } phrases[] = {
        [ACTION_READ] = {"reads", "reads it"},
        [ACTION_WRITE] = {"writes", "writes it"},
        [ACTION_ACQUIRE] = {"waits to lock", "waits for a lock"},
        [ACTION_WAIT] = {"waits for", "waits"},
        [ACTION_FAIL] = {"fails", "fails"},
        [ACTION_END] = {"has ended", "has ended"},
        [ACTION_FREE] = {"frees", "frees it"},
        [ACTION_TAKE] = {"locks", "takes a lock"},
        [ACTION_KEEP] = {"goes on from here without unlocking", "keeps the lock"},
        [ACTION_RELEASE] = {"unlocks", "unlocks it"},
        [ACTION_SIGNAL] = {"signals", "signals"},
        [ACTION_SET_UP] = {"initialises", "initialises it"},
        [ACTION_USE] = {"uses", "uses it"},
        [ACTION_CLOSE] = {"closes", "closes it"},
        [ACTION_CALL] = {"calls", "makes the call"},
        [ACTION_RECEIVE] = {"waits for input on", "waits for input"},
        [ACTION_RETRY] = {"comes back for ever to", "comes back here for ever"},
    };
    Text text = {.arena = arena};
    if (side->object) {
        text_printf(&text, "%s `%s`", phrases[side->action].verb, side->object);
    } else {
        text_add(&text, phrases[side->action].unnamed);
    }
    for (uint32_t i = 0; i < side->held.count; i++) {
        const HeldLock *lock = &side->held.items[i];
        text_printf(&text, "%s `%s`%s",
                    !i                         ? ", holding"
                    : i + 1 < side->held.count ? ","
                                               : " and",
                    lock->name, lock->shared ? " for reading" : "");
    }
    if (side->held.count == 0 && (side->action == ACTION_READ || side->action == ACTION_WRITE)) {
        text_add(&text, ", holding no lock");
    }
    return text_string(&text);
}

const char *side_describe_with_thread(Arena *arena, const Side *side) {
    return arena_printf(arena, "%s%s %s", side->thread ? "thread " : "a thread",
                        side->thread ? side->thread : "", side_describe(arena, side));
}

static bool any_on_line(const SideVec *sides, const Location *line) {
    vec_each(side, sides) {
        if (location_same_line(&side->at, line)) {
            return true;
        }
    }
    return false;
}

bool finding_touches_line(const Finding *finding, const Location *line) {
    return any_on_line(&finding->sides, line) || any_on_line(&finding->others, line);
}

bool finding_has_side_in(const Finding *finding, const char *function) {
    vec_each(side, &finding->sides) {
        if (function && same_string(side_function(side), function)) {
            return true;
        }
    }
    return false;
}

static uint64_t fingerprint_with(const Finding *finding, const char *subject) {
    const char *file = finding->sides.items[0].at.file;
    uint64_t hash = hash_string(rule_info(finding->rule)->id, 0);
    hash = hash_string(subject, hash);
    return hash_string(file ? path_base_name(file) : "", hash);
}

uint64_t finding_fingerprint(const Finding *finding) {
    return finding->fingerprint ? finding->fingerprint
                                : fingerprint_with(finding, finding->subject);
}

bool findings_share_subject(const Finding *left, const Finding *right) {
    if (left->rule != right->rule) {
        return false;
    }
    if (!left->fingerprint == !right->fingerprint) {
        return left->fingerprint ? left->fingerprint == right->fingerprint
                                 : same_string(left->subject, right->subject);
    }
    return left->fingerprint ? left->fingerprint == fingerprint_with(left, right->subject)
                             : right->fingerprint == fingerprint_with(right, left->subject);
}

bool findings_share_file(const Finding *left, const Finding *right) {
    for (uint32_t i = 0; i < finding_place_count(left); i++) {
        for (uint32_t j = 0; j < finding_place_count(right); j++) {
            if (same_string(finding_place(left, i)->at.file, finding_place(right, j)->at.file)) {
                return true;
            }
        }
    }
    return false;
}

const char *finding_file_stem(Arena *arena, const Finding *finding) {
    enum {
        LONGEST_STEM = 56
    };
    Text stem = {.arena = arena};
    text_printf(&stem, "%s-", rule_info(finding->rule)->id);
    const char *next = finding->subject + (starts_with(finding->subject, "struct ") ? 7 : 0);
    for (; *next && stem.length < LONGEST_STEM; next++) {
        if ((unsigned char)*next < 0x80 && (isalnum((unsigned char)*next) || *next == '_')) {
            text_add_char(&stem, *next);
        } else if (!ends_with(stem.data, "-")) {
            text_add_char(&stem, '-');
        }
    }
    text_printf(&stem, "%s%06x", ends_with(stem.data, "-") ? "" : "-",
                (unsigned)(finding_fingerprint(finding) >> 40));
    return text_string(&stem);
}

static int compare_findings(const void *left_item, const void *right_item) {
    const Finding *left = left_item;
    const Finding *right = right_item;
    int order = COMPARE(right->evidence, left->evidence);
    order = order ? order : COMPARE(right->confidence, left->confidence);
    order = order ? order : location_compare(&left->sides.items[0].at, &right->sides.items[0].at);
    order = order ? order : COMPARE(left->rule, right->rule);
    return order ? order : strcmp(left->message, right->message);
}

void findings_sort(FindingVec *findings) {
    vec_sort(findings, compare_findings);
}
