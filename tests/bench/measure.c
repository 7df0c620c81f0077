#include "tests/bench/measure.h"

#include <fcntl.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    REPEATS = 3
};

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

Cost measure_into(Arena *arena, const StringVec *command, const char *directory,
                  const char *output) {
    StringVec words = {0};
    vec_append(arena, &words, command);
    vec_push(arena, &words, NULL);
    double start = clock_seconds();
    pid_t child = fork();
    if (child == 0) {
        int nothing = open("/dev/null", O_RDWR);
        for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
            dup2(nothing, descriptor);
        }
        dup2(open(output, O_WRONLY | O_CREAT | O_TRUNC, 0644), STDOUT_FILENO);
        personality(ADDR_NO_RANDOMIZE); // ThreadSanitizer needs this on some kernels.
        if (chdir(directory) == 0) {
            execvp(words.items[0], (char *const *)words.items);
        }
        _exit(127);
    }
    int status = 0;
    struct rusage usage = {0};
    bool exited = child > 0 && wait4(child, &status, 0, &usage) == child && WIFEXITED(status);
    return (Cost){clock_seconds() - start, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
                  (double)usage.ru_maxrss / 1024, exited ? WEXITSTATUS(status) : -1};
}

Cost measure(Arena *arena, const StringVec *command, const char *directory) {
    return measure_into(arena, command, directory, "/dev/null");
}

Cost measure_best(Arena *arena, const StringVec *command, const char *directory) {
    Cost best = measure(arena, command, directory);
    for (int i = 1; i < REPEATS; i++) {
        Cost cost = measure(arena, command, directory);
        best = cost.wall < best.wall ? cost : best;
    }
    return best;
}
