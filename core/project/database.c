#include "core/project/database.h"

#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/words.h"

enum {
    MOST_RESPONSE_FILES = 64
};

typedef enum {
    FLAG_WHOLE,  // Exactly this word.
    FLAG_PREFIX, // Any word that starts so.
    FLAG_VALUE,  // Has a value, attached or in the next word.
    FLAG_PATH,   // The same, and the value is a path.
} FlagForm;

typedef struct {
    const char *name;
    FlagForm form;
} KeptFlag;

static const KeptFlag kept_flags[] = {
    {"-D", FLAG_VALUE},
    {"-U", FLAG_VALUE},
    {"-I", FLAG_PATH},
    {"-isystem", FLAG_PATH},
    {"-iquote", FLAG_PATH},
    {"-idirafter", FLAG_PATH},
    {"-include", FLAG_PATH},
    {"-imacros", FLAG_PATH},
    {"-isysroot", FLAG_PATH},
    {"--sysroot=", FLAG_PREFIX},
    {"-std=", FLAG_PREFIX},
    {"-ansi", FLAG_WHOLE},
    {"-nostdinc", FLAG_WHOLE},
    {"-pthread", FLAG_WHOLE},
    {"-m32", FLAG_WHOLE},
    {"-m64", FLAG_WHOLE},
    {"-march=", FLAG_PREFIX},
    {"-msse", FLAG_PREFIX},
    {"-mssse", FLAG_PREFIX},
    {"-mavx", FLAG_PREFIX},
    {"-fcommon", FLAG_WHOLE},
    {"-fwrapv", FLAG_WHOLE},
    {"-fgnu89-inline", FLAG_WHOLE},
    {"-fms-extensions", FLAG_WHOLE},
    {"-fpack-struct", FLAG_PREFIX},
    {"-fshort-enums", FLAG_WHOLE},
    {"-fshort-wchar", FLAG_WHOLE},
    {"-fsigned-char", FLAG_WHOLE},
    {"-funsigned-char", FLAG_WHOLE},
};

// Flags whose next word is no flag of the compiler's, whatever it looks like.
static const char *const flags_with_foreign_value[] = {
    "-o", "-MF", "-MT", "-MQ", "-Xclang", "-Xlinker", "-Xassembler", "-mllvm", "-include-pch",
};

bool is_c_file_name(const char *path) {
    return ends_with(path, ".c") || ends_with(path, ".i");
}

const char *database_find(Arena *arena, const char *folder) {
    static const char *const usual[] = {DATABASE_NAME, "build/" DATABASE_NAME};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        const char *path = folder ? path_join(arena, folder, usual[i]) : usual[i];
        if (file_exists(path)) {
            return path;
        }
    }
    return NULL;
}

static const KeptFlag *find_kept_flag(const char *word) {
    for (size_t i = 0; i < COUNT_OF(kept_flags); i++) {
        const KeptFlag *flag = &kept_flags[i];
        if (flag->form == FLAG_WHOLE ? strcmp(word, flag->name) == 0
                                     : starts_with(word, flag->name)) {
            return flag;
        }
    }
    return NULL;
}

bool flag_takes_path(const char *flag) {
    const KeptFlag *kept = find_kept_flag(flag);
    return kept && kept->form == FLAG_PATH && strcmp(flag, kept->name) == 0;
}

static bool has_foreign_value(const char *word) {
    for (size_t i = 0; i < COUNT_OF(flags_with_foreign_value); i++) {
        if (strcmp(word, flags_with_foreign_value[i]) == 0) {
            return true;
        }
    }
    return false;
}

