// Reads a module from bytes.
#include "analyzer/front/cache/codec.h"
#include "analyzer/front/limits.h"
#include "base/bytes.h"

typedef struct {
    Arena *arena, *scratch;
    ByteReader reader;
    Module *module;
    Function *function; // The one being read, or an empty one.
    StringVec strings;
    TypeVec types;
    unsigned type_depth;
} Decoder;

// Reads the length of a list, and makes room for just that many items.
#define get_list(decoder, vec)                                                                 \
    do {                                                                                       \
        (vec)->count = (vec)->capacity = bytes_get_count(&(decoder)->reader);                  \
        if ((vec)->count) {                                                                    \
            (vec)->items = arena_alloc((decoder)->arena, (vec)->count * sizeof *(vec)->items); \
        }                                                                                      \
    } while (0)

static uint64_t get(Decoder *decoder) {
    return bytes_get_number(&decoder->reader);
}

static uint32_t get_below(Decoder *decoder, uint64_t limit) {
    return bytes_get_below(&decoder->reader, limit);
}

// For what needs an alignment that the bytes lack.
static void *get_copy(Decoder *decoder, uint64_t size) {
    const void *bytes = bytes_get(&decoder->reader, size);
    return bytes ? arena_copy(decoder->arena, bytes, size) : NULL;
}

static const char *get_string(Decoder *decoder) {
    uint32_t reference = get_below(decoder, REFERENCE_FIRST_KNOWN + decoder->strings.count);
    if (reference == REFERENCE_NEW) {
        vec_push(decoder->scratch, &decoder->strings, bytes_get_string(&decoder->reader));
        return vec_last(&decoder->strings);
    }
    return reference ? decoder->strings.items[reference - REFERENCE_FIRST_KNOWN] : NULL;
}

static void get_location(Decoder *decoder, Location *at) {
    at->file = get_string(decoder);
    at->line = get(decoder);
    at->column = get(decoder);
    at->end_line = get(decoder) ^ at->line;
    at->end_column = get(decoder);
}

static void get_strings(Decoder *decoder, StringVec *strings) {
    get_list(decoder, strings);
    vec_each(string, strings) {
        *string = get_string(decoder);
    }
}

static void get_attributes(Decoder *decoder, AttributeVec *attributes) {
    get_list(decoder, attributes);
    vec_each(attribute, attributes) {
        attribute->name = get_string(decoder);
        get_strings(decoder, &attribute->arguments);
        get_strings(decoder, &attribute->parameters);
    }
}

static const Type *get_type(Decoder *decoder);

static const Type *get_new_type(Decoder *decoder) {
    Module *module = decoder->module;
    Type *type = arena_new(decoder->arena, Type);
    type->kind = get_below(decoder, TYPE_VA_LIST + 1);
    type->qualifiers = get(decoder);
    type->rank = get(decoder);
    type->depth = get(decoder);
    type->is_signed = get(decoder);
    type->is_variadic = get(decoder);
    type->has_prototype = get(decoder);
    type->length_kind = get_below(decoder, LENGTH_VARIABLE + 1);
    type->alignment = get(decoder);
    type->size = get(decoder);
    type->length = get(decoder);
    type->extent = get(decoder);
    type->keyword = get_string(decoder);
    type->target = get_type(decoder);
    if (type->kind == TYPE_RECORD) {
        uint32_t index = get_below(decoder, module->records.count);
        type->record = decoder->reader.failed ? NULL : module->records.items[index];
        vec_push(decoder->arena, &module->record_types, type);
    }
    get_list(decoder, &type->parameters);
    vec_each(parameter, &type->parameters) {
        *parameter = get_type(decoder);
    }
    type->alias = get_string(decoder);
    type->aliased = get_type(decoder);
    return type;
}

static const Type *get_type(Decoder *decoder) {
    uint32_t reference = get_below(decoder, REFERENCE_FIRST_KNOWN + decoder->types.count);
    if (reference != REFERENCE_NEW) {
        return reference ? decoder->types.items[reference - REFERENCE_FIRST_KNOWN] : NULL;
    }
    if (++decoder->type_depth > MOST_TREE_DEPTH) {
        bytes_fail(&decoder->reader);
    }
    vec_push(decoder->scratch, &decoder->types, get_new_type(decoder));
    decoder->type_depth--;
    return vec_last(&decoder->types);
}

