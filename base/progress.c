#include "base/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define ERASE_LINE "\r\033[K"
#define SECONDS_BETWEEN_LINES 0.1

enum {
    LONGEST_LINE = 200
};

struct Progress {
    int width; // 0 to print lines.
    _Atomic double next_line_at;
    _Atomic bool shown;
};

Progress *progress_create(Arena *arena) {
    if (!isatty(STDERR_FILENO) || same_string(getenv("TERM"), "dumb")) {
        return NULL;
    }
    Progress *progress = arena_new(arena, Progress);
    struct winsize window;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    progress->width = known ? window.ws_col : 80;
    return progress;
}

Progress *progress_create_lines(Arena *arena) {
    return arena_new(arena, Progress);
}

void progress_update(Progress *progress, const char *format, ...) {
    if (!progress) {
        return;
    }
    char line[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *character = line; *character; character++) {
        if ((unsigned char)*character < ' ') {
            *character = '?';
        }
    }
    if (progress->width) {
        fprintf(stderr, ERASE_LINE "%.*s", progress->width - 1, line);
        progress->shown = true;
    } else if (clock_seconds() >= progress->next_line_at) {
        progress->next_line_at = clock_seconds() + SECONDS_BETWEEN_LINES;
        fprintf(stderr, "heddle: progress: %s\n", line);
    }
}

void progress_clear(Progress *progress) {
    if (progress && progress->shown) {
        fputs(ERASE_LINE, stderr);
        progress->shown = false;
    }
}
