// What memory holds when the program starts.
#include <inttypes.h>
#include <string.h>

#include "extract/promela/writer.h"

enum {
    BYTES_A_LINE = 48
};

static void add_fill(Text *code, const char *address, const char *bytes, uint64_t size) {
    for (; size && !bytes[size - 1]; size--) {
    }
    text_printf(code, "    model_fill(%s, \"", address);
    for (uint64_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        bool is_plain = byte >= ' ' && byte <= '~' && !strchr("\\\"?", byte);
        text_add(code, i && i % BYTES_A_LINE == 0 ? "\"\n        \"" : "");
        text_printf(code, is_plain ? "%c" : "\\%03o", byte);
    }
    text_printf(code, "\", %" PRIu64 ");\n", size);
}

static void add_value(const Plan *plan, Text *code, const char *name, const InitialValue *initial) {
    const char *address = arena_printf(plan->arena, "%s + %" PRIu64, name, initial->offset);
    uint64_t size = type_size(initial->type);
    const Field *field = initial->field;
    if (initial->bytes) {
        add_fill(code, address, initial->bytes, size);
    } else if (field && field->is_bit_field) {
        text_printf(code, "    model_put_bits(%s, %u, %u, %s);\n", address, field->bit_offset,
                    field->bit_width, c_constant(plan, initial->value));
    } else if (size <= sizeof(int64_t)) {
        text_printf(code, "    model_put(%s, %" PRIu64 ", %s + %" PRId64 ", 0);\n", address, size,
                    c_constant(plan, initial->value), initial->addend);
    }
}

static void add_global(const Plan *plan, Text *code, uint32_t index) {
    const Global *global = &plan->program->globals.items[index];
    const char *name = plan->globals[index].name;
    uint64_t size = global_size(global);
    const char *kind = !global->is_defined && !global_is_stream(global) ? "FOREIGN"
                       : global_is_read_only(global)                    ? "CONSTANT"
                                                                        : "GLOBAL";
    text_printf(code, "    model_declare(%s, %" PRIu64 ", OBJECT_%s);\n", name, size, kind);
    if (global_is_stream(global)) {
        text_printf(code, "    model_put(%s, 8, %s, 0);\n", name, name);
    }
    vec_each(initial, &global->initial) {
        add_value(plan, code, name, initial);
    }
}

const char *initial_memory(Plan *plan, bool is_thread_local) {
    Text code = {.arena = plan->arena};
    if (is_thread_local && plan->has_errno) {
        text_add(&code, "    model_declare(AT_STACK(ERRNO_OFFSET), 4, OBJECT_GLOBAL);\n");
    }
    for (uint32_t i = 0; i < plan->program->globals.count; i++) {
        if (plan->globals[i].is_needed && variable_home(&plan->globals[i]) == HOME_MEMORY &&
            plan->program->globals.items[i].is_thread_local == is_thread_local) {
            add_global(plan, &code, i);
        }
    }
    for (uint32_t i = 0; !is_thread_local && plan->has_loose_sync && i < plan->sync_objects.count;
         i++) {
        const SyncObject *object = &plan->sync_objects.items[i];
        const Variable *global = &plan->globals[object->global];
        bool is_in_memory = global->is_needed && variable_home(global) == HOME_MEMORY;
        text_printf(&code, "    model_place_sync_object(%s + %" PRIu64 ", %s);\n",
                    is_in_memory ? global->name : "0", is_in_memory ? object->offset : 0,
                    object->name);
    }
    return text_string(&code);
}

const char *initial_arguments(const Plan *plan, uint32_t process, const char **address) {
    const StringVec *words = &plan->options->processes.items[process].arguments;
    Text code = {.arena = plan->arena};
    uint64_t offset = plan->processes.items[process].arguments_offset;
    uint64_t size = sizeof(int64_t) * (words->count + 1);
    *address = arena_printf(plan->arena, "AT_GLOBAL(%" PRIu64 ")", offset);
    text_printf(&code, "model_declare(%s, %" PRIu64 ", OBJECT_GLOBAL);\n", *address, size);
    for (uint32_t i = 0; i < words->count; i++) {
        offset += (size / OBJECT_HEADER + 2) * OBJECT_HEADER;
        size = strlen(words->items[i]) + 1;
        const char *word = arena_printf(plan->arena, "AT_GLOBAL(%" PRIu64 ")", offset);
        text_printf(&code, "    model_declare(%s, %" PRIu64 ", OBJECT_GLOBAL);\n", word, size);
        add_fill(&code, word, words->items[i], size);
        text_printf(&code, "    model_put(%s + %u, 8, %s, 0)%s", *address, 8 * i, word,
                    i + 1 < words->count ? ";\n" : "");
    }
    return text_string(&code);
}
