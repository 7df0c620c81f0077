#include "core/causes.h"

#include <string.h>

#include "base/text.h"

// Static analysis may point at the call of a lock's wrapper, where a run points inside it.
static bool covers_side(const Finding *finding, const Side *side) {
    vec_each(frame, &side->path) {
        if (side->action == ACTION_ACQUIRE && finding_touches_line(finding, &frame->at)) {
            return true;
        }
    }
    return finding_touches_line(finding, &side->at);
}

typedef enum {
    SUBJECT_LOOSE, // Another engine may well call it otherwise.
    SUBJECT_VARIABLE,
    SUBJECT_FIELD,
} SubjectKind;

static SubjectKind subject_kind(const char *subject) {
    if (starts_with(subject, "struct ") && strchr(subject, '.')) {
        return SUBJECT_FIELD;
    }
    return strpbrk(subject, " .,") ? SUBJECT_LOOSE : SUBJECT_VARIABLE;
}

static bool awaits_the_same(const Finding *known, const Side *side) {
    vec_each(other, &known->sides) {
        if (same_string(other->object, side->object)) {
            return true;
        }
    }
    return false;
}

// One line may touch several variables, and one wrapper takes many locks, so lines don't tell.
static bool has_same_cause(const Finding *known, const Finding *finding) {
    if (known->rule != finding->rule || same_string(known->subject, finding->subject)) {
        return known->rule == finding->rule;
    }
    SubjectKind kind = subject_kind(known->subject);
    if (known->rule == RULE_DATA_RACE && kind != SUBJECT_LOOSE &&
        kind == subject_kind(finding->subject)) {
        return false;
    }
    bool names_locks = known->rule == RULE_DEADLOCK && known->evidence != EVIDENCE_CANDIDATE;
    vec_each(side, &finding->sides) {
        if (!covers_side(known, side) || (names_locks && !awaits_the_same(known, side))) {
            return false;
        }
    }
    return true;
}

Finding *causes_find(const FindingVec *findings, const Finding *finding) {
    Finding *best = NULL;
    vec_each(known, findings) {
        if (has_same_cause(known, finding) && (!best || known->evidence > best->evidence ||
                                               (known->evidence == best->evidence &&
                                                same_string(known->subject, finding->subject)))) {
            best = known;
        }
    }
    return best;
}

static void add_places(Arena *arena, Finding *finding, const SideVec *places) {
    vec_each(side, places) {
        if (side->at.file && !finding_touches_line(finding, &side->at)) {
            vec_push(arena, &finding->others, *side);
        }
    }
}

Finding *causes_add(Arena *arena, FindingVec *findings, const Finding *finding) {
    Finding *known = causes_find(findings, finding);
    if (!known) {
        vec_push(arena, findings, *finding);
        return &vec_last(findings);
    }
    Finding weaker = *finding;
    if (finding->evidence > known->evidence) {
        weaker = *known;
        *known = *finding;
        known->subject = weaker.subject; // Which keeps the fingerprint.
    }
    known->confidence =
        weaker.confidence > known->confidence ? weaker.confidence : known->confidence;
    // What a run proved is not diluted with lines that were only guessed at.
    if (known->evidence != EVIDENCE_CONFIRMED ||
        (weaker.evidence != EVIDENCE_CANDIDATE && weaker.confidence != CONFIDENCE_LOW)) {
        add_places(arena, known, &weaker.sides);
        add_places(arena, known, &weaker.others);
    }
    return known;
}
