// Where a search from a suspicious state begins, after Hrubá and Křena: a recorded run or a
// schedule is followed to just before its suspect access.
#pragma once

#include "mc/explore/crew.h"
#include "mc/explore/lookout.h"

// The crew's stem is the whole run. Returns its start, up to the best place that there is: the
// first of two accesses that race on a watched variable; the first access to such a variable; a
// race on one of the `suspects`; any race; a few operations before the end.
Launch stem_cut(Crew *crew, const Prover *prover, const Orders *orders, Lookout *lookout,
                const LocationVec *suspects);
