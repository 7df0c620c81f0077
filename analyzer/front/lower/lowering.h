// What the parts of the lowering share. It types and lowers in one walk over the syntax tree, and
// leaves a declaration that is not valid C through `reject`.
#pragma once

#include "analyzer/front/lower/builder.h"
#include "analyzer/front/lower/scopes.h"
#include "analyzer/front/module.h"
#include "base/text.h"

// The result of an expression: an object or function at an address, or else a plain value.
typedef struct {
    Value value;
    bool is_place;
    const Field *bit_field;
    TokenRange range;           // What an access is spelled as; 0 if the place is synthetic.
    bool is_spelled_by_address; // The range spells a pointer to the place.
} Operand;

// The variables in scope that have a `cleanup` attribute, the innermost first.
typedef struct Cleanup {
    const struct Cleanup *outer;
    unsigned depth;
    Value function, address;
    TokenRange range;
} Cleanup;

typedef struct {
    BlockId block;
    const Cleanup *cleanups;
} JumpTarget;

typedef struct {
    JumpTarget target;
    uint32_t token;
    bool is_defined, is_address_taken;
} Label;

// Left open until the function ends, when it is known which scopes it leaves.
typedef struct {
    JumpTarget from;
    uint32_t label;
    TokenRange range;
} Goto;

typedef struct Switch Switch;

// The function that is being lowered. A declaration at file scope has one too, which is thrown
// away.
typedef struct {
    const char *name;
    const Type *result; // NULL at file scope.
    const Cleanup *cleanups;
    uint32_t cleanup_calls;
    const JumpTarget *break_target, *continue_target;
    Switch *innermost_switch;
    Vec(Label) labels;
    IntMap labels_by_name;
    Vec(Goto) gotos;
    Value computed_target; // The local that `goto *` passes its operand in,
    BlockId dispatch;      // and the block that switches on it.
    ValueVec extents;      // The locals that hold the lengths of variable-length arrays.
    bool is_static;        // A static initialiser is being lowered.
    Value offsetof_object;
} Body;

typedef struct {
    Arena *keep;
    Arena *scratch; // Lasts for one declaration at file scope.
    const TokenStream *stream;
    Origins *origins;
    Module *module;
    bool lacks_headers;
    uint32_t opaque_uses; // How often an undeclared name has been met.
    Types *types;
    Scopes *scopes;
    Meaning **linked; // For each name: the function or variable that has it as its linkage name.
    const char **kept_names;
    Builder *builder;
    Body body;
    Failure *failure;
} Lowering;

#define reject(lowering, ...) \
    give_up((lowering)->failure, (lowering)->builder->here.first, __VA_ARGS__)

static inline TokenKind node_token(const Lowering *lowering, const Node *node) {
    return token_kind(lowering->stream, node->piece->token);
}

static inline uint32_t name_number(const Lowering *lowering, uint32_t token) {
    return lowering->stream->tokens.items[token].name;
}

static inline TokenRange one_token(uint32_t token) {
    return (TokenRange){token, token};
}

static inline const Type *basic(const Lowering *lowering, Basic which) {
    return basic_type(lowering->types, which);
}

static inline const Type *size_type(const Lowering *lowering) {
    return basic(lowering, lowering->types->target->size_type);
}

static inline const Type *void_pointer(const Lowering *lowering) {
    return make_pointer(lowering->types, basic(lowering, BASIC_VOID));
}

static inline Operand plain(Value value) {
    return (Operand){.value = value};
}

static inline Operand place_at(Value address, TokenRange range) {
    return (Operand){.value = address, .is_place = true, .range = range};
}

static inline const Type *operand_type(Operand operand) {
    return operand.is_place ? operand.value.type->target : operand.value.type;
}

// lower.c
// The text of a word, for as long as the module lives.
const char *kept_name(Lowering *lowering, uint32_t token);

// attributes.c
// What the attributes of one declaration say.
typedef struct {
    AttributeVec list;
    uint32_t alignment, vector_size;
    uint32_t mode, cleanup; // Tokens, or 0.
} Attributes;

void read_attributes(Lowering *lowering, const AttributeSyntax *syntax, Attributes *attributes);
bool has_attribute(const Attributes *attributes, const char *name);
// Applies `mode` and `vector_size`.
const Type *attributed_type(Lowering *lowering, const Type *type, const Attributes *attributes);

