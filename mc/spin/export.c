#include "mc/spin/export.h"

#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "mc/spin/model_files.h"

#define MANIFEST ".heddle-model"

static const char *list_sites(Arena *arena, const Model *model) {
    Text text = {.arena = arena};
    for (uint32_t i = 1; i < model->sites.count; i++) {
        const ModelSite *site = &model->sites.items[i];
        text_printf(&text, "%u\t%s\t%s\t%s\n", i, location_brief(arena, &site->at), site->function,
                    site->object ? site->object : "");
    }
    return text_string(&text);
}

static const char *make_settings(Arena *arena, const Model *model, const ModelFileVec *files) {
    Text text = {.arena = arena};
    text_printf(&text, "PAN_FLAGS = %s\nSEARCH_FLAGS = -E%s\nLIBRARY =",
                model_compiler_flags(arena, model, 8 * FIRST_VECTOR_SIZE),
                model->checks_cycles ? " -a" : "");
    vec_each(file, files) {
        bool is_included =
            same_string(file->name, "verifier.c") || same_string(file->name, "code.c");
        if (ends_with(file->name, ".c") && !is_included) {
            text_printf(&text, " %s", file->name);
        }
    }
    text_add_char(&text, '\n');
    return text_string(&text);
}

static const char *manifest_line(Arena *arena, const char *name, const char *text, size_t size) {
    return arena_printf(arena, "%016llx %s\n", (unsigned long long)hash_bytes(text, size, 0), name);
}

bool model_export(Arena *arena, const Model *model, const char *directory, Error *error) {
    ModelFileVec files = {0};
    uint64_t hash = 0;
    if (!model_files_gather(arena, model, true, &files, &hash, error) ||
        !directory_create(directory, error)) {
        return false;
    }
    vec_push(arena, &files, (ModelFile){"settings.mk", make_settings(arena, model, &files)});
    vec_push(arena, &files, (ModelFile){"sites.txt", list_sites(arena, model)});
    FileContents old = {""};
    Error unread;
    if (!file_read(arena, path_join(arena, directory, MANIFEST), &old, &unread)) {
        old.data = "";
    }
    Text manifest = {.arena = arena};
    text_add(&manifest, "heddle-model 1\n");
    vec_each(file, &files) {
        const char *path = path_join(arena, directory, file->name);
        FileContents present;
        if (file_exists(path) &&
            (!file_read(arena, path, &present, &unread) ||
             !strstr(old.data, manifest_line(arena, file->name, present.data, present.size)))) {
            return fail(
                error,
                "%s: heddle did not write this, and will not replace it; name another folder",
                path);
        }
        text_add(&manifest, manifest_line(arena, file->name, file->text, model_file_size(file)));
    }
    // Meanwhile both the old files and the new are listed, so that a job cut short can be repeated.
    const char *old_lines = strchr(old.data, '\n');
    const char *both =
        arena_printf(arena, "%s%s", text_string(&manifest), old_lines ? old_lines + 1 : "");
    vec_push(arena, &files, (ModelFile){MANIFEST, text_string(&manifest)});
    return file_write(path_join(arena, directory, MANIFEST), both, strlen(both), error) &&
           model_files_write(arena, &files, directory, error);
}
