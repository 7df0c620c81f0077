#include "extract/promela/plan.h"

#include <assert.h>

#include "base/text.h"

static void add_routine(Plan *plan, uint32_t index) {
    Arena *arena = plan->arena;
    const Function *function = &plan->program->functions.items[index];
    const LibraryCall *library =
        library_call_find(library_call_name(function), &plan->options->harmless);
    bool is_taken_over = !function->is_defined || library->kind == CALL_CHOOSE ||
                         strings_contain(&plan->options->harmless, function->name) ||
                         (function->is_inline_only && library->kind != CALL_UNMODELLED);
    plan->routines[index] = (Routine){
        function,
        .locals = arena_array(arena, Variable, function->locals.count),
        .is_temp_needed = arena_array(arena, bool, function->temps.count),
        .is_temp_wide = arena_array(arena, bool, function->temps.count),
        .is_kept = arena_array(arena, bool, function->instruction_count),
        .library = is_taken_over ? library : NULL,
    };
    const ModelProcess *processes = plan->options->processes.items;
    uint32_t *process = &plan->routines[index].process;
    while (*process + 1 < plan->processes.count &&
           index >= processes[*process + 1].first_function) {
        ++*process;
    }
    if (!is_taken_over && attribute_find(&function->attributes, "constructor")) {
        assert(plan->processes.count);
        vec_push(arena, &plan->processes.items[*process].constructors, index);
    }
}

static Routine *routine_named(const Plan *plan, uint32_t process, const char *name) {
    each_routine(routine, plan) {
        if (routine->process == process && !routine->library &&
            same_string(routine->function->name, name)) {
            return routine;
        }
    }
    return NULL;
}

bool plan_make(Plan *plan, Formula *formula, Error *error) {
    const Program *program = plan->program;
    plan->globals = arena_array(plan->arena, Variable, program->globals.count);
    plan->routines = arena_array(plan->arena, Routine, program->functions.count);
    vec_each(process, &plan->options->processes) {
        vec_push(plan->arena, &plan->processes, (Process){0});
        vec_push(plan->arena, &plan->model->process_names, process->arguments.items[0]);
    }
    for (uint32_t i = 0; i < program->functions.count; i++) {
        add_routine(plan, i);
    }
    bool has_keys = program_makes_keys(program);
    for (uint32_t i = 0; i < plan->processes.count; i++) {
        Process *process = &plan->processes.items[i];
        if (!(process->main = routine_named(plan, i, "main"))) {
            return fail(error,
                        "the sources have no `main`; add a file that calls them from threads");
        }
        process->main->is_main = true;
        process->thread_ending = has_keys ? routine_named(plan, i, THREAD_ENDING) : NULL;
    }
    plan_find_direct_variables(plan);
    if (plan->options->formula &&
        !formula_parse(plan->arena, plan->program, plan->options->formula, formula, error)) {
        return false;
    }
    vec_each(atom, &formula->atoms) {
        plan->globals[atom->global].is_needed = plan->globals[atom->global].is_observed = true;
    }
    plan->model->checks_cycles =
        plan->options->formula ? !formula->is_invariant : plan->options->checks_liveness;
    plan_find_needs(plan);
    plan->model->must_end = plan->lessons->must_end;
    plan->model->uses_network = plan_calls(plan, CALL_NETWORK) || plan_has_processes(plan);
    plan_find_widths(plan);
    plan_lay_out(plan);
    if (plan->globals_size > REGION_SIZE / 2 || plan->thread_local_size > REGION_SIZE / 2) {
        return fail(error,
                    "the program's globals take more than the %d MB that a model has for them",
                    REGION_SIZE >> 21);
    }
    plan_find_steps(plan);
    return true;
}
