#include "witness/peers/ports.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "runtime/peer/page.h"

// Below the ports that the kernel hands out by itself. The first free one is taken, so that a model
// and its report are the same from run to run.
enum {
    FIRST_PORT = 23100,
    PORT_COUNT = 4000,
};

static bool set_aside(unsigned port) {
    struct sockaddr_un name = {AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "heddle-port-%u", port);
    int claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (claim >= 0 && bind(claim, (struct sockaddr *)&name, sizeof name) == 0 &&
        !peer_port_is_taken(port, SOCK_STREAM) && !peer_port_is_taken(port, SOCK_DGRAM)) {
        return true;
    }
    close(claim);
    return false;
}

static unsigned port_named(Ports *ports, unsigned index) {
    for (unsigned i = 0; !ports->numbers[index] && i < PORT_COUNT; i++) {
        ports->numbers[index] = set_aside(FIRST_PORT + i) ? FIRST_PORT + i : 0;
    }
    return ports->numbers[index];
}

bool ports_fill(Arena *arena, Ports *ports, StringVec *words, Error *error) {
    vec_each(word, words) {
        for (unsigned i = 0; i < PORT_NAMES; i++) {
            const char *name = i ? arena_printf(arena, "{port%u}", i + 1) : "{port}";
            for (const char *at; (at = strstr(*word, name));) {
                if (!port_named(ports, i)) {
                    return fail(error, "there is no free loopback port for %s", name);
                }
                *word = arena_printf(arena, "%.*s%u%s", (int)(at - *word), *word, ports->numbers[i],
                                     at + strlen(name));
            }
        }
        const char *rest = strstr(*word, "{port");
        if (rest && isdigit((unsigned char)rest[strlen("{port")])) {
            return fail(error, "%s: the names of free ports are {port}, and {port2} to {port9}",
                        *word);
        }
    }
    return true;
}
