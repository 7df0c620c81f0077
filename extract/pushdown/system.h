// A program as a pushdown system for each of its threads. A stack symbol is a point of the code
// with the values of its frame, and a move is a rule whose guard and assignments are expressions.
// docs/pushdown.md describes it.
//
// Invariant: a path of the system is a run of the program. The domains and the rooms are guesses;
// if a search breaches none and meets no limit, the program has no other runs that matter.
#pragma once

#include "extract/formula.h"
#include "extract/promela/model.h"
#include "extract/pushdown/domain.h"

#define NOWHERE UINT32_MAX

// It is any value between its two arguments, which are numbers. A trail tells it as DID_ASK.
#define INPUT_FUNCTION "heddle_input"

enum {
    MOST_STRANDS = 32,
    LARGEST_REGION = 1 << 24,
};

typedef enum {
    SCOPE_FRAME,   // Each call has its own.
    SCOPE_PRIVATE, // Only one thread uses it, and it goes with that one's stack.
    SCOPE_SHARED,
    SCOPE_SLICED, // Nothing that is checked depends on it.
} VariableScope;

typedef struct {
    VariableScope scope;
    uint32_t strand;  // Unless it is shared.
    uint64_t key;     // The same in each system of a program.
    const char *name; // For the user; NULL if it has none.
    int64_t initial;  // Unless it is a frame's.
    Domain domain;
    uint32_t region, offset; // If it is a cell of memory; else NOWHERE.
    Touch shape;
    bool is_life;      // See Region.
    bool is_repeated;  // Its frame may be on the stack several times.
    bool was_in_frame; // Before it was made shared.
} Variable;

typedef enum {
    REGION_STATIC,
    REGION_CONSTANT,
    REGION_FOREIGN, // A library's variable, or a function.
    REGION_FRAME,   // Its address does not leave its function.
    REGION_STACK,
    REGION_HEAP,
} RegionKind;

// One object of the program. It gets a cell for each scalar that may be touched.
typedef struct {
    RegionKind kind;
    uint64_t key;
    const char *name;
    uint32_t strand;
    int64_t size; // In bytes; the most, if that varies.
    // A variable that is 0 before it, -1 after it, and else its size plus 1; or NOWHERE.
    uint32_t life;
    bool is_repeated;
    const Global *global;
    IndexVec cells;
    bool is_cleared; // Somewhere.
} Region;

typedef struct {
    uint32_t variable;   // NOWHERE for memory, until that is resolved.
    const Expr *address; // A touch with no bits clears its range, or frees.
    Touch touch;
    const Expr *value;
    bool is_update;  // As in `n++`, the value comes from the old one.
    bool is_guessed; // It may lie outside the variable's domain.
} Assignment;

// An event of a trail; see runtime/model/terms.h.
typedef struct {
    int did;
    uint32_t site;
    const Expr *value; // Before the move, or for a choice after it. May be NULL.
} Act;

typedef enum {
    MOVE_STEP,
    MOVE_CALL, // Its assignments are to the callee's frame.
    MOVE_RETURN,
    // These end the path.
    MOVE_FAULT,
    MOVE_LIMIT, // The system can't follow the program.
    MOVE_WISH,  // It could with more room.
} MoveKind;

typedef struct {
    MoveKind kind;
    uint32_t from, to;
    uint32_t back; // Where a call returns to.
    const Expr *guard;
    Vec(Assignment) assignments; // All read the values from before.
    Vec(Act) acts;
    LocationVec lines;
    IndexVec dying; // The frame's variables that are of no use afterwards.

    uint32_t site;
    const Expr *fault; // Its MODEL_ number.
    const char *limit; // "`fopen` has no model".
    uint64_t wish;     // The key of a room.
} Move;

typedef struct {
    uint32_t strand;
    uint32_t site;
    int awaits; // An AWAIT_ number, or 0 in the midst of a step.
    bool may_block;
    const Expr *keeper;  // The thread, plus 1, that alone can end the wait; may be NULL.
    const Expr *readers; // A bit for each thread that keeps a writer waiting; may be NULL.
    bool only_releases;
    bool is_stop;  // A context may end here. In a sequential program, a trail pauses here.
    bool is_head;  // Of a loop, or of a function that is really called.
    uint32_t rank; // What can lead to a point without a loop ranks before it.
    IndexVec moves;
    IndexVec live; // Of its frame's variables, sorted.
} Point;

// A thread that may come to be.
typedef struct {
    const char *name;
    uint32_t start, end; // Points.
} Strand;

typedef struct {
    StringVec harmless;
    uint32_t argument_count;
    unsigned bits;       // To which arithmetic wraps; 0 for C's own widths.
    unsigned input_bits; // Of each choice, at most; 0 for all.
    unsigned heap;       // The most blocks of one call at a time.
    bool fails_allocations;
    bool shares_wide_values; // See stops_place.
    const Formula *formula;  // May be NULL.
} SystemOptions;

// What searches have shown. It starts as zero but for its arena, and only grows.
typedef struct {
    Arena *arena;
    IntMap rooms, range_of;
    Vec(Domain) ranges;
} Experience;

typedef struct {
    Arena *arena;
    Exprs exprs;
    Vec(Variable) variables;
    Vec(Region) regions;
    Vec(Point) points;
    Vec(Move) moves;
    Vec(Strand) strands;     // The first is main.
    Vec(Domain) domains;     // Of the expressions, as far as they were asked for.
    Model model;             // Only its sites, bounds and observed variables.
    Vec(const Expr *) atoms; // For each of the formula's. Its first operands lead to its cell.
    Vec(const Function *) functions;
    uint32_t exit; // The point of a program that has ended.
} System;

// Whether a move that holds the instruction has its line.
static inline bool instruction_marks_line(const Instruction *own) {
    return opcode_is_access(own->opcode) || own->opcode == OP_CALL ||
           (own->opcode == OP_RETURN && own->operand_count);
}

// Whether the program calls a function that runtime/standins/bytewise.c stands in for.
bool system_wants_stand_ins(const Program *program);
// The program must have a `main`.
System *system_extract(Arena *arena, const Program *program, const SystemOptions *options,
                       const Experience *experience);
// All that the expression can be while each variable is within its domain.
Domain system_domain(System *system, const Expr *expr);
// `values` has one for each variable. Memory must be resolved.
int64_t system_evaluate(const System *system, const Expr *expr, const int64_t *values);

void experience_widen(Experience *experience, const Variable *variable, const Expr *value,
                      int64_t low, int64_t high);
void experience_add_room(Experience *experience, uint64_t key);
uint32_t experience_room(const Experience *experience, uint64_t key);
