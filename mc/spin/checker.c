#include "mc/spin/checker.h"

#include "base/clock.h"
#include "base/text.h"

enum {
    ROOM_GROWTH = 4,
    MOST_SYNC_ROOM = 16000,
};

static bool learn_number(Arena *arena, IntMap *lessons, uint32_t number) {
    bool is_new = !int_map_get(lessons, number, NULL);
    int_map_put(arena, lessons, number, true);
    return is_new;
}

// Returns whether the next model would differ.
static bool learn(Arena *arena, const Model *model, WrongGuess guess, Lessons *lessons) {
    bool is_new = false;
    switch (guess.kind) {
    case GUESS_SITE:
        return learn_number(arena, &lessons->racing_sites, guess.number);
    case GUESS_LOOP:
        return learn_number(arena, &lessons->waiting_loops, guess.number);
    case GUESS_VARIABLE:
        return guess.number < model->variable_globals.count &&
               learn_number(arena, &lessons->racing_globals,
                            model->variable_globals.items[guess.number]);
    case GUESS_PRIVACY:
        is_new = !lessons->lacks_privacy;
        lessons->lacks_privacy = true;
        return is_new;
    case GUESS_SET_UP:
        is_new = !lessons->sets_up_late;
        lessons->sets_up_late = true;
        return is_new;
    case GUESS_ENDLESS:
        is_new = !lessons->must_end;
        lessons->must_end = true;
        return is_new;
    case GUESS_THREADS:
        lessons->thread_room = model->thread_room * ROOM_GROWTH;
        return model->thread_room < model->most_threads;
    default:
        is_new = model->sync_room * ROOM_GROWTH <= MOST_SYNC_ROOM;
        lessons->sync_room = model->sync_room * (is_new ? ROOM_GROWTH : 1);
        return is_new;
    }
}

bool spin_check(Arena *arena, const Program *program, const CheckerOptions *options,
                Checked *checked, Error *error) {
    Lessons lessons = {0};
    *checked = (Checked){.folder = {arena, &checked->model, .compiler = options->compiler},
                         .peers = options->search.peers};
    for (bool has_learned = true; has_learned;) {
        progress_update(options->search.progress, "extracting model %u", ++checked->rounds);
        if (!model_extract(arena, program, &options->model, &lessons, &checked->model, error) ||
            !model_folder_open(&checked->folder, options->out_dir,
                               options->search.deadline - clock_seconds(), error) ||
            !search_model(arena, &checked->folder, &options->search, &checked->search, error)) {
            return false;
        }
        has_learned = checked->search.is_stale;
        vec_each(guess, &checked->search.wrong_guesses) {
            has_learned |= learn(arena, &checked->model, *guess, &lessons);
        }
        has_learned &= checked->search.end != PAN_OUT_OF_TIME;
    }
    return true;
}

static const char *describe_limit(Arena *arena, const Checked *checked, const ModelEvent *limit) {
    const Model *model = &checked->model;
    const char *refusal = checked->peers ? peer_cache_refusal(checked->peers, arena) : NULL;
    const char *unmodelled = model->sites.items[limit->site].unmodelled;
    switch (fault_kind(limit)) {
    case LIMIT_UNMODELLED:
        if (unmodelled && unmodelled[0] == '`') {
            return arena_printf(
                arena,
                "%s has no model, so no path was followed past it; define it in a file "
                "given with --model, or name it with --harmless",
                unmodelled);
        }
        return arena_printf(arena, "%s is not modelled, so no path was followed past it",
                            unmodelled ? unmodelled : "a library's variable or function");
    case LIMIT_RECURSION:
        return arena_printf(arena,
                            "the recursion here goes deeper than the model follows it, which is %d "
                            "calls if they hold a step",
                            DEEPEST_RECURSION);
    case LIMIT_MEMORY:
        return arena_printf(
            arena, "a thread takes more than the %d MB that the model gives its stack or its heap",
            REGION_SIZE >> 20);
    case LIMIT_COUNT:
        return "a semaphore, barrier or recursive lock counts higher than the model does";
    case LIMIT_RANDOM:
        return arena_printf(arena,
                            "only the values 0 to %d of this random number were tried; all are for "
                            "`rand() %% n`, where n is a number or a plain variable, from 1 to %d",
                            FEW_CHOICES - 1, MOST_CHOICES);
    case LIMIT_NETWORK:
        return arena_printf(arena,
                            "the model has room for %d descriptors a process, %d MB a call, and "
                            "1,024 sends that are not yet read",
                            NET_DESCRIPTORS, NET_LONGEST_DATA >> 20);
    case LIMIT_PEER:
        return refusal ? refusal
                       : "the program wants an address beyond loopback, which heddle reaches only "
                         "with --remote ADDRESS:PORT";
    case LIMIT_LARGE_VALUE:
        return "a variable of the formula grows beyond an `int`; such a one can only be compared "
               "with numbers";
    case LIMIT_NAME:
        return "the model has no name service; it knows `localhost`, and addresses and ports as "
               "numbers";
    case LIMIT_THREADS:
        return arena_printf(
            arena, "the program starts more than the %u threads that the model has room for",
            model->thread_room);
    default:
        return "the model could not follow a path";
    }
}

static const char *describe_end(Arena *arena, const SearchResult *search,
                                const SearchOptions *options) {
    switch (search->end) {
    case PAN_OUT_OF_TIME:
        return "the time ran out; raise --timeout, or try --search swarm";
    case PAN_OUT_OF_MEMORY:
        return arena_printf(
            arena, "the %llu MB of memory ran out; raise --memory, or try --search bitstate",
            (unsigned long long)options->megabytes);
    case PAN_KILLED:
        return "the verifier was ended by SIGKILL; if the machine ran out of memory, lower "
               "--memory";
    case PAN_TOO_DEEP:
        return arena_printf(arena,
                            "a path is longer than the %llu statements that --memory has room for",
                            (unsigned long long)search->depth);
    case PAN_VECTOR_TOO_SMALL:
        return "one state is too large for SPIN";
    case PAN_COMPLETE:
        break;
    default:
        return "the search stopped at its limit of faults, all of them hidden or beyond the model";
    }
    if (search->wrong_guesses.count) {
        return "the model has no more room for threads or locks";
    }
    return search->is_exhaustive ? NULL
                                 : "a bitstate or swarm search may take new states for known ones; "
                                   "--search dfs proves";
}

bool spin_judge(const Checked *checked, const CheckerOptions *options, Report *report) {
    const SearchResult *search = &checked->search;
    vec_each(limit, &search->limits) {
        report_notice(report, NOTICE_SKIPPED, &checked->model.sites.items[limit->site].at, "%s",
                      describe_limit(report->arena, checked, limit));
    }
    const char *cut = describe_end(report->arena, search, &options->search);
    if (cut && !search->faults.count) {
        report_notice(report, NOTICE_SKIPPED, NULL, "after %s, %s",
                      counted(report->arena, search->figures.states, "state"), cut);
    }
    bool is_frozen = search->is_frozen && !cut && !search->faults.count;
    if (is_frozen) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "no run ends, and the program may be waiting for the model's clock, which "
                      "moves only a few times");
    }
    return !search->faults.count && !is_frozen && !cut && !search->limits.count &&
           spin_judge_traffic(checked, report);
}
