#include "analyzer/front/cache/inputs.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/front/text/literal.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"

typedef struct {
    Arena *arena;
    Inventory *inventory;
    const Unit *unit;
    const Preprocessed *source;
    Inputs *inputs;
    Interner names, files, markers, read;
    StringVec open_files; // The innermost is last.
    bool is_known;
} Collector;

static bool add_once(Arena *arena, Interner *seen, StringVec *list, const char *text) {
    uint32_t known = seen->count;
    bool is_new = intern_string(arena, seen, text) == known;
    if (is_new) {
        vec_push(arena, list, interned_text(seen, known));
    }
    return is_new;
}

static void add_file(Collector *collector, const char *path) {
    add_once(collector->arena, &collector->files, &collector->inputs->files, path);
}

// `folder` is searched before the search path; it may be NULL.
static void add_search(Collector *collector, const char *folder, const char *name) {
    add_once(collector->arena, &collector->names, &collector->inputs->names, name);
    if (folder) {
        add_file(collector, path_join(collector->arena, folder, name));
    }
}

// A macro may carry a probe from one file into another, so it is looked for beside each.
static void add_probes(Collector *collector) {
    Arena *arena = collector->arena;
    Interner seen = {0};
    StringVec folders = {0};
    StringVec probes = {0};
    for (uint32_t i = 0; i < collector->read.count; i++) {
        const char *path = interned_text(&collector->read, i);
        Sighting sighting = inventory_file(collector->inventory, path);
        collector->is_known &= !sighting.has_hidden_inputs;
        vec_append(arena, &probes, &sighting.probes);
        add_once(arena, &seen, &folders, path_directory(arena, path));
    }
    vec_each(probe, &probes) {
        vec_each(folder, &folders) {
            add_search(collector, *folder, *probe);
        }
    }
}

static bool is_stand_in(const Collector *collector, const char *path) {
    const char *folder = collector->source->stand_in_folder;
    return folder && starts_with(path, folder);
}

// `# 12 "file" 1 3`: the first flag is 1 on entering a file, and 2 on going back to one.
static void read_marker(Collector *collector, const char *line, const char *end) {
    Arena *arena = collector->arena;
    const char *open = memchr(line, '"', (size_t)(end - line));
    const char *close = memrchr(line, '"', (size_t)(end - line));
    if (open == close) {
        return;
    }
    bool enters = starts_with(close, "\" 1");
    if (starts_with(close, "\" 2") && collector->open_files.count > 1) {
        collector->open_files.count--;
    }
    uint32_t known = collector->markers.count;
    if (intern_bytes(arena, &collector->markers, open, (size_t)(close - open)) < known && !enters) {
        return;
    }
    Text name = {.arena = arena};
    literal_unescape(open + 1, close, 1, &name);
    const char *path = path_join(arena, collector->unit->directory, text_string(&name));
    bool is_made_up = starts_with(open, "\"<built-in>") || starts_with(open, "\"<command");
    if (enters) {
        vec_push(arena, &collector->open_files, path);
    }
    if (!is_made_up && !is_stand_in(collector, path)) {
        add_file(collector, path);
        if (enters && !ends_with(collector->unit->path, ".i")) {
            intern_string(arena, &collector->read, path);
        }
    }
}

// `#include "name"`, as `-dI` repeats it with its macros expanded.
static void read_include(Collector *collector, const char *line) {
    Arena *arena = collector->arena;
    const char *open = line + strcspn(line, "\"<\n");
    if (*open == '"') {
        add_search(collector, path_directory(arena, vec_last(&collector->open_files)),
                   arena_strndup(arena, open + 1, strcspn(open + 1, "\"\n")));
    } else if (*open == '<') {
        add_search(collector, NULL, arena_strndup(arena, open + 1, strcspn(open + 1, ">\n")));
    }
}

static bool starts_line(const char *text, const char *hash) {
    while (hash > text && (hash[-1] == ' ' || hash[-1] == '\t')) {
        hash--;
    }
    return hash == text || hash[-1] == '\n' || hash[-1] == '\r';
}

