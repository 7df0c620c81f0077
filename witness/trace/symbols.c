#include "witness/trace/symbols.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "witness/trace/data_names.h"

typedef struct {
    uint64_t start, end;
    Location at;
    uint32_t unit;
    Location shown; // What is inlined from a system header counts as the line of its call.
} Row;

typedef struct {
    int descriptor;
    Dwarf *dwarf;
    Vec(Dwarf_Die) units;
    Vec(Row) rows;      // By address.
    IndexVec by_line;   // The rows again, by file and line.
    IntMap known_sites; // Offset to index in `frames`.
    Vec(FrameVec) frames;
} Binary;

struct Symbols {
    Arena *arena;
    Interner paths;
    Vec(Binary *) binaries;
    Interner files;
    StringVec resolved_files;
};

Symbols *symbols_create(Arena *arena) {
    Symbols *symbols = arena_new(arena, Symbols);
    symbols->arena = arena;
    return symbols;
}

void symbols_close(Symbols *symbols) {
    vec_each(binary, &symbols->binaries) {
        dwarf_end((*binary)->dwarf);
        if ((*binary)->descriptor >= 0) {
            close((*binary)->descriptor);
        }
    }
    *symbols = (Symbols){.arena = symbols->arena};
}

static const char *string_of(Dwarf_Die *die, unsigned name, const char *otherwise) {
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
    return text ? text : otherwise;
}

static uint32_t number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return (uint32_t)value;
}

static const char *resolve_file(Symbols *symbols, Dwarf_Die *unit, const char *name) {
    const char *path = path_join(symbols->arena, string_of(unit, DW_AT_comp_dir, "."), name);
    uint32_t id = intern_string(symbols->arena, &symbols->files, path);
    if (id == symbols->resolved_files.count) {
        vec_push(symbols->arena, &symbols->resolved_files, path_resolve(symbols->arena, path));
    }
    return symbols->resolved_files.items[id];
}

static void read_rows(Symbols *symbols, Binary *binary, Dwarf_Die *unit) {
    Dwarf_Lines *lines = NULL;
    size_t count = 0;
    const char *last_name = NULL;
    const char *file = NULL;
    for (size_t i = 0; (i || dwarf_getsrclines(unit, &lines, &count) == 0) && i + 1 < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr start = 0;
        Dwarf_Addr end = 0;
        int number = 0;
        int column = 0;
        bool ends_sequence = false;
        dwarf_lineaddr(line, &start);
        dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &end);
        dwarf_lineendsequence(line, &ends_sequence);
        dwarf_lineno(line, &number);
        dwarf_linecol(line, &column);
        const char *name = dwarf_linesrc(line, NULL, NULL);
        if (ends_sequence || start >= end || !name || number <= 0) {
            continue;
        }
        file = name == last_name ? file : resolve_file(symbols, unit, name);
        last_name = name;
        vec_push(
            symbols->arena, &binary->rows,
            (Row){start, end, {file, (uint32_t)number, (uint32_t)column}, binary->units.count});
    }
    vec_push(symbols->arena, &binary->units, *unit);
}

static int compare_rows(const void *left, const void *right) {
    return COMPARE(((const Row *)left)->start, ((const Row *)right)->start);
}

static int compare_lines(const Location *left, const Location *right) {
    int order = left->file == right->file ? 0 : strcmp(left->file, right->file);
    return order ? order : COMPARE(left->line, right->line);
}

static int compare_by_line(const void *left, const void *right, void *rows) {
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    int order = compare_lines(&((Row *)rows)[first].shown, &((Row *)rows)[second].shown);
    return order ? order : COMPARE(first, second);
}

