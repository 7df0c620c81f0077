// The formula of --ltl, over globals of many types.
#include "extract/formula.h"

#include "tests/fuzz/fuzz.h"

static const char globals[] =
    "enum colour { RED, GREEN = -1 } light; int stock, done, total, grid[2][3], open[];\n"
    "unsigned long u; _Bool flag; _Atomic int count; double real; int *pointer; extern int far;\n"
    "struct { int length; unsigned bit : 1; union { char tag; }; struct { short id; } items[4];\n"
    "         int tail[]; } queue;\n"
    "struct {} none[2]; int main(void) { static int inner; return inner + far; }\n";

void fuzz_formula(Arena *arena, FileContents input) {
    static Report loaded;
    static Program program;
    if (!loaded.arena) {
        loaded.arena = arena_create();
        const char *path = fuzz_file("globals.i", (FileContents){globals, sizeof globals - 1});
        fuzz_require(fuzz_load_program(path, &program, &loaded), "the globals were not read");
    }
    Formula formula = {0};
    if (formula_parse(arena, &program, input.data, &formula, &(Error){0})) {
        vec_each(atom, &formula.atoms) {
            atom->promela = atom->name;
        }
        formula_text(arena, &formula);
    }
}