static void read_output(Collector *collector, FileContents text) {
    const char *end = text.data + text.size;
    for (const char *line = text.data; (line = memchr(line, '#', (size_t)(end - line)));) {
        const char *line_end = strchrnul(line, '\n');
        const char *word = line + 1 + strspn(line + 1, " \t");
        if (starts_with(word, "include") || starts_with(word, "import")) {
            read_include(collector, line);
        } else if (starts_line(text.data, line) &&
                   (isdigit((unsigned char)*word) || starts_with(word, "line"))) {
            read_marker(collector, line, line_end);
        }
        line = line_end;
    }
}

static void read_flags(Collector *collector) {
    const StringVec *flags = &collector->unit->flags;
    for (uint32_t i = 0; i < flags->count; i++) {
        collector->is_known &= !strstr(flags->items[i], "__has_include");
        if (i > 0 && (same_string(flags->items[i - 1], "-include") ||
                      same_string(flags->items[i - 1], "-imacros"))) {
            add_search(collector, collector->unit->directory, flags->items[i]);
        }
    }
    add_search(collector, NULL, "stdc-predef.h"); // gcc includes it unasked.
}

static void add_guesses(Collector *collector) {
    const Guesses *guesses = collector->unit->guesses;
    vec_each(header, &collector->source->replaced_headers) {
        for (uint32_t i = 0; guesses && i < guesses->header_folders.count; i++) {
            add_search(collector, guesses->header_folders.items[i], header->name);
        }
    }
}

static Sighting inventory_inputs(Inventory *inventory, const Inputs *inputs) {
    uint64_t folders_id = 0;
    vec_each(folder, &inputs->folders) {
        folders_id = hash_string(*folder, folders_id);
    }
    Sighting all = {0};
    for (uint32_t i = 0; i < inputs->files.count + inputs->names.count; i++) {
        Sighting one = i < inputs->files.count
                           ? inventory_file(inventory, inputs->files.items[i])
                           : inventory_name(inventory, &inputs->folders, folders_id,
                                            inputs->names.items[i - inputs->files.count]);
        all.digest = hash_combine(all.digest, one.digest);
        all.is_recent |= one.is_recent;
    }
    return all;
}

uint64_t inputs_digest(Inventory *inventory, const Inputs *inputs) {
    return inventory_inputs(inventory, inputs).digest;
}

bool inputs_collect(Arena *arena, Inventory *inventory, const Unit *unit,
                    const Preprocessed *source, Inputs *inputs, uint64_t *digest) {
    *inputs = (Inputs){0};
    Collector collector = {arena, inventory, unit, source, inputs, .is_known = true};
    vec_push(arena, &collector.open_files, unit->path);
    intern_string(arena, &collector.read, unit->path);
    add_file(&collector, unit->path);
    read_output(&collector, source->text);
    if (!ends_with(unit->path, ".i")) {
        vec_each(folder, &source->search_path) {
            const char *path = path_join(arena, unit->directory, *folder);
            if (!is_stand_in(&collector, path)) {
                vec_push(arena, &inputs->folders, path);
            }
        }
        collector.is_known &= inputs->folders.count > 0;
        read_flags(&collector);
        add_probes(&collector);
        add_guesses(&collector);
    }
    Sighting all = inventory_inputs(inventory, inputs);
    *digest = all.digest;
    // A file may have been looked at before the preprocessor ran, and changed in between.
    for (uint32_t i = 0; i < collector.read.count && collector.is_known; i++) {
        collector.is_known = inventory_is_settled(inventory, interned_text(&collector.read, i));
    }
    return collector.is_known && !all.is_recent;
}

static void put_strings(Text *bytes, const StringVec *strings) {
    bytes_put_number(bytes, strings->count);
    vec_each(string, strings) {
        bytes_put_string(bytes, *string);
    }
}

void inputs_encode(const Inputs *inputs, Text *bytes) {
    put_strings(bytes, &inputs->folders);
    put_strings(bytes, &inputs->names);
    put_strings(bytes, &inputs->files);
}

static StringVec get_strings(Arena *arena, ByteReader *reader) {
    StringVec strings = {0};
    for (uint32_t left = bytes_get_count(reader); left > 0; left--) {
        vec_push(arena, &strings, bytes_get_string(reader));
    }
    return strings;
}

Inputs inputs_decode(Arena *arena, ByteReader *reader) {
    Inputs inputs;
    inputs.folders = get_strings(arena, reader);
    inputs.names = get_strings(arena, reader);
    inputs.files = get_strings(arena, reader);
    return inputs;
}
