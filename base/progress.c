#include "base/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

#define ERASE_LINE "\r\033[K"

enum {
    LONGEST_LINE = 200
};

struct Progress {
    int width;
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
    fprintf(stderr, ERASE_LINE "%.*s", progress->width - 1, line);
    progress->shown = true;
}

void progress_clear(Progress *progress) {
    if (progress && progress->shown) {
        fputs(ERASE_LINE, stderr);
        progress->shown = false;
    }
}
