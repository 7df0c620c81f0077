// The IR: a typed control-flow graph for each function, with explicit loads, stores and calls.
//
// Every variable, parameters included, lives in memory and is reached through its address. What is
// computed goes into a temporary, which one instruction defines and which dominates its uses. There
// are no phis: the value of `a ? b : c` passes through a synthetic local. `&&`, `||` and `!` in a
// condition are branches, constant conditions are folded, and every block can be reached.
//
//     r->dropped++;    %0 = load &r            %2 = load %1       "r->dropped"
//                      %1 = field %0 .dropped  %3 = add %2, 1
//                                              store %1, %3       "r->dropped"
//
// Invariant: the IR is executable. The lowering drops nothing; what it can't express is OP_UNKNOWN.
// A member added to these structs, or to those of type.h, goes into front/cache/codec.h's two
// halves.
#pragma once

#include "analyzer/ir/type.h"

typedef struct {
    uint32_t index;
} BlockId; // In Function.blocks.

typedef struct {
    uint32_t index;
} TempId; // In Function.temps.

typedef struct {
    uint32_t index;
} LocalId; // In Function.locals.

typedef struct {
    uint32_t index;
} GlobalId; // In Program.globals.

typedef struct {
    uint32_t index;
} FunctionId; // In Program.functions.

typedef enum {
    VALUE_NONE,
    VALUE_TEMP,
    VALUE_INTEGER, // May have a pointer type, as the null pointer has.
    VALUE_FLOAT,
    // The address of one of these. A cast of it changes only the Value's type.
    VALUE_LOCAL,
    VALUE_GLOBAL,
    VALUE_FUNCTION,
} ValueKind;

typedef struct {
    ValueKind kind;
    const Type *type;
    union {
        TempId temp;
        int64_t integer; // Extended from the type's width as its signedness says.
        const long double *real;
        LocalId local;
        GlobalId global;
        FunctionId function;
    };
} Value;

typedef enum {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    // Comparisons take two numbers of one type, or two pointers, and give an `int`.
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    // For OP_UNARY. `!x` is `x == 0`.
    OPERATOR_NEGATE,
    OPERATOR_COMPLEMENT,
    // Only for OP_ATOMIC_UPDATE.
    OPERATOR_NAND,
    OPERATOR_EXCHANGE,
} Operator;

typedef enum {
    ORDER_PLAIN, // Not atomic.
    ORDER_RELAXED,
    ORDER_CONSUME,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQUIRE_RELEASE,
    ORDER_SEQUENTIAL,
} MemoryOrder;

// Each comment gives the operands, then the result.
typedef enum {
    // Accesses: operand 0 is the address, and `type` is what lies there. It may be a whole record.
    OP_LOAD,             // address -> value
    OP_STORE,            // address, value
    OP_ZERO,             // address; clears an object before the stores of its initialiser
    OP_ATOMIC_UPDATE,    // address, value -> the old value; a pointer moves by bytes
    OP_COMPARE_EXCHANGE, // address, expected, desired -> the old value
    // Addresses.
    OP_FIELD,    // address of a record -> address of its `field`
    OP_ELEMENT,  // address of an array, index -> address of that element; decay takes element 0
    OP_OFFSET,   // pointer, count -> pointer + count, in elements of the result's target
    OP_ALLOCATE, // size in bytes -> stack memory, for `alloca` or a variable-length array
    // Computation.
    OP_CONVERT, // value -> the same in the result's type, as a C cast gives it
    OP_UNARY,   // value -> `operation` of it
    OP_BINARY,  // left, right -> `operation` of them; never pointer arithmetic
    OP_CALL, // function or pointer to one, arguments... -> result, if any; `type` is the callee's
    OP_FENCE,
    OP_VA_START, // address of a va_list
    OP_VA_ARG,   // address of a va_list -> the next argument
    OP_VA_COPY,  // address of the destination, address of the source
    OP_VA_END,   // address of a va_list
    OP_UNKNOWN,  // all values and addresses that it may use -> result, if any; see `spelling`
    // Terminators: each block ends with one, and has no other.
    OP_JUMP,
    OP_BRANCH,      // scalar; to successor 0 if it is not zero, else to successor 1
    OP_SWITCH,      // integer; `cases[i]` leads to successor i + 1, and all else to successor 0
    OP_RETURN,      // the value, if any
    OP_UNREACHABLE, // Also follows each call of a function that does not return.
} Opcode;

typedef struct {
    int64_t low, high; // Both included; compared as the operand's type.
} CaseRange;

typedef struct {
    Opcode opcode;
    Operator operation;
    MemoryOrder order;
    bool is_volatile;
    bool is_initialization; // A store or clearing that gives a declared object its first value.
    uint32_t index;         // Numbers the function's instructions from 0, in block order.
    uint32_t operand_count;
    Value *operands;
    Value result; // VALUE_TEMP or VALUE_NONE.
    const Type *type;
    union {
        const Field *field; // Of OP_FIELD; of a load or store, only if it is of a bit-field.
        const CaseRange *cases;
        // Of OP_CALL: each argument as the user wrote it, "&queue->lock". Element 0 is operand 1.
        const char *const *argument_spellings;
    };
    // Of an access, the accessed expression; of a call, the whole call; else what it came from.
    Location at;
    // Of an access, the accessed expression as the user wrote it, or NULL if the object is
    // synthetic. Of a call, the callee. Of OP_UNKNOWN, what could not be expressed.
    const char *spelling;
} Instruction;

