#include "runtime/ancestry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>

#include "runtime/system.h"
#include "runtime/wire.h"

enum {
    MOST_GENERATIONS = 8,
    LONGEST_FILE = 1 << 18,
};

static size_t read_about(long process, const char *name, char *text) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", process, name);
    return system_read_file(path, text, LONGEST_FILE);
}

static const char *find_in_environment(long process, char *text) {
    static const char key[] = WIRE_VARIABLE "=";
    size_t size = read_about(process, "environ", text);
    for (const char *entry = text; entry < text + size; entry += strlen(entry) + 1) {
        if (strncmp(entry, key, sizeof key - 1) == 0) {
            return entry + sizeof key - 1;
        }
    }
    return NULL;
}

const char *ancestry_find_trace(void) {
    const char *path = secure_getenv(WIRE_VARIABLE);
    // heddle fixes the addresses of all that it starts, and a change of user undoes that.
    if (path || !(system_call(SYS_personality, UINT32_MAX) & ADDR_NO_RANDOMIZE)) {
        return path;
    }
    char *text = system_reserve(LONGEST_FILE);
    long process = system_call(SYS_getppid);
    for (int i = 0; i < MOST_GENERATIONS && process > 1 && !path; i++) {
        path = find_in_environment(process, text);
        const char *name_end =
            !path && read_about(process, "stat", text) ? strrchr(text, ')') : NULL;
        process = name_end ? strtol(name_end + sizeof ") S", NULL, 10) : 0;
    }
    return path;
}
