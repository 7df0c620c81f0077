#include "mc/spin/model_files.h"

#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "core/installation.h"

static bool is_only_for_networks(const char *name) {
    return (starts_with(name, "net") && !same_string(name, "net_names.c")) ||
           starts_with(name, "cache");
}

bool model_files_gather(Arena *arena, const Model *model, bool takes_sources, ModelFileVec *files,
                        uint64_t *hash, Error *error) {
    const char *installed = installed_file(arena, "model");
    StringVec names;
    if (!directory_list(arena, installed, &names, error) || !names.count) {
        return fail(error, "heddle's model library is not in %s; `make` builds it", installed);
    }
    vec_each(name, &names) {
        FileContents contents;
        if (!file_read(arena, path_join(arena, installed, *name), &contents, error)) {
            return false;
        }
        *hash = hash_bytes(contents.data, contents.size, *hash);
        if ((takes_sources && (model->uses_network || !is_only_for_networks(*name))) ||
            ends_with(*name, ".h") || ends_with(*name, ".pml")) {
            vec_push(
                arena, files,
                (ModelFile){same_string(*name, "model.mk") ? "Makefile" : *name, contents.data});
        }
    }
    vec_each(file, &model->files) {
        *hash = hash_string(file->text, *hash);
        vec_push(arena, files, *file);
    }
    return true;
}

size_t model_file_size(const ModelFile *file) {
    return file->size ? file->size : strlen(file->text);
}

bool model_files_write(Arena *arena, const ModelFileVec *files, const char *folder, Error *error) {
    vec_each(file, files) {
        if (!file_write(path_join(arena, folder, file->name), file->text, model_file_size(file),
                        error)) {
            return false;
        }
    }
    return true;
}

const char *model_compiler_flags(Arena *arena, const Model *model, uint32_t vector_size) {
    return arena_printf(arena, "-DNOBOUNDCHECK -DNOFAIR -DVECTORSZ=%u%s", vector_size,
                        model->checks_cycles ? "" : " -DSAFETY -DNOCOMP");
}
