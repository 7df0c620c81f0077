#include "analyzer/checks/rules.h"

#include "analyzer/annotations.h"

// Who calls these functions is not known, but a path that keeps a lock is wrong for any caller.
static void check_unreached_functions(const Survey *first) {
    const Analysis *rest = analysis_of_the_rest(first->arena, first->analysis);
    if (rest) {
        Survey *survey = survey_of_analysis(first->arena, rest, first->report);
        survey->subjects = first->subjects;
        survey->findings = first->findings;
        check_lock_leaks(survey);
        check_unheld_locks(survey);
    }
}

void check_all_rules(Survey *survey) {
    check_data_races(survey);
    check_deadlocks(survey);
    check_held_waits(survey);
    check_lock_leaks(survey);
    check_thread_endings(survey);
    check_unheld_locks(survey);
    check_atomicity(survey);
    check_unchecked_wakeups(survey);
    check_lost_wakeups(survey);
    check_start_order(survey);
    check_frees(survey);
    check_dead_frames(survey);
    check_closes(survey);
    if (program_is_annotated(survey->analysis->outlines->program)) {
        check_guard_annotations(survey);
        check_atomic_annotations(survey);
    }
    check_unreached_functions(survey);
    report_drop_suppressed(survey->report);
}
