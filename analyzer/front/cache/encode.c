// Writes a module as bytes.
#include "analyzer/front/cache/codec.h"
#include "base/bytes.h"
#include "base/map.h"

enum {
    RECENT_COUNT = 512
};

// Most uses are of a string or a type that was used a moment ago, which spares a look-up.
typedef struct {
    const void *address;
    uint32_t reference;
} Recent;

typedef struct {
    Arena *scratch;
    Text bytes;
    Interner strings;
    IntMap types; // From an address to its number.
    Recent recent[RECENT_COUNT];
} Encoder;

static void put(Encoder *encoder, uint64_t number) {
    bytes_put_number(&encoder->bytes, number);
}

static Recent *recent_slot(Encoder *encoder, const void *address) {
    return &encoder->recent[(uintptr_t)address / 16 % RECENT_COUNT];
}

// Writes the reference if it is at hand.
static bool put_recent(Encoder *encoder, const void *address) {
    const Recent *recent = recent_slot(encoder, address);
    if (address && recent->address != address) {
        return false;
    }
    put(encoder, address ? recent->reference : REFERENCE_NULL);
    return true;
}

static void put_string(Encoder *encoder, const char *string) {
    if (put_recent(encoder, string)) {
        return;
    }
    uint32_t known = encoder->strings.count;
    uint32_t number = intern_string(encoder->scratch, &encoder->strings, string);
    put(encoder, number == known ? REFERENCE_NEW : REFERENCE_FIRST_KNOWN + number);
    if (number == known) {
        bytes_put_string(&encoder->bytes, string);
    }
    *recent_slot(encoder, string) = (Recent){string, REFERENCE_FIRST_KNOWN + number};
}

static void put_location(Encoder *encoder, const Location *at) {
    put_string(encoder, at->file);
    put(encoder, at->line);
    put(encoder, at->column);
    put(encoder, at->end_line ^ at->line);
    put(encoder, at->end_column);
}

static void put_strings(Encoder *encoder, const StringVec *strings) {
    put(encoder, strings->count);
    vec_each(string, strings) {
        put_string(encoder, *string);
    }
}

static void put_attributes(Encoder *encoder, const AttributeVec *attributes) {
    put(encoder, attributes->count);
    vec_each(attribute, attributes) {
        put_string(encoder, attribute->name);
        put_strings(encoder, &attribute->arguments);
        put_strings(encoder, &attribute->parameters);
    }
}

static void put_type(Encoder *encoder, const Type *type);

static void put_new_type(Encoder *encoder, const Type *type) {
    put(encoder, type->kind);
    put(encoder, type->qualifiers);
    put(encoder, type->rank);
    put(encoder, type->depth);
    put(encoder, type->is_signed);
    put(encoder, type->is_variadic);
    put(encoder, type->has_prototype);
    put(encoder, type->length_kind);
    put(encoder, type->alignment);
    put(encoder, type->size);
    put(encoder, type->length);
    put(encoder, type->extent);
    put_string(encoder, type->keyword);
    put_type(encoder, type->target);
    if (type->kind == TYPE_RECORD) {
        put(encoder, type->record->index);
    }
    put(encoder, type->parameters.count);
    vec_each(parameter, &type->parameters) {
        put_type(encoder, *parameter);
    }
    put_string(encoder, type->alias);
    put_type(encoder, type->aliased);
}

// A type is numbered after those inside it.
static void put_type(Encoder *encoder, const Type *type) {
    if (put_recent(encoder, type)) {
        return;
    }
    uint32_t number = 0;
    if (int_map_get(&encoder->types, (uintptr_t)type, &number)) {
        put(encoder, REFERENCE_FIRST_KNOWN + number);
    } else {
        put(encoder, REFERENCE_NEW);
        put_new_type(encoder, type);
        number = encoder->types.count;
        int_map_put(encoder->scratch, &encoder->types, (uintptr_t)type, number);
    }
    *recent_slot(encoder, type) = (Recent){type, REFERENCE_FIRST_KNOWN + number};
}

static void put_record(Encoder *encoder, const Record *record) {
    put(encoder, record->is_union);
    put(encoder, record->is_complete);
    put(encoder, record->is_transparent);
    put_string(encoder, record->tag);
    put_string(encoder, record->name);
    put(encoder, record->size);
    put(encoder, record->alignment);
    put(encoder, record->depth);
    put_attributes(encoder, &record->attributes);
    put_location(encoder, &record->at);
    put(encoder, record->fields.count);
    vec_each(field, &record->fields) {
        put_string(encoder, field->name);
        put_type(encoder, field->type);
        put(encoder, field->offset);
        put(encoder, field->is_bit_field);
        put(encoder, field->bit_offset);
        put(encoder, field->bit_width);
        put_attributes(encoder, &field->attributes);
        put_location(encoder, &field->at);
    }
}

static void put_field(Encoder *encoder, const Field *field) {
    put(encoder, field ? field->owner->index + 1 : 0);
    if (field) {
        put(encoder, field->index);
    }
}

