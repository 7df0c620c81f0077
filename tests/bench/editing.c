#include "tests/bench/editing.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/words.h"
#include "tests/bench/measure.h"
#include "tests/support/editor.h"

enum {
    MOST_EDITED_FILES = 32,
    COLD_RUNS = 3,
    EDITS = 1000,
    EDITS_PER_ANALYSIS = 10, // As when a word is typed.
    EARLY_EDITS = 100,
};

// A longer analysis would make the run of edits take too long.
#define LONGEST_ANALYSIS_SECONDS 2.0

static const char *read_about(const Editor *editor, const char *file) {
    static char text[4096];
    FILE *stream = fopen(arena_printf(editor->arena, "/proc/%d/%s", editor->pid, file), "r");
    text[stream ? fread(text, 1, sizeof text - 1, stream) : 0] = '\0';
    if (stream) {
        fclose(stream);
    }
    return text;
}

// Of the server, and of the workers and preprocessors that have ended.
static double processor_seconds(const Editor *editor) {
    enum {
        FIELDS_BEFORE_TIMES = 12,
        TIMES = 4
    };
    char *next = strrchr(read_about(editor, "stat"), ')');
    double ticks = 0;
    for (int field = 1; next && field < FIELDS_BEFORE_TIMES + TIMES; field++) {
        next = strchr(next + 1, ' ');
        ticks += next && field >= FIELDS_BEFORE_TIMES ? strtod(next, NULL) : 0;
    }
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static double resident_megabytes(const Editor *editor) {
    const char *line = strstr(read_about(editor, "status"), "VmRSS:");
    return line ? strtod(line + strlen("VmRSS:"), NULL) / 1024 : 0;
}

// A new function at the top, which also moves every line.
static void add_function(Editor *editor, const char *file, unsigned number) {
    editor_replace(
        editor, file, "",
        arena_printf(editor->arena, "int heddle_edit_%u(int n) { return n + 1; }\n", number));
}

typedef struct {
    Cost mean;
    double worst;
} EditCost;

static EditCost edit_each_file(Editor *editor, const Project *project) {
    uint32_t count =
        project->units.count < MOST_EDITED_FILES ? project->units.count : MOST_EDITED_FILES;
    EditCost cost = {0};
    for (uint32_t i = 0; i < count; i++) {
        const char *file = project->units.items[i * project->units.count / count].path;
        editor_open(editor, file);
        editor_settle(editor);
        double wall = clock_seconds();
        double processor = processor_seconds(editor);
        add_function(editor, file, i);
        json_object *status = editor_settle(editor);
        processor = processor_seconds(editor) - processor;
        cost.mean.wall += (clock_seconds() - wall) / count;
        cost.mean.processor += processor / count;
        cost.worst = processor > cost.worst ? processor : cost.worst;
        const char *message = json_object_get_string(json_object_object_get(status, "message"));
        cost.mean.status |= !message || !strstr(message, "finding") || strstr(message, "last text");
    }
    return cost;
}

static void print_growth(Editor *editor, const char *file) {
    double early = 0;
    for (unsigned edit = 1; edit <= EDITS; edit++) {
        if (edit % 2) {
            editor_replace(editor, file, "",
                           arena_printf(editor->arena, "int heddle_edit_%04u;\n", edit));
        } else {
            editor_replace(editor, file, "int heddle_edit_", "int heddle_edited_");
        }
        if (edit % EDITS_PER_ANALYSIS == 0) {
            editor_settle(editor);
        }
        early = edit == EARLY_EDITS ? resident_megabytes(editor) : early;
    }
    printf(" %8.1f %8.1f", early, resident_megabytes(editor));
}

// The cheapest of a few runs, each with an empty cache.
static Cost measure_cold(Arena *arena, StringVec *command, const char *directory) {
    Cost best = {.status = -1};
    vec_push(arena, command, "--out-dir");
    for (int run = 0; run < COLD_RUNS; run++) {
        const char *out_dir = directory_create_scratch(arena, path_temporary(), &(Error){0});
        if (out_dir) {
            vec_push(arena, command, out_dir);
            Cost cost = measure(arena, command, directory);
            best = best.status < 0 || cost.processor < best.processor ? cost : best;
            directory_remove(vec_pop(command));
        }
    }
    return best;
}

void bench_editing_heading(void) {
    printf("\n`lsp` after an edit of one file beside a cold `check`, in processor time; and the\n"
           "server's memory after %d and %d edits\n%-28s %8s %8s %7s %7s %8s %8s %8s\n",
           EARLY_EDITS, EDITS, "", "mean s", "check s", "ratio", "worst", "wall s", "early MB",
           "late MB");
}

void bench_editing(Arena *arena, const char *heddle, const char *name, const char *directory,
                   const StringVec *sources, const Project *project) {
    StringVec command = {0};
    Text arguments = {arena};
    vec_push(arena, &command, heddle);
    vec_push(arena, &command, "check");
    vec_each(word, sources) {
        vec_push(arena, &command, *word);
        text_printf(&arguments, "%s ", word_quote(arena, *word));
    }
    text_add(&arguments, "--no-cache");
    Cost cold = measure_cold(arena, &command, directory);

    Editor editor;
    editor_start(&editor, arena, heddle, path_resolve(arena, directory), arguments.data);
    editor_initialise(&editor, "{}");
    editor_settle(&editor);
    EditCost edit = edit_each_file(&editor, project);
    if (edit.mean.status || cold.status < 0 || cold.status > 1) {
        printf("%-28s failed: an edit was not analysed, or `check` exits with %d", name,
               cold.status);
    } else {
        printf("%-28s %8.2f %8.2f %6.2fx %6.2fx %8.2f", name, edit.mean.processor, cold.processor,
               edit.mean.processor / cold.processor, edit.worst / cold.processor, edit.mean.wall);
        if (edit.mean.wall < LONGEST_ANALYSIS_SECONDS) {
            print_growth(&editor, project->units.items[0].path);
        }
    }
    putchar('\n');
    editor_stop(&editor, NULL);
}
