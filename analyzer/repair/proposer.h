// What the kinds of repair share.
#pragma once

#include "analyzer/repair/repair.h"

#define STATEMENTS                                                                     \
    "expression_statement declaration return_statement if_statement switch_statement " \
    "for_statement while_statement do_statement break_statement continue_statement "   \
    "goto_statement"
#define LOOPS "for_statement while_statement do_statement"
#define JUMPS "return_statement goto_statement break_statement continue_statement"

typedef struct {
    Arena *arena;
    Workshop *workshop;
    const Finding *finding;
    PatchVec patches;
} Proposer;

// Statements of one block, or one statement.
typedef struct {
    const Shape *first, *last;
} Span;

// The two statements, as text.
typedef struct {
    const char *acquire, *release;
} LockText;

// repair.c
// Drops one that has no edits, or the same as an earlier one.
void propose(Proposer *proposer, const EditVec *edits, const char *title);

// places.c: each gives the finding with more in its `others`.
// A run may name a further place without its locks.
Finding with_known_locks(Proposer *proposer);
// Also with those.
Finding with_unreached_uses(Proposer *proposer);
// Every use in a function whose uses belong together, as if it held no lock.
Finding with_whole_functions(Proposer *proposer);
// Raced variables that one function writes get one lock, lest a reader see half of an update.
Finding with_neighbours(Proposer *proposer);

// workshop.c
// The declarators, in all files, of the raced variable if it is global and not static.
ShapeVec shared_declarators(Proposer *proposer);

// reading.c
// The innermost statement there, in a function; or NULL.
const Shape *statement_at(Proposer *proposer, const Location *at);
const Shape *function_around(const Shape *shape);
const char *function_name(const Shape *function);
bool is_in_block(const Shape *statement);
// The one before it (-1) or after it (1) in its block, or NULL.
const Shape *statement_beside(const Shape *statement, int direction);
// Of a statement that is only a call; else "" and NULL.
const char *callee_of(const Shape *statement);
const Shape *call_argument(const Shape *statement, uint32_t index);
// Of a statement that is only an assignment with `=`; else NULL.
const Shape *plain_assignment(const Shape *statement);
// By the callee's name.
bool is_acquire(const Shape *statement);
bool is_release(const Shape *statement);
// The last locking before it, in its block or one around it, if that is an acquire; or NULL.
const Shape *acquire_before(const Shape *statement);
// The release that goes with it in its function, or else in its file; or NULL.
const Shape *release_of(const Shape *acquire);
// The last name in a spelling: "lock" for "&r->lock" and "stripe" for "t.stripe[1]".
const char *last_name(Arena *arena, const char *spelling);
// Whether it holds, and not only for reading, a lock of that last name.
bool side_holds(Arena *arena, const Side *place, const char *name);
// The identifier that a declarator declares.
const Shape *declared_name(const Shape *declarator);
// The declarator of a parameter or local that is in scope at the shape, or NULL.
const Shape *local_named(const Shape *place, const char *name);
// The declarator of a variable at file scope, or NULL.
const Shape *global_named(const Sketch *sketch, const char *name);
// Its text, with its locals replaced by those of the same types at `place`; NULL if there are none.
const char *text_for_place(const Shape *shape, const Shape *place);
// The least that holds both; its `first` is NULL if there is none.
Span span_with(Span span, const Shape *statement);
// All that is of those kinds in it.
ShapeVec span_find(Span span, const char *kinds);
bool shape_mentions(const Shape *shape, const char *name);
// The jumps that leave it.
ShapeVec span_exits(Span span);
// Whether a lock may be held over it: nothing waits in it, or jumps into it.
bool span_can_be_held(Span span);

// calling.c
// The first call in it of either name, or NULL.
const Shape *find_call(const Shape *statement, const char *posix, const char *standard);
const Shape *start_in(const Shape *statement);
const Shape *join_in(const Shape *statement);
// Whether it is not before its function starts threads, nor after that joins them.
bool is_beside_threads(const Shape *shape);
// Itself, or through the functions of its file.
bool call_may_wait(const Shape *call);

// habits.c
typedef enum {
    HABIT_SINGLE,   // Each use stands alone.
    HABIT_FAREWELL, // So does each here, but a reader goes on to free the lock that the writers
                    // hold.
    HABIT_COMPOUND, // A function's uses belong together, as a check and its act do.
    HABIT_SPREAD,   // So do those of several functions.
    HABIT_UNKNOWN,  // Or a reader may keep a pointer that a writer frees.
} Habit;

// Of the variable of a data race.
Habit habit_of(Proposer *proposer);
// Whether the uses in the function of that place belong together.
bool is_compound_at(Proposer *proposer, const Side *place);

// writing.c
Location shape_location(const Shape *shape);
const char *unused_name(const Shape *scope, const char *wanted);
void edit_range(EditVec *edits, const Sketch *sketch, uint32_t start, uint32_t end,
                const char *text);
void edit_replace(EditVec *edits, const Shape *shape, const char *text);
void edit_remove(EditVec *edits, const Shape *statement);
// By one level, if it begins its line.
void edit_indent(EditVec *edits, const Shape *statement);
// To before (-1) or after (1) the span, with its comment.
void edit_move(EditVec *edits, const Shape *statement, Span span, int direction);
// Gives the declarator a declaration of its own, with the qualifier. Fails if a comment would go.
bool edit_qualify(EditVec *edits, const Shape *declarator, const char *qualifier);
// Each is lines of statements, or NULL. A leading tab is a level of indentation. Adds braces if
// need be.
void edit_surround(EditVec *edits, Span span, const char *before, const char *after);
// Has the statement return a variable, and gives the declaration that works out its value.
const char *edit_keep_result(EditVec *edits, const Shape *jump);
// A returned value is worked out first. `first` goes before all that, and may be NULL.
void edit_release_before(EditVec *edits, const Shape *jump, const char *first, const char *release);
// Releases the lock at each way out.
void edit_guard(EditVec *edits, Span span, LockText lock);
// Holds the lock for the test of a `while` loop, but not for its body.
void edit_guard_test(EditVec *edits, const Shape *loop, LockText lock);
// Declares a mutex above the function, named after `subject`.
LockText edit_add_mutex(EditVec *edits, const Shape *function, const char *subject);

// Declares it after each of the declarators, which are of one variable.
LockText edit_share_mutex(EditVec *edits, const ShapeVec *declarators, const char *subject);

// guarding.c
void propose_wider_sections(Proposer *proposer);
// With `takes_polls`, also for the test of a loop.
void propose_known_locks(Proposer *proposer, bool takes_polls);
// If the operation `is_spread` over several functions, the mutex is taken in their callers.
void propose_new_mutex(Proposer *proposer, bool is_spread);

// declaring.c
void propose_atomic(Proposer *proposer);
void propose_static_mutex(Proposer *proposer);

// locking.c
void propose_write_locks(Proposer *proposer);
void propose_lock_order(Proposer *proposer);
void propose_releases(Proposer *proposer);
void propose_single_release(Proposer *proposer);
void propose_blocking_locks(Proposer *proposer);

// unsharing.c
void propose_own_buffers(Proposer *proposer);
void propose_own_argument(Proposer *proposer);

// ordering.c
void propose_earlier_set_up(Proposer *proposer);
void propose_earlier_joins(Proposer *proposer);

// waking.c
void propose_wakeups(Proposer *proposer);
