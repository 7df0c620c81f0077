// One project in the editor: its latest results, and when and on which text to analyse it again.
//
// After a change, all open files are tried as they are. If less can be read than before, the edited
// files that are to blame are held back at their last good text, and the rest are tried again.
// Invariant: at most one worker runs, and no result of a stale one is ever shown.
#pragma once

#include "vscode/server/documents.h"
#include "vscode/server/site.h"
#include "vscode/server/worker.h"

typedef struct {
    Arena *arena;      // Owns the rest; NULL if there is no such run.
    OpenFileVec texts; // What the open files were to this run.
    Outcome outcome;
} Run;

typedef struct {
    Arena *arena;
    Site site;
    const Documents *documents;
    InspectOptions options;
    Run good;    // The results that are shown.
    Run setback; // Why files are held back, or why the last analysis failed.
    Run running;
    Worker worker;
    bool has_results, is_running, is_stale;
    bool has_disk_changes;
    Vec(const Document *) held;
    double due_at; // On clock_seconds, or 0 if nothing is due.
    double started_at, last_seconds;
} Codebase;

// `options` has the user's settings. Release the result with codebase_destroy.
Codebase *codebase_create(const Site *site, const InspectOptions *options,
                          const Documents *documents);
void codebase_destroy(Codebase *codebase);

// Whether the file could matter to it.
bool codebase_involves(const Codebase *codebase, const char *path);
void codebase_note_opened(Codebase *codebase, const Document *document);
void codebase_note_edit(Codebase *codebase);
// Call it before the document is freed.
void codebase_note_closing(Codebase *codebase, const Document *document);
void codebase_note_disk_change(Codebase *codebase);

// These two return whether it has just come to rest, with results or a setback to show.
bool codebase_start_if_due(Codebase *codebase);
bool codebase_read_worker(Codebase *codebase);
bool codebase_holds_back(const Codebase *codebase, const Document *document);
bool codebase_is_busy(const Codebase *codebase);

// NULL if the run read the saved file.
const OpenFile *run_find_text(const Run *run, const char *path);