static Row *row_at(const Binary *binary, uint64_t offset) {
    uint32_t low = 0;
    for (uint32_t high = binary->rows.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (binary->rows.items[middle].start <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && offset < binary->rows.items[low - 1].end ? &binary->rows.items[low - 1] : NULL;
}

static Location call_location(Symbols *symbols, Dwarf_Die *unit, Dwarf_Die *inlined) {
    Dwarf_Files *files = NULL;
    const char *name = dwarf_getsrcfiles(unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL)
                           : NULL;
    return (Location){resolve_file(symbols, unit, name ? name : "unknown"),
                      number_of(inlined, DW_AT_call_line), number_of(inlined, DW_AT_call_column)};
}

static bool is_in_system_header(const Location *at) {
    return starts_with(at->file, "/usr/include/");
}

static void show_at_call(Binary *binary, Dwarf_Die *inlined, Location call) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(inlined, next, &base, &start, &end)) > 0;) {
        for (Row *row = row_at(binary, start);
             row && row <= &vec_last(&binary->rows) && row->start < end; row++) {
            row->shown = is_in_system_header(&row->at) ? call : row->shown;
        }
    }
}

static void show_inlined_rows(Symbols *symbols, Binary *binary, Dwarf_Die *unit, Dwarf_Die *scope,
                              bool is_inlined) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
            Location call = call_location(symbols, unit, &child);
            if (!is_inlined || !is_in_system_header(&call)) {
                show_at_call(binary, &child, call);
            }
        }
        show_inlined_rows(symbols, binary, unit, &child,
                          dwarf_tag(&child) == DW_TAG_inlined_subroutine ||
                              (is_inlined && dwarf_tag(&child) == DW_TAG_lexical_block));
    }
}

static void show_rows(Symbols *symbols, Binary *binary) {
    bool *has_system_rows = arena_array(symbols->arena, bool, binary->units.count);
    vec_each(row, &binary->rows) {
        row->shown = row->at;
        has_system_rows[row->unit] |= is_in_system_header(&row->at);
    }
    for (uint32_t i = 0; i < binary->units.count; i++) {
        if (has_system_rows[i]) {
            show_inlined_rows(symbols, binary, &binary->units.items[i], &binary->units.items[i],
                              false);
        }
    }
}

static Binary *open_binary(Symbols *symbols, const char *path) {
    uint32_t id = intern_string(symbols->arena, &symbols->paths, path);
    if (id < symbols->binaries.count) {
        return symbols->binaries.items[id];
    }
    Binary *binary = arena_new(symbols->arena, Binary);
    vec_push(symbols->arena, &symbols->binaries, binary);
    binary->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    binary->dwarf = binary->descriptor < 0 ? NULL : dwarf_begin(binary->descriptor, DWARF_C_READ);
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; binary->dwarf && dwarf_get_units(binary->dwarf, next, &next, NULL,
                                                                 NULL, &unit, NULL) == 0;) {
        read_rows(symbols, binary, &unit);
    }
    vec_sort(&binary->rows, compare_rows);
    show_rows(symbols, binary);
    for (uint32_t i = 0; i < binary->rows.count; i++) {
        vec_push(symbols->arena, &binary->by_line, i);
    }
    if (binary->rows.count) {
        qsort_r(binary->by_line.items, binary->rows.count, sizeof(uint32_t), compare_by_line,
                binary->rows.items);
    }
    return binary;
}

static bool is_container(Dwarf_Die *die, Dwarf_Die *unit) {
    int tag = dwarf_tag(die);
    int language = dwarf_srclang(unit);
    bool is_cxx = language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
                  language == DW_LANG_C_plus_plus_14;
    return is_cxx &&
           (tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
            tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block);
}

// Appends the frames inside `scope`, and leaves in `at` the place where the last one was called.
static void add_frames(Symbols *symbols, Dwarf_Die *unit, Dwarf_Die *scope, uint64_t offset,
                       Location *at, FrameVec *frames) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        // In C++, code may be described inside a namespace, or a class such as a lambda's.
        if (is_container(&child, unit) && !frames->count && dwarf_haspc(&child, offset) != 1) {
            add_frames(symbols, unit, &child, offset, at, frames);
        }
        if (frames->count) {
            return;
        }
        if ((!is_function && tag != DW_TAG_lexical_block) || dwarf_haspc(&child, offset) != 1) {
            continue;
        }
        add_frames(symbols, unit, &child, offset, at, frames);
        if (is_function && !(tag == DW_TAG_inlined_subroutine && is_in_system_header(at))) {
            const char *name = arena_strdup(symbols->arena, string_of(&child, DW_AT_name, "?"));
            vec_push(symbols->arena, frames, (Frame){name, *at});
        }
        if (tag == DW_TAG_inlined_subroutine) {
            *at = call_location(symbols, unit, &child);
        }
        return;
    }
}

