// The globals that Promela declares: the native ones, and the copies that a formula reads.
#include <inttypes.h>
#include <string.h>

#include "extract/promela/writer.h"

static int64_t initial_value(const Global *global, uint64_t offset) {
    vec_each(initial, &global->initial) {
        if (initial->offset == offset && initial->value.kind == VALUE_INTEGER) {
            return initial->value.integer;
        }
    }
    return 0;
}

static void declare_native_global(const Plan *plan, uint32_t index, Text *text) {
    Arena *arena = plan->arena;
    const Global *global = &plan->program->globals.items[index];
    const Variable *variable = &plan->globals[index];
    uint64_t size = type_size(variable->element);
    text_printf(text, "%s %s", promela_type(&(Cell){.type = variable->element}), variable->name);
    if (variable->length) {
        text_printf(text, "[%u]", variable->length);
    }
    for (uint32_t i = 0; global->initial.count && (i == 0 || i < variable->length); i++) {
        int32_t value = (int32_t)initial_value(global, i * size);
        // A list takes only plain numbers, which SPIN reads modulo 2^32.
        text_printf(text, "%s%s",
                    i                      ? ", "
                    : variable->length > 1 ? " = {"
                                           : " = ",
                    variable->length > 1 ? arena_printf(arena, "%u", (uint32_t)value)
                                         : promela_integer(arena, value));
    }
    const char *place = location_brief(arena, &global->at);
    text_printf(text, "%s; /* %s, number %u%s */\n",
                global->initial.count && variable->length > 1 ? "}" : "",
                comment_text(arena, place, strlen(place)), variable->number,
                variable->is_visible ? "; each access is a step" : "");
}

void declare_native_globals(const Plan *plan, Text *promela) {
    for (uint32_t i = 0; i < plan->program->globals.count; i++) {
        if (plan->globals[i].is_needed && variable_home(&plan->globals[i]) == HOME_NATIVE) {
            declare_native_global(plan, i, promela);
        }
    }
}

static int64_t saturated(int64_t value, const Type *type) {
    return value > INT32_MAX || (value < 0 && !type->is_signed) ? INT32_MAX
           : value < INT32_MIN                                  ? INT32_MIN
                                                                : value;
}

// A variable of the formula has a copy if it lies in memory, or is unsigned. A value beyond an
// `int` counts as the nearest, which is exact as long as it is only compared with numbers.
void observe_atoms(Plan *plan, Formula *formula, Text *promela, Text *table) {
    Arena *arena = plan->arena;
    uint32_t copies = 0;
    Text values = {.arena = arena};
    vec_each(atom, &formula->atoms) {
        const Global *global = &plan->program->globals.items[atom->global];
        const Variable *variable = &plan->globals[atom->global];
        uint64_t size = type_size(atom->type);
        if (variable_home(variable) == HOME_MEMORY) {
            atom->promela = arena_printf(arena, "_observed_%u", copies++);
            text_printf(
                promela, "int %s = %s; /* %s */\n", atom->promela,
                promela_integer(arena, saturated(initial_value(global, atom->offset), atom->type)),
                atom->name);
            text_printf(table, "    {%s + %" PRIu64 ", %" PRIu64 ", %d, &now.%s},\n",
                        variable->name, atom->offset, size, atom->type->is_signed, atom->promela);
        } else {
            atom->promela = variable->length ? arena_printf(arena, "%s[%" PRIu64 "]",
                                                            variable->name, atom->offset / size)
                                             : variable->name;
        }
        bool may_be_large =
            size > sizeof(int32_t) || (size == sizeof(int32_t) && !atom->type->is_signed);
        if (variable_home(variable) != HOME_MEMORY && !atom->type->is_signed && may_be_large) {
            const char *copy = arena_printf(arena, "_unsigned_%u", plan->model->observed.count);
            text_printf(
                promela, "int %s = %s;\n", copy,
                promela_integer(arena, saturated(initial_value(global, atom->offset), atom->type)));
            text_printf(&values, "    %s = (%s < 0 -> 2147483647 : %s);\n", copy, atom->promela,
                        atom->promela);
            atom->promela = copy;
        }
        if (may_be_large && !formula->only_compares_with_numbers) {
            text_printf(&values,
                        "    require(%s < 2147483647 && %s > LEAST_INT, LIMIT_LARGE_VALUE, "
                        "observed_site);\n",
                        atom->promela, atom->promela);
        }
        text_printf(&values, "    tell(DID_OBSERVE, %u, %s);\n", plan->model->observed.count,
                    atom->promela);
        vec_push(arena, &plan->model->observed,
                 (ObservedVariable){atom->name, global->name, atom->offset, size});
    }
    if (formula->is_invariant) {
        text_printf(&values, "    require(%s, MODEL_INVARIANT, observed_site);\n",
                    formula_text(arena, formula));
    }
    text_printf(promela, "\ninline observe(observed_site) {\n%s    skip\n}\n\n",
                text_string(&values));
}
