#include "jobs/coverage.h"

#include "base/path.h"
#include "base/text.h"

enum {
    MOST_NAMED_LINES = 12
};

static int compare_lines(const void *left, const void *right) {
    return location_compare(left, right);
}

static bool is_users(const Location *at, const char *left_out) {
    return at->file && !same_string(at->file, left_out) &&
           !starts_with(at->file, "/usr/include/") && !ends_with(at->file, "/heddle/standins.c");
}

static LocationVec list_lines(Arena *arena, const System *system, const char *left_out) {
    LocationVec lines = {0};
    IntMap seen = {0};
    vec_each(function, &system->functions) {
        vec_each(block, &(*function)->blocks) {
            vec_each(own, &block->instructions) {
                if (instruction_marks_line(own) && is_users(&own->at, left_out) &&
                    int_map_get_or_put(arena, &seen, location_line_key(&own->at), lines.count) ==
                        lines.count) {
                    vec_push(arena, &lines, (Location){own->at.file, own->at.line});
                }
            }
        }
    }
    vec_sort(&lines, compare_lines);
    return lines;
}

static IntMap find_reached(Arena *arena, const PushdownResult *result) {
    IntMap reached = {0};
    for (uint32_t i = 0; result->was_made && i < result->system->moves.count; i++) {
        vec_each(line, &result->system->moves.items[i].lines) {
            if (result->was_made[i]) {
                int_map_put(arena, &reached, location_line_key(line), true);
            }
        }
    }
    return reached;
}

bool coverage_write(const PushdownResult *result, const char *left_out, bool is_whole,
                    const char *path, Report *report, Error *error) {
    Arena *arena = report->arena;
    LocationVec lines = list_lines(arena, result->system, left_out);
    IntMap reached = find_reached(arena, result);
    Text text = {.arena = arena};
    StringVec missed = {0};
    unsigned found = 0;
    unsigned hit = 0;
    vec_each(line, &lines) {
        bool is_reached = int_map_get(&reached, location_line_key(line), NULL);
        if (!found++) {
            text_printf(&text, "TN:%s\nSF:%s\n", is_whole ? "" : "cut_short", line->file);
        }
        text_printf(&text, "DA:%u,%d\n", line->line, is_reached);
        hit += is_reached;
        if (line == &vec_last(&lines) || !same_string(line->file, line[1].file)) {
            text_printf(&text, "LF:%u\nLH:%u\nend_of_record\n", found, hit);
            found = hit = 0;
        }
        if (!is_reached) {
            vec_push(arena, &missed, location_brief(arena, line));
        }
    }
    uint32_t count = missed.count;
    report_count(report, "linesReached", lines.count - count);
    report_count(report, "linesUnreached", count);
    missed.count = count < MOST_NAMED_LINES ? count : MOST_NAMED_LINES;
    report_notice(report, NOTICE_NOTE, NULL, "reached %u of %s%s%s%s; the coverage is in %s",
                  lines.count - count, counted(arena, lines.count, "line"),
                  !count     ? ""
                  : is_whole ? ", and never "
                             : ", and so far not ",
                  strings_join(arena, &missed, ", "), count > missed.count ? " and more" : "",
                  path_for_display(arena, path));
    return file_write(path, text_string(&text), text.length, error);
}
