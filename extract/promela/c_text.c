// Expressions in C, over the model's memory.
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "extract/promela/expressions.h"

static const char *float_name(const Type *type) {
    return type->size == sizeof(float) ? "float" : "double";
}

static const char *integer_name(Arena *arena, const Type *type) {
    return arena_printf(arena, "%sint%u_t", type->is_signed ? "" : "u",
                        8 * (unsigned)type_size(type));
}

// A Word extended as the type says.
static const char *c_extended(Arena *arena, const Type *type, const char *value) {
    return type_is_integer(type) && type_size(type) < sizeof(int64_t)
               ? arena_printf(arena, "(Word)(%s)%s", integer_name(arena, type), value)
               : value;
}

// The value in its own C type, and back.
static const char *as_number(Arena *arena, const Type *type, const char *word) {
    if (type->kind == TYPE_FLOAT) {
        return arena_printf(arena, "model_to_%s(%s)", float_name(type), word);
    }
    return type->is_signed ? word : arena_printf(arena, "(uint64_t)%s", word);
}

static const char *as_word(Arena *arena, const Type *type, const char *number) {
    if (type->kind == TYPE_FLOAT) {
        return arena_printf(arena, "model_from_%s(%s)", float_name(type), number);
    }
    return type->kind == TYPE_BOOL
               ? arena_printf(arena, "(Word)((%s) != 0)", number)
               : arena_printf(arena, "(Word)(%s)(%s)", integer_name(arena, type), number);
}

static int64_t bits_of(const Value *value) {
    float single = (float)*value->real;
    double whole = (double)*value->real;
    int32_t half = 0;
    int64_t bits = 0;
    memcpy(&half, &single, sizeof half);
    memcpy(&bits, &whole, sizeof bits);
    return value->type->size == sizeof single ? half : bits;
}

const char *c_constant(const Plan *plan, Value value) {
    if (value.kind == VALUE_GLOBAL) {
        return plan->globals[value.global.index].name;
    }
    if (value.kind == VALUE_FUNCTION) {
        return arena_printf(plan->arena, "AT_FUNCTION(%u)", value.function.index + 1);
    }
    int64_t bits = value.kind == VALUE_FLOAT ? bits_of(&value) : value.integer;
    return bits >= 0 && bits <= INT32_MAX
               ? arena_printf(plan->arena, "%" PRId64 "L", bits)
               : arena_printf(plan->arena, "(Word)0x%" PRIx64 "UL", (uint64_t)bits);
}

Destination cell_destination(const Scope *scope, const Cell *cell) {
    bool is_pair = cell->is_wide && !scope->cells->is_in_c;
    return (Destination){
        cell->name,
        arena_printf(scope_arena(scope), is_pair ? "WIDE(%s%s)" : "%s%s", scope->owner, cell->name),
        cell->is_wide};
}

Destination place_destination(const Scope *scope, Place place) {
    Arena *arena = scope_arena(scope);
    const Variable *variable = place.variable;
    Destination destination =
        cell_destination(scope, &(Cell){variable->name, .is_wide = variable->is_wide});
    if (variable->is_global) {
        destination.c = arena_printf(arena, "now.%s", variable->name);
    }
    if (place.index.kind != VALUE_NONE) {
        destination.c = arena_printf(arena, "%s[%s]", destination.c, c_value(scope, place.index));
        destination.promela =
            promela_can_compute(scope, place.index) ? promela_place(scope, place) : NULL;
    }
    return destination;
}

static const char *read_destination(const Scope *scope, Destination source, const Type *type) {
    Arena *arena = scope_arena(scope);
    bool is_word = source.is_wide || scope->cells->is_in_c;
    return is_word ? source.c
                   : arena_printf(arena, "(Word)%s%s",
                                  type_size(type) == 4 && !type->is_signed ? "(uint32_t)" : "",
                                  source.c);
}

const char *c_local_address(const Scope *scope, uint32_t local) {
    const Routine *routine = scope->cells->routine;
    return arena_printf(scope_arena(scope), "AT_STACK(%s%s_frame + %" PRIu64 ")", scope->owner,
                        routine->name, routine->locals[local].offset);
}

const char *c_value(const Scope *scope, Value value) {
    const Instruction *definition = folded_definition(scope, value);
    if (definition) {
        return c_expression(scope, definition);
    }
    if (value.kind == VALUE_TEMP) {
        return read_destination(scope, cell_destination(scope, temp_cell(scope, value)),
                                value.type);
    }
    return value.kind == VALUE_LOCAL ? c_local_address(scope, value.local.index)
                                     : c_constant(scope->cells->plan, value);
}

static const char *number_of(const Scope *scope, Value value) {
    return as_number(scope_arena(scope), value.type, c_value(scope, value));
}

const char *c_condition(const Scope *scope, Value value) {
    return value.type->kind == TYPE_FLOAT ? number_of(scope, value) : c_value(scope, value);
}

// A va_list is as good as one Word.
static unsigned accessed_size(const Type *type) {
    return type->kind == TYPE_VA_LIST ? sizeof(int64_t) : (unsigned)type_size(type);
}

static bool is_bulky(const Type *type) {
    return type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY;
}

