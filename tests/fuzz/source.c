// Preprocessed C, through the lexer, the token pass, the parser, lowering and linking. What follows
// a NUL is original.c, which line markers may name as the text before preprocessing.
#include <string.h>

#include "analyzer/ir/dump.h"
#include "analyzer/ir/print_c.h"
#include "analyzer/ir/validate.h"
#include "tests/fuzz/fuzz.h"

void fuzz_source(Arena *arena, FileContents input) {
    size_t size = strlen(input.data);
    size_t rest = size + (size < input.size);
    fuzz_file("original.c", (FileContents){input.data + rest, input.size - rest});
    input.size = size;
    Program program;
    if (!fuzz_load_program(fuzz_file("input.i", input), &program, &(Report){arena})) {
        return;
    }
    Error error;
    fuzz_require(program_validate(&program, &error), error.message);
    FILE *nowhere = fopen("/dev/null", "we");
    program_dump(&program, nowhere);
    program_print_c(&program, nowhere);
    fclose(nowhere);
}
