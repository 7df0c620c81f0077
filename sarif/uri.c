#include "sarif/uri.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

const char *uri_root(Arena *arena) {
    const char *here = path_resolve(arena, ".");
    for (const char *folder = here; strlen(folder) > 1; folder = path_directory(arena, folder)) {
        if (file_exists(path_join(arena, folder, ".git"))) {
            return folder;
        }
    }
    return here;
}

static const char *percent_encode(Arena *arena, const char *path) {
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

const char *uri_of_file(Arena *arena, const char *root, const char *file) {
    if (file[0] == '/' && !path_is_below(root, file)) {
        return arena_printf(arena, "file://%s", percent_encode(arena, file));
    }
    return percent_encode(arena, path_relative(arena, root, file));
}

const char *uri_of_folder(Arena *arena, const char *folder) {
    return arena_printf(arena, "file://%s%s", percent_encode(arena, folder),
                        ends_with(folder, "/") ? "" : "/");
}

const char *uri_to_path(Arena *arena, const char *uri) {
    if (starts_with(uri, "file://")) {
        uri = strchr(uri + strlen("file://"), '/');
    } else if (starts_with(uri, "file:/")) {
        uri += strlen("file:");
    } else if (uri[strcspn(uri, ":/")] == ':') {
        return NULL;
    }
    Text path = {.arena = arena};
    for (; uri && *uri; uri++) {
        char character = *uri;
        if (*uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2])) {
            character = (char)strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16);
            uri += 2;
        }
        if (!character) {
            return NULL;
        }
        text_add_char(&path, character);
    }
    return path.length ? text_string(&path) : NULL;
}