// specifiers.c
// NULL for `__auto_type`. `stands_alone` is for a declaration without declarators.
const Type *specified_type(Lowering *lowering, const Specifiers *specifiers, bool stands_alone);
unsigned qualifiers_of(uint32_t specifier_flags);

// tags.c
const Type *tagged_type(Lowering *lowering, const Specifiers *specifiers, bool stands_alone);
// Names a record that has no tag after the typedef or variable that it was declared for.
void name_record(Lowering *lowering, const Type *type, const char *name);
void name_remaining_records(Lowering *lowering);

// declarators.c
typedef struct {
    const Specifiers *specifiers;
    const Type *type;
    uint32_t name;                  // A token, or 0.
    const DeclaratorExtras *extras; // May be NULL.
    Attributes attributes;
    const Node *function;    // The NODE_FUNCTION that is nearest to the name, or NULL.
    const Node *initializer; // May be NULL.
} Declared;

static inline bool declared_with(const Declared *declared, TokenKind keyword) {
    return declared->specifiers->flags & SPECIFIER_FLAG(keyword);
}

// The specifiers of a declaration, definition or type name.
const Specifiers *specifiers_of(const Node *declaration);
// `declarator` may be NULL, or a NODE_INITIALIZED.
Declared read_declarator(Lowering *lowering, const Specifiers *specifiers, const Type *base,
                         const Node *declarator);
Declared read_parameter(Lowering *lowering, const Node *parameter);
const Type *read_type_name(Lowering *lowering, const Node *type_name);
// The type that a node stands for, or that of an expression, which is not evaluated.
const Type *type_of_node(Lowering *lowering, const Node *node);
// In bytes, as a `size_t`. It is computed at run time if the type is variable.
Value size_of_type(Lowering *lowering, const Type *type);

// declarations.c
void lower_declaration(Lowering *lowering, const Node *declaration);

// symbols.c
Value function_address(Lowering *lowering, FunctionId id);
Value global_address(Lowering *lowering, GlobalId id);
GlobalId add_global(Lowering *lowering, Global global);
FunctionId declare_function(Lowering *lowering, const Declared *declared);
// A function that is called without a declaration. It enters no scope.
FunctionId declare_implicitly(Lowering *lowering, uint32_t name, const Type *type);
// A variable that is not automatic.
GlobalId declare_global(Lowering *lowering, const Declared *declared);

// definitions.c
// `id` is set as soon as the function is declared, so that it is known if the body is rejected.
void lower_definition(Lowering *lowering, const Node *definition, FunctionId *id);

// initializers.c
// Both complete the object's type if it is an array of unknown length.
void initialize_local(Lowering *lowering, LocalId local, const Node *initializer, TokenRange name);
void initialize_global(Lowering *lowering, GlobalId global, const Node *initializer);
Operand lower_compound_literal(Lowering *lowering, const Node *literal);

// values.c
// Rejects a void value.
void require_value(Lowering *lowering, Value value);
// Reads a place; an array or function gives its address.
Value value_of(Lowering *lowering, Operand operand);
// The operand as a place; a plain value is put into a synthetic local.
Operand as_place(Lowering *lowering, Operand operand);
// Adds an access of the place: its address, and then `count` values.
Instruction *emit_access(Lowering *lowering, Opcode opcode, Operand place, const Value *values,
                         uint32_t count);
// Converts and stores, and returns the value that the place then has.
Value assign(Lowering *lowering, Operand place, Value value);
Value convert(Lowering *lowering, Value value, const Type *type);
Value promote(Lowering *lowering, Value value);
// Of a scalar or vector type.
Value zero_of(Lowering *lowering, const Type *type);
// A pointer; an opaque value is taken to point to something opaque.
Value as_pointer(Lowering *lowering, Value value);
// For an operation that the types of its operands forbid: unknown if a missing header or an
// unknown operand may be the cause, and else rejected.
Value ill_typed(Lowering *lowering, const char *what, const Type *result, const Value *operands,
                uint32_t count);

// arithmetic.c
Value apply_binary(Lowering *lowering, Operator operation, Value left, Value right);
Value apply_unary(Lowering *lowering, TokenKind sign, Value value);
Value move_pointer(Lowering *lowering, Value pointer, Value count);
// The real or imaginary part.
Operand complex_part(Lowering *lowering, Operand whole, bool is_imaginary);
Value make_complex_value(Lowering *lowering, Value real, Value imaginary);

