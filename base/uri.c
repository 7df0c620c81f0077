#include "base/uri.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

const char *percent_encode(Arena *arena, const char *path) {
    Text uri = {.arena = arena};
    for (const unsigned char *next = (const unsigned char *)path; *next; next++) {
        if (*next < 0x80 && (isalnum(*next) || strchr("-._~/", *next))) {
            text_add_char(&uri, (char)*next);
        } else {
            text_printf(&uri, "%%%02X", *next);
        }
    }
    return text_string(&uri);
}

const char *percent_decode(Arena *arena, const char *encoded) {
    Text path = {.arena = arena};
    for (const char *next = encoded; *next; next++) {
        bool is_escape =
            *next == '%' && isxdigit((unsigned char)next[1]) && isxdigit((unsigned char)next[2]);
        long byte = is_escape ? strtol((char[]){next[1], next[2], '\0'}, NULL, 16) : 0;
        text_add_char(&path, (char)(byte ? byte : *next));
        next += byte ? 2 : 0;
    }
    return text_string(&path);
}

const char *file_uri_of_path(Arena *arena, const char *path) {
    return arena_printf(arena, "file://%s", percent_encode(arena, path));
}

const char *path_of_file_uri(Arena *arena, const char *uri) {
    static const char *const openings[] = {"file://localhost", "file://", "file:"};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        size_t length = strlen(openings[i]);
        if (strncasecmp(uri, openings[i], length) == 0) {
            return uri[length] == '/' ? percent_decode(arena, uri + length) : NULL;
        }
    }
    return NULL;
}
