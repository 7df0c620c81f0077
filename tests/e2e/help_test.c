// What is made from the tables of commands and options: help, the manual page, and completion in
// the real shells.
#include "base/path.h"
#include "base/words.h"
#include "tests/support/support.h"

SCRATCH_SUITE(help);

// The first word of each line that starts with `indent`, and then not with a space.
static StringVec first_words(const char *text, const char *indent) {
    StringVec words = {0};
    for (char *rest = arena_strdup(test_arena(), text); rest;) {
        char *line = strsep(&rest, "\n");
        if (starts_with(line, indent) && line[strlen(indent)] > ' ') {
            line += strlen(indent);
            vec_push(test_arena(), &words, strsep(&line, " \t=["));
        }
    }
    return words;
}

static StringVec long_options_of(const char *command) {
    StringVec listed = first_words(run_heddle("help", command).output, "      ");
    StringVec options = {0};
    vec_each(word, &listed) {
        if (starts_with(*word, "--") && !same_string(*word, "--usage")) {
            vec_push(test_arena(), &options, *word);
        }
    }
    return options;
}

Test(help, tells_the_version_and_guesses_at_a_mistyped_command) {
    cr_assert_str_eq(run_heddle("--version").output, "heddle " HEDDLE_VERSION "\n");
    static const char *const cases[][2] = {
        {"chekc", "`heddle check`?"},
        {"Verify", "`heddle verify`?"},
        {"conf", "`heddle confirm`?"},
        {"docter", "`heddle doctor`?"},
        {"--verison", "`heddle --version`?"},
        {"a b.c", "`heddle check 'a b.c'`?"},
        {"frobnicate", "`heddle --help` lists"},
        {"", "`heddle --help` lists"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = run_heddle(cases[i][0]);
        assert_status(outcome, 2);
        assert_contains(outcome.errors, cases[i][1]);
    }
    assert_contains(run_heddle("doctor", "x").errors, "takes no operand");
    assert_contains(run_heddle("completion", "csh").errors, "bash, zsh or fish");
}

Test(help, the_manual_page_is_clean_roff_and_has_every_option) {
    write_file("heddle.1", run_heddle("man").output);
    Outcome shown = run_command("groff", "-ww", "-man", "-Tascii", "-P-cbou", "heddle.1");
    assert_status(shown, 0);
    cr_assert_str_empty(shown.errors, "%s", shown.errors);
    StringVec commands = first_words(run_heddle("--help").output, "  ");
    cr_assert_gt(commands.count, 10);
    vec_each(command, &commands) {
        const char *heading = arena_printf(test_arena(), "\n   heddle %s", *command);
        assert_contains(shown.output, heading);
        const char *section = strstr(shown.output, heading) + 1;
        const char *end = strstr(section, "\n   heddle ");
        section = end ? arena_strndup(test_arena(), section, (size_t)(end - section)) : section;
        StringVec options = long_options_of(*command);
        vec_each(option, &options) {
            cr_assert(same_string(*option, "--help") || strstr(section, *option), "%s", *option);
        }
    }
    assert_contains(shown.output, "'[] (stock >= 0)'");
    assert_lacks(shown.output, "--token ");
}

// Types a line and a tab into an interactive shell on a terminal, and prints the line as it then
// stands. zsh's terminal module drives both shells.
static const char typist[] =
    "zmodload zsh/zpty; shell=$1; shift; export TERM=dumb INPUTRC=/dev/null\n"
    "if [[ $shell == bash ]]; then zpty term bash --norc -i; setup='. ./heddle.bash'\n"
    "else zpty term zsh -f -i\n"
    "    setup='bindkey -e; fpath=($PWD $fpath); autoload compinit; compinit -u -D'; fi\n"
    "zpty -w term \"$setup\"'; heddle() { echo \"heddle $*\" >>lines; echo RAN$((1+1)); }; "
    "heddle'\n"
    "zpty -r term seen '*RAN2*'\n"
    "for line; do zpty -w term \"$line\"$'\\t'; zpty -r term seen '*RAN2*'; done\n"
    "zpty -d term; cat lines\n";

static const char *const completions[][2] = {
    {"heddle wit", "witness"},
    {"heddle help doc", "doctor"},
    {"heddle check --infer", "--infer-guards"},
    {"heddle upload --dry", "--dry-run"},
    {"heddle check --format sa", "sarif"},
    {"heddle verify --search=bi", "--search=bitstate"},
    {"heddle confirm --fail-on pr", "predicted"},
    {"heddle explain lost", "lost-wakeup"},
    {"heddle check --all wo", "worker.c"},
    {"heddle upload --dry-run re", "results.sarif"},
    {"heddle check --graphs wi", "wide"},
    {"heddle completion f", "fish"},
};

static void prepare_shell(const char *shell, const char *script) {
    write_file(script, run_heddle("completion", shell).output);
    write_file("worker.c", "");
    write_file("results.sarif", "");
    write_file("wide/keep", "");
    write_file("wisp.c", "");
}

static void expect_completions(const char *shell, const char *script) {
    prepare_shell(shell, script);
    StringVec words = {0};
    words_split(test_arena(), "zsh -f -c", &words);
    vec_push(test_arena(), &words, typist);
    vec_push(test_arena(), &words, "typist");
    vec_push(test_arena(), &words, shell);
    for (size_t i = 0; i < COUNT_OF(completions); i++) {
        vec_push(test_arena(), &words, completions[i][0]);
    }
    vec_push(test_arena(), &words, NULL);
    Outcome typed = run_words(words.items);
    for (size_t i = 0; i < COUNT_OF(completions); i++) {
        const char *line = completions[i][0];
        assert_contains(typed.output,
                        arena_printf(test_arena(), "%.*s %s", (int)(strrchr(line, ' ') - line),
                                     line, completions[i][1]));
    }
}

Test(help, bash_completes) {
    setenv("HISTFILE", "/dev/null", true);
    expect_completions("bash", "heddle.bash");
}

Test(help, zsh_completes) {
    expect_completions("zsh", "_heddle");
}

static StringVec fish_offers(const char *line) {
    Outcome offered =
        run_command("fish", "--no-config", "-c", "source heddle.fish; complete -C $argv[1]", line);
    cr_assert_str_empty(offered.errors, "%s", offered.errors);
    StringVec offers = {0};
    for (char *rest = arena_strdup(test_arena(), offered.output); rest && rest[0];) {
        char *offer = strsep(&rest, "\n");
        vec_push(test_arena(), &offers, strsep(&offer, "\t/"));
    }
    return offers;
}

Test(help, fish_completes) {
    setenv("HOME", path_resolve(test_arena(), "."), true);
    prepare_shell("fish", "heddle.fish");
    for (size_t i = 0; i < COUNT_OF(completions); i++) {
        StringVec offers = fish_offers(completions[i][0]);
        cr_assert(offers.count && same_string(offers.items[0], completions[i][1]), "%s: %s",
                  completions[i][0], strings_join(test_arena(), &offers, " "));
    }
    StringVec offers = fish_offers("heddle verify --");
    StringVec options = long_options_of("verify");
    cr_assert_gt(options.count, 20);
    vec_each(option, &options) {
        cr_assert(strings_contain(&offers, *option), "%s", *option);
    }
    cr_assert_not(strings_contain(&offers, "--dry-run"));
}