static void get_record(Decoder *decoder, Record *record) {
    record->is_union = get(decoder);
    record->is_complete = get(decoder);
    record->is_transparent = get(decoder);
    record->tag = get_string(decoder);
    record->name = get_string(decoder);
    record->size = get(decoder);
    record->alignment = get(decoder);
    record->depth = get(decoder);
    get_attributes(decoder, &record->attributes);
    get_location(decoder, &record->at);
    get_list(decoder, &record->fields);
    vec_each(field, &record->fields) {
        field->owner = record;
        field->index = field - record->fields.items;
        field->name = get_string(decoder);
        field->type = get_type(decoder);
        field->offset = get(decoder);
        field->is_bit_field = get(decoder);
        field->bit_offset = get(decoder);
        field->bit_width = get(decoder);
        get_attributes(decoder, &field->attributes);
        get_location(decoder, &field->at);
    }
}

static const Field *get_field(Decoder *decoder) {
    uint32_t owner = get_below(decoder, decoder->module->records.count + 1);
    if (!owner) {
        return NULL;
    }
    const Record *record = decoder->module->records.items[owner - 1];
    uint32_t index = get_below(decoder, record->fields.count);
    return decoder->reader.failed ? NULL : &record->fields.items[index];
}

static void get_value(Decoder *decoder, Value *value) {
    value->kind = get_below(decoder, VALUE_FUNCTION + 1);
    value->type = get_type(decoder);
    switch (value->kind) {
    case VALUE_NONE:
        break;
    case VALUE_TEMP:
        value->temp.index = get_below(decoder, decoder->function->temps.count);
        break;
    case VALUE_INTEGER:
        value->integer = (int64_t)get(decoder);
        break;
    case VALUE_FLOAT:
        value->real = get_copy(decoder, sizeof *value->real);
        break;
    case VALUE_LOCAL:
        value->local.index = get_below(decoder, decoder->function->locals.count);
        break;
    case VALUE_GLOBAL:
        value->global.index = get_below(decoder, decoder->module->globals.count);
        break;
    case VALUE_FUNCTION:
        value->function.index = get_below(decoder, decoder->module->functions.count);
        break;
    }
}

static void get_details(Decoder *decoder, const Block *block, Instruction *instruction) {
    if (instruction->opcode == OP_SWITCH) {
        instruction->cases = get_copy(decoder, (block->successors.count - 1) * sizeof(CaseRange));
    } else if (instruction->opcode != OP_CALL) {
        instruction->field = get_field(decoder);
    } else if (get(decoder)) {
        const char **spellings =
            arena_array(decoder->arena, const char *, instruction->operand_count);
        for (uint32_t i = 1; i < instruction->operand_count; i++) {
            spellings[i - 1] = get_string(decoder);
        }
        instruction->argument_spellings = spellings;
    }
}

static void get_instruction(Decoder *decoder, const Block *block, Instruction *instruction) {
    instruction->opcode = get_below(decoder, OP_UNREACHABLE + 1);
    instruction->operation = get_below(decoder, OPERATOR_EXCHANGE + 1);
    instruction->order = get_below(decoder, ORDER_SEQUENTIAL + 1);
    instruction->is_volatile = get(decoder);
    instruction->is_initialization = get(decoder);
    instruction->operand_count = bytes_get_count(&decoder->reader);
    if (instruction->operand_count) {
        instruction->operands = arena_array(decoder->arena, Value, instruction->operand_count);
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        get_value(decoder, &instruction->operands[i]);
    }
    get_value(decoder, &instruction->result);
    instruction->type = get_type(decoder);
    get_details(decoder, block, instruction);
    get_location(decoder, &instruction->at);
    instruction->spelling = get_string(decoder);
}

static void get_block_ids(Decoder *decoder, BlockIdVec *ids) {
    get_list(decoder, ids);
    vec_each(id, ids) {
        id->index = get_below(decoder, decoder->function->blocks.count);
    }
}

