// The user's text in GitHub's Markdown.
//
// Invariant: whatever could be taken for markup, a link, a mention or an emoji ends up inside code.
#pragma once

#include "base/text.h"

// One line of prose, in which the user's names stand in `backquotes`.
void markdown_add_prose(Text *out, const char *text);
void markdown_add_code(Text *out, const char *code);
// `lines` ends with a newline.
void markdown_add_block(Text *out, const char *language, const char *lines);
