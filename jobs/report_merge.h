// The runs of several logs as one report, with one finding for each cause.
//
// Invariant: findings that one run kept apart stay apart, and every notice is kept.
#pragma once

#include "sarif/read/log.h"

typedef Vec(ReadLog) ReadLogVec;

// `report` starts empty.
void report_merge(Report *report, const ReadLogVec *logs);
