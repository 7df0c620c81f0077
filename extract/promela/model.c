// Planning a model, and putting its files together.
#include "extract/promela/model.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "extract/formula.h"
#include "extract/promela/writer.h"

enum {
    LEAST_THREAD_ROOM = 4,
    LOOSE_SYNC_ROOM = 12,
};

bool model_wants_stand_ins(const Program *program) {
    vec_each(function, &program->functions) {
        if (!function->is_defined && has_stand_in(function->name)) {
            return true;
        }
    }
    return false;
}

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

static bool makes_keys(const Plan *plan) {
    each_routine(routine, plan) {
        each_instruction(call, routine->function) {
            const Function *callee =
                call->opcode == OP_CALL ? call_target(plan->program, call) : NULL;
            if (callee && same_string(callee->name, "pthread_key_create")) {
                return true;
            }
        }
    }
    return false;
}

static bool make_plan(Plan *plan, Formula *formula, Error *error) {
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
    bool has_keys = makes_keys(plan);
    for (uint32_t i = 0; i < plan->processes.count; i++) {
        Process *process = &plan->processes.items[i];
        if (!(process->main = routine_named(plan, i, "main"))) {
            return fail(error,
                        "the sources have no `main`; add a file that calls them from threads");
        }
        process->main->is_main = true;
        process->thread_ending = has_keys ? routine_named(plan, i, "heddle_ending_thread") : NULL;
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

static int64_t saturated(int64_t value, const Type *type) {
    return value > INT32_MAX || (value < 0 && !type->is_signed) ? INT32_MAX
           : value < INT32_MIN                                  ? INT32_MIN
                                                                : value;
}

// A variable of the formula has a copy if it lies in memory, or is unsigned. A value beyond an
// `int` counts as the nearest, which is exact as long as it is only compared with numbers.
static void observe_atoms(Plan *plan, Formula *formula, Text *promela, Text *table) {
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

static void choose_rooms(const Plan *plan) {
    Model *model = plan->model;
    uint32_t entries = plan->processes.count;
    each_routine(routine, plan) {
        entries += routine->is_entry;
    }
    uint32_t threads = entries == 1                      ? 1
                       : 2 * entries > LEAST_THREAD_ROOM ? 2 * entries
                                                         : LEAST_THREAD_ROOM;
    threads = threads > plan->lessons->thread_room ? threads : plan->lessons->thread_room;
    model->most_threads = model->checks_cycles ? MASK_BITS : MOST_THREADS;
    model->thread_room = threads < model->most_threads ? threads : model->most_threads;
    uint32_t objects = plan->sync_objects.count + (plan->has_loose_sync ? LOOSE_SYNC_ROOM : 0);
    model->sync_room = objects > plan->lessons->sync_room ? objects : plan->lessons->sync_room;
    model->sync_room += !model->sync_room;
}

// What both languages must know.
static const char *settings_text(const Output *output) {
    const Plan *plan = output->plan;
    const Model *model = plan->model;
    Text text = {.arena = plan->arena};
    text_printf(&text, "#define THREAD_ROOM %u\n#define SYNC_ROOM %u\n#define VARIABLE_ROOM %u\n",
                model->thread_room, model->sync_room, model->variable_globals.count + 1);
    text_add(&text, plan->options->is_unreduced ? "#define UNREDUCED\n" : "");
    text_printf(&text, "#define MERGES_STEPS %d\n",
                !plan->options->is_unreduced && !plan->lessons->sets_up_late);
    text_add(&text, model->uses_c ? "#define USES_C\n" : "");
    if (model->uses_network) {
        unsigned survivors = 0;
        vec_each(process, &plan->processes) {
            bool survives = process->handles_sigpipe ||
                            (process->masks_signals && process->has_sigpipe_in_a_set);
            survivors |= (unsigned)survives << (process - plan->processes.items);
        }
        text_printf(
            &text,
            "#define USES_NETWORK\n#define SITE_COUNT %u\n#define SURVIVORS_OF_SIGPIPE %u\n%s",
            model->sites.count, survivors,
            plan_calls(plan, CALL_CLOCK) ? "#define READS_CLOCK\n" : "");
    }
    text_add(&text, model->checks_cycles ? "#define CHECKS_CYCLES\n" : "");
    text_add(&text, plan->options->formula ? "#define CHECKS_FORMULA\n" : "");
    text_add(&text, output->has_loose_statements ? "#define HAS_LOOSE_STATEMENTS\n" : "");
    text_add(&text, output->has_endless_loop ? "#define HAS_VICTIM\n" : "");
    for (uint32_t i = 0; i < plan->sync_objects.count; i++) {
        text_printf(&text, "#define %s %u\n", plan->sync_objects.items[i].name, i);
    }
    return text_string(&text);
}

static const char *code_text(Output *output, const char *prototypes, const char *observed) {
    const Plan *plan = output->plan;
    Text text = {.arena = plan->arena};
    text_add(&text, "// The parts of the model that are C; model.h declares what they call.\n\n");
    for (uint32_t i = 0; i < plan->program->globals.count; i++) {
        const Variable *global = &plan->globals[i];
        if (global->is_needed && variable_home(global) == HOME_MEMORY) {
            text_printf(&text, "#define %s AT_%s(%" PRIu64 ")\n", global->name,
                        plan->program->globals.items[i].is_thread_local ? "STACK" : "GLOBAL",
                        global->offset);
        }
    }
    const NetSettings *network = &plan->options->network;
    if (plan->model->uses_network) {
        unsigned deaf = 0;
        vec_each(process, &plan->processes) {
            deaf |= (unsigned)!process->listens << (process - plan->processes.items);
        }
        text_printf(
            &text, "\nconst NetSettings model_net_settings = {%u, %u, %u, %u, %u, %u, %u, %u};\n",
            network->faults, network->most_faults, network->most_splits, network->process_count,
            network->has_peers, network->is_shared, deaf, plan->model->must_end);
    }
    text_printf(&text, "\nstatic unsigned char is_visible[%u] = {0", plan->model->sites.count);
    for (uint32_t site = 1; site < plan->model->sites.count; site++) {
        if (plan->is_site_visible[site]) {
            text_printf(&text, ", [%u] = 1", site);
        }
    }
    text_printf(&text, "};\nstatic const Observed observed[] = {\n%s    {0}};\n", observed);
    text_printf(&text,
                "ModelSettings model_settings = {is_visible, observed, sizeof observed / sizeof "
                "*observed - 1,\n"
                "    %" PRIu64 ", SYNC_ROOM, %d, %d};\n\n%s\n%s",
                plan->thread_local_size,
                !plan->options->is_unreduced && !plan->lessons->lacks_privacy, plan->has_errno,
                prototypes, text_string(&output->code));
    return text_string(&text);
}

static const char *verifier_text(const Output *output, const char *settings) {
    Text text = {.arena = output->plan->arena};
    text_printf(&text, "%s\n#include \"before_pan.h\"\n\n", settings);
    vec_each(segment, &output->segments) {
        text_printf(&text, "static Segment %s;\n", *segment);
    }
    text_add(&text, "\n#include \"pan.c\"\n#include \"after_pan.h\"\n#include \"code.c\"\n");
    return text_string(&text);
}

static bool has_destructors(const Plan *plan) {
    each_routine(routine, plan) {
        if (attribute_find(&routine->function->attributes, "destructor")) {
            return true;
        }
    }
    return false;
}

static void state_network_bounds(const Plan *plan) {
    Arena *arena = plan->arena;
    const NetSettings *network = &plan->options->network;
    StringVec *bounds = &plan->model->bounds;
    vec_push(arena, bounds,
             arena_printf(arena, "send buffers without limit; at most %s on a path",
                          counted(arena, network->most_splits, "short read")));
    if (network->faults) {
        vec_push(arena, bounds,
                 arena_printf(arena, "at most %s on a path",
                              counted(arena, network->most_faults, "network fault")));
    }
    if (network->has_peers) {
        vec_push(arena, bounds,
                 arena_printf(arena, "peers whose answers depend %s, and are late at most %d times",
                              network->is_shared ? "on all that they were sent"
                                                 : "only on their own connection",
                              NET_DELAYS));
    }
}

static void state_bounds(const Plan *plan) {
    const struct {
        bool applies;
        const char *text;
    } bounds[] = {
        {plan_calls(plan, CALL_WAIT), "one spurious wake-up on a path"},
        {plan->options->fails_allocations && plan_calls(plan, CALL_ALLOCATE),
         "one failed allocation on a path"},
        {plan_calls(plan, CALL_CLOCK), "a clock that moves for the first few sleeps or timeouts, "
                                       "and jumps by a day at two readings"},
        {plan->options->checks_liveness &&
             (plan_calls(plan, CALL_CLOCK) || plan_calls(plan, CALL_RANDOM)),
         "no regard to cycles that read the clock or draw random numbers"},
        {!plan->options->checks_liveness && plan->has_polling &&
             (plan_calls(plan, CALL_WAIT) || plan_calls(plan, CALL_TAKE)),
         "no regard to a thread that waits for a signal while others poll for ever, which "
         "--liveness adds"},
        {plan->reads_environment, "an empty environment"},
        {has_destructors(plan), "no `destructor` function run"},
        {plan->has_signals, "no signal from outside"},
    };
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (bounds[i].applies) {
            vec_push(plan->arena, &plan->model->bounds, bounds[i].text);
        }
    }
    if (plan_calls(plan, CALL_NETWORK)) {
        state_network_bounds(plan);
    }
    vec_each(name, &plan->options->harmless) {
        vec_push(plan->arena, &plan->model->bounds,
                 arena_printf(plan->arena, "`%s` taken as harmless", *name));
    }
}

static void add_file(const Plan *plan, const char *name, const char *text) {
    vec_push(plan->arena, &plan->model->files, (ModelFile){name, text});
}

bool model_extract(Arena *arena, const Program *program, const ModelOptions *options,
                   const Lessons *lessons, Model *model, Error *error) {
    *model = (Model){0};
    Plan plan = {arena, program, options, lessons, model};
    Formula formula = {0};
    if (!make_plan(&plan, &formula, error)) {
        return false;
    }
    Output output = {&plan,
                     {.arena = arena},
                     arena_array(arena, Cells *, program->functions.count),
                     {.arena = arena}};
    Text body = {.arena = arena};
    Text observed = {.arena = arena};
    Text prototypes = {.arena = arena};
    for (uint32_t i = 0; i < program->globals.count; i++) {
        if (plan.globals[i].is_needed && variable_home(&plan.globals[i]) == HOME_NATIVE) {
            declare_native_global(&plan, i, &body);
        }
    }
    observe_atoms(&plan, &formula, &body, &observed);
    each_routine(routine, &plan) {
        if (routine->is_main) {
            write_process(&output, routine, &body);
        }
    }
    each_routine(routine, &plan) {
        if (routine->is_entry && !routine->is_main) {
            write_process(&output, routine, &body);
        }
    }
    write_c_routines(&output, &prototypes);
    if (model->checks_cycles) {
        text_printf(&body, "ltl property { (<> [] !_lap) || %s }\n",
                    options->formula ? formula_text(arena, &formula) : "false");
    }
    model->uses_c = output.segments.count > 0 || model->uses_network;
    choose_rooms(&plan);
    state_bounds(&plan);
    const char *settings = settings_text(&output);
    add_file(&plan, "model.pml",
             arena_printf(
                 arena,
                 "%s\n#include \"terms.h\"\n%s#include \"threads.pml\"\n#include \"locks.pml\"\n"
                 "#include \"variables.pml\"\n#include \"fairness.pml\"\n%s\n%s",
                 settings, model->uses_c ? "#include \"segments.pml\"\n" : "",
                 model->uses_network ? "#include \"network.pml\"\n" : "", text_string(&body)));
    add_file(&plan, "code.c", code_text(&output, text_string(&prototypes), text_string(&observed)));
    add_file(&plan, "verifier.c", verifier_text(&output, settings));
    return true;
}