static void put_value(Encoder *encoder, const Value *value) {
    put(encoder, value->kind);
    put_type(encoder, value->type);
    switch (value->kind) {
    case VALUE_NONE:
        break;
    case VALUE_TEMP:
        put(encoder, value->temp.index);
        break;
    case VALUE_INTEGER:
        put(encoder, (uint64_t)value->integer);
        break;
    case VALUE_FLOAT:
        text_add_bytes(&encoder->bytes, value->real, sizeof *value->real);
        break;
    case VALUE_LOCAL:
        put(encoder, value->local.index);
        break;
    case VALUE_GLOBAL:
        put(encoder, value->global.index);
        break;
    case VALUE_FUNCTION:
        put(encoder, value->function.index);
        break;
    }
}

static void put_details(Encoder *encoder, const Block *block, const Instruction *instruction) {
    if (instruction->opcode == OP_SWITCH) {
        text_add_bytes(&encoder->bytes, instruction->cases,
                       (block->successors.count - 1) * sizeof(CaseRange));
    } else if (instruction->opcode == OP_CALL) {
        put(encoder, instruction->argument_spellings != NULL);
        for (uint32_t i = 1; instruction->argument_spellings && i < instruction->operand_count;
             i++) {
            put_string(encoder, instruction->argument_spellings[i - 1]);
        }
    } else {
        put_field(encoder, instruction->field);
    }
}

static void put_instruction(Encoder *encoder, const Block *block, const Instruction *instruction) {
    put(encoder, instruction->opcode);
    put(encoder, instruction->operation);
    put(encoder, instruction->order);
    put(encoder, instruction->is_volatile);
    put(encoder, instruction->is_initialization);
    put(encoder, instruction->operand_count);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        put_value(encoder, &instruction->operands[i]);
    }
    put_value(encoder, &instruction->result);
    put_type(encoder, instruction->type);
    put_details(encoder, block, instruction);
    put_location(encoder, &instruction->at);
    put_string(encoder, instruction->spelling);
}

static void put_block_ids(Encoder *encoder, const BlockIdVec *ids) {
    put(encoder, ids->count);
    vec_each(id, ids) {
        put(encoder, id->index);
    }
}

// The temporaries and the instructions' numbers follow from the instructions.
static void put_body(Encoder *encoder, const Function *function) {
    put(encoder, function->locals.count);
    vec_each(local, &function->locals) {
        put_string(encoder, local->name);
        put_type(encoder, local->type);
        put(encoder, local->alignment);
        put(encoder, local->is_address_taken);
        put_attributes(encoder, &local->attributes);
        put_location(encoder, &local->at);
    }
    put(encoder, function->parameter_count);
    put(encoder, function->temps.count);
    put(encoder, function->blocks.count);
    vec_each(block, &function->blocks) {
        put_block_ids(encoder, &block->successors);
        put_block_ids(encoder, &block->predecessors);
        put(encoder, block->instructions.count);
        vec_each(instruction, &block->instructions) {
            put_instruction(encoder, block, instruction);
        }
    }
}

static void put_function(Encoder *encoder, const Function *function) {
    put_string(encoder, function->name);
    put_string(encoder, function->symbol);
    put_type(encoder, function->type);
    put(encoder, function->linkage);
    put(encoder, function->is_defined);
    put(encoder, function->is_skipped);
    put(encoder, function->is_noreturn);
    put(encoder, function->is_weak);
    put(encoder, function->is_inline_only);
    put(encoder, function->is_system);
    put(encoder, function->is_address_taken);
    put_attributes(encoder, &function->attributes);
    put_location(encoder, &function->at);
    put_body(encoder, function);
}

static void put_initial_value(Encoder *encoder, const InitialValue *initial) {
    put(encoder, initial->offset);
    put_type(encoder, initial->type);
    put_field(encoder, initial->field);
    put_value(encoder, &initial->value);
    put(encoder, (uint64_t)initial->addend);
    put(encoder, initial->bytes != NULL);
    if (initial->bytes) {
        text_add_bytes(&encoder->bytes, initial->bytes, initial->type->size);
    }
}

static void put_global(Encoder *encoder, const Global *global) {
    put(encoder, global->kind);
    put_string(encoder, global->name);
    put_string(encoder, global->symbol);
    put_type(encoder, global->type);
    put(encoder, global->alignment);
    put(encoder, global->linkage);
    put(encoder, global->is_defined);
    put(encoder, global->is_tentative);
    put(encoder, global->is_thread_local);
    put(encoder, global->is_weak);
    put(encoder, global->is_system);
    put(encoder, global->is_address_taken);
    put_attributes(encoder, &global->attributes);
    put_location(encoder, &global->at);
    put(encoder, global->initial.count);
    vec_each(initial, &global->initial) {
        put_initial_value(encoder, initial);
    }
}

FileContents module_encode(Arena *arena, const Module *module) {
    Encoder encoder = {.scratch = arena_create(), .bytes.arena = arena};
    put(&encoder, module->records.count);
    put(&encoder, module->globals.count);
    put(&encoder, module->functions.count);
    vec_each(record, &module->records) {
        put_record(&encoder, *record);
    }
    vec_each(global, &module->globals) {
        put_global(&encoder, global);
    }
    vec_each(function, &module->functions) {
        put_function(&encoder, function);
    }
    put(&encoder, module->notices.count);
    vec_each(notice, &module->notices) {
        put(&encoder, notice->level);
        put_location(&encoder, &notice->at);
        put_string(&encoder, notice->message);
    }
    put(&encoder, module->lines);
    put(&encoder, module->is_read);
    arena_destroy(encoder.scratch);
    return (FileContents){encoder.bytes.data, encoder.bytes.length};
}
