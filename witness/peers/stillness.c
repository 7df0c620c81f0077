#include "witness/peers/stillness.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"

enum {
    STATUS_SIZE = 512
};

static bool read_status(const char *path, char text[STATUS_SIZE]) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, STATUS_SIZE - 1);
    if (file >= 0) {
        close(file);
    }
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

static bool read_thread_status(uint32_t thread, const char *name, char text[STATUS_SIZE]) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/task/%u/%s", thread, thread, name);
    return read_status(path, text);
}

// The id that the kernel has given out last.
static uint32_t newest_id(void) {
    char text[STATUS_SIZE];
    const char *last = read_status("/proc/loadavg", text) ? strrchr(text, ' ') : NULL;
    return last ? (uint32_t)strtoul(last, NULL, 10) : 0;
}

void stillness_reset(Stillness *stillness) {
    stillness->groups.count = stillness->threads.count = 0;
    stillness->last_id = newest_id();
    stillness->is_blind = !stillness->last_id;
}

static bool contains(const IndexVec *numbers, uint32_t wanted) {
    vec_each(number, numbers) {
        if (*number == wanted) {
            return true;
        }
    }
    return false;
}

static uint32_t find_new_threads(Stillness *stillness) {
    enum {
        MOST_SKIPPED = 1000 // Ids at the end of their range, when they have started again.
    };
    uint32_t newest = newest_id();
    uint32_t last = stillness->last_id;
    for (uint32_t id = last + 1; id != newest + 1;
         id = newest < last && id == last + MOST_SKIPPED ? 1 : id + 1) {
        if (contains(&stillness->groups, (uint32_t)getpgid((pid_t)id)) &&
            !contains(&stillness->threads, id)) {
            vec_push(stillness->arena, &stillness->threads, id);
        }
    }
    return newest;
}

// Returns a number that changes whenever one has run.
static uint64_t survey(Stillness *stillness, bool *is_any_awake) {
    uint64_t mark = 1;
    uint32_t kept = 0;
    vec_each(thread, &stillness->threads) {
        char text[STATUS_SIZE];
        const char *name_end =
            read_thread_status(*thread, "stat", text) ? strrchr(text, ')') : NULL;
        if (!name_end || name_end[2] == 'Z' || name_end[2] == 'X') {
            continue;
        }
        *is_any_awake |= name_end[2] == 'R' || name_end[2] == 'D';
        read_thread_status(*thread, "schedstat", text);
        mark = hash_string(text, hash_combine(mark, *thread));
        stillness->threads.items[kept++] = *thread;
    }
    stillness->threads.count = kept;
    return mark;
}

// One look could miss a thread that wakes another and goes to sleep, so two must agree.
bool stillness_holds(Stillness *stillness) {
    bool is_any_awake = false;
    find_new_threads(stillness);
    uint64_t before = survey(stillness, &is_any_awake);
    if (is_any_awake) {
        return false;
    }
    uint32_t newest = find_new_threads(stillness);
    bool holds = survey(stillness, &is_any_awake) == before && !is_any_awake;
    stillness->last_id = holds ? newest : stillness->last_id;
    return holds;
}

bool stillness_sees_life(Stillness *stillness) {
    bool is_any_awake = false;
    find_new_threads(stillness);
    survey(stillness, &is_any_awake);
    return stillness->threads.count > 0;
}

bool stillness_sees_group(const Stillness *stillness, uint32_t group) {
    vec_each(thread, &stillness->threads) {
        if ((uint32_t)getpgid((pid_t)*thread) == group) {
            return true;
        }
    }
    return false;
}
