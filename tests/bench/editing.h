// The language server after an edit, beside a cold `heddle check`; and its memory over many edits.
#pragma once

#include "core/project/project.h"

void bench_editing_heading(void);
// `sources` are as `heddle check` takes them in `directory`. No file is changed.
void bench_editing(Arena *arena, const char *heddle, const char *name, const char *directory,
                   const StringVec *sources, const Project *project);
