// A project: the C files that the user named, each with the flags that it is compiled with.
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "core/config.h"
#include "core/overlay.h"
#include "core/project/guesses.h"
#include "core/report.h"

typedef struct {
    const char *path;      // Resolved.
    const char *directory; // Resolved; the compiler runs here, since flags may hold relative paths.
    StringVec flags;       // Preprocessor, language and layout flags only.
    const Guesses *guesses; // NULL for an entry of a compile database.
    const Overlay *overlay; // Unsaved text; may be NULL.
} Unit;

typedef Vec(Unit) UnitVec;

typedef struct {
    const char *compiler;
    UnitVec units; // No file appears twice.
    StringVec link_flags;
    Config config; // Its flags are already among those of each unit.
} Project;

// SOURCES, as the command line gives them.
typedef struct {
    StringVec paths;      // Files and folders.
    const char *database; // A compile_commands.json or its folder, or NULL.
    StringVec compile_flags, link_flags;
    const char *compiler; // NULL for the default.
} ProjectRequest;

// With no paths and no database, takes the project around the working directory. A path that was
// named but is missing is an error; what is passed over inside a folder or a database is a notice.
bool project_load(const ProjectRequest *request, Project *project, Report *report, Error *error);
