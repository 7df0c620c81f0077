// What the branches of an outline decide.
#pragma once

#include "analyzer/passes/terms.h"

// Whether only one way out of the branch at the end of `block` can lead to the event.
bool branch_controls(const Outline *outline, uint32_t block, const Event *event);
// Whether the block lies directly in the loop, which may be NULL, and has a way out of it.
bool branch_leaves_loop(const Outline *outline, uint32_t block, const Loop *loop);
// The test that holds whenever the block is entered; it may have no subject.
Test test_on_entry(const Outline *outline, uint32_t block);
// The same, if it is a test for equality.
Test equality_on_entry(const Outline *outline, uint32_t block);
// Whether only another thread's write can end the loop that the read decides on.
bool read_is_idle_poll(const Outline *outline, const Event *read);