static void get_block(Decoder *decoder, BlockId id) {
    Function *function = decoder->function;
    Block *block = &function->blocks.items[id.index];
    get_block_ids(decoder, &block->successors);
    get_block_ids(decoder, &block->predecessors);
    get_list(decoder, &block->instructions);
    for (uint32_t i = 0; i < block->instructions.count && !decoder->reader.failed; i++) {
        Instruction *instruction = &block->instructions.items[i];
        get_instruction(decoder, block, instruction);
        instruction->index = function->instruction_count++;
        if (instruction->result.kind == VALUE_TEMP && !decoder->reader.failed) {
            function->temps.items[instruction->result.temp.index] =
                (Temp){instruction->result.type, id, i};
        }
    }
}

static void get_body(Decoder *decoder, Function *function) {
    decoder->function = function;
    get_list(decoder, &function->locals);
    vec_each(local, &function->locals) {
        local->name = get_string(decoder);
        local->type = get_type(decoder);
        local->alignment = get(decoder);
        local->is_address_taken = get(decoder);
        get_attributes(decoder, &local->attributes);
        get_location(decoder, &local->at);
    }
    function->parameter_count = get(decoder);
    get_list(decoder, &function->temps);
    get_list(decoder, &function->blocks);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        get_block(decoder, (BlockId){i});
    }
}

static void get_function(Decoder *decoder, Function *function) {
    function->name = get_string(decoder);
    function->symbol = get_string(decoder);
    function->type = get_type(decoder);
    function->linkage = get_below(decoder, LINKAGE_INTERNAL + 1);
    function->is_defined = get(decoder);
    function->is_skipped = get(decoder);
    function->is_noreturn = get(decoder);
    function->is_weak = get(decoder);
    function->is_inline_only = get(decoder);
    function->is_system = get(decoder);
    function->is_address_taken = get(decoder);
    get_attributes(decoder, &function->attributes);
    get_location(decoder, &function->at);
    get_body(decoder, function);
}

static void get_initial_value(Decoder *decoder, InitialValue *initial) {
    initial->offset = get(decoder);
    initial->type = get_type(decoder);
    initial->field = get_field(decoder);
    get_value(decoder, &initial->value);
    initial->addend = (int64_t)get(decoder);
    if (get(decoder)) {
        initial->bytes =
            bytes_get(&decoder->reader, initial->type ? initial->type->size : UINT64_MAX);
    }
}

static void get_global(Decoder *decoder, Global *global) {
    global->kind = get_below(decoder, GLOBAL_LITERAL + 1);
    global->name = get_string(decoder);
    global->symbol = get_string(decoder);
    global->type = get_type(decoder);
    global->alignment = get(decoder);
    global->linkage = get_below(decoder, LINKAGE_INTERNAL + 1);
    global->is_defined = get(decoder);
    global->is_tentative = get(decoder);
    global->is_thread_local = get(decoder);
    global->is_weak = get(decoder);
    global->is_system = get(decoder);
    global->is_address_taken = get(decoder);
    get_attributes(decoder, &global->attributes);
    get_location(decoder, &global->at);
    get_list(decoder, &global->initial);
    vec_each(initial, &global->initial) {
        get_initial_value(decoder, initial);
    }
}

static void get_module(Decoder *decoder, Module *module) {
    get_list(decoder, &module->records);
    get_list(decoder, &module->globals);
    get_list(decoder, &module->functions);
    vec_each(record, &module->records) {
        *record = arena_new(decoder->arena, Record);
        (*record)->index = record - module->records.items;
    }
    vec_each(record, &module->records) {
        get_record(decoder, *record);
    }
    vec_each(global, &module->globals) {
        get_global(decoder, global);
    }
    vec_each(function, &module->functions) {
        get_function(decoder, function);
    }
    get_list(decoder, &module->notices);
    vec_each(notice, &module->notices) {
        notice->level = get_below(decoder, NOTICE_SKIPPED + 1);
        get_location(decoder, &notice->at);
        notice->message = get_string(decoder);
    }
    module->lines = get(decoder);
    module->is_read = get(decoder);
}

bool module_decode(Arena *arena, FileContents bytes, Module *module) {
    Function outside = {0};
    Decoder decoder = {arena, arena_create(), bytes_reader(bytes.data, bytes.size), module,
                       &outside};
    *module = (Module){0};
    get_module(&decoder, module);
    arena_destroy(decoder.scratch);
    return !decoder.reader.failed && decoder.reader.next == decoder.reader.end;
}
