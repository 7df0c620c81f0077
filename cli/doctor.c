#include "jobs/doctor/doctor.h"

#include "base/text.h"
#include "base/utf8.h"
#include "cli/command.h"

static void add_diagnosis(Text *text, const Diagnosis *diagnosis) {
    static const char *const labels[] = {[HEALTH_GOOD] = "ok",
                                         [HEALTH_LACKING] = "warning",
                                         [HEALTH_BROKEN] = "FAILED",
                                         [HEALTH_UNTRIED] = "untried"};
    text_printf(text, "%-8s %-9s %s\n", labels[diagnosis->health], diagnosis->part,
                diagnosis->detail);
    if (diagnosis->cost) {
        text_printf(text, "%18s Cost: %s.\n%18s Fix: %s.\n", "", diagnosis->cost, "",
                    diagnosis->remedy);
    }
}

Status command_doctor(Context *context) {
    Arena *arena = context->options.arena;
    DiagnosisVec diagnoses = {0};
    if (!job_doctor(arena, context->options.sources.compiler, context->progress, &diagnoses,
                    &context->error)) {
        return command_fail(context);
    }
    command_print_notices(context);
    Text text = {.arena = arena};
    size_t failures = 0;
    text_add(&text, "heddle " HEDDLE_VERSION "\n");
    vec_each(diagnosis, &diagnoses) {
        add_diagnosis(&text, diagnosis);
        failures += diagnosis->health == HEALTH_BROKEN;
    }
    text_add(&text, failures ? arena_printf(arena, "%s failed.\n", counted(arena, failures, "part"))
                             : "`check`, `confirm` and `verify` work.\n");
    Status status = command_print(context, utf8_printable(arena, text_string(&text)));
    return status == STATUS_NOTHING_FOUND && failures ? STATUS_FINDINGS : status;
}
