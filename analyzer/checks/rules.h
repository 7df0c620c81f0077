// The static rules. Each file says what its rule reports.
#pragma once

#include "analyzer/checks/survey.h"

// Adds the findings that no comment hides.
void check_all_rules(Survey *survey);

void check_data_races(Survey *survey);
// Also adds the graph "lock-order", with the reported cycles marked.
void check_deadlocks(Survey *survey);
void check_held_waits(Survey *survey);
void check_lock_leaks(Survey *survey);
void check_thread_endings(Survey *survey);
void check_unheld_locks(Survey *survey);
void check_atomicity(Survey *survey);
void check_unchecked_wakeups(Survey *survey);
void check_lost_wakeups(Survey *survey);
void check_start_order(Survey *survey);
void check_frees(Survey *survey);
void check_dead_frames(Survey *survey);
void check_closes(Survey *survey);
void check_guard_annotations(Survey *survey);
void check_atomic_annotations(Survey *survey);
