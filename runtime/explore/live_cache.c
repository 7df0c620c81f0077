#include "runtime/explore/live_cache.h"

#include <stdlib.h>
#include <sys/un.h>

#include "runtime/explore/journal.h"
#include "runtime/net/net_terms.h"

enum {
    LONGEST_ANSWER = 4 * NET_LONGEST_DATA
};

static int service;
static uint8_t *answer;

void live_cache_connect(void) {
    const char *name = secure_getenv(NET_SERVICE_VARIABLE);
    if (!name) {
        return;
    }
    struct sockaddr_un address = {AF_UNIX};
    strncpy(address.sun_path + 1, name, sizeof address.sun_path - 2);
    service = (int)system_call(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC);
    if (system_call(SYS_connect, service, (long)&address, sizeof address) != 0) {
        system_give_up("the peer cache does not answer");
    }
    answer = system_reserve(LONGEST_ANSWER);
}

bool live_cache_is_connected(void) {
    return answer != NULL;
}

const uint8_t *live_cache_ask(const void *question, size_t *size) {
    uint32_t length = (uint32_t)*size;
    if (!net_move_all(service, &length, sizeof length, true) ||
        !net_move_all(service, (void *)question, length, true) ||
        !net_move_all(service, &length, sizeof length, false) || length > LONGEST_ANSWER ||
        !net_move_all(service, answer, length, false)) {
        system_give_up("the peer cache has gone away");
    }
    NetRecord asked;
    NetRecord told = {0};
    memcpy(&asked, question, sizeof asked);
    memcpy(&told, answer, length < sizeof told ? 0 : sizeof told);
    if (told.kind == TOLD_FAILURE) {
        server_end_run(ENDING_UNANSWERED);
    }
    if (asked.kind != ASK_SERVED && told.node) {
        journal_add((Entry){ENTRY_ASK, .thread = run.holder->number, .value = told.node});
    }
    *size = length;
    return answer;
}
