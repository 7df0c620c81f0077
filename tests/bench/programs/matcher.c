// Compute-bound work: threads look for the longest earlier match at each place of their own block
// of one text, through hash chains, as a compressor does.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    THREADS = 2,
    BLOCK = 1 << 19,
    BUCKETS = 1 << 12,
    LONGEST_CHAIN = 48,
    LONGEST_MATCH = 32,
};

typedef struct {
    const uint8_t *text;
    int heads[BUCKETS], earlier[BLOCK];
    long matched;
} Matcher;

static uint8_t text[THREADS * BLOCK + LONGEST_MATCH];
static Matcher matchers[THREADS];

static int longest_match(const Matcher *matcher, int at) {
    int best = 0;
    int other = matcher->earlier[at];
    for (int tries = 0; other && tries < LONGEST_CHAIN; tries++) {
        int length = 0;
        while (length < LONGEST_MATCH &&
               matcher->text[at + length] == matcher->text[other + length]) {
            length++;
        }
        best = length > best ? length : best;
        other = matcher->earlier[other];
    }
    return best;
}

static void *match(void *argument) {
    Matcher *matcher = argument;
    for (int at = 1; at < BLOCK; at++) {
        const uint8_t *next = matcher->text + at;
        int bucket = (next[0] << 8 ^ next[1] << 4 ^ next[2]) % BUCKETS;
        matcher->earlier[at] = matcher->heads[bucket];
        matcher->heads[bucket] = at;
        matcher->matched += longest_match(matcher, at);
    }
    return NULL;
}

int main(void) {
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof text; i++) {
        state = state * 1664525 + 1013904223;
        text[i] = (uint8_t)(state >> 29);
    }
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        matchers[i].text = text + i * BLOCK;
        pthread_create(&threads[i], NULL, match, &matchers[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    return matchers[0].matched + matchers[1].matched == 0;
}
