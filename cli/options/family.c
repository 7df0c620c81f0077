#include "cli/options/family.h"

#include <errno.h>

#include "base/text.h"
#include "base/words.h"

bool take_plain_option(const PlainOption *targets, size_t count, int key, const char *value) {
    for (size_t i = 0; i < count; i++) {
        if (targets[i].key != key) {
            continue;
        }
        if (targets[i].text) {
            *targets[i].text = value;
        } else if (targets[i].flag) {
            *targets[i].flag = true;
        }
        return true;
    }
    return false;
}

uint64_t parse_count(struct argp_state *state, const char *option, const char *text, uint64_t least,
                     uint64_t most) {
    char *end = NULL;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (errno || end == text || *end || text[0] == '-' || value < least || value > most) {
        argp_error(state, "%s takes a whole number from %llu to %llu, not '%s'", option,
                   (unsigned long long)least, (unsigned long long)most, text);
    }
    return value;
}

size_t parse_choice(struct argp_state *state, const char *option, const char *text,
                    const char *choices) {
    Options *options = state->input;
    StringVec words = {0};
    words_split(options->arena, choices, &words);
    for (uint32_t i = 0; i < words.count; i++) {
        if (same_string(words.items[i], text)) {
            return i;
        }
    }
    argp_error(state, "%s takes %s, not '%s'", option, strings_join(options->arena, &words, " or "),
               text);
    return 0;
}

double parse_seconds(struct argp_state *state, const char *option, const char *text) {
    char *end = NULL;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0)) {
        argp_error(state, "%s takes a number of seconds above 0, not '%s'", option, text);
    }
    return seconds;
}
