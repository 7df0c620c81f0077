// The outcome of `heddle fix`, which `patch -p1` and `git apply` can read as it is.
#pragma once

#include "core/patch.h"
#include "core/report.h"

const char *text_render_patches(Arena *arena, const Report *report, const OriginalVec *originals,
                                const EditVec *edits, bool is_applied);
