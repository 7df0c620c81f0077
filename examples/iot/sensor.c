// sensor GATEWAY_PORT READING: hands over one reading, and checks that its own was stored.
#include <assert.h>

#include "link.h"

int main(int count, char **words) {
    if (count != 3) {
        return 2;
    }
    int gateway = open_link(words[1], false);
    char reading = words[2][0];
    char stored = 0;
    if (put(gateway, &reading, 1) && get(gateway, &stored, 1)) {
        assert(stored == reading);
    }
    return close(gateway);
}
