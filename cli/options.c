#include "cli/options.h"

#include <string.h>

#include "base/text.h"
#include "cli/options/family.h"

// In the order of `--help`.
static const OptionFamily *const families[] = {
    &sources_options,   &model_options,  &pushdown_options, &running_options,
    &exploring_options, &upload_options, &output_options,   &general_options};

static error_t take_option(int key, char *value, struct argp_state *state) {
    if (value && !value[0]) {
        argp_error(state, "an argument is empty");
    }
    bool is_taken = false;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        is_taken |= families[i]->take(state, key, value);
    }
    return is_taken ? 0 : ARGP_ERR_UNKNOWN;
}

OptionRowVec option_rows_of(Arena *arena, const Usage *usage) {
    OptionRowVec taken = {0};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const OptionRow *row = families[i]->rows; row < families[i]->rows + families[i]->count;
             row++) {
            if (!(row->groups & usage->groups)) {
                continue;
            }
            // A row takes the place of a namesake just before it.
            if (taken.count && row->option.name &&
                same_string(vec_last(&taken)->option.name, row->option.name)) {
                taken.count--;
            }
            vec_push(arena, &taken, row);
        }
    }
    return taken;
}

// The list ends with a zeroed option.
static const struct argp_option *options_of(Arena *arena, const Usage *usage) {
    OptionRowVec rows = option_rows_of(arena, usage);
    struct argp_option *options = arena_array(arena, struct argp_option, rows.count + 1);
    for (uint32_t i = 0; i < rows.count; i++) {
        options[i] = rows.items[i]->option;
    }
    return options;
}

// A compiler spells these long options with one dash. A word with a space is the value of another
// option, as in `--process '-std=c11 client.c'`.
static const char *with_two_dashes(Arena *arena, const char *word) {
    bool is_long = starts_with(word, "-std=") || strcmp(word, "-include") == 0 ||
                   strcmp(word, "-isystem") == 0 || strcmp(word, "-pthread") == 0;
    return is_long && !strchr(word, ' ') ? arena_printf(arena, "-%s", word) : word;
}

void options_parse(const Usage *usage, int argc, char **argv, Options *options) {
    Arena *arena = options->arena;
    if (usage->groups & TAKES_ANYTHING) {
        for (int i = 1; i < argc; i++) {
            vec_push(arena, &options->arguments, argv[i]);
        }
        return;
    }
    StringVec words = {0};
    vec_push(arena, &words, arena_printf(arena, "heddle %s", usage->name));
    int next = 1;
    for (; next < argc &&
           !(usage->groups & (TAKES_PROGRAM | TAKES_ARGUMENTS) && strcmp(argv[next], "--") == 0);
         next++) {
        vec_push(arena, &words, with_two_dashes(arena, argv[next]));
    }
    while (++next < argc) {
        vec_push(arena, &options->arguments, argv[next]);
    }
    vec_push(arena, &words, NULL);

    struct argp parser = {options_of(arena, usage), take_option, usage->operands, usage->summary};
    argp_err_exit_status = 2;
    argp_parse(&parser, (int)words.count - 1, (char **)words.items, ARGP_IN_ORDER, NULL, options);
}
