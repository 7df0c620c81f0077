// A finding: one cause of trouble, in the user's own names, with the evidence for it.
//
// Invariant: only a fault that was seen in a replay on the real binary is EVIDENCE_CONFIRMED.
#pragma once

#include "base/vec.h"
#include "core/location.h"
#include "core/patch.h"
#include "core/rule.h"

// In rising order of strength.
typedef enum {
    EVIDENCE_CANDIDATE, // Static analysis suspects it.
    EVIDENCE_MODELLED,  // A model checker found a path to it.
    EVIDENCE_PREDICTED, // A recorded run can be reordered into it.
    EVIDENCE_CONFIRMED,
} Evidence;

// Why `confirm` could not prove a finding.
typedef enum {
    ATTEMPT_NONE,
    ATTEMPT_NOT_REACHED,
    ATTEMPT_NOT_REPRODUCED,
} Attempt;

typedef enum {
    CONFIDENCE_LOW, // Shown only with --all.
    CONFIDENCE_MEDIUM,
    CONFIDENCE_HIGH,
} Confidence;

typedef enum {
    ACTION_READ,
    ACTION_WRITE,
    ACTION_ACQUIRE, // Waits to take the lock.
    ACTION_WAIT,    // Waits for a condition variable, semaphore, barrier or thread.
    ACTION_FAIL,    // Fails an assertion, or crashes.
    ACTION_END,     // Has ended, and still holds a lock.
    ACTION_FREE,
    ACTION_TAKE, // Takes a lock.
    ACTION_KEEP, // Goes on without releasing it.
    ACTION_RELEASE,
    ACTION_SIGNAL,
    ACTION_SET_UP,
    ACTION_USE, // Of a descriptor, a stream or a lock.
    ACTION_CLOSE,
    ACTION_CALL,
    ACTION_RECEIVE, // Waits for the network.
    ACTION_RETRY,   // Goes round a loop for ever.
} Action;

// Hashes by which a line is known wherever it moves. They are 0 until core/line_marks.h sets them.
typedef struct {
    uint32_t text, surroundings;
} LineMark;

typedef struct {
    const char *function;
    Location at;
    LineMark mark;
} Frame;

typedef Vec(Frame) FrameVec;

typedef struct {
    const char *name;
    Location taken_at;
    bool shared; // Held for reading only.
    LineMark mark;
} HeldLock;

// One thread's part in a fault.
typedef struct {
    Location at;
    Action action;
    const char *object; // What is accessed or awaited, as the user spells it; may be NULL.
    const char *thread; // A spawn path such as "main.2", or statically the thread's entry function.
    Location spawned_at;
    FrameVec path; // From the function around `at` out to the thread's entry.
    Vec(HeldLock) held;
    LineMark mark;
    bool frees; // Of a static race: the write is a `free`.
} Side;

typedef Vec(Side) SideVec;

// The function around the side's place, or NULL if that is not known.
static inline const char *side_function(const Side *side) {
    return side->path.count ? side->path.items[0].function : NULL;
}

// The same for a sentence, and so never NULL.
static inline const char *side_function_name(const Side *side) {
    return side_function(side) ? side_function(side) : "unknown code";
}

// One step of an interleaving.
typedef struct {
    const char *thread;
    Location at;
    const char *text; // A phrase such as "locks `queue->mutex`".
    bool at_fault;
    uint32_t left_out_before; // How many steps since the last are not listed.
} Step;

// What lies behind a fault, by a comparison of the runs that show it with those that don't.
typedef struct {
    Rule rule;          // An atomicity or order violation.
    StringVec patterns; // Sentences as `message`, from the likeliest. Empty if nothing is known.
} LikelyCause;

typedef struct {
    Rule rule;
    Evidence evidence;
    Attempt attempt;
    Confidence confidence;
    // What the cause is known by, wherever its lines move: "hits", "struct ring.dropped".
    const char *subject;
    const char *message; // One sentence with no full stop. The user's names stand in `backquotes`.
    SideVec sides;       // At least one. The first is where the finding is shown.
    SideVec others;      // Further places with the same cause; their paths may be empty.
    Vec(Step) steps;
    LikelyCause cause;    // Its lines are among the other places.
    const char *schedule; // The file that replays it, or NULL.
    bool may_miss;        // The schedule only steers, and has not shown the fault every time.
    const char *picture;  // The SVG file of its interleaving, or NULL.
    const Patch *patch;   // From `fix`; several findings may have the same.
    const char *no_patch; // Or else why it has none.

    // Only a finding that was read from a log has these, since its sources may have changed.
    const char *line_hash; // GitHub's, of the first side.
    uint64_t fingerprint;  // Only if the log did not keep the subject exactly.
} Finding;

// No further run could improve on its proof.
static inline bool finding_is_settled(const Finding *finding) {
    return finding->evidence == EVIDENCE_CONFIRMED && !finding->may_miss;
}

typedef Vec(Finding) FindingVec;

const char *evidence_name(Evidence evidence);
bool evidence_find(const char *name, Evidence *evidence);
const char *attempt_name(Attempt attempt);
const char *confidence_name(Confidence confidence);
bool confidence_find(const char *name, Confidence *confidence);

// The sides, and then the other places.
static inline uint32_t finding_place_count(const Finding *finding) {
    return finding->sides.count + finding->others.count;
}

static inline Side *finding_place(const Finding *finding, uint32_t index) {
    return index < finding->sides.count ? &finding->sides.items[index]
                                        : &finding->others.items[index - finding->sides.count];
}

// "error", "warning" or "note", as a compiler and SARIF rank it.
const char *finding_level(const Finding *finding);
// A sentence on how far the finding is proved.
const char *finding_standing(const Finding *finding);
// A sentence on what lies behind it, or NULL.
const char *finding_likely_cause(Arena *arena, const Finding *finding);
// "writes `hits`, holding `lock`".
const char *side_describe(Arena *arena, const Side *side);
// "thread main.1 writes `hits`, holding `lock`".
const char *side_describe_with_thread(Arena *arena, const Side *side);
// Whether any side, or any other place of the finding, is on that line.
bool finding_touches_line(const Finding *finding, const Location *line);
// `function` may be NULL, and no side is in that.
bool finding_has_side_in(const Finding *finding, const char *function);
// Identifies the cause by rule, subject and file name: it survives moved lines and other evidence.
uint64_t finding_fingerprint(const Finding *finding);
// Whether they have one rule and one subject, in whichever files.
bool findings_share_subject(const Finding *left, const Finding *right);
// Whether some file holds a place of each.
bool findings_share_file(const Finding *left, const Finding *right);
// "data-race-hits-1a2b3c": a safe and stable name for the files that belong to the finding.
const char *finding_file_stem(Arena *arena, const Finding *finding);
// Strongest first, then in source order.
void findings_sort(FindingVec *findings);
