// `heddle extract`: a program's model, written out for stock SPIN.
#include "jobs/modelling.h"
#include "mc/spin/export.h"

static bool extract(const Networking *networking, const VerifyOptions *options,
                    const char *directory, Report *report, Error *error) {
    Arena *arena = report->arena;
    Modelling modelling;
    if (!modelling_prepare(networking, options, &modelling, report, error)) {
        return false;
    }
    Checked *checked = arena_new(arena, Checked);
    // Only a whole search puts all the questions that the cache must be able to answer.
    modelling.checker.search.kind = networking->cache ? SEARCH_DEPTH_FIRST : SEARCH_GLANCE;
    Error absent;
    if (networking->cache && !spin_check_present(arena, error)) {
        return false;
    }
    bool done = spin_check_present(arena, &absent)
                    ? spin_check(arena, &modelling.program, &modelling.checker, checked, error)
                    : model_extract(arena, &modelling.program, &modelling.checker.model,
                                    &(Lessons){0}, &checked->model, error);
    if (done && (!checked->rounds || checked->search.end != PAN_COMPLETE)) {
        report_notice(report, NOTICE_NOTE, NULL,
                      "not every guess of the reduction has been tried; if a search prints "
                      "`@guess`, it proves nothing, and --no-reduce gives a model without any");
    }
    vec_each(site, &checked->model.sites) {
        if (site->unmodelled && site->unmodelled[0] == '`') {
            report_notice(report, NOTICE_WARNING, &site->at,
                          "%s has no model, so a path ends here; see --model and --harmless",
                          site->unmodelled);
        }
    }
    if (done && networking->cache) {
        spin_judge(checked, &modelling.checker, report);
        FileContents saved = peer_cache_save(networking->cache, arena);
        vec_push(arena, &checked->model.files, (ModelFile){"peers.cache", saved.data, saved.size});
        peer_cache_report(networking->cache, checked->search.cache_hits, report);
    }
    return done && model_export(arena, &checked->model, directory, error);
}

bool job_extract(const Target *target, const VerifyOptions *options, const char *directory,
                 Report *report, Error *error) {
    Networking networking;
    bool done = networking_open(target, options, &networking, report, error) &&
                extract(&networking, options, directory, report, error);
    networking_close(&networking);
    return done;
}
