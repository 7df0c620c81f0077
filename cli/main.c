// The choice among the commands.
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/help/spelling.h"

static void print_help(FILE *out) {
    fputs("Usage: heddle COMMAND [OPTION...]\n"
          "Finds concurrency bugs in C programs, and proves them.\n\n",
          out);
    for (size_t i = 0; i < command_count; i++) {
        fprintf(out, "  %-10s %s\n", commands[i].usage.name, commands[i].usage.summary);
    }
    fputs(
        "\nSOURCES are .c and .i files, folders, or -p with a compile_commands.json.\n"
        "`heddle cc --cc=clang ARGS` picks the compiler; so does $HEDDLE_CC.\n"
        "`heddle COMMAND --help` lists a command's options; `heddle --version` gives the version.\n"
        "Exit status: 0 nothing found; 1 findings; 2 bad input; 3 the job was not done.\n",
        out);
}

static void do_nothing(int signal_number) {
    (void)signal_number;
}

// A closed pipe or a file size limit should fail the write, with a message. Unlike ignoring those
// signals, catching them is not inherited by the programs that heddle runs.
static void survive_failed_writes(void) {
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

// argp prints its help through the stream, and then exits by itself.
static void flush_output_at_exit(void) {
    if (fflush(stdout) != 0) {
        fprintf(stderr, "heddle: error: standard output: cannot write: %s\n", strerror(errno));
        _exit(STATUS_BAD_INPUT);
    }
}

static bool check_operands(const Usage *usage, Context *context) {
    const StringVec *operands = &context->options.sources.paths;
    return usage->operands || !operands->count ||
           fail(&context->error, "%s: `%s` takes no operand", operands->items[0], usage->name);
}

static Status run_command(const Command *command, int argc, char **argv) {
    Arena *arena = arena_create();
    Context context = {.options.arena = arena, .report.arena = arena};
    options_parse(&command->usage, argc, argv, &context.options);
    context.progress =
        context.options.lists_progress ? progress_create_lines(arena) : progress_create(arena);
    bool has_outputs = command->usage.groups & TAKES_OUT_DIR;
    bool is_ready = check_operands(&command->usage, &context) &&
                    (!has_outputs || command_prepare_outputs(&context));
    Status status = is_ready ? command->run(&context) : command_fail(&context);
    arena_destroy(arena);
    return status;
}

static const Command *find_command(const char *name) {
    for (size_t i = 0; i < command_count; i++) {
        if (same_string(name, commands[i].usage.name)) {
            return &commands[i];
        }
    }
    return NULL;
}

static Status refuse_command(const char *name) {
    Arena *arena = arena_create();
    StringVec names = {0};
    for (size_t i = 0; i < command_count; i++) {
        vec_push(arena, &names, commands[i].usage.name);
    }
    vec_push(arena, &names, "--help");
    vec_push(arena, &names, "--version");
    const char *meant = spelling_nearest(arena, name, &names);
    if (!meant && (ends_with(name, ".c") || file_is_directory(name))) {
        meant = arena_printf(arena, "check %s", word_quote(arena, name));
    }
    const char *advice = meant ? arena_printf(arena, "did you mean `heddle %s`?", meant)
                               : "`heddle --help` lists them";
    fputs(utf8_printable(arena,
                         arena_printf(arena, "heddle: error: no command `%s`; %s\n", name, advice)),
          stderr);
    arena_destroy(arena);
    return STATUS_BAD_INPUT;
}

// `topic` may be NULL. `cc` has no help of its own, as every word of it is the compiler's.
static Status help_with(char *topic) {
    const Command *command = topic ? find_command(topic) : NULL;
    if (topic && !command) {
        return refuse_command(topic);
    }
    if (command && !(command->usage.groups & TAKES_ANYTHING)) {
        return run_command(command, 2, (char *[]){topic, "--help", NULL});
    }
    print_help(stdout);
    return STATUS_NOTHING_FOUND;
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "C.UTF-8"); // For the widths of characters above carets.
    survive_failed_writes();
    atexit(flush_output_at_exit);
    // For build systems that take the compiler as one word.
    if (argc > 0 && same_string(path_base_name(argv[0]), "heddle-cc")) {
        return run_command(find_command("cc"), argc, argv);
    }
    if (argc > 0 && same_string(path_base_name(argv[0]), "heddle-c++")) {
        return run_command(find_command("c++"), argc, argv);
    }
    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_INPUT;
    }
    const char *name = argv[1];
    if (same_string(name, "--help") || same_string(name, "-h") || same_string(name, "help")) {
        return help_with(argv[2]);
    }
    if (same_string(name, "--version") || same_string(name, "-V") || same_string(name, "version")) {
        puts("heddle " HEDDLE_VERSION);
        return STATUS_NOTHING_FOUND;
    }
    const Command *command = find_command(name);
    return command ? run_command(command, argc - 1, argv + 1) : refuse_command(name);
}
