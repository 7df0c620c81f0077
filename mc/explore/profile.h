// What SURW needs to know of a program: for each shared object, the sites that touch it, and how
// often each thread comes to those.
#pragma once

#include "mc/explore/transcript.h"

typedef struct {
    SiteKeyVec sites;
    Vec(Weight) weights;
} Focus;

typedef Vec(const Focus *) FocusVec;

typedef struct {
    FocusVec focuses;
    IntMap known;
} Profile;

// `points` holds the sites of the plain accesses that count.
void profile_learn(Profile *profile, const Atlas *atlas, const IntMap *points,
                   const Journal *journal);
// Puts it on the board, after its orders.
void focus_post(const Focus *focus, Board *board);
