// The first states of a search, with the steps between them, as a verifier tells them.
#pragma once

#include "mc/spin/checker.h"

#define NO_STATE UINT32_MAX

typedef struct {
    uint32_t from, to; // `to` is NO_STATE if the step ends the path at a fault.
    uint32_t thread;
    uint32_t entry_site;
    uint32_t from_site, to_site; // Where its thread stands before and after; 0 if it has ended.
    uint64_t signature;          // Of what it does; the same in a trail.
    const char *thread_name;
    StringVec phrases;
    bool is_start;
} Move;

typedef struct {
    const char *label; // Where each thread stands.
    IndexVec moves;
} SpaceState;

// A call on the network, and the one that its thread made before.
typedef struct {
    uint32_t process;
    CallPlace from, to;
    const char *words;
    bool is_first; // `from` is where the thread starts.
    bool is_odd;   // Something has gone otherwise than as usual, here or before.
} Exchange;

typedef struct {
    Vec(SpaceState) states; // The first is the start.
    Vec(Move) moves;
    Vec(Exchange) exchanges;
    IndexVec fault_path; // Of moves.
    bool is_whole;
} StateSpace;

// `example` may be NULL. What the search did not reach of its path is added.
bool state_space_explore(Arena *arena, const Checked *checked, const Counterexample *example,
                         StateSpace *space, Error *error);
// The same, from what a VERIFIER_TALKING has printed.
StateSpace state_space_read(Arena *arena, const Model *model, const char *output,
                            const Counterexample *example);
// Adds the state graph, and an automaton for each function that threads start in.
void state_space_draw(const StateSpace *space, const Model *model, const Counterexample *example,
                      Report *report);
// One a line, without the middle ones if they are many.
const char *phrases_listed(Arena *arena, const StringVec *phrases);

// automaton.c
// The threads that start at the site `entry`. `is_on_path` has a flag for each move.
Graph automaton_draw(Arena *arena, const StateSpace *space, const Model *model, uint32_t entry,
                     const bool *is_on_path);

// protocol.c
Graph protocol_draw(Arena *arena, const StateSpace *space, const Model *model, uint32_t process);

// messages.c
// `peers` are their names.
Graph messages_draw(Arena *arena, const Model *model, const Counterexample *example,
                    const StringVec *peers);
