// What is written, in which form, and where.
#include <string.h>

#include "cli/options/family.h"
#include "core/out_dir.h"

enum {
    KEY_FORMAT = KEYS_OF_OUTPUT,
    KEY_SUITE_FORMAT,
    KEY_SARIF,
    KEY_GRAPHS,
    KEY_ALL,
    KEY_FAIL_ON,
    KEY_OUT_DIR,
    KEY_DUMP,
    KEY_INFER_GUARDS,
    KEY_DUMP_SMT,
    KEY_BASELINE,
    KEY_WATCHED_BASELINE,
    KEY_COMPARE_GRAPHS,
    KEY_NO_TRIM,
    KEY_RULE,
    KEY_EXCLUDE_RULE,
    KEY_EVIDENCE,
    KEY_CONFIDENCE,
    KEY_PATH,
    KEY_EXCLUDE_PATH,
};

static const OptionRow rows[] = {
    {TAKES_OUT_DIR | TAKES_EDITOR, {NULL, 0, NULL, 0, "Output:"}},
    {TAKES_TRACE_OUTPUT, {"output", 'o', "TRACE", 0, "Write the trace here"}},
    {TAKES_MODEL_OUTPUT, {"output", 'o', "DIR", 0, "Write the model here"}},
    {TAKES_REPORT,
     {"format", KEY_FORMAT, "text|sarif|markdown|html", 0, "What goes to standard output"}},
    {TAKES_REPLAYING,
     {"format", KEY_SUITE_FORMAT, "text|sarif|markdown|html|tap|junit", 0,
      "What goes to standard output"}},
    {TAKES_REPORT, {"sarif", KEY_SARIF, "FILE", 0, "Write SARIF to FILE as well"}},
    {TAKES_REPORT,
     {"no-trim", KEY_NO_TRIM, NULL, 0, "Keep all in SARIF, even beyond GitHub's limits"}},
    {TAKES_REPORT, {"graphs", KEY_GRAPHS, "DIR", 0, "Write the graphs to DIR, as .dot and .svg"}},
    {TAKES_REPORT,
     {"compare-graphs", KEY_COMPARE_GRAPHS, "PATH", 0,
      "Mark what changed against an earlier run's --graphs folder or SARIF"}},
    {TAKES_REPORT,
     {"baseline", KEY_BASELINE, "FILE", 0, "Report only what is not in this SARIF log"}},
    {TAKES_EDITOR,
     {"baseline", KEY_WATCHED_BASELINE, "FILE", 0, "Show only what is not in this SARIF log"}},
    {TAKES_REPORT | TAKES_EDITOR, {"all", KEY_ALL, NULL, 0, "Add the doubtful candidates"}},
    {TAKES_REPORT,
     {"fail-on", KEY_FAIL_ON, "EVIDENCE", 0,
      "Exit with 1 from this evidence up: candidate, modelled, predicted or confirmed"}},
    {TAKES_OUT_DIR,
     {"out-dir", KEY_OUT_DIR, "DIR", 0, "Where all else goes (default: heddle-out)"}},
    {TAKES_DUMP,
     {"dump", KEY_DUMP, "STAGES", OPTION_ARG_OPTIONAL,
      "Print the IR and each pass, or the named ones, instead of the findings"}},
    {TAKES_DUMP,
     {"infer-guards", KEY_INFER_GUARDS, NULL, 0,
      "Print the annotations that the code already obeys, instead of the findings"}},
    {TAKES_SOLVER,
     {"dump-smt", KEY_DUMP_SMT, "FILE", 0,
      "Write the queries as SMT-LIB; into a folder, one file each"}},
    {TAKES_FILTERS, {NULL, 0, NULL, 0, "Filters:"}},
    {TAKES_FILTERS,
     {"rule", KEY_RULE, "RULE", 0, "Keep only these rules, as in data-race,deadlock"}},
    {TAKES_FILTERS, {"exclude-rule", KEY_EXCLUDE_RULE, "RULE", 0, "Drop these rules"}},
    {TAKES_FILTERS,
     {"evidence", KEY_EVIDENCE, "EVIDENCE", 0, "Keep only this evidence or stronger"}},
    {TAKES_FILTERS,
     {"confidence", KEY_CONFIDENCE, "low|medium|high", 0, "Keep only this confidence or higher"}},
    {TAKES_FILTERS,
     {"path", KEY_PATH, "PATH", 0,
      "Keep only what has a side in this file, folder or glob; repeats"}},
    {TAKES_FILTERS,
     {"exclude-path", KEY_EXCLUDE_PATH, "PATH", 0, "Drop what has all its sides there; repeats"}},
};

