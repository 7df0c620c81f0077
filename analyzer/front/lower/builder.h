// Appends instructions to the draft of a function, folding those on constants. It checks no types.
//
// Invariant: there is always an open block. After a terminator it is one that nothing leads to,
// which is also where operands that C does not evaluate are lowered; function_normalize drops such
// blocks.
#pragma once

#include "analyzer/front/lower/fold.h"
#include "analyzer/front/lower/types.h"
#include "analyzer/front/text/origin.h"

typedef Vec(Value) ValueVec;

typedef struct {
    Arena *arena; // Holds the draft.
    Types *types;
    Origins *origins;
    Function draft;
    BlockId current;
    TokenRange here; // What new instructions come from.
    TokenRange located;
    Location location; // Of `located`.
} Builder;

Builder builder_create(Arena *arena, Types *types, Origins *origins, TokenRange here);
BlockId new_block(Builder *builder);
// Returns the block that was open.
BlockId switch_to_block(Builder *builder, BlockId block);
// Opens a block that never runs, and returns the one to go back to.
BlockId suspend(Builder *builder);
// Returns the address of the new local.
Value new_local(Builder *builder, Local local);
Value local_address(Builder *builder, LocalId local);
Value void_value(const Builder *builder);
Value int_value(const Builder *builder, int64_t number);

// The result is valid until the next instruction is added. `result` may be NULL or void.
Instruction *emit(Builder *builder, Opcode opcode, const Type *result, const Value *operands,
                  uint32_t count);
#define EMIT(builder, opcode, result, ...)                            \
    emit((builder), (opcode), (result), (const Value[]){__VA_ARGS__}, \
         sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value))

Value emit_convert(Builder *builder, Value value, const Type *type);
Value emit_unary(Builder *builder, Operator operation, Value value);
Value emit_binary(Builder *builder, Operator operation, Value left, Value right);
Value emit_field(Builder *builder, Value record, const Field *field);
Value emit_element(Builder *builder, Value array, Value index);
Value emit_offset(Builder *builder, Value pointer, Value count);
Value emit_unknown(Builder *builder, const char *what, const Type *result, const Value *operands,
                   uint32_t count);
// These two are for synthetic objects.
Value emit_load(Builder *builder, Value address);
void emit_store(Builder *builder, Value address, Value value);

void emit_jump(Builder *builder, BlockId target);
void emit_branch(Builder *builder, Value condition, BlockId if_true, BlockId if_false);
// There is one more successor than there are cases; the first is the default.
void emit_switch(Builder *builder, Value value, const CaseRange *cases,
                 const BlockIdVec *successors);
// The value may be void.
void emit_return(Builder *builder, Value value);
void emit_unreachable(Builder *builder);
// Jumps to the block, and opens it.
void fall_into(Builder *builder, BlockId block);
