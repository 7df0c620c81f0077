// What both extractors read off the IR.
#pragma once

#include "analyzer/ir/ir.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `instruction` is a name being declared.
#define each_instruction(instruction, function)           \
    vec_each(block_of_##instruction, &(function)->blocks) \
        vec_each(instruction, &block_of_##instruction->instructions)
// NOLINTEND(bugprone-macro-parentheses)

// In bytes, with the elements that its initialiser gives a flexible array member.
uint64_t global_size(const Global *global);
// Whether a write to it crashes.
bool global_is_read_only(const Global *global);
// Whether it is the library's `stdin`, `stdout` or `stderr`.
bool global_is_stream(const Global *global);

// What an argument names, as the user wrote it but for a leading `&`; NULL if there is none.
const char *call_argument_name(const Instruction *call, uint32_t argument);
// The condition that a call of `__assert_fail` in the function quotes; empty if it is no literal.
const char *call_asserted_text(const Program *program, const Function *function,
                               const Instruction *call);

// If so, each thread must run the stand-in THREAD_ENDING as it ends.
bool program_makes_keys(const Program *program);
#define THREAD_ENDING "heddle_ending_thread"
// No model runs them, so a verdict must then state WITHOUT_DESTRUCTORS.
bool program_has_destructors(const Program *program);
#define WITHOUT_DESTRUCTORS "no `destructor` function run"
