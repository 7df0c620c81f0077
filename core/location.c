#include "core/location.h"

#include <string.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

int location_compare(const Location *left, const Location *right) {
    int order = left->file == right->file
                    ? 0
                    : strcmp(left->file ? left->file : "", right->file ? right->file : "");
    if (order == 0) {
        order = COMPARE(left->line, right->line);
    }
    return order ? order : COMPARE(left->column, right->column);
}

bool location_same_line(const Location *left, const Location *right) {
    return left->line == right->line && same_string(left->file, right->file);
}

uint64_t location_line_key(const Location *location) {
    return hash_string(location->file ? location->file : "", location->line);
}

const char *location_brief(Arena *arena, const Location *location) {
    if (!location->file) {
        return "an unknown place";
    }
    return arena_printf(arena, "%s:%u", path_base_name(location->file), location->line);
}
