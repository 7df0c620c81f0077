// What a user can do about each refusal that GitHub documents.
#pragma once

#include "jobs/upload/http.h"

// A sentence. `complaint` is what the server or curl said; a status of 200 is failed processing.
const char *advice_for(unsigned status, const char *complaint);
