// The ways in which a program keeps two locks of one kind in order.
//
// Invariant: this recognises idioms, so it may only lower the confidence of a finding.
#pragma once

#include "analyzer/passes/lock_order.h"

// Whether a comparison seems to put the two in order before they are taken.
bool nesting_is_sorted(const Nesting *nesting);
// Whether the order follows a structure or an array, or the function chooses between both orders.
bool nesting_is_orderly(const Outlines *outlines, const Nesting *nesting);
