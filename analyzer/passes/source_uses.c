#include "analyzer/passes/source_uses.h"

#include "analyzer/library.h"
#include "analyzer/passes/critical_reads.h"
#include "analyzer/passes/spellings.h"

typedef struct {
    Arena *arena;
    const Program *program;
    const Function *function;
    AccessIndex *index;
    const bool *is_critical; // By instruction.
} Lister;

// Fills in the subject, and whether the object is private.
static void describe_address(const Lister *lister, Value address, SourceUse *use) {
    const Instruction *step;
    while ((step = value_definition(lister->function, address)) &&
           (step->opcode == OP_FIELD || step->opcode == OP_ELEMENT || step->opcode == OP_OFFSET ||
            step->opcode == OP_CONVERT)) {
        if (step->opcode == OP_FIELD && step->field->name && !use->subject) {
            use->subject = field_full_name(lister->arena, step->field);
        }
        address = step->operands[0];
    }
    const char *name = NULL;
    if (address.kind == VALUE_LOCAL) {
        const Local *local = function_local(lister->function, address.local);
        name = local->name;
        use->is_private = !local->is_address_taken;
    } else if (address.kind == VALUE_GLOBAL) {
        const Global *global = program_global(lister->program, address.global);
        name = global->kind == GLOBAL_STATIC_LOCAL && global->name
                   ? spelling_of_static(lister->arena, global->name, lister->function->name)
                   : global->name;
        use->is_private = global->kind == GLOBAL_STRING;
    }
    use->subject = use->subject ? use->subject : name;
}

static void add_use(const Lister *lister, Value address, SourceUse use) {
    if (use.spelling && use.at.file) {
        describe_address(lister, address, &use);
        vec_push(lister->arena, lister->index, use);
    }
}

static void list_access(const Lister *lister, const Instruction *access) {
    uint64_t size = type_size(access->type);
    SourceUse use = {access->at, USE_READ, access->spelling,
                     .size = size > UINT32_MAX ? 0 : (uint32_t)size,
                     .is_critical = lister->is_critical[access->index]};
    if (access->opcode != OP_STORE && access->opcode != OP_ZERO) {
        add_use(lister, access->operands[0], use);
    }
    if (access->opcode != OP_LOAD) {
        use.kind = USE_WRITE;
        add_use(lister, access->operands[0], use);
    }
}

static void list_argument(const Lister *lister, const Instruction *call,
                          const LibraryFunction *known, uint32_t position) {
    Value argument = call->operands[position + 1];
    char letter = library_argument(known, position);
    bool is_object = letter == ARGUMENT_OBJECT;
    bool is_lock = is_object && library_synchronises(known);
    bool writes = letter == ARGUMENT_WRITTEN || letter == ARGUMENT_RESULT_PLACE ||
                  (is_object && (known->role == ROLE_FREE || known->role == ROLE_ALLOCATE));
    if (argument.kind == VALUE_INTEGER || argument.type->kind != TYPE_POINTER ||
        !(is_lock || writes || letter == ARGUMENT_READ)) {
        return;
    }
    const Instruction *definition = value_definition(lister->function, argument);
    bool is_array = definition && definition->opcode == OP_ELEMENT;
    const char *spelling =
        spelling_of_pointee(lister->arena, call->argument_spellings[position], is_lock || is_array);
    UseKind kind = is_lock ? USE_LOCK : writes ? USE_WRITE : USE_READ;
    add_use(lister, argument, (SourceUse){call->at, kind, spelling});
}

static void list_library_call(const Lister *lister, const Instruction *call,
                              const LibraryFunction *known) {
    for (uint32_t i = 0; call->argument_spellings && i + 1 < call->operand_count; i++) {
        list_argument(lister, call, known, i);
    }
    const LibraryObject *state = known->state;
    if (state && known->role == ROLE_NONE && !state->is_thread_local) {
        add_use(lister, (Value){0}, (SourceUse){call->at, USE_STATE, state->name, state->name});
    }
}

static void list_function(const Lister *lister, const LibraryFunction *const *library) {
    vec_each(block, &lister->function->blocks) {
        vec_each(instruction, &block->instructions) {
            if (opcode_is_access(instruction->opcode)) {
                list_access(lister, instruction);
            } else if (instruction->opcode == OP_CALL &&
                       instruction->operands[0].kind == VALUE_FUNCTION &&
                       library[instruction->operands[0].function.index]) {
                list_library_call(lister, instruction,
                                  library[instruction->operands[0].function.index]);
            }
        }
    }
}

void source_uses_list(Arena *arena, const Program *program, AccessIndex *index) {
    const LibraryFunction **library =
        arena_array(arena, const LibraryFunction *, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        library[i] = library_find(&program->functions.items[i]);
    }
    bool **is_critical = critical_reads_find(arena, program);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        list_function(
            &(Lister){arena, program, &program->functions.items[i], index, is_critical[i]},
            library);
    }
    access_index_sort(index);
}
