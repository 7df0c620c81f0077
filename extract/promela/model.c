// Putting the files of a model together.
#include "extract/promela/model.h"

#include <inttypes.h>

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

static void add_file(const Plan *plan, const char *name, const char *text) {
    vec_push(plan->arena, &plan->model->files, (ModelFile){name, text});
}

bool model_extract(Arena *arena, const Program *program, const ModelOptions *options,
                   const Lessons *lessons, Model *model, Error *error) {
    *model = (Model){0};
    Plan plan = {arena, program, options, lessons, model};
    Formula formula = {0};
    if (!plan_make(&plan, &formula, error)) {
        return false;
    }
    Output output = {&plan,
                     {.arena = arena},
                     arena_array(arena, Cells *, program->functions.count),
                     {.arena = arena}};
    Text body = {.arena = arena};
    Text observed = {.arena = arena};
    Text prototypes = {.arena = arena};
    declare_native_globals(&plan, &body);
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
    plan_state_bounds(&plan);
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
