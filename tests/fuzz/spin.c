// What a verifier prints, read as its figures, as a trail, and as the states of its search. The
// model is that of model.i in the working directory.
#include "mc/spin/state_space.h"
#include "tests/fuzz/fuzz.h"

static const Model *the_model(void) {
    static Report loaded;
    static Model model;
    if (!loaded.arena) {
        loaded.arena = arena_create();
        Program *program = arena_new(loaded.arena, Program);
        ModelOptions options = {.formula = "[] (stock >= 0)"};
        ModelProcess process = {0};
        vec_push(loaded.arena, &process.arguments, "model");
        vec_push(loaded.arena, &options.processes, process);
        Error error = {"model.i was not read"};
        fuzz_require(
            fuzz_load_program("model.i", program, &loaded) &&
                model_extract(loaded.arena, program, &options, &(Lessons){0}, &model, &error),
            error.message);
    }
    return &model;
}

void fuzz_spin(Arena *arena, FileContents input) {
    const Model *model = the_model();
    pan_read_output(arena, &(PanResult){.output = input.data});

    Report report = {arena};
    SearchResult result = {0};
    const char *formula = input.size % 3 ? NULL : "[] p";
    Trail trail = trail_parse(arena, model, input.data);
    search_take_trail(arena, model, &(SearchOptions){.formula = formula, .report = &report}, &trail,
                      &result);
    const Counterexample *example = result.faults.count ? result.faults.items : NULL;
    if (example) {
        for (StopStyle style = 0; style < STOP_STYLES; style++) {
            counterexample_launch(arena, model, example, style);
        }
        vec_push(arena, &report.findings, example->finding);
        messages_draw(arena, model, example, &(StringVec){0});
    }
    StateSpace space = state_space_read(arena, model, input.data, example);
    state_space_draw(&space, model, example, &report);
    protocol_draw(arena, &space, model, 0);
    // It takes ten times as long as all the rest.
    if (input.size % 8 == 0) {
        fuzz_render(&report);
    }
}
