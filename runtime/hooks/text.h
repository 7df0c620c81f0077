// Reporting accesses to strings. Both functions do nothing outside heddle, or for NULL.
#pragma once

#include <stddef.h>
#include <stdint.h>

// How many bytes a function reads that stops at the NUL, or after `limit`.
size_t text_extent(const char *text, size_t limit);
void report_text(const char *text, size_t limit, uintptr_t pc);
