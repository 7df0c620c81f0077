// Options come in families, one file each. A command takes the rows of the groups that it names.
#pragma once

#include <argp.h>

#include "cli/options.h"

// A family numbers its long options from its own base, so that no two share a key.
enum {
    KEYS_OF_SOURCES = 0x100,
    KEYS_OF_MODEL = 0x200,
    KEYS_OF_RUNNING = 0x300,
    KEYS_OF_UPLOAD = 0x400,
    KEYS_OF_OUTPUT = 0x500,
    KEYS_OF_GENERAL = 0x600,
    KEYS_OF_EXPLORING = 0x700,
    KEYS_OF_PUSHDOWN = 0x800,
};

// A row with only a `doc` is a heading.
typedef struct {
    unsigned groups; // OptionGroup bits.
    struct argp_option option;
    const char *choices; // The words that a shell may offer as its value, or NULL.
} OptionRow;

typedef struct {
    const OptionRow *rows;
    size_t count;
    // Returns whether the key is the family's. `state->input` is the Options.
    bool (*take)(struct argp_state *state, int key, const char *value);
} OptionFamily;

extern const OptionFamily sources_options, model_options, pushdown_options, running_options,
    exploring_options, upload_options, output_options, general_options;

typedef Vec(const OptionRow *) OptionRowVec;

// The rows that a command takes, in the order of `--help`.
OptionRowVec option_rows_of(Arena *arena, const Usage *usage);

// An option that only stores its argument in `text`, or raises `flag`.
typedef struct {
    int key;
    const char **text;
    bool *flag;
} PlainOption;

bool take_plain_option(const PlainOption *targets, size_t count, int key, const char *value);
// These exit with a message that names the option if the text is wrong.
uint64_t parse_count(struct argp_state *state, const char *option, const char *text, uint64_t least,
                     uint64_t most);
double parse_seconds(struct argp_state *state, const char *option, const char *text);
// The place of `text` among the words of `choices`.
size_t parse_choice(struct argp_state *state, const char *option, const char *text,
                    const char *choices);
