// broker_stub PORT: stands in for an MQTT broker that may refuse the gateway, or hang up on it.
#include "heddle.h"
#include "link.h"

int main(int count, char **words) {
    unsigned char packet[14];
    int gateway = accept(open_link(words[count - 1], true), NULL, NULL);
    if (!get(gateway, packet, sizeof packet) || heddle_choose(2)) {
        return 0;
    }
    put(gateway, (unsigned char[]){0x20, 2, 0, 0}, 4);
    while (get(gateway, packet, 8) && !heddle_choose(2)) {
        put(gateway, (unsigned char[]){0x40, 2, packet[5], packet[6]}, 4);
    }
    return 0;
}
