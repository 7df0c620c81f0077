// The manual page, made from the tables of commands, options and rules.
#include <ctype.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/options/family.h"

static const char description[] =
    "heddle finds data races and deadlocks in threaded C programs, and proves them. `check` flags "
    "suspects by static analysis. `confirm` reorders recorded runs into failing schedules, and "
    "replays them on the real binary. `verify` checks every schedule of a small program with SPIN. "
    "The code needs no changes.";

static const char operands[] =
    "SOURCES are .c and .i files, folders, or `-p` with a compile_commands.json. With none, heddle "
    "takes the project around the working directory. ARGS are for the program. `heddle-cc` and "
    "`heddle-c++` are `heddle cc` and `heddle c++` in one word.";

typedef struct {
    const char *section; // Where one starts, or NULL.
    const char *term, *meaning;
} Entry;

static const Entry entries[] = {
    {"EXIT STATUS", "0", "Nothing was found."},
    {NULL, "1", "There are findings; for `doctor`, something that heddle needs does not work."},
    {NULL, "2", "The usage or the input is wrong, or GitHub refused an upload."},
    {NULL, "3", "Nothing was found, but the job was not done."},
    {"ENVIRONMENT", "HEDDLE_CC", "The compiler, if `--cc` names none."},
    {NULL, "NO_COLOR", "Turns colour off."},
    {NULL, "GH_TOKEN, GITHUB_TOKEN",
     "The token for `upload`. For an Enterprise Server, GH_ENTERPRISE_TOKEN and "
     "GITHUB_ENTERPRISE_TOKEN come first."},
    {NULL, "GITHUB_API_URL, GITHUB_SERVER_URL, GH_HOST", "The server for `upload`."},
    {NULL, "GITHUB_REPOSITORY, GITHUB_SHA, GITHUB_REF", "What `upload` files the results under."},
    {"FILES", "heddle.json", "Settings, looked for from the working directory upward."},
    {NULL, "heddle-out/", "Builds, schedules, pictures and the cache. It ignores itself in git."},
    {"EXAMPLES", "heddle check src/", "Analyse a folder, running none of its code."},
    {NULL, "heddle confirm pool.c main.c -- 4", "Build a program, and prove its faults."},
    {NULL, "make CC=heddle-cc && heddle confirm --exec ./selftest",
     "The same, with the project's own build."},
    {NULL, "heddle check --sarif out.sarif; heddle upload out.sarif",
     "Send the findings to GitHub code scanning."},
};

// Adds a line that roff takes as text. What stands between backticks is bold.
static void add_line(Text *page, const char *text) {
    bool is_bold = false;
    text_add(page, text[0] == '.' ? "\\&" : "");
    for (; *text; text++) {
        static const char *const escapes[128] = {
            ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['"'] = "\\(dq", ['\n'] = " "};
        if (*text == '`') {
            is_bold = !is_bold;
            text_add(page, is_bold ? "\\fB" : "\\fR");
        } else if (isascii(*text) && escapes[(int)*text]) {
            text_add(page, escapes[(int)*text]);
        } else {
            text_add_char(page, *text);
        }
    }
    text_add_char(page, '\n');
}

static void add_entry(Text *page, const char *term, const char *meaning) {
    text_add(page, ".TP\n");
    add_line(page, term);
    add_line(page, meaning);
}

static const char *option_term(Arena *arena, const struct argp_option *option) {
    Text term = {.arena = arena};
    if (isascii(option->key)) {
        text_printf(&term, "`-%c`%s", option->key, option->name ? ", " : "");
    }
    if (option->name) {
        text_printf(&term, "`--%s`", option->name);
    }
    if (option->arg) {
        text_printf(&term, option->flags & OPTION_ARG_OPTIONAL ? "[=%s]" : " %s", option->arg);
    }
    return text_string(&term);
}

static void add_command(Text *page, const Usage *usage) {
    Arena *arena = page->arena;
    OptionRowVec rows = option_rows_of(arena, usage);
    text_add(page, ".SS\n");
    add_line(page, arena_printf(arena, "heddle %s%s%s", usage->name, usage->operands ? " " : "",
                                usage->operands ? usage->operands : ""));
    add_line(page, usage->summary);
    vec_each(row, &rows) {
        const struct argp_option *option = &(*row)->option;
        if (!option->key) {
            text_add(page, ".PP\n");
            add_line(page, option->doc);
        } else if (!(option->flags & OPTION_HIDDEN)) {
            add_entry(page, option_term(arena, option), option->doc);
        }
    }
}

Status command_man(Context *context) {
    Arena *arena = context->options.arena;
    Text page = {.arena = arena};
    text_add(&page, ".TH HEDDLE 1 \"\" \"heddle " HEDDLE_VERSION "\" \"User Commands\"\n"
                    ".nh\n.ad l\n"
                    ".SH NAME\nheddle, heddle-cc, heddle-c++ \\- find concurrency bugs in C "
                    "programs, and prove them\n"
                    ".SH SYNOPSIS\n");
    add_line(&page, "`heddle` COMMAND [OPTION...]");
    text_add(&page, ".br\n");
    add_line(&page, "`heddle` `--help` | `--version`");
    text_add(&page, ".SH DESCRIPTION\n");
    add_line(&page, description);
    text_add(&page, ".PP\n");
    add_line(&page, operands);
    text_add(&page, ".SH COMMANDS\n");
    for (size_t i = 0; i < command_count; i++) {
        add_command(&page, &commands[i].usage);
    }
    text_add(&page, ".SH RULES\n");
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        const RuleInfo *info = rule_info((Rule)rule);
        add_entry(&page, arena_printf(arena, "`%s`", info->id), info->summary);
    }
    for (const Entry *entry = entries; entry < entries + COUNT_OF(entries); entry++) {
        if (entry->section) {
            text_printf(&page, ".SH \"%s\"\n", entry->section);
        }
        add_entry(&page, arena_printf(arena, "`%s`", entry->term), entry->meaning);
    }
    text_add(&page, ".SH \"SEE ALSO\"\n");
    add_line(&page, "`spin`(1), `cc`(1). The whole manual is in share/doc/heddle, below the prefix "
                    "that heddle was installed in.");
    return command_print(context, text_string(&page));
}
