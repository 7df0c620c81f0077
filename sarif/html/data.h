// A report as the JSON that the page's script reads. page/types.d.ts gives its form.
#pragma once

#include "core/report.h"

const char *html_data(Arena *arena, const Report *report);
