// The suspects of one window, put to the closure and the solver. A witness is replayed step by step
// where the program allows that, and else becomes a lead.
#pragma once

#include "witness/prover.h"

// If the user has chosen a detector, only the lines that it flagged are suspects of a race.
bool questions_settle(Prover *prover, const Trace *window, const Detector *detector, Error *error);
