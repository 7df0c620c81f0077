// Compile databases. What follows a NUL is a response file, and is read as compile_flags.txt too.
#include "core/project/database.h"

#include <string.h>

#include "tests/fuzz/fuzz.h"

void fuzz_database(Arena *arena, FileContents input) {
    size_t size = strlen(input.data);
    size_t rest = size + (size < input.size);
    const char *flags = fuzz_file("flags", (FileContents){input.data + rest, input.size - rest});
    Error error;
    database_read(fuzz_file(DATABASE_NAME, (FileContents){input.data, size}), &(UnitVec){0},
                  &(Report){arena}, &error);
    database_read_flags(arena, flags, &(StringVec){0}, &error);
}