static Evidence parse_evidence(struct argp_state *state, const char *option, const char *name) {
    Evidence evidence = EVIDENCE_CANDIDATE;
    if (!evidence_find(name, &evidence)) {
        argp_error(state, "%s takes candidate, modelled, predicted or confirmed, not '%s'", option,
                   name);
    }
    return evidence;
}

static uint32_t parse_rules(struct argp_state *state, const char *list) {
    char *rest = arena_strdup(((Options *)state->input)->arena, list);
    uint32_t rules = 0;
    for (const char *id; (id = strsep(&rest, ","));) {
        Rule rule = RULE_DATA_RACE;
        if (!rule_find(id, &rule)) {
            argp_error(state, "there is no rule '%s'; `heddle explain` lists them", id);
        }
        rules |= 1U << rule;
    }
    return rules;
}

static bool take_filter(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
    ReportFilter *filter = &options->out.filter;
    switch (key) {
    case KEY_RULE:
        filter->rules |= parse_rules(state, value);
        break;
    case KEY_EXCLUDE_RULE:
        filter->excluded_rules |= parse_rules(state, value);
        break;
    case KEY_EVIDENCE:
        filter->evidence = parse_evidence(state, "--evidence", value);
        break;
    case KEY_CONFIDENCE:
        filter->confidence =
            (Confidence)parse_choice(state, "--confidence", value, "low medium high");
        break;
    case KEY_PATH:
        vec_push(options->arena, &filter->paths, value);
        break;
    case KEY_EXCLUDE_PATH:
        vec_push(options->arena, &filter->excluded_paths, value);
        break;
    default:
        return false;
    }
    return true;
}

static bool take(struct argp_state *state, int key, const char *value) {
    OutputOptions *out = &((Options *)state->input)->out;
    const PlainOption plain[] = {
        {'o', &out->path},
        {KEY_SARIF, &out->sarif},
        {KEY_GRAPHS, &out->graphs},
        {KEY_OUT_DIR, &out->folder},
        {KEY_DUMP_SMT, &out->dump_smt},
        {KEY_BASELINE, &out->baseline_path},
        {KEY_WATCHED_BASELINE, &out->watched_baseline},
        {KEY_COMPARE_GRAPHS, &out->earlier_graphs_path},
        {KEY_NO_TRIM, .flag = &out->no_trim},
        {KEY_ALL, .flag = &out->all},
        {KEY_INFER_GUARDS, .flag = &out->infer_guards},
    };
    switch (key) {
    case ARGP_KEY_INIT:
        out->folder = USUAL_OUT_DIR;
        break;
    case KEY_DUMP:
        out->dump = value ? value : "all";
        break;
    case KEY_FORMAT:
        out->format = (Format)parse_choice(state, "--format", value, "text sarif markdown html");
        break;
    case KEY_SUITE_FORMAT:
        out->format =
            (Format)parse_choice(state, "--format", value, "text sarif markdown html tap junit");
        break;
    case KEY_FAIL_ON:
        out->has_fail_on = true;
        out->fail_on = parse_evidence(state, "--fail-on", value);
        break;
    default:
        return take_plain_option(plain, COUNT_OF(plain), key, value) ||
               take_filter(state, key, value);
    }
    return true;
}

bool output_shows_graphs(const OutputOptions *out) {
    return out->graphs || out->earlier_graphs_path || out->format == FORMAT_MARKDOWN ||
           out->format == FORMAT_HTML;
}

const OptionFamily output_options = {rows, COUNT_OF(rows), take};
