// A verifier's end of the peer cache. It puts each question once, and remembers the answer.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "inner.h"
#include "network.h"
#include "table.h"

static Table questions, answers;
static uint32_t *answer_numbers; // For each question; 0 if it has none.
static size_t answer_numbers_room;
static unsigned long hits, unanswered;

static _Noreturn void give_up(const char *reason) {
    printf("@peers %s\n", reason);
    exit(1);
}

static void move_all(int service, void *bytes, size_t size, bool sends) {
    if (!net_move_all(service, bytes, size, sends)) {
        give_up("the cache has gone away");
    }
}

static const uint8_t *ask_service(const char *name, const void *question, size_t *size) {
    static int service = -1;
    static uint8_t *answer;
    static size_t room;
    if (service < 0) {
        struct sockaddr_un address = {AF_UNIX};
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name);
        service = socket(AF_UNIX, SOCK_STREAM, 0);
        if (service < 0 || connect(service, (struct sockaddr *)&address, sizeof address) != 0) {
            give_up("the cache does not answer");
        }
    }
    uint32_t length = (uint32_t)*size;
    move_all(service, &length, sizeof length, true);
    move_all(service, (void *)question, length, true);
    move_all(service, &length, sizeof length, false);
    answer = room_for(answer, &room, length);
    move_all(service, answer, length, false);
    *size = length;
    return answer;
}

static const uint8_t *ask_file(const char *path, const void *question, size_t *size) {
    static const uint8_t *file;
    static struct stat status;
    if (!file) {
        int descriptor = open(path, O_RDONLY);
        file = descriptor >= 0 && fstat(descriptor, &status) == 0
                   ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                   : MAP_FAILED;
        const char *flaw = file == MAP_FAILED ? "the peer cache can't be read"
                                              : net_cache_flaw(file, (size_t)status.st_size);
        if (flaw) {
            give_up(flaw);
        }
    }
    return net_cache_find(file, (size_t)status.st_size, question, size);
}

static uint32_t fetch(const void *question, size_t size) {
    const char *service = getenv(NET_SERVICE_VARIABLE);
    const char *path = getenv(NET_CACHE_VARIABLE);
    const uint8_t *answer = service ? ask_service(service, question, &size)
                                    : ask_file(path ? path : "peers.cache", question, &size);
    const uint8_t *next = answer;
    NetEvent first;
    if (answer && net_take_event(&next, answer + size, &first) && first.head.kind == TOLD_FAILURE) {
        give_up("a peer has failed");
    }
    unanswered += !answer;
    return answer ? table_number(&answers, answer, size) : 0;
}

const uint8_t *cache_ask(const void *question, size_t *size) {
    uint32_t known = questions.count;
    uint32_t number = table_number(&questions, question, *size);
    if (number > known) {
        answer_numbers =
            room_for(answer_numbers, &answer_numbers_room, (number + 1) * sizeof number);
        answer_numbers[number] = fetch(question, *size);
    }
    NetRecord head;
    memcpy(&head, question, sizeof head);
    hits += number <= known && head.kind != ASK_SERVED;
    if (!answer_numbers[number]) {
        return NULL;
    }
    *size = table_size(&answers, answer_numbers[number]);
    const uint8_t *answer = table_bytes(&answers, answer_numbers[number]);
    if (*size >= sizeof head && head.kind != ASK_SERVED) {
        memcpy(&head, answer, sizeof head);
        tell(DID_ASK, 0, head.node);
    }
    return answer;
}

void cache_print_totals(void) {
    printf("@hits %lu\n", hits);
    if (unanswered) {
        printf("%lu requests are not in the saved cache, so their paths were not followed\n",
               unanswered);
    }
}
