// A ring buffer. `ring_peek` is wrong for a negative distance.
enum {
    ROOM = 8
};

struct ring {
    unsigned char first;
    int items[ROOM];
};

int ring_peek(const struct ring *ring, int distance) {
    if (distance >= ROOM) {
        return 0;
    }
    return ring->items[(ring->first + distance) % ROOM];
}
