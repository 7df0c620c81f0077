// Completion scripts, made from the tables of commands and options.
#pragma once

#include "base/text.h"
#include "cli/commands.h"

typedef enum {
    VALUE_NONE,
    VALUE_FREE, // Nothing can be offered.
    VALUE_FILE,
    VALUE_FOLDER,
    VALUE_COMMAND,
    VALUE_CHOICE,
} ValueKind;

// What may be offered for an operand, or for the value of an option.
typedef struct {
    ValueKind kind;
    const char *choices; // Plain words, with spaces between.
} Value;

typedef struct {
    const char *name; // Without its dashes; NULL if there is only a letter.
    char letter;      // Or 0.
    const char *value_name, *help;
    Value value; // An optional value counts as none.
} Completion;

typedef Vec(Completion) CompletionVec;

CompletionVec completions_of(Arena *arena, const Usage *usage);
Value operands_of(Arena *arena, const Usage *usage);
// The names of all commands, with spaces between.
const char *command_names(Arena *arena);

void completion_write_bash(Text *script);
void completion_write_zsh(Text *script);
void completion_write_fish(Text *script);
// Adds the text with a backslash before each of the `special` characters.
void add_escaped(Text *script, const char *text, const char *special);
