#include "sarif/baseline/kinship.h"

#include <ctype.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "core/line_marks.h"

uint64_t spelling_key(const char *spelling) {
    const char *name = "";
    size_t length = 0;
    int depth = 0;
    for (const char *next = spelling; next && *next; next++) {
        depth += (*next == '[') - (*next == ']');
        if (depth == 0 && (isalnum((unsigned char)*next) || *next == '_' || *next & 0x80)) {
            length = name + length == next ? length + 1 : 1;
            name = next + 1 - length;
        }
    }
    return hash_bytes(name, length, 0);
}

// The key under which the file's lines are in `present_lines`.
static uint64_t list_lines(Kinship *kinship, const char *file) {
    uint64_t key = hash_string(file ? file : "", 0);
    if (memo_add(kinship->arena, &kinship->present_lines, key)) {
        LineMark mark;
        for (uint32_t line = 1; (mark = line_mark(kinship->sources, file, line)).text; line++) {
            memo_add(kinship->arena, &kinship->present_lines, key, mark.text);
            memo_add(kinship->arena, &kinship->present_lines, key, mark.text, mark.surroundings);
        }
    }
    return key;
}

bool kinship_line_remains(Kinship *kinship, const Side *known) {
    uint64_t key = list_lines(kinship, known->at.file);
    return memo_find(&kinship->present_lines, key, known->mark.text) != NULL;
}

bool kinship_taking_remains(Kinship *kinship, const HeldLock *known) {
    uint64_t key = list_lines(kinship, known->taken_at.file);
    return memo_find(&kinship->present_lines, key, known->mark.text, known->mark.surroundings) !=
           NULL;
}

static bool reads_alike(LineMark left, LineMark right) {
    return left.text && left.text == right.text;
}

// One finding stands for several variables that race alike, and which of them names it may change.
static bool shares_access(const Finding *known, const Finding *finding) {
    for (uint32_t i = 0; i < finding_place_count(known); i++) {
        const Side *old = finding_place(known, i);
        for (uint32_t j = 0; j < finding_place_count(finding); j++) {
            const Side *place = finding_place(finding, j);
            if (reads_alike(old->mark, place->mark) &&
                old->mark.surroundings == place->mark.surroundings &&
                spelling_key(old->object) == spelling_key(place->object)) {
                return true;
            }
        }
    }
    return false;
}

// Static analysis may point at the call of a lock's wrapper, where a run points inside it.
static bool passes_line(const Side *side, LineMark line) {
    for (uint32_t i = 0; side->action == ACTION_ACQUIRE && i < side->path.count; i++) {
        if (reads_alike(side->path.items[i].mark, line)) {
            return true;
        }
    }
    return reads_alike(side->mark, line);
}

static bool lists_side(const Finding *listing, const Side *side) {
    bool is_static = listing->evidence == EVIDENCE_CANDIDATE;
    for (uint32_t i = 0; i < finding_place_count(listing); i++) {
        const Side *place = finding_place(listing, i);
        bool is_named_alike = spelling_key(place->object) == spelling_key(side->object);
        // One wrapper takes many locks, and one line may touch several variables.
        bool needs_name = !is_static && listing->rule == RULE_DEADLOCK;
        if (passes_line(side, place->mark) &&
            (is_named_alike || (!needs_name && place->action == side->action))) {
            return true;
        }
    }
    return false;
}

// Engines may name one cause in different ways, but static analysis lists the lines that a run
// shows.
static bool lists_all_sides(const Finding *listing, const Finding *shown) {
    vec_each(side, &shown->sides) {
        if (!lists_side(listing, side)) {
            return false;
        }
    }
    return true;
}

static bool has_same_cause(const Finding *known, const Finding *finding) {
    if (findings_share_subject(known, finding)) {
        return true;
    }
    if (known->evidence == EVIDENCE_CANDIDATE && finding->evidence == EVIDENCE_CANDIDATE) {
        bool is_weaker =
            finding->confidence == CONFIDENCE_LOW && known->confidence != CONFIDENCE_LOW;
        return known->rule == RULE_DATA_RACE && !is_weaker && shares_access(known, finding);
    }
    return rule_is_static(known->rule) &&
           (finding->evidence == EVIDENCE_CANDIDATE ? lists_all_sides(finding, known)
                                                    : lists_all_sides(known, finding));
}

static bool has_line(const Finding *finding, LineMark line) {
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        if (passes_line(finding_place(finding, i), line)) {
            return true;
        }
    }
    return false;
}

