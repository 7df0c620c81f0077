// `heddle report`: one report from SARIF logs.
#pragma once

#include "base/error.h"
#include "core/report.h"

bool job_report(const StringVec *paths, Report *report, Error *error);
