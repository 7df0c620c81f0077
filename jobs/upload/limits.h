// What GitHub demands of a SARIF log, checked before anything is sent.
#pragma once

#include "base/json.h"
#include "core/report.h"

// Fails for a log that GitHub would reject, and warns of what it would drop.
bool limits_check_log(const char *path, json_object *log, Report *report, Error *error);
bool limits_check_size(const char *path, size_t compressed_size, Error *error);
