// An entry of the cache of parsed files, without the header whose checksum guards it.
#include "analyzer/front/cache/codec.h"
#include "analyzer/front/cache/inputs.h"
#include "tests/fuzz/fuzz.h"

void fuzz_module(Arena *arena, FileContents input) {
    ByteReader reader = bytes_reader(input.data, input.size);
    inputs_decode(arena, &reader);
    if (!reader.failed) {
        FileContents rest = {(const char *)reader.next, (size_t)(reader.end - reader.next)};
        module_decode(arena, rest, &(Module){0});
    }
}
