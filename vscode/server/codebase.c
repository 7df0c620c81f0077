#include "vscode/server/codebase.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/path.h"
#include "core/project/database.h"

// Typing must pause for half as long as an analysis takes, within these bounds.
#define SHORTEST_PAUSE 0.03
#define LONGEST_PAUSE 0.5

static void run_release(Run *run) {
    arena_destroy(run->arena);
    *run = (Run){0};
}

const OpenFile *run_find_text(const Run *run, const char *path) {
    vec_each(file, &run->texts) {
        if (same_string(file->path, path)) {
            return file;
        }
    }
    return NULL;
}

static void run_add_text(Run *run, const char *path, FileContents text) {
    if (run->arena && !run_find_text(run, path)) {
        text.data = arena_strndup(run->arena, text.data, text.size);
        vec_push(run->arena, &run->texts, (OpenFile){arena_strdup(run->arena, path), text});
    }
}

static FileContents text_of(const Document *document) {
    return (FileContents){text_string(&document->text), document->text.length};
}

static bool is_same_text(const OpenFile *file, FileContents text) {
    return file && file->text.size == text.size &&
           memcmp(file->text.data, text.data, text.size) == 0;
}

bool codebase_holds_back(const Codebase *codebase, const Document *document) {
    vec_each(held, &codebase->held) {
        if (*held == document) {
            return true;
        }
    }
    return false;
}

bool codebase_involves(const Codebase *codebase, const char *path) {
    return !is_c_file_name(path) || path_is_below(codebase->site.folder, path) ||
           strings_contain(&codebase->good.outcome.units, path) || !codebase->has_results;
}

// Of two documents for one file, the first counts. One that was never saved can't be read.
static bool is_used(const Codebase *codebase, const Document *document) {
    return documents_by_path(codebase->documents, document->path) == document &&
           codebase_involves(codebase, document->path) && file_exists(document->path);
}

static bool is_untried(const Codebase *codebase, const Document *document) {
    return !is_same_text(run_find_text(&codebase->good, document->path), text_of(document)) &&
           !codebase_holds_back(codebase, document) && is_used(codebase, document);
}

// A saved text is what `check` would read, so it counts however little of it can be read.
static bool may_be_held_back(const Codebase *codebase, const Document *document) {
    Arena *scratch = arena_create();
    FileContents saved;
    bool is_open_edit = is_untried(codebase, document) &&
                        !(file_read(scratch, document->path, &saved, &(Error){0}) &&
                          is_same_text(&(OpenFile){.text = saved}, text_of(document)));
    arena_destroy(scratch);
    return is_open_edit;
}

static bool any_document(const Codebase *codebase,
                         bool (*is_such)(const Codebase *, const Document *)) {
    vec_each(document, &codebase->documents->items) {
        if (is_such(codebase, *document)) {
            return true;
        }
    }
    return false;
}

static bool takes_as_stray(const Codebase *codebase, Arena *arena, const char *path) {
    const ProjectRequest *named = &codebase->options.sources;
    Site site;
    return ends_with(path, ".c") && !named->paths.count && !named->database &&
           site_find(arena, path, codebase->site.folder, &site) &&
           site_equals(&site, &codebase->site);
}

void codebase_note_edit(Codebase *codebase) {
    if (codebase->is_running && !codebase->is_stale) {
        worker_cancel(&codebase->worker);
        codebase->is_stale = true;
    }
    codebase->held.count = 0;
    codebase->due_at =
        clock_seconds() + fmin(fmax(codebase->last_seconds / 2, SHORTEST_PAUSE), LONGEST_PAUSE);
}

void codebase_note_disk_change(Codebase *codebase) {
    codebase->has_disk_changes = true;
    codebase_note_edit(codebase);
}

void codebase_note_opened(Codebase *codebase, const Document *document) {
    Arena *scratch = arena_create();
    FileContents saved;
    if (file_read(scratch, document->path, &saved, &(Error){0})) {
        run_add_text(&codebase->good, document->path, saved);
        run_add_text(&codebase->running, document->path, saved);
    }
    if (!strings_contain(&codebase->good.outcome.units, document->path) &&
        takes_as_stray(codebase, scratch, document->path)) {
        codebase_note_disk_change(codebase);
    } else if (is_untried(codebase, document)) {
        codebase_note_edit(codebase);
    }
    arena_destroy(scratch);
}

void codebase_note_closing(Codebase *codebase, const Document *document) {
    Arena *scratch = arena_create();
    FileContents saved;
    if (!file_read(scratch, document->path, &saved, &(Error){0}) ||
        !is_same_text(run_find_text(&codebase->good, document->path), saved) ||
        !is_same_text(&(OpenFile){.text = saved}, text_of(document)) ||
        strings_contain(&codebase->good.outcome.strays, document->path) ||
        codebase_holds_back(codebase, document)) {
        codebase_note_disk_change(codebase);
    }
    arena_destroy(scratch);
}

