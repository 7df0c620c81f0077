#include "jobs/judge.h"

#include <string.h>

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

enum {
    LONGEST_QUOTED_OUTPUT = 400
};

// All the processes of one executable.
typedef struct {
    const char *name;
    unsigned facts;
    bool has_threads, has_worked;
    int failure; // An exit status that is not 0, if none of them did any work.
} ProgramRun;

static const char *quote_output(Arena *arena, const char *output) {
    size_t length = output ? strlen(output) : 0;
    while (length && output[length - 1] == '\n') {
        length--;
    }
    size_t skipped = length > LONGEST_QUOTED_OUTPUT ? length - LONGEST_QUOTED_OUTPUT : 0;
    return length ? arena_printf(arena, "; it printed:\n%.*s", (int)(length - skipped),
                                 output + skipped)
                  : "";
}

static bool has_lines(const Trace *trace) {
    vec_each(site, &trace->sites) {
        if (site->frames.count) {
            return true;
        }
    }
    return false;
}

static bool was_killed(const Trace *trace) {
    return trace_was_killed(trace) && !trace->fault.kind;
}

// A recorded program may be one that only a kill ends; a replayed one was to get to its fault.
static void judge_run(Report *report, const Trace *trace, bool expects_threads,
                      bool may_be_killed) {
    Arena *arena = report->arena;
    bool succeeded = trace->end == PROCESS_EXITED && trace->end_code == 0;
    if (was_killed(trace) && !(may_be_killed && trace->modules.count)) {
        report_notice(
            report, NOTICE_SKIPPED, NULL,
            "the program was ended by SIGKILL, so only the start of its run was analysed");
    } else if (!trace->modules.count && !succeeded) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "the program %s before any code ran that was compiled with `heddle cc`; it "
                      "may be short of memory, or need a clean build",
                      trace_describe_end(arena, trace));
    } else if (!trace->modules.count) {
        report_notice(
            report, NOTICE_SKIPPED, NULL,
            "the program was linked with `heddle cc`, but none of it was compiled with it, "
            "so no access is seen; clean it, and build it again");
    } else if (trace->sites.count > 1 && !has_lines(trace)) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "the program has no debug information, so no race can be replayed; build it "
                      "again, and do not strip it");
    } else if (trace->end == PROCESS_TIMED_OUT || trace->end == PROCESS_INTERRUPTED) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "the program %s, so only the start of its run was analysed%s",
                      trace_describe_end(arena, trace),
                      trace->end == PROCESS_TIMED_OUT ? "; give it less work, or raise --timeout"
                                                      : "");
    } else if (trace->threads.count < 2 && trace->fault.kind != FAULT_DEADLOCK) {
        report_notice(report, expects_threads || !succeeded ? NOTICE_SKIPPED : NOTICE_WARNING, NULL,
                      "the program %s without starting a thread, so its run shows nothing; "
                      "if it needs arguments, they go after `--`%s",
                      trace_describe_end(arena, trace), quote_output(arena, trace->output));
    } else if (!succeeded && !trace->fault.kind) {
        report_notice(report, NOTICE_NOTE, NULL, "the recorded run %s%s",
                      trace_describe_end(arena, trace), quote_output(arena, trace->output));
    }
}

void judge_trace(Report *report, const Trace *trace, bool expects_threads) {
    judge_run(report, trace, expects_threads, false);
}

static bool has_served(unsigned facts) {
    return facts & FACT_SERVED;
}

void judge_losses(Report *report, const Recording *recording) {
    Arena *arena = report->arena;
    uint64_t sampled_accesses = 0;
    unsigned facts = 0;
    vec_each(process, &recording->processes) {
        facts |= process->header.facts;
        sampled_accesses += process->header.gaps & GAP_SAMPLED ? process->header.access_count : 0;
    }
    if (recording->stray_count) {
        report_notice(report, has_served(facts) ? NOTICE_NOTE : NOTICE_SKIPPED, NULL,
                      "the command left processes running, which were analysed only until they "
                      "were ended; have it wait for them, or keep a daemon in the foreground");
    }
    if (recording->lost_count) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "%u of the run's processes could not write a trace, and were not analysed; "
                      "one that runs as another user must be able to write in the out dir",
                      recording->lost_count);
    }
    if (sampled_accesses) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "--sample left out about %g%% of the accesses of busy lines, in a run of %s; "
                      "all synchronisation, and the first 1,000 accesses of each place, were kept",
                      100 - recording->sampled / 1e4,
                      counted(arena, sampled_accesses, "memory operation"));
    }
}

static void judge_program(Report *report, const Recording *recording, const ProgramRun *program) {
    Arena *arena = report->arena;
    if (program->facts & FACT_BOUND && !has_served(program->facts)) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "`%s` served no client, so its run shows little; give --exec a script that "
                      "starts it, sends it work and stops it%s",
                      program->name,
                      program->failure ? quote_output(arena, recording->output) : "");
    } else if (program->failure && !program->has_worked &&
               (program->has_threads || recording->processes.count > 1)) {
        report_notice(report, program->has_threads ? NOTICE_SKIPPED : NOTICE_WARNING, NULL,
                      "`%s` exited with status %d before any thread of it did any work%s",
                      program->name, program->failure, quote_output(arena, recording->output));
    }
}

bool judge_recording(Report *report, const Recording *recording, bool expects_threads,
                     Error *error) {
    Arena *scratch = arena_create();
    Interner names = {0};
    Vec(ProgramRun) programs = {0};
    vec_reserve(scratch, &programs, 1);
    Trace principal = {0};
    bool is_idle_server = false;
    bool done = true;
    for (uint32_t i = 0; done && i < recording->processes.count; i++) {
        Arena *arena = arena_create();
        const char *path = recording->processes.items[i].name.program;
        Trace trace;
        done = recording_read(arena, recording, i, READ_OUTLINE, &trace, error);
        uint32_t index = intern_string(scratch, &names, path ? path : "");
        if (index == programs.count) {
            vec_push(scratch, &programs, (ProgramRun){path ? path_base_name(path) : "the program"});
        }
        ProgramRun *program = &programs.items[index];
        program->facts |= trace.header.facts;
        program->has_threads |= trace.threads.count > 1;
        program->has_worked |= trace.has_worked || trace.fault.kind ||
                               (trace.threads.count < 2 && !trace.exit_status && i);
        program->failure = trace.exit_status ? trace.exit_status : program->failure;
        if (!i || (principal.threads.count < 2 && trace.threads.count > 1)) {
            principal = trace;
            arena_adopt(scratch, arena);
        } else {
            arena_destroy(arena);
        }
    }
    if (done) {
        is_idle_server = principal.header.facts & FACT_BOUND && !has_served(principal.header.facts);
        if (!is_idle_server || principal.threads.count > 1 || principal.end == PROCESS_TIMED_OUT) {
            judge_run(report, &principal, expects_threads, true);
        }
        judge_losses(report, recording);
    }
    for (uint32_t i = 0;
         done && (principal.threads.count > 1 || is_idle_server) && i < programs.count; i++) {
        judge_program(report, recording, &programs.items[i]);
    }
    arena_destroy(scratch);
    return done;
}