// literals.c
Value lower_number(Lowering *lowering, uint32_t token);
Value lower_character(Lowering *lowering, uint32_t token);
// Joins adjacent literals, as code units of the type that is returned. Adds no terminator.
const Type *decode_strings(Lowering *lowering, TokenRange range, Text *units);
Operand string_place(Lowering *lowering, const Type *element, Text *units);

// expressions.c
Operand lower_expression(Lowering *lowering, const Node *node);
Value lower_value(Lowering *lowering, const Node *node);
void lower_discarded(Lowering *lowering, const Node *node);
// Lowers the node where it never runs; only the result's type, or a constant, may be used.
Operand lower_unevaluated(Lowering *lowering, const Node *node);
// Rejects what is no integer constant, but only fails if a missing header may be the cause.
bool lower_integer_constant(Lowering *lowering, const Node *node, Value *constant);

// places.c
Operand lower_name(Lowering *lowering, uint32_t token);
Operand lower_member(Lowering *lowering, const Node *node);
Operand lower_subscript(Lowering *lowering, const Node *node);
// The field that is the member, or the anonymous one that holds it; else NULL.
const Field *find_member(const Record *record, const char *name);

// conditions.c
typedef enum {
    TRUTH_UNKNOWN,
    TRUTH_ALWAYS,
    TRUTH_NEVER,
} Truth;

// Ends the open block with a way to one of the two.
Truth lower_condition(Lowering *lowering, const Node *node, BlockId if_true, BlockId if_false);
// `&&` or `||`, for its value.
Value lower_logical(Lowering *lowering, const Node *node);
Value lower_conditional(Lowering *lowering, const Node *node);

// calls.c
Operand lower_call(Lowering *lowering, const Node *call);
// `spellings` has an element for each argument.
Value emit_call(Lowering *lowering, const Value *operands, uint32_t count, const char *callee,
                const char *const *spellings);
// Rejects a call with fewer arguments.
void require_arguments(Lowering *lowering, const Node *call, uint32_t count);

// overloads.c
// The `overloadable` functions of that name, if there are any.
ValueVec overloads_of(Lowering *lowering, uint32_t token);
// `functions` is not empty.
Value choose_overload(const Lowering *lowering, const ValueVec *functions,
                      const ValueVec *arguments);

// builtins.c
// Fails if the name is not that of a builtin with a lowering of its own.
bool lower_builtin(Lowering *lowering, const char *name, const Node *call, Operand *result);

// signatures.c
// The type that the compiler knows a function by, with or without `__builtin_`; or NULL.
const Type *known_signature(Lowering *lowering, const char *name);
bool is_known_noreturn(const char *name);

// A builtin of `_FORTIFY_SOURCE`: a plain function with further arguments, for checks.
typedef struct {
    const char *name, *plain;
    uint32_t kept, dropped; // How many arguments come before those, and how many they are.
} Fortified;

const Fortified *find_fortified(const char *name);

// atomics.c
bool lower_atomic_builtin(Lowering *lowering, const char *name, const Node *call, Value *result);
// `place op= value` on an atomic object. Returns the new value.
Value update_atomically(Lowering *lowering, Operand place, Operator operation, Value value,
                        Value *old);

// statements.c
// Lowers the items of a block in the current scope.
void lower_items(Lowering *lowering, const Node *block);
Value lower_statement_expression(Lowering *lowering, const Node *block);

// jumps.c
void add_cleanup(Lowering *lowering, uint32_t function, Value address, TokenRange range);
// Calls the cleanups that are in scope now, but not at `until`.
void run_cleanups(Lowering *lowering, const Cleanup *until);
void declare_local_label(Lowering *lowering, uint32_t token);
void define_label(Lowering *lowering, uint32_t token);
Value label_address(Lowering *lowering, uint32_t token);
void emit_goto(Lowering *lowering, uint32_t token);
void lower_jump(Lowering *lowering, const Node *node);
// Closes the gotos, once all labels are known.
void finish_jumps(Lowering *lowering);

// assembly.c
void lower_assembly(Lowering *lowering, const Node *call);
