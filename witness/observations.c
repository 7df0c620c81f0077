#include "witness/observations.h"

#include <string.h>

#include "base/hash.h"

static uint64_t key_of(const Location *line) {
    return line->file ? hash_bytes(line->file, strlen(line->file), line->line) : 0;
}

static uint64_t pair_key_of(const Location *first, const Location *second) {
    return key_of(first) + key_of(second);
}

static Location keep(Observations *observations, Location at) {
    return (Location){arena_strdup(observations->arena, at.file), at.line};
}

static bool is_new(Observations *observations, IntMap *set, uint64_t key) {
    bool was_there = int_map_get(set, key, NULL);
    int_map_put(observations->arena, set, key, true);
    return !was_there;
}

void observations_reach(Observations *observations, const Location *line) {
    if (line->file) {
        int_map_put(observations->arena, &observations->reached, key_of(line), true);
    }
}

static void take_calls(Observations *observations, const Trace *trace) {
    vec_each(call, &trace->calls) {
        Location at = trace_site_location(trace, call->caller);
        const FrameVec *frames = &trace->sites.items[call->callee].frames;
        const char *callee = frames->count ? vec_last(frames).function : NULL;
        if (at.file && callee &&
            is_new(observations, &observations->known_calls,
                   hash_bytes(callee, strlen(callee), key_of(&at)))) {
            vec_push(
                observations->arena, &observations->calls,
                (PointerCall){keep(observations, at), arena_strdup(observations->arena, callee)});
        }
    }
}

static void take_meetings(Observations *observations, const Trace *trace,
                          const MeetingVec *meetings) {
    vec_each(meeting, meetings) {
        Location first = trace_site_location(trace, meeting->events[0].site);
        Location second = trace_site_location(trace, meeting->events[1].site);
        Contact contact = meeting->is_flagged      ? CONTACT_FLAGGED
                          : meeting->was_unguarded ? CONTACT_UNGUARDED
                                                   : CONTACT_GUARDED;
        if (contact > observations_contact(observations, &first, &second)) {
            int_map_put(observations->arena, &observations->contacts, pair_key_of(&first, &second),
                        contact);
        }
    }
}

void observations_take(Observations *observations, const Trace *trace, const Detector *detector) {
    vec_each(site, &trace->sites) {
        vec_each(frame, &site->frames) {
            observations_reach(observations, &frame->at);
        }
    }
    vec_each(site, &trace->refined_sites) {
        Location at = trace_site_location(trace, *site);
        if (at.file && is_new(observations, &observations->known_refinements, key_of(&at))) {
            vec_push(observations->arena, &observations->refined_lines, keep(observations, at));
        }
    }
    take_calls(observations, trace);
    if (detector) {
        take_meetings(observations, trace, detector_meetings(detector));
    }
}

Location observations_reached_line(const Observations *observations, const Location *at) {
    for (uint32_t line = at->line; at->file && (line == at->line || line <= at->end_line); line++) {
        Location one = {at->file, line};
        if (int_map_get(&observations->reached, key_of(&one), NULL)) {
            return one;
        }
    }
    return (Location){0};
}

Contact observations_contact(const Observations *observations, const Location *first,
                             const Location *second) {
    uint32_t contact = CONTACT_NONE;
    int_map_get(&observations->contacts, pair_key_of(first, second), &contact);
    return (Contact)contact;
}
