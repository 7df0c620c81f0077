#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analyzer/front/front.h"
#include "base/path.h"
#include "core/line_marks.h"
#include "sarif/graph/drawing.h"
#include "sarif/html/data.h"
#include "sarif/markdown/markdown.h"
#include "sarif/sarif.h"
#include "sarif/summary.h"
#include "sarif/text/text_report.h"
#include "tests/fuzz/fuzz.h"

void fuzz_require(bool holds, const char *complaint) {
    if (!holds) {
        fprintf(stderr, "broken promise: %s\n", complaint);
        abort();
    }
}

// It overwrites in place, which is many times faster than file_write.
const char *fuzz_file(const char *name, FileContents contents) {
    Error error = {"cannot write the input"};
    int descriptor = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    fuzz_require(file_write_all(descriptor, name, contents.data, contents.size, &error) &&
                     ftruncate(descriptor, (off_t)contents.size) == 0,
                 error.message);
    close(descriptor);
    return name;
}

bool fuzz_load_program(const char *name, Program *program, Report *report) {
    Arena *arena = report->arena;
    Project project = {"cc"};
    vec_push(arena, &project.units, (Unit){path_resolve(arena, name), path_resolve(arena, ".")});
    return front_load(&project, &(FrontOptions){0}, program, report, &(Error){0});
}

void fuzz_render(Report *report) {
    Arena *arena = report->arena;
    line_marks_set(&(SourceText){.arena = arena}, &report->findings);
    findings_sort(&report->findings);
    text_render_findings(arena, report, true);
    text_render_notices(arena, report, false);
    summary_of_report(arena, report);
    markdown_render(arena, report, "https://example.invalid/");
    html_data(arena, report);
    sarif_render(arena, report, false);
    vec_each(graph, &report->graphs) {
        agclose(drawing_create(arena, graph, "/"));
    }
}