FrameVec symbols_frames(Symbols *symbols, const char *binary_path, uint64_t offset) {
    Binary *binary = open_binary(symbols, binary_path);
    uint32_t index =
        int_map_get_or_put(symbols->arena, &binary->known_sites, offset, binary->frames.count);
    if (index == binary->frames.count) {
        FrameVec frames = {0};
        const Row *row = row_at(binary, offset);
        if (row) {
            Location at = row->at;
            Dwarf_Die *unit = &binary->units.items[row->unit];
            add_frames(symbols, unit, unit, offset, &at, &frames);
        }
        vec_push(symbols->arena, &binary->frames, frames);
    }
    return binary->frames.items[index];
}

static uint32_t first_row_from(const Binary *binary, const Location *line) {
    uint32_t low = 0;
    for (uint32_t high = binary->by_line.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_lines(&binary->rows.items[binary->by_line.items[middle]].shown, line) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void symbols_line_ranges(Symbols *symbols, const char *binary_path, const Location *line,
                         Arena *arena, RangeVec *ranges) {
    const Binary *binary = open_binary(symbols, binary_path);
    uint32_t first_range = ranges->count;
    for (uint32_t i = first_row_from(binary, line); i < binary->by_line.count; i++) {
        const Row *row = &binary->rows.items[binary->by_line.items[i]];
        if (compare_lines(&row->shown, line) != 0) {
            break;
        }
        if (ranges->count > first_range && vec_last(ranges).end == row->start) {
            vec_last(ranges).end = row->end;
        } else {
            vec_push(arena, ranges, (WireRange){wire_hash_path(binary_path), row->start, row->end});
        }
    }
}

bool symbols_has_file(Symbols *symbols, const char *binary_path, const char *file) {
    const Binary *binary = open_binary(symbols, binary_path);
    uint32_t first = first_row_from(binary, &(Location){file});
    return first < binary->by_line.count &&
           same_string(binary->rows.items[binary->by_line.items[first]].shown.file, file);
}

uint64_t symbols_data_offset(Symbols *symbols, const char *binary_path, const char *name,
                             uint64_t size) {
    Binary *binary = open_binary(symbols, binary_path);
    uint64_t offset = 0;
    for (uint32_t i = 0; i < binary->units.count && !offset; i++) {
        offset = data_address_in(&binary->units.items[i], name, size);
    }
    return offset;
}

const char *symbols_data_name(Symbols *symbols, const char *binary_path, uint64_t offset,
                              uint64_t size) {
    Binary *binary = open_binary(symbols, binary_path);
    const char *name = NULL;
    for (uint32_t i = 0; i < binary->units.count && !name; i++) {
        name = data_name_in(symbols->arena, &binary->units.items[i], offset, size);
    }
    return name;
}

static StringVec include_flags(Symbols *symbols, Dwarf_Die *unit) {
    StringVec flags = {0};
    Dwarf_Files *files = NULL;
    const char *const *folders = NULL;
    size_t count = 0;
    if (dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        dwarf_getsrcdirs(files, &folders, &count);
    }
    for (size_t i = 0; i < count; i++) {
        const char *folder = folders[i] ? resolve_file(symbols, unit, folders[i]) : "/usr/";
        if (!starts_with(folder, "/usr/")) {
            vec_push(symbols->arena, &flags, arena_printf(symbols->arena, "-I%s", folder));
        }
    }
    return flags;
}

void symbols_units(Symbols *symbols, const char *binary_path, UnitVec *units) {
    vec_each(unit, &open_binary(symbols, binary_path)->units) {
        const char *path = resolve_file(symbols, unit, string_of(unit, DW_AT_name, "unknown"));
        if (ends_with(path, ".c") && file_exists(path)) {
            vec_push(
                symbols->arena, units,
                (Unit){path, path_directory(symbols->arena, path), include_flags(symbols, unit)});
        }
    }
}
