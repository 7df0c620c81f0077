// The files that make up a model: those that are made for the program, and the installed ones.
#pragma once

#include "extract/promela/model.h"

enum {
    FIRST_VECTOR_SIZE = 16000 // The bytes that SPIN is given for one state.
};

typedef Vec(ModelFile) ModelFileVec;

// The library's sources and Makefile are left out unless it `takes_sources`. `*hash` covers all.
bool model_files_gather(Arena *arena, const Model *model, bool takes_sources, ModelFileVec *files,
                        uint64_t *hash, Error *error);
bool model_files_write(Arena *arena, const ModelFileVec *files, const char *folder, Error *error);
size_t model_file_size(const ModelFile *file);
// What each verifier of the model is compiled with.
const char *model_compiler_flags(Arena *arena, const Model *model, uint32_t vector_size);