typedef Vec(BlockId) BlockIdVec;

typedef struct {
    Vec(Instruction) instructions;
    BlockIdVec successors, predecessors; // A block may be listed more than once.
} Block;

typedef struct {
    const Type *type;
    BlockId block;     // Where it is defined,
    uint32_t position; // and by which of that block's instructions.
} Temp;

typedef struct {
    const char *name; // NULL if it is synthetic or a compound literal.
    const Type *type; // For a variable-length array, a pointer to what OP_ALLOCATE gave.
    uint32_t alignment;
    // False if its address, and those of its fields and elements, serve only to access it.
    bool is_address_taken;
    AttributeVec attributes;
    Location at;
} Local;

typedef enum {
    LINKAGE_EXTERNAL,
    LINKAGE_INTERNAL, // Several of these may share a name.
} Linkage;

typedef struct {
    const char *name;
    const char *symbol; // The linker's name for it, which an asm label may set apart from `name`.
    const Type *type;
    Linkage linkage;
    bool is_defined; // Has blocks. If not, it is a library's, or else `is_skipped`.
    bool is_skipped; // The source defines it, but it could not be read.
    bool is_noreturn, is_weak;
    bool is_inline_only;   // Its body gives the linker no definition, as with `extern inline`.
    bool is_system;        // Declared in a system header.
    bool is_address_taken; // Used other than as the callee of a call.
    uint32_t unit;         // In Program.units: where it is defined, or else first used.
    AttributeVec attributes;
    Location at; // Its name.
    // Locals 0 to parameter_count - 1 hold the arguments on entry.
    uint32_t parameter_count;
    Vec(Local) locals;
    Vec(Temp) temps;
    Vec(Block) blocks; // In reverse postorder; block 0 is the entry, and nothing leads to it.
    uint32_t instruction_count;
} Function;

// One scalar or string of a static initialiser.
typedef struct {
    uint64_t offset;    // In bytes, from the start of the global.
    const Type *type;   // Of the scalar, or an array for `bytes`.
    const Field *field; // The innermost field that holds it, or NULL. It may be a bit-field.
    Value value;        // A constant or an address; VALUE_NONE for `bytes`.
    int64_t addend;     // Bytes to add to an address.
    const char *bytes;  // As many as `type` is large.
} InitialValue;

typedef enum {
    GLOBAL_VARIABLE,     // Declared at file scope.
    GLOBAL_STATIC_LOCAL, // Declared `static` in a function.
    GLOBAL_STRING,       // A string literal.
    GLOBAL_LITERAL,      // A compound literal at file scope.
} GlobalKind;

typedef struct {
    GlobalKind kind;
    const char *name; // NULL for a literal.
    const char *symbol;
    const Type *type;
    uint32_t alignment;
    Linkage linkage;
    bool is_defined;   // If not, it is a library's.
    bool is_tentative; // Defined without an initialiser.
    bool is_thread_local, is_weak, is_system;
    bool is_address_taken; // As for a Local; an initialiser that names it takes its address too.
    uint32_t unit;
    Vec(InitialValue) initial; // By rising offset, without overlap. All other bytes are zero.
    AttributeVec attributes;
    Location at;
} Global;

// Holds what the units define and what that refers to: not the unused declarations of headers. If
// several units define one external name, each definition is kept; a unit that has its own uses
// that, and the others use the first.
typedef struct {
    const char *name; // What sets it apart from the project's other programs; NULL if it is alone.
    StringVec units;  // The path of each.
    Vec(Function) functions;
    Vec(Global) globals;
    Vec(Record *) records;
} Program;

static inline const Function *program_function(const Program *program, FunctionId id) {
    return &program->functions.items[id.index];
}

static inline const Global *program_global(const Program *program, GlobalId id) {
    return &program->globals.items[id.index];
}

static inline const Block *function_block(const Function *function, BlockId id) {
    return &function->blocks.items[id.index];
}

static inline const Local *function_local(const Function *function, LocalId id) {
    return &function->locals.items[id.index];
}

static inline const Instruction *block_terminator(const Block *block) {
    return &vec_last(&block->instructions);
}

// The instruction that computes `value`, or NULL if that is no temporary.
static inline const Instruction *value_definition(const Function *function, Value value) {
    if (value.kind != VALUE_TEMP) {
        return NULL;
    }
    const Temp *temp = &function->temps.items[value.temp.index];
    return &function_block(function, temp->block)->instructions.items[temp->position];
}

// The function that an OP_CALL names, or NULL if it calls through a pointer.
static inline const Function *call_target(const Program *program, const Instruction *call) {
    Value callee = call->operands[0];
    return callee.kind == VALUE_FUNCTION ? program_function(program, callee.function) : NULL;
}

static inline bool opcode_is_access(Opcode opcode) {
    return opcode <= OP_COMPARE_EXCHANGE;
}

static inline bool opcode_is_terminator(Opcode opcode) {
    return opcode >= OP_JUMP;
}

static inline bool operator_is_comparison(Operator operation) {
    return operation >= OPERATOR_EQUAL && operation <= OPERATOR_GREATER_EQUAL;
}

// As C writes it: "+". Those that C has no sign for are words.
const char *operator_spelling(Operator operation);
// The first function of that name, a defined one if there is any; else NULL.
const Function *program_find_function(const Program *program, const char *name);
uint64_t function_count_unknown(const Function *function);
