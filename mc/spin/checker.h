// Model checking with SPIN: extract, search, learn what was guessed wrong, and go again.
#pragma once

#include "mc/spin/search.h"

typedef struct {
    ModelOptions model;
    SearchOptions search;
    const char *out_dir;
    const char *compiler;
} CheckerOptions;

typedef struct {
    Model model; // The last, which the search is of.
    ModelFolder folder;
    SearchResult search;
    unsigned rounds;
    PeerCache *peers;
} Checked;

// `checked` must not move afterwards.
bool spin_check(Arena *arena, const Program *program, const CheckerOptions *options,
                Checked *checked, Error *error);
// Says, as notices, why the search proves nothing. Returns whether it does prove the model.
bool spin_judge(const Checked *checked, const CheckerOptions *options, Report *report);

// traffic.c
// The same, of a program that never got to talk.
bool spin_judge_traffic(const Checked *checked, Report *report);