const char *c_store(Arena *arena, const Type *type, const char *address, const char *value,
                    int site) {
    return arena_printf(arena, "model_store%s(%s, %u, %s, %d)", is_bulky(type) ? "_record" : "",
                        address, accessed_size(type), value, site);
}

static const char *bit_field_access(const Scope *scope, const Instruction *access,
                                    const char *address, int site) {
    Arena *arena = scope_arena(scope);
    const Field *field = access->field;
    if (access->opcode == OP_STORE) {
        return arena_printf(arena, "model_store_bits(%s, %u, %u, %s, %d)", address,
                            field->bit_offset, field->bit_width,
                            c_value(scope, access->operands[1]), site);
    }
    const char *bits = arena_printf(arena, "model_load_bits(%s, %u, %u, %d)", address,
                                    field->bit_offset, field->bit_width, site);
    unsigned spare = 64 - field->bit_width;
    return access->type->is_signed ? arena_printf(arena, "(%s << %u >> %u)", bits, spare, spare)
                                   : bits;
}

static const char *atomic_access(const Scope *scope, const Instruction *access, const char *address,
                                 int site) {
    Arena *arena = scope_arena(scope);
    unsigned size = accessed_size(access->type);
    if (access->opcode == OP_LOAD) {
        return arena_printf(arena, "model_atomic_load(%s, %u, %d)", address, size, site);
    }
    const char *value = c_value(scope, access->operands[1]);
    if (access->opcode == OP_COMPARE_EXCHANGE) {
        return arena_printf(arena, "model_compare_exchange(%s, %u, %s, %s, %d)", address, size,
                            value, c_value(scope, access->operands[2]), site);
    }
    char sign = access->opcode == OP_STORE               ? '='
                : access->operation == OPERATOR_EXCHANGE ? 'x'
                : access->operation == OPERATOR_NAND     ? 'n'
                                                         : operator_spelling(access->operation)[0];
    return arena_printf(arena, "model_atomic_update(%s, %u, '%c', %s, %d)", address, size, sign,
                        value, site);
}

static const char *access_expression(const Scope *scope, const Instruction *access) {
    Arena *arena = scope_arena(scope);
    const Cells *cells = scope->cells;
    Place place = scope_place(scope, access->operands[0]);
    if (place.variable) {
        return read_destination(scope, place_destination(scope, place), access->type);
    }
    const char *address = c_value(scope, access->operands[0]);
    int site = (int)site_of(cells->routine, access);
    if (access->order != ORDER_PLAIN) {
        return c_extended(arena, access->type, atomic_access(scope, access, address, site));
    }
    site = is_instrumented(cells->plan, cells->routine, access->operands[0]) ? site : -site;
    if (access->opcode == OP_ZERO) {
        return arena_printf(arena, "model_zero(%s, %" PRIu64 ", %d)", address,
                            type_size(access->type), site);
    }
    if (access->field) {
        return bit_field_access(scope, access, address, site);
    }
    if (access->opcode == OP_STORE) {
        return c_store(arena, access->type, address, c_value(scope, access->operands[1]), site);
    }
    const char *loaded =
        arena_printf(arena, "model_load%s(%s, %u, %d)", is_bulky(access->type) ? "_record" : "",
                     address, accessed_size(access->type), site);
    return access->type->is_signed ? loaded : c_extended(arena, access->type, loaded);
}

static const char *binary_expression(const Scope *scope, const Instruction *instruction) {
    Arena *arena = scope_arena(scope);
    const Value *operands = instruction->operands;
    const Type *type = instruction->result.type;
    Operator operation = instruction->operation;
    if (may_divide_badly(instruction)) {
        return arena_printf(arena, "model_divide(%s, %s, %u, %d, %d, %u)",
                            c_value(scope, operands[0]), c_value(scope, operands[1]),
                            accessed_size(type), type->is_signed, operation == OPERATOR_REMAINDER,
                            site_of(scope->cells->routine, instruction));
    }
    const char *right = number_of(scope, operands[1]);
    if (operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT) {
        right = arena_printf(arena, "(int)(%s & %u)", right, 8 * accessed_size(type) - 1);
    }
    return as_word(arena, type,
                   arena_printf(arena, "%s %s %s", number_of(scope, operands[0]),
                                operator_spelling(operation), right));
}

static const char *indexed_address(const Scope *scope, const Instruction *instruction) {
    Arena *arena = scope_arena(scope);
    const Value *operands = instruction->operands;
    const Variable *array =
        instruction->opcode == OP_ELEMENT ? scope_place(scope, operands[0]).variable : NULL;
    if (array) {
        return arena_printf(arena, "model_index(%s, %u, %u)", c_value(scope, operands[1]),
                            array->length, site_of(scope->cells->routine, instruction));
    }
    return is_null(operands[1])
               ? c_value(scope, operands[0])
               : arena_printf(arena, "(%s + %s * %" PRIu64 "L)", c_value(scope, operands[0]),
                              c_value(scope, operands[1]),
                              type_size(instruction->result.type->target));
}

