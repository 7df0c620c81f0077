#include "jobs/verify.h"

#include <stdio.h>

#include "base/utf8.h"
#include "base/words.h"
#include "cli/program.h"

static bool prepare(Context *context, Target *target, VerifyOptions *verify) {
    *verify = program_verify_options(context);
    if (verify->shard.count && verify->request.search != VERIFY_SWARM) {
        return fail(&context->error,
                    "only a swarm can be split, so --shard goes with --search swarm");
    }
    return program_target(context, target);
}

Status command_verify(Context *context) {
    Target target;
    VerifyOptions verify;
    if (!prepare(context, &target, &verify) ||
        !job_verify(&target, &verify, &context->report, &context->error)) {
        return command_fail(context);
    }
    return command_report(context, EVIDENCE_CANDIDATE);
}

Status command_extract(Context *context) {
    const Options *options = &context->options;
    Target target;
    VerifyOptions verify;
    bool is_whole =
        options->out.path && !(options->verify.formula && options->verify.checks_liveness);
    if (!is_whole) {
        error_set(&context->error, "%s",
                  options->out.path ? "a model holds one claim, so give --ltl or --liveness"
                                    : "name the folder for the model, with -o DIR");
    }
    if (!is_whole || !prepare(context, &target, &verify) ||
        !job_extract(&target, &verify, options->out.path, &context->report, &context->error)) {
        return command_fail(context);
    }
    command_print_notices(context);
    const char *folder =
        utf8_printable(options->arena, word_quote(options->arena, options->out.path));
    printf("The model is %s/model.pml; `make -C %s` runs it under SPIN.\n", folder, folder);
    return report_is_complete(&context->report) ? STATUS_NOTHING_FOUND : STATUS_NOT_DONE;
}
