#include "jobs/suite/listing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

typedef struct {
    Arena *arena;
    StringVec found;
    StringVec entered; // Resolved, since links may form a ring.
    Error *error;
} Listing;

// Any other JSON counts, so that a schedule damaged beyond recognition is not passed over.
static bool may_be_schedule(const char *name) {
    return ends_with(name, ".json") && !same_string(name, "heddle.json") &&
           !same_string(name, "compile_commands.json");
}

static bool add_folder(Listing *listing, const char *folder) {
    Arena *arena = listing->arena;
    StringVec names;
    vec_push(arena, &listing->entered, path_resolve(arena, folder));
    bool done = directory_list(arena, folder, &names, listing->error);
    for (uint32_t i = 0; done && i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        if (file_is_directory(path)) {
            done = strings_contain(&listing->entered, path_resolve(arena, path)) ||
                   add_folder(listing, path);
        } else if (may_be_schedule(names.items[i])) {
            vec_push(arena, &listing->found, path);
        }
    }
    return done;
}

static bool add_operand(Listing *listing, const char *operand, const char *out_dir) {
    Arena *arena = listing->arena;
    if (!file_is_directory(operand)) {
        vec_push(arena, &listing->found, operand);
        return file_exists(operand) || fail(listing->error, "%s: no such file or folder", operand);
    }
    uint32_t before = listing->found.count;
    listing->entered.count = 0;
    vec_push(arena, &listing->entered, path_resolve(arena, out_dir));
    vec_push(arena, &listing->entered, path_resolve(arena, path_join(arena, out_dir, "nearby")));
    return add_folder(listing, operand) &&
           (listing->found.count > before ||
            fail(listing->error, "%s: the folder holds no schedule; `heddle confirm` writes those",
                 operand));
}

bool suite_list(Arena *arena, const StringVec *operands, const char *out_dir, StringVec *paths,
                Error *error) {
    Listing listing = {arena, .error = error};
    vec_each(operand, operands) {
        if (!add_operand(&listing, *operand, out_dir)) {
            return false;
        }
    }
    vec_sort(&listing.found, compare_strings);
    StringVec known = {0};
    vec_each(path, &listing.found) {
        const char *resolved = path_resolve(arena, *path);
        if (!strings_contain(&known, resolved)) {
            vec_push(arena, &known, resolved);
            vec_push(arena, paths, *path);
        }
    }
    return true;
}