static const char *negated(const Scope *scope, const Instruction *instruction) {
    Arena *arena = scope_arena(scope);
    Value operand = instruction->operands[0];
    if (operand.type->kind == TYPE_FLOAT) {
        return arena_printf(arena, "(%s ^ (Word)(~0UL << %u))", c_value(scope, operand),
                            8 * accessed_size(operand.type) - 1);
    }
    return as_word(arena, instruction->result.type,
                   arena_printf(arena, "%s%s", operator_spelling(instruction->operation),
                                c_value(scope, operand)));
}

const char *c_expression(const Scope *scope, const Instruction *instruction) {
    Arena *arena = scope_arena(scope);
    const Routine *routine = scope->cells->routine;
    const Value *operands = instruction->operands;
    uint32_t site = site_of(routine, instruction);
    switch (instruction->opcode) {
    case OP_FIELD:
        return arena_printf(arena, "(%s + %" PRIu64 " /* %s */)", c_value(scope, operands[0]),
                            instruction->field->offset,
                            instruction->field->name ? instruction->field->name : "");
    case OP_ELEMENT:
    case OP_OFFSET:
        return indexed_address(scope, instruction);
    case OP_ALLOCATE:
        return arena_printf(arena, "model_alloca(%s, %u)", c_value(scope, operands[0]), site);
    case OP_CONVERT:
        return operands[0].type->kind == TYPE_POINTER && type_size(instruction->result.type) == 8
                   ? c_value(scope, operands[0])
                   : as_word(arena, instruction->result.type, number_of(scope, operands[0]));
    case OP_UNARY:
        return negated(scope, instruction);
    case OP_BINARY:
        return binary_expression(scope, instruction);
    case OP_VA_START:
        return arena_printf(arena, "model_va_start(%s, %s(%s%s_rest), %u)",
                            c_value(scope, operands[0]), scope->cells->is_in_c ? "" : "WIDE",
                            scope->owner, routine->name, site);
    case OP_VA_ARG:
        return c_extended(
            arena, instruction->result.type,
            arena_printf(arena, "model_va_arg(%s, %u)", c_value(scope, operands[0]), site));
    case OP_VA_COPY:
        return arena_printf(arena, "model_store(%s, 8, model_load(%s, 8, -%u), -%u)",
                            c_value(scope, operands[0]), c_value(scope, operands[1]), site, site);
    default:
        return access_expression(scope, instruction);
    }
}

static const char *argument_if_needed(const Scope *scope, const Instruction *call,
                                      uint32_t operand) {
    const Cells *cells = scope->cells;
    return operand < call->operand_count &&
                   plan_needs_operand(cells->plan, cells->routine, call, operand)
               ? c_value(scope, call->operands[operand])
               : "0";
}

const char *c_argument_list(const Scope *scope, const Instruction *call, uint32_t first) {
    Text text = {.arena = scope_arena(scope)};
    text_add(&text, "(Word[]){");
    for (uint32_t i = first; i == first || i < call->operand_count; i++) {
        text_printf(&text, "%s%s", i > first ? ", " : "", argument_if_needed(scope, call, i));
    }
    text_printf(&text, "}, %u", call->operand_count > first ? call->operand_count - first : 0);
    return text_string(&text);
}

static const char *own_call(const Scope *scope, const Instruction *call, const Routine *callee) {
    const Function *function = callee->function;
    Text text = {.arena = scope_arena(scope)};
    StringVec arguments = {0};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (callee->locals[i].is_needed) {
            vec_push(text.arena, &arguments, argument_if_needed(scope, call, i + 1));
        }
    }
    if (function->type->is_variadic) {
        vec_push(text.arena, &arguments,
                 arena_printf(text.arena, "model_pack(%s)",
                              c_argument_list(scope, call, function->parameter_count + 1)));
    }
    vec_push(text.arena, &arguments,
             arena_printf(text.arena, "%u", site_of(scope->cells->routine, call)));
    text_printf(&text, "%s_c(%s)", callee->name, strings_join(text.arena, &arguments, ", "));
    return text_string(&text);
}

const char *c_call(const Scope *scope, const Instruction *call, uint32_t target) {
    Arena *arena = scope_arena(scope);
    const Cells *cells = scope->cells;
    const Routine *callee = &cells->plan->routines[target];
    const LibraryCall *library = plan_library_call(cells->plan, cells->routine, call, target);
    if (!library) {
        return own_call(scope, call, callee);
    }
    const char *name = library_call_name(callee->function);
    const Type *result = call->type->target;
    if (library->kind == CALL_FIRST_ARGUMENT) {
        return argument_if_needed(scope, call, 1);
    }
    if (library->kind != CALL_PURE) {
        return c_extended(arena, result,
                          arena_printf(arena, "model_call(libc_%s, %s, %u)", name,
                                       c_argument_list(scope, call, 1),
                                       site_of(cells->routine, call)));
    }
    StringVec arguments = {0};
    for (uint32_t i = 1; i < call->operand_count; i++) {
        vec_push(arena, &arguments, number_of(scope, call->operands[i]));
    }
    return as_word(arena, result,
                   arena_printf(arena, "(%s)(%s)", name, strings_join(arena, &arguments, ", ")));
}
