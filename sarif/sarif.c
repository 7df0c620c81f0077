#include "sarif/sarif.h"

#include <string.h>
#include <zlib.h>

#include "sarif/log.h"

enum {
    MOST_RESULTS = 5000,
    // GitHub takes 10 MB, gzipped. The margin is for other compressors, and what uploaders add.
    MOST_PACKED_BYTES = 9500000,
    MOST_NOTICES = 1000,
    LONGEST_NOTICE = 4000,
};

// The size when compressed, or more if that is within the limit anyway.
static size_t packed_size(const char *text) {
    size_t size = strlen(text);
    if (compressBound(size) <= MOST_PACKED_BYTES) {
        return size;
    }
    Arena *scratch = arena_create();
    uLongf packed = compressBound(size);
    int status = compress(arena_alloc(scratch, packed), &packed, (const Bytef *)text, size);
    arena_destroy(scratch);
    return status == Z_OK ? packed : size;
}

// Keeps the gravest, so that a skipped part always shows.
static void cap_notices(Arena *arena, Report *report, NoticeVec *trims) {
    NoticeVec all = report->notices;
    uint32_t room[NOTICE_SKIPPED + 1] = {0};
    uint32_t taken = 0;
    for (int level = NOTICE_SKIPPED; level >= NOTICE_NOTE; level--) {
        vec_each(notice, &all) {
            bool fits = (int)notice->level == level && taken < MOST_NOTICES;
            room[level] += fits;
            taken += fits;
        }
    }
    report->notices = (NoticeVec){0};
    vec_each(notice, &all) {
        if (room[notice->level]) {
            room[notice->level]--;
            vec_push(arena, &report->notices, *notice);
            if (strlen(notice->message) > LONGEST_NOTICE) {
                vec_last(&report->notices).message =
                    arena_printf(arena, "%.*s...", LONGEST_NOTICE - 3, notice->message);
            }
        }
    }
    if (taken < all.count) {
        Notice trim = {NOTICE_WARNING,
                       .message = arena_printf(
                           arena, "only the gravest %u of %u notices are listed in the SARIF",
                           taken, all.count)};
        vec_push(arena, &report->notices, trim);
        vec_push(arena, trims, trim);
    }
}

// Returns the packed size. If that is within the limit, `log` is set and lives in `arena`.
static size_t try_extent(Arena *arena, const Report *report, LogExtent extent, SarifLog *log) {
    Arena *scratch = arena_create();
    SarifLog tried = sarif_write_log(scratch, report, extent);
    size_t size = packed_size(tried.text);
    if (size <= MOST_PACKED_BYTES) {
        *log = tried;
        arena_adopt(arena, scratch);
    } else {
        arena_destroy(scratch);
    }
    return size;
}

// How many of `count` items should fit in `room`, if all take `size`. Always fewer than all.
static uint32_t share_of(uint32_t count, size_t room, size_t size) {
    return room < size ? (uint32_t)(0.9 * count * (double)room / (double)size) : 0;
}

// An alert matters more than the way to it, so the call paths and steps go first.
static SarifLog fit(Arena *arena, const Report *report) {
    SarifLog log = {0};
    uint32_t count = report->findings.count < MOST_RESULTS ? report->findings.count : MOST_RESULTS;
    size_t size = try_extent(arena, report, (LogExtent){count, count, true}, &log);
    if (log.text) {
        return log;
    }
    size_t least = try_extent(arena, report, (LogExtent){count}, &log);
    if (log.text) {
        for (uint32_t full = count; size > MOST_PACKED_BYTES && full;) {
            full = share_of(full, MOST_PACKED_BYTES - least, size - least);
            size = try_extent(arena, report, (LogExtent){count, full}, &log);
        }
        return log;
    }
    while (!log.text && count) {
        count = share_of(count, MOST_PACKED_BYTES, least);
        least = try_extent(arena, report, (LogExtent){count}, &log);
    }
    return log.text ? log : sarif_write_log(arena, report, (LogExtent){0});
}

SarifLog sarif_render(Arena *arena, const Report *report, bool is_whole) {
    if (is_whole) {
        uint32_t count = report->findings.count;
        return sarif_write_log(arena, report, (LogExtent){count, count, true});
    }
    Report capped = *report;
    NoticeVec trims = {0};
    cap_notices(arena, &capped, &trims);
    SarifLog log = fit(arena, &capped);
    vec_append(arena, &trims, &log.trims);
    return (SarifLog){log.text, trims};
}
