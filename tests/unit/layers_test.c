// Holds every include in the tree to the table of layers in docs/architecture.md.
#include <glob.h>

#include "base/words.h"
#include "tests/support/support.h"

typedef struct {
    const char *folder;
    const char *may_include; // Besides itself.
} Layer;

static const Layer layers[] = {
    {"base/", ""},
    {"core/", "base/"},
    {"runtime/", ""},
    {"analyzer/", "base/ core/"},
    {"extract/", "base/ core/ analyzer/ runtime/wire.h runtime/model/terms.h runtime/model/libc.h "
                 "runtime/net/net_terms.h"},
    {"witness/", "base/ core/ runtime/wire.h runtime/net/net_terms.h runtime/net/net_quote.h "
                 "runtime/peer/page.h runtime/board.h"},
    {"mc/", "base/ core/ extract/ witness/ runtime/wire.h"},
    {"sarif/", "base/ core/"},
    {"jobs/",
     "base/ core/ analyzer/ extract/ witness/ mc/ sarif/ runtime/wire.h runtime/net/net_terms.h"},
    {"vscode/", "base/ core/ jobs/"},
    {"cli/", "base/ core/ sarif/ jobs/ vscode/"},
};

static bool allows(const Layer *layer, const char *included) {
    StringVec allowed = {0};
    words_split(test_arena(), layer->may_include, &allowed);
    vec_push(test_arena(), &allowed, layer->folder);
    vec_each(prefix, &allowed) {
        if (starts_with(included, *prefix)) {
            return !strstr(included, "..");
        }
    }
    return false;
}

static void check_file(const Layer *layer, const char *path) {
    static const char directive[] = "\n#include \"";
    const char *text = arena_printf(test_arena(), "\n%s", read_file(path));
    for (const char *at = strstr(text, directive); at; at = strstr(at, directive)) {
        at += strlen(directive);
        const char *included = arena_strndup(test_arena(), at, strcspn(at, "\""));
        // The model's library is copied out as one folder, so it includes its files by name.
        bool is_sibling = (strstr(path, "/runtime/model/") || strstr(path, "/runtime/net/")) &&
                          !strchr(included, '/');
        cr_expect(is_sibling || allows(layer, included), "%s may not include %s", path, included);
    }
    cr_expect(strstr(path, "/analyzer/front/") || !strstr(text, "<tree_sitter/"),
              "%s: tree-sitter stays inside analyzer/front", path);
}

Test(layers, every_include_keeps_to_the_table) {
    size_t files = 0;
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        glob_t found;
        const char *pattern =
            arena_printf(test_arena(), "%s{,*/,*/*/}*.[ch]", project_path(layers[i].folder));
        if (glob(pattern, GLOB_BRACE, NULL, &found) == 0) {
            for (size_t file = 0; file < found.gl_pathc; file++) {
                check_file(&layers[i], found.gl_pathv[file]);
            }
            files += found.gl_pathc;
            globfree(&found);
        }
    }
    cr_assert_gt(files, 0);
}

Test(layers, an_include_from_above_is_refused) {
    const Layer *core = &layers[1];
    cr_assert(allows(core, "base/arena.h"));
    cr_assert_not(allows(core, "jobs/check.h"));
    cr_assert_not(allows(core, "base/../jobs/check.h"));
}
