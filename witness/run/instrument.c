#include "witness/run/instrument.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "core/installation.h"
#include "core/project/compiler.h"

static bool is_clang(Arena *arena, const char *compiler) {
    const char *name = path_base_name(path_resolve(arena, path_find_program(arena, compiler)));
    if (strstr(name, "clang") || strstr(name, "gcc")) {
        return strstr(name, "clang") != NULL;
    }
    ProcessSpec spec = {.timeout = 10, .output_limit = 1 << 16};
    vec_push(arena, &spec.arguments, compiler);
    vec_push(arena, &spec.arguments, "--version");
    ProcessResult result;
    Error ignored;
    return process_run(arena, &spec, &result, &ignored) &&
           strstr(text_string(&result.output), "clang");
}

bool toolchain_find(Arena *arena, const char *compiler, Toolchain *toolchain, Error *error) {
    if (!compiler_check_present(arena, compiler, error)) {
        return false;
    }
    *toolchain = (Toolchain){compiler, is_clang(arena, compiler), installed_file(arena, ".")};
    FileContents names;
    if (!file_read(arena, installed_file(arena, "wrapped"), &names, error)) {
        return fail(error, "heddle's runtime is not in %s; `make` builds it", toolchain->runtime);
    }
    return words_split(arena, names.data, &toolchain->wrapped);
}

const char *toolchain_library(Arena *arena, const Toolchain *toolchain) {
    return path_join(arena, toolchain->runtime, "libheddle-rt.a");
}

static void add_compile_flags(Arena *arena, const Toolchain *toolchain, StringVec *command) {
    if (toolchain->is_clang) {
        words_split(
            arena,
            "-Qunused-arguments -fsanitize=thread -fno-sanitize-link-runtime "
            "-fno-sanitize-thread-func-entry-exit -mllvm -tsan-instrument-read-before-write",
            command);
    } else {
        // Given as a flag, -fsanitize=thread would also have gcc link its own runtime.
        vec_push(arena, command, arena_printf(arena, "-specs=%s/gcc.specs", toolchain->runtime));
        words_split(arena, "--param=tsan-instrument-func-entry-exit=0 -Wno-tsan", command);
    }
    words_split(arena,
                "-g -fno-lto -fno-optimize-sibling-calls -fasynchronous-unwind-tables "
                "-D__HEDDLE_RUNTIME__ -Wp,-U_FORTIFY_SOURCE -isystem",
                command);
    vec_push(arena, command, path_join(arena, toolchain->runtime, "include"));
    vec_push(arena, command, "-idirafter");
    vec_push(arena, command, path_join(arena, toolchain->runtime, "public"));
    vec_each(name, &toolchain->wrapped) {
        if (strcmp(*name, "main") != 0 && **name != '_') {
            vec_push(arena, command, arena_printf(arena, "-fno-builtin-%s", *name));
        }
    }
}

static void add_link_flags(Arena *arena, const Toolchain *toolchain, bool is_library,
                           StringVec *command) {
    Text wraps = {.arena = arena};
    text_add(&wraps, "-Wl");
    vec_each(name, &toolchain->wrapped) {
        text_printf(&wraps, ",--wrap=%s", *name);
    }
    vec_push(arena, command, text_string(&wraps));
    if (is_library) {
        // It takes the runtime from the executable that loads it, whatever `-z defs` has asked.
        vec_push(arena, command, "-Wl,--unresolved-symbols=ignore-all");
        return;
    }
    words_split(arena, "-x none", command);
    vec_push(arena, command, toolchain_library(arena, toolchain));
    words_split(arena,
                "-Wl,--export-dynamic-symbol=__tsan_*,--export-dynamic-symbol=__wrap_*,"
                "--export-dynamic-symbol=heddle_happens_*,--export-dynamic-symbol=*Annotate* "
                "-pthread -ldl",
                command);
}

static bool has_input(const StringVec *arguments) {
    static const char with_value[] = "-o -x -I -D -U -L -include -isystem -idirafter -iquote -MF "
                                     "-MT -MQ -Xlinker -target --param -z -u";
    for (uint32_t i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        if (word[0] != '-' || !word[1] || starts_with(word, "-l")) {
            return true;
        }
        i += word_is_listed(word, with_value);
    }
    return false;
}

static bool has_any(const StringVec *arguments, const char *flags) {
    vec_each(word, arguments) {
        if (word_is_listed(*word, flags)) {
            return true;
        }
    }
    return false;
}

// Takes items out of a flag such as `-Wl,a,b`. NULL if none is left.
static const char *without_items(Arena *arena, const char *word, const char *flag,
                                 const char *dropped) {
    if (!word || !starts_with(word, flag)) {
        return word;
    }
    StringVec kept = {0};
    char *rest = arena_strdup(arena, word + strlen(flag));
    for (const char *item; (item = strsep(&rest, ","));) {
        if (!word_is_listed(item, dropped)) {
            vec_push(arena, &kept, item);
        }
    }
    return kept.count ? arena_printf(arena, "%s%s", flag, strings_join(arena, &kept, ",")) : NULL;
}

bool toolchain_command(Arena *arena, const Toolchain *toolchain, const StringVec *arguments,
                       StringVec *command, Error *error) {
    // Reports need debug information.
    static const char dropped[] = "-s -gsplit-dwarf";
    bool links = !has_any(arguments, "-c -S -E -M -MM -fsyntax-only -r");
    bool is_library = has_any(arguments, "-shared");
    if (links && has_any(arguments, "-static -static-pie")) {
        return fail(error, "cannot link with -static: the runtime needs the shared C library");
    }
    *command = (StringVec){0};
    vec_push(arena, command, toolchain->compiler);
    vec_each(word, arguments) {
        const char *kept = without_items(arena, *word, "-Wl,", "-s -S --strip-all --strip-debug");
        kept = without_items(arena, kept, "-fsanitize=", "thread");
        if (kept && !word_is_listed(kept, dropped)) {
            vec_push(arena, command, kept);
        }
    }
    if (has_input(arguments)) {
        add_compile_flags(arena, toolchain, command);
        if (links) {
            add_link_flags(arena, toolchain, is_library, command);
        }
        // The runtime refers to these only weakly, which takes nothing out of an archive.
        if (links && has_any(arguments, "-static-libstdc++")) {
            words_split(arena,
                        "-Wl,-u,__cxa_guard_acquire,-u,_ZdlPv,-u,_ZdlPvm,-u,_ZdaPv,-u,_ZdaPvm",
                        command);
        }
    }
    return true;
}