// From a file that is gone, the same line or the same functions will do. From one that is still
// there, a line must have left it, along with its function.
static bool has_moved(Kinship *kinship, const Finding *known, const Finding *finding) {
    bool keeps_functions = true;
    vec_each(side, &known->sides) {
        bool is_gone = side->at.file && !file_exists(side->at.file);
        bool keeps_function = finding_has_side_in(finding, side_function(side));
        if (has_line(finding, side->mark) &&
            (is_gone || (keeps_function && !kinship_line_remains(kinship, side)))) {
            return true;
        }
        keeps_functions &= is_gone && keeps_function;
    }
    return keeps_functions;
}

typedef struct {
    Memo by_key;
    IndexVec unnamed; // Those whose subject the log did not keep.
} Catalogue;

typedef Vec(uint64_t) KeyVec;

static KeyVec keys_of(Arena *arena, const Finding *finding) {
    KeyVec keys = {0};
    vec_push(arena, &keys, hash_string(finding->subject, 0));
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        const Side *side = finding_place(finding, i);
        vec_push(arena, &keys, side->mark.text);
        for (uint32_t j = 0; side->action == ACTION_ACQUIRE && j < side->path.count; j++) {
            vec_push(arena, &keys, side->path.items[j].mark.text);
        }
    }
    return keys;
}

static Catalogue catalogue_of(Arena *arena, const FindingVec *known) {
    Catalogue catalogue = {0};
    for (uint32_t i = 0; i < known->count; i++) {
        KeyVec keys = keys_of(arena, &known->items[i]);
        vec_each(key, &keys) {
            void **slot = memo_slot(arena, &catalogue.by_key, *key);
            IndexVec *listed = *slot = *slot ? *slot : arena_new(arena, IndexVec);
            if (*key && (!listed->count || vec_last(listed) != i)) {
                vec_push(arena, listed, i);
            }
        }
        if (known->items[i].fingerprint) {
            vec_push(arena, &catalogue.unnamed, i);
        }
    }
    return catalogue;
}

// The known findings of the same cause, in whichever files. `seen_by` spares repeats.
static IndexVec find_namesakes(const Kinship *kinship, const Catalogue *catalogue, uint32_t index,
                               uint32_t *seen_by) {
    const Finding *finding = &kinship->findings->items[index];
    KeyVec keys = keys_of(kinship->arena, finding);
    IndexVec namesakes = {0};
    for (uint32_t i = 0; i <= keys.count; i++) {
        const IndexVec *listed =
            i < keys.count ? memo_find(&catalogue->by_key, keys.items[i]) : &catalogue->unnamed;
        for (uint32_t j = 0; listed && j < listed->count; j++) {
            uint32_t old = listed->items[j];
            const Finding *known = &kinship->known->items[old];
            if (seen_by[old] != index + 1 && known->rule == finding->rule &&
                has_same_cause(known, finding)) {
                vec_push(kinship->arena, &namesakes, old);
            }
            seen_by[old] = index + 1;
        }
    }
    return namesakes;
}

typedef enum {
    TIE_SAME_FILE,
    TIE_MOVED_FILE, // It has the same name in another folder.
    TIE_MOVED_CODE,
    TIE_COUNT,
} Tie;

static const char *file_name_of(const Finding *finding) {
    const char *file = finding->sides.items[0].at.file;
    return file ? path_base_name(file) : NULL;
}

// A known finding moves to one place only, so a copy of its code is new.
static bool is_tied(Kinship *kinship, uint32_t old, uint32_t index, Tie tie) {
    const Finding *known = &kinship->known->items[old];
    const Finding *finding = &kinship->findings->items[index];
    if (tie == TIE_SAME_FILE) {
        return findings_share_file(known, finding);
    }
    return !kinship->lives_on[old] &&
           (!kinship->forebears[index].count || !findings_share_subject(known, finding)) &&
           (tie == TIE_MOVED_CODE || same_string(file_name_of(known), file_name_of(finding))) &&
           has_moved(kinship, known, finding);
}

Kinship kinship_find(Arena *arena, const FindingVec *known, const FindingVec *findings,
                     SourceText *sources) {
    Kinship kinship = {arena,
                       known,
                       findings,
                       sources,
                       arena_array(arena, IndexVec, findings->count),
                       arena_array(arena, bool, known->count)};
    Catalogue catalogue = catalogue_of(arena, known);
    uint32_t *seen_by = arena_array(arena, uint32_t, known->count);
    IndexVec *namesakes = arena_array(arena, IndexVec, findings->count);
    for (uint32_t i = 0; i < findings->count; i++) {
        namesakes[i] = find_namesakes(&kinship, &catalogue, i, seen_by);
    }
    for (Tie tie = 0; tie < TIE_COUNT; tie++) {
        for (uint32_t i = 0; i < findings->count; i++) {
            vec_each(old, &namesakes[i]) {
                if (is_tied(&kinship, *old, i, tie)) {
                    vec_push(arena, &kinship.forebears[i], *old);
                    kinship.lives_on[*old] = true;
                }
            }
        }
    }
    return kinship;
}
