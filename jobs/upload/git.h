// Questions to git about the checkout around the working directory. None uses the network.
#pragma once

#include "base/vec.h"

// What git prints, without its last newline; NULL if it fails, prints nothing or is missing.
const char *git_ask_words(Arena *arena, const char *const words[]);
#define git_ask(arena, ...) git_ask_words((arena), (const char *const[]){__VA_ARGS__, NULL})
// The lines of an answer, which may be NULL.
StringVec git_lines(Arena *arena, const char *answer);
// Why git knows of no commit here, for a message.
const char *git_explain_absence(Arena *arena);
// The branch that is checked out, or NULL.
const char *git_branch(Arena *arena);

// A remote's address itself may hold a password, so it is not kept.
typedef struct {
    const char *name;
    const char *host;       // In lower case.
    const char *repository; // OWNER/NAME, not yet validated.
} GitRemote;

typedef Vec(GitRemote) GitRemoteVec;

// Those on other machines: first the branch's own, then `origin`, then the rest.
GitRemoteVec git_remotes(Arena *arena);
