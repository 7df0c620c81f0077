// However deep `wait_for` recurses, red is followed by green.
#include <stdlib.h>

enum {
    RED,
    GREEN
};

int light;

static void wait_for(int ticks) {
    if (ticks > 0) {
        wait_for(ticks - 1);
    }
}

int main(void) {
    for (;;) {
        light = RED;
        wait_for(rand() % 256);
        light = GREEN;
    }
}
