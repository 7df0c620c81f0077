// The DOT file of an earlier run, as --compare-graphs reads it.
#include "sarif/graph/earlier.h"
#include "tests/fuzz/fuzz.h"

void fuzz_graphs(Arena *arena, FileContents input) {
    Report report = {arena};
    Error error;
    fuzz_require(directory_create("graphs", &error), error.message);
    fuzz_file("graphs/input.dot", input);
    if (earlier_graphs_read(arena, "graphs", &report.graphs, &error)) {
        fuzz_render(&report);
    }
}