Codebase *codebase_create(const Site *site, const InspectOptions *options,
                          const Documents *documents) {
    Arena *arena = arena_create();
    Codebase *codebase = arena_new(arena, Codebase);
    *codebase = (Codebase){arena, site_copy(arena, site), documents, *options, {arena_create()}};
    codebase_note_disk_change(codebase);
    vec_each(document, &documents->items) {
        codebase_note_opened(codebase, *document);
    }
    return codebase;
}

void codebase_destroy(Codebase *codebase) {
    if (codebase->is_running) {
        worker_cancel(&codebase->worker);
        worker_finish(&codebase->worker);
    }
    run_release(&codebase->good);
    run_release(&codebase->setback);
    run_release(&codebase->running);
    arena_destroy(codebase->arena);
}

static InspectOptions prepare_run(Codebase *codebase) {
    Run *run = &codebase->running;
    *run = (Run){arena_create()};
    InspectOptions options = codebase->options;
    if (codebase->site.database) {
        options.sources.database = codebase->site.database;
    } else if (codebase->site.lone_file || codebase->site.flags_file) {
        vec_push(run->arena, &options.sources.paths,
                 codebase->site.lone_file ? codebase->site.lone_file : ".");
    }
    options.flags_file = codebase->site.flags_file;
    vec_each(item, &codebase->documents->items) {
        const Document *document = *item;
        const OpenFile *good = run_find_text(&codebase->good, document->path);
        if (!is_used(codebase, document)) {
            continue;
        }
        run_add_text(run, document->path,
                     good && codebase_holds_back(codebase, document) ? good->text
                                                                     : text_of(document));
        if (takes_as_stray(codebase, run->arena, document->path)) {
            vec_push(run->arena, &options.strays, document->path);
        }
    }
    options.open_files = run->texts;
    options.worst_damage = codebase->has_results && any_document(codebase, may_be_held_back)
                               ? codebase->good.outcome.damage
                               : UINT64_MAX;
    return options;
}

static void move_run(Run *to, Run *from) {
    run_release(to);
    *to = *from;
    *from = (Run){0};
}

bool codebase_start_if_due(Codebase *codebase) {
    if (codebase->is_running || !codebase->due_at || codebase->due_at > clock_seconds()) {
        return false;
    }
    codebase->due_at = 0;
    if (!codebase->has_disk_changes && !any_document(codebase, is_untried) &&
        codebase->has_results) {
        if (!codebase->held.count) {
            run_release(&codebase->setback);
        }
        return true;
    }
    InspectOptions options = prepare_run(codebase);
    Error error;
    codebase->started_at = clock_seconds();
    codebase->is_stale = false;
    codebase->is_running = worker_start(&codebase->worker, codebase->running.arena,
                                        codebase->site.folder, &options, &error);
    if (!codebase->is_running) {
        codebase->running.outcome.failure = arena_strdup(codebase->running.arena, error.message);
        move_run(&codebase->setback, &codebase->running);
    }
    return !codebase->is_running;
}

static bool has_skip_in(const Outcome *outcome, const char *path) {
    vec_each(problem, &outcome->problems) {
        if (problem->is_skip && same_string(problem->at.file, path)) {
            return true;
        }
    }
    return false;
}

// Holds back the edited files in which something was skipped or, if there is none, all edited ones.
static void hold_back(Codebase *codebase) {
    uint32_t held_before = codebase->held.count;
    for (int takes_all = 0; takes_all < 2 && codebase->held.count == held_before; takes_all++) {
        vec_each(document, &codebase->documents->items) {
            if (may_be_held_back(codebase, *document) &&
                (takes_all || has_skip_in(&codebase->running.outcome, (*document)->path))) {
                vec_push(codebase->arena, &codebase->held, *document);
            }
        }
    }
    move_run(&codebase->setback, &codebase->running);
    codebase->due_at = clock_seconds();
}

static void accept_run(Codebase *codebase) {
    bool was_blame_wrong =
        codebase->held.count && codebase->running.outcome.damage > codebase->good.outcome.damage;
    move_run(&codebase->good, &codebase->running);
    codebase->has_results = true;
    codebase->has_disk_changes = false;
    codebase->last_seconds = clock_seconds() - codebase->started_at;
    if (was_blame_wrong) {
        codebase_note_edit(codebase);
    } else if (!codebase->held.count) {
        run_release(&codebase->setback);
    }
}

bool codebase_read_worker(Codebase *codebase) {
    if (worker_read(&codebase->worker)) {
        return false;
    }
    const Outcome *outcome = &codebase->running.outcome;
    codebase->running.outcome = worker_finish(&codebase->worker);
    codebase->is_running = false;
    if (codebase->is_stale) {
        run_release(&codebase->running);
    } else if (codebase->has_results && outcome->damage > codebase->good.outcome.damage &&
               any_document(codebase, may_be_held_back)) {
        hold_back(codebase);
    } else if (outcome->failure) {
        move_run(&codebase->setback, &codebase->running);
        codebase->held.count = 0;
    } else {
        accept_run(codebase);
    }
    return !codebase_is_busy(codebase);
}

bool codebase_is_busy(const Codebase *codebase) {
    return codebase->is_running || codebase->due_at;
}
