// The table of commands, and the choice among them.
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"

typedef struct {
    Usage usage;
    Status (*run)(Context *context);
} Command;

static const Command commands[] = {
    {{"check", "[SOURCES]", "Find races and deadlocks by static analysis; runs none of your code.",
      TAKES_SOURCES | TAKES_REPORT | TAKES_CACHE | TAKES_WORK | TAKES_DUMP},
     command_check},
    {{"confirm", "[SOURCES] [-- ARGS]",
      "Find races and deadlocks, and prove each on the real binary.",
      TAKES_SOURCES | TAKES_PROGRAM | TAKES_RUNNING | TAKES_RUNS | TAKES_SEED | TAKES_REPORT |
          TAKES_CACHE | TAKES_WORK | TAKES_SOLVER},
     command_confirm},
    {{"verify", "[SOURCES] [-- ARGS]", "Check every schedule with SPIN, and replay what it finds.",
      TAKES_SOURCES | TAKES_ARGUMENTS | TAKES_MODEL | TAKES_SEARCH | TAKES_SEED | TAKES_NO_REPLAY |
          TAKES_REPORT | TAKES_CACHE | TAKES_WORK},
     command_verify},
    {{"extract", "[SOURCES] -o DIR [-- ARGS]",
      "Write a program's Promela model, with a Makefile that runs it.",
      TAKES_SOURCES | TAKES_ARGUMENTS | TAKES_MODEL | TAKES_MODEL_OUTPUT | TAKES_WORK},
     command_extract},
    {{"replay", "SCHEDULE", "Run a program by a saved schedule; exits with 1 if it shows a fault.",
      TAKES_RUNNING | TAKES_STRICT | TAKES_REPORT | TAKES_CACHE | TAKES_WORK},
     command_replay},
    {{"cc", "ARGS", "Compile and link with heddle's runtime, as in `make CC=\"heddle cc\"`.",
      TAKES_ANYTHING},
     command_cc},
    {{"record", "[SOURCES] [-- ARGS]", "Run a program once, and keep its trace.",
      TAKES_SOURCES | TAKES_PROGRAM | TAKES_RUNNING | TAKES_SEED | TAKES_TRACE_OUTPUT | TAKES_WORK},
     command_record},
    {{"witness", "TRACE", "Reorder a trace into races and deadlocks, and replay them.",
      TAKES_RUNNING | TAKES_NO_REPLAY | TAKES_REPORT | TAKES_CACHE | TAKES_WORK | TAKES_SOLVER},
     command_witness},
    {{"report", "SARIF...", "Merge, filter and convert results.",
      TAKES_REPORT | TAKES_FILTERS | TAKES_WORK},
     command_convert},
    {{"lsp", "[SOURCES]",
      "Serve an editor, by the Language Server Protocol on standard input and output.",
      TAKES_SOURCES | TAKES_EDITOR | TAKES_CACHE | TAKES_WORKERS},
     command_lsp},
    {{"explain", "[RULE]", "Describe a rule, with an example and its repair; or list the rules.",
      TAKES_WORK},
     command_explain},
};

static void print_help(FILE *out) {
    fputs("Usage: heddle COMMAND [OPTION...]\n"
          "Finds concurrency bugs in C programs, and proves them.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(out, "  %-8s %s\n", commands[i].usage.name, commands[i].usage.summary);
    }
    fputs("\nSOURCES are .c and .i files, folders, or -p with a compile_commands.json.\n"
          "`heddle cc --cc=clang ARGS` picks the compiler; so does $HEDDLE_CC.\n"
          "`heddle COMMAND --help` lists a command's options.\n"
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

static Status run_command(const Command *command, int argc, char **argv) {
    Arena *arena = arena_create();
    Context context = {.options.arena = arena, .report.arena = arena};
    options_parse(&command->usage, argc, argv, &context.options);
    context.progress =
        context.options.lists_progress ? progress_create_lines(arena) : progress_create(arena);
    Status status =
        command_check_outputs(&context) ? command->run(&context) : command_fail(&context);
    arena_destroy(arena);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_INPUT;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return 0;
    }
    if (strcmp(name, "--version") == 0) {
        puts("heddle " HEDDLE_VERSION);
        return 0;
    }
    setlocale(LC_CTYPE, "C.UTF-8"); // For the widths of characters above carets.
    survive_failed_writes();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].usage.name) == 0) {
            return run_command(&commands[i], argc - 1, argv + 1);
        }
    }
    fprintf(stderr, "heddle: error: no command `%s`; `heddle --help` lists them\n", name);
    return STATUS_BAD_INPUT;
}
