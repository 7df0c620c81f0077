// A model as a folder of the user's, which needs no heddle.
#pragma once

#include "extract/promela/model.h"

// Writes all that `make` needs to run the model under stock SPIN. It replaces only files that it
// wrote itself, and that have not been changed.
bool model_export(Arena *arena, const Model *model, const char *directory, Error *error);