static StringVec keep_safe_flags(Arena *arena, const StringVec *words) {
    StringVec flags = {0};
    for (uint32_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (has_foreign_value(word)) {
            i++;
            continue;
        }
        if (starts_with(word, "-Wp,-D") || starts_with(word, "-Wp,-U")) {
            word = arena_strndup(arena, word + 4, strcspn(word + 4, ","));
        }
        const KeptFlag *kept = find_kept_flag(word);
        if (kept && (kept->form == FLAG_WHOLE || kept->form == FLAG_PREFIX)) {
            vec_push(arena, &flags, word);
        } else if (kept) {
            const char *value = word + strlen(kept->name);
            value = value[0] || i + 1 == words->count ? value : words->items[++i];
            // The compiler would read a word that starts with @ as a file of more flags.
            if (value[0] && value[0] != '@') {
                vec_push(arena, &flags, kept->name);
                vec_push(arena, &flags, value);
            }
        }
    }
    return flags;
}

static void expand_response_files(JsonReader *reader, const char *directory, const StringVec *words,
                                  unsigned *files_read, StringVec *expanded) {
    Arena *arena = reader->arena;
    vec_each(word, words) {
        if ((*word)[0] != '@') {
            vec_push(arena, expanded, *word);
            continue;
        }
        FileContents contents;
        StringVec inner = {0};
        Error error;
        if (++*files_read > MOST_RESPONSE_FILES) {
            json_reject(reader, "%s includes itself", *word);
        } else if (!file_read(arena, path_join(arena, directory, *word + 1), &contents, &error)) {
            json_reject(reader, "%s", error.message);
        } else if (!words_split(arena, contents.data, &inner)) {
            json_reject(reader, "a quotation is left open in %s", *word);
        } else {
            expand_response_files(reader, directory, &inner, files_read, expanded);
        }
    }
}

static Unit read_entry(JsonReader *reader, json_object *entry, const char *database_folder) {
    Arena *arena = reader->arena;
    const char *directory = json_read_string(reader, entry, "directory");
    Unit unit = {.directory = path_resolve(arena, path_join(arena, database_folder, directory))};
    const char *file = json_read_string(reader, entry, "file");
    unit.path = path_resolve(arena, path_join(arena, unit.directory, file));

    StringVec words = json_read_strings(reader, entry, "arguments");
    if (!json_has(entry, "arguments") &&
        !words_split(arena, json_read_string(reader, entry, "command"), &words)) {
        json_reject(reader, "a quotation is left open in \"command\"");
    }
    StringVec expanded = {0};
    unsigned files_read = 0;
    if (is_c_file_name(unit.path)) {
        expand_response_files(reader, unit.directory, &words, &files_read, &expanded);
    }
    unit.flags = keep_safe_flags(arena, &expanded);
    return unit;
}

bool database_read(const char *path, UnitVec *units, Report *report, Error *error) {
    Arena *arena = report->arena;
    json_object *entries = json_parse_file(path, error);
    if (!entries) {
        return false;
    }
    JsonReader reader = {.arena = arena, .name = path, .error = error};
    if (!json_object_is_type(entries, json_type_array)) {
        json_reject(&reader, "a compile database is a list of entries");
    }
    const char *folder = path_directory(arena, path);
    size_t other_languages = 0;
    for (size_t i = 0; i < json_length(entries) && !reader.failed; i++) {
        reader.name = arena_printf(arena, "%s: entry %zu", path, i + 1);
        Unit unit = read_entry(&reader, json_object_array_get_idx(entries, i), folder);
        if (is_c_file_name(unit.path)) {
            vec_push(arena, units, unit);
        } else {
            other_languages++;
        }
    }
    json_object_put(entries);
    if (other_languages && !reader.failed) {
        report_notice(report, NOTICE_WARNING, NULL, "%s: left out %s in other languages than C",
                      path, counted(arena, other_languages, "file"));
    }
    return !reader.failed;
}

bool database_read_flags(Arena *arena, const char *path, StringVec *flags, Error *error) {
    FileContents contents;
    if (!file_read(arena, path, &contents, error)) {
        return false;
    }
    StringVec words = {0};
    vec_push(arena, &words, "cc");
    char *rest = arena_strdup(arena, utf8_skip_mark(contents.data));
    while (rest) {
        const char *line = trim_spaces(strsep(&rest, "\r\n"));
        if (line[0]) {
            vec_push(arena, &words, line);
        }
    }
    *flags = keep_safe_flags(arena, &words);
    return true;
}
