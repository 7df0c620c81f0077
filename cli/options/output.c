// What is written, in which form, and where.
#include "cli/options/family.h"

enum {
    KEY_FORMAT = KEYS_OF_OUTPUT,
    KEY_SARIF,
    KEY_GRAPHS,
    KEY_ALL,
    KEY_FAIL_ON,
    KEY_OUT_DIR,
    KEY_DUMP,
    KEY_INFER_GUARDS,
    KEY_DUMP_SMT,
};

static const OptionRow rows[] = {
    {TAKES_OUT_DIR | TAKES_EDITOR, {NULL, 0, NULL, 0, "Output:"}},
    {TAKES_TRACE_OUTPUT, {"output", 'o', "TRACE", 0, "Write the trace here"}},
    {TAKES_MODEL_OUTPUT, {"output", 'o', "DIR", 0, "Write the model here"}},
    {TAKES_REPORT, {"format", KEY_FORMAT, "text|sarif", 0, "What goes to standard output"}},
    {TAKES_REPORT, {"sarif", KEY_SARIF, "FILE", 0, "Write SARIF to FILE as well"}},
    {TAKES_REPORT, {"graphs", KEY_GRAPHS, "DIR", 0, "Write the graphs to DIR, as .dot and .svg"}},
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
};

static bool take(struct argp_state *state, int key, const char *value) {
    OutputOptions *out = &((Options *)state->input)->out;
    const PlainOption plain[] = {
        {'o', &out->path},
        {KEY_SARIF, &out->sarif},
        {KEY_GRAPHS, &out->graphs},
        {KEY_OUT_DIR, &out->folder},
        {KEY_DUMP_SMT, &out->dump_smt},
        {KEY_ALL, .flag = &out->all},
        {KEY_INFER_GUARDS, .flag = &out->infer_guards},
    };
    switch (key) {
    case ARGP_KEY_INIT:
        out->folder = "heddle-out";
        break;
    case KEY_DUMP:
        out->dump = value ? value : "all";
        break;
    case KEY_FORMAT:
        out->format = (Format)parse_choice(state, "--format", value, "text sarif");
        break;
    case KEY_FAIL_ON:
        out->has_fail_on = evidence_find(value, &out->fail_on);
        if (!out->has_fail_on) {
            argp_error(state,
                       "--fail-on takes candidate, modelled, predicted or confirmed, not '%s'",
                       value);
        }
        break;
    default:
        return take_plain_option(plain, COUNT_OF(plain), key, value);
    }
    return true;
}

const OptionFamily output_options = {rows, COUNT_OF(rows), take};
