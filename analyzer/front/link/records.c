#include "analyzer/front/link/records.h"

#include "analyzer/ir/attributes.h"
#include "base/hash.h"

typedef struct {
    Arena *arena, *scratch;
    Program *program;
    IntMap by_shape; // Both give an index in the program's records.
    IntMap by_name;
} RecordLinker;

// `shapes` holds what is known so far for the records of one module, and 0 for the rest.
static uint64_t record_shape(const Record *record, uint64_t *shapes);

// A pointer's target counts by name only, since one unit may see it complete and another not.
static uint64_t type_shape(const Type *type, uint64_t *shapes) {
    uint64_t shape = 0;
    bool is_behind_pointer = false;
    for (; type->target; type = type->target) {
        is_behind_pointer |= type->kind == TYPE_POINTER;
        shape = hash_combine(hash_combine(shape, type->kind), type->length);
    }
    if (type->kind != TYPE_RECORD) {
        return hash_string(type->keyword, shape);
    }
    return is_behind_pointer ? hash_string(type->record->name, shape)
                             : hash_combine(shape, record_shape(type->record, shapes));
}

static uint64_t record_shape(const Record *record, uint64_t *shapes) {
    if (!shapes[record->index]) {
        uint64_t shape =
            hash_string(record->name,
                        hash_combine(record->size, pair_key(record->alignment, record->is_union)));
        for (uint32_t i = 0; record->is_complete && i < record->fields.count; i++) {
            const Field *field = &record->fields.items[i];
            shape = hash_string(field->name ? field->name : "", shape);
            shape = hash_combine(hash_combine(shape, 8 * field->offset + field->bit_offset),
                                 field->bit_width);
            shape = hash_combine(shape, type_shape(field->type, shapes));
        }
        shapes[record->index] = shape | 1;
    }
    return shapes[record->index];
}

static Record *find_or_add(RecordLinker *linker, IntMap *map, uint64_t key, Record *record) {
    Program *program = linker->program;
    uint32_t index = int_map_get_or_put(linker->scratch, map, key, program->records.count);
    if (index == program->records.count) {
        vec_push(linker->arena, &program->records, record);
        int_map_get_or_put(linker->scratch, &linker->by_name, hash_string(record->name, 0), index);
    }
    return program->records.items[index];
}

// One unit may see a record's annotations and another not.
static void inherit_annotations(Arena *arena, Record *linked, const Record *record) {
    attributes_merge(arena, &linked->attributes, &record->attributes);
    for (uint32_t i = 0; i < record->fields.count && i < linked->fields.count; i++) {
        attributes_merge(arena, &linked->fields.items[i].attributes,
                         &record->fields.items[i].attributes);
    }
}

static void relink_field(Record *const *linked, const Field **field) {
    if (*field) {
        *field = &linked[(*field)->owner->index]->fields.items[(*field)->index];
    }
}

static void relink_module(Module *module, Record *const *linked) {
    vec_each(type, &module->record_types) {
        (*type)->record = linked[(*type)->record->index];
    }
    vec_each(global, &module->globals) {
        vec_each(initial, &global->initial) {
            relink_field(linked, &initial->field);
        }
    }
    vec_each(function, &module->functions) {
        vec_each(block, &function->blocks) {
            vec_each(instruction, &block->instructions) {
                if (instruction->opcode == OP_FIELD || opcode_is_access(instruction->opcode)) {
                    relink_field(linked, &instruction->field);
                }
            }
        }
    }
}

void link_records(Arena *arena, Module *modules, uint32_t count, Program *program) {
    RecordLinker linker = {.arena = arena, .scratch = arena_create(), .program = program};
    Record ***linked = arena_array(linker.scratch, Record **, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *shapes = arena_array(linker.scratch, uint64_t, modules[i].records.count);
        linked[i] = arena_array(linker.scratch, Record *, modules[i].records.count);
        vec_each(record, &modules[i].records) {
            if ((*record)->is_complete) {
                linked[i][(*record)->index] =
                    find_or_add(&linker, &linker.by_shape, record_shape(*record, shapes), *record);
                inherit_annotations(arena, linked[i][(*record)->index], *record);
            }
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        vec_each(record, &modules[i].records) {
            if (!(*record)->is_complete) {
                (*record)->fields.count = 0;
                linked[i][(*record)->index] =
                    find_or_add(&linker, &linker.by_name, hash_string((*record)->name, 0), *record);
            }
        }
        relink_module(&modules[i], linked[i]);
    }
    for (uint32_t i = 0; i < program->records.count; i++) {
        program->records.items[i]->index = i;
    }
    arena_destroy(linker.scratch);
}
