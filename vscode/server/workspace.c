#include "vscode/server/workspace.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/uri.h"
#include "core/project/database.h"

typedef Vec(Site) SiteVec;

static SiteVec find_sites(const Workspace *workspace, Arena *arena) {
    SiteVec sites = {0};
    const ProjectRequest *named = &workspace->options.sources;
    if (named->paths.count || named->database) {
        vec_push(arena, &sites, (Site){path_resolve(arena, ".")});
        return sites;
    }
    Site site;
    if (workspace->root && site_find(arena, workspace->root, workspace->root, &site)) {
        vec_push(arena, &sites, site);
    }
    vec_each(document, &workspace->documents.items) {
        const char *path = (*document)->path;
        bool is_ours =
            is_c_file_name(path) || !workspace->root || path_is_below(workspace->root, path);
        if (is_ours && file_exists(path) && site_find(arena, path, workspace->root, &site)) {
            vec_push(arena, &sites, site);
        }
    }
    return sites;
}

static bool has_codebase(const Workspace *workspace, const Site *site) {
    vec_each(codebase, &workspace->codebases) {
        if (site_equals(&(*codebase)->site, site)) {
            return true;
        }
    }
    return false;
}

static void add_codebase(Workspace *workspace, const Site *site) {
    Codebase *codebase = codebase_create(site, &workspace->options, &workspace->documents);
    // A folder each, so that trimming one project's cache does not read those of all.
    codebase->options.cache_dir =
        arena_printf(codebase->arena, "%s/%016" PRIx64, workspace->options.cache_dir,
                     hash_string(site->folder, 0));
    vec_push(workspace->arena, &workspace->codebases, codebase);
    const char *source = site->database     ? site->database
                         : site->flags_file ? site->flags_file
                                            : site->lone_file;
    client_log(&workspace->client, MESSAGE_INFORMATION,
               arena_printf(codebase->arena, "project: %s", source ? source : site->folder));
}

void workspace_find_codebases(Workspace *workspace) {
    Arena *scratch = arena_create();
    SiteVec sites = find_sites(workspace, scratch);
    uint32_t kept = 0;
    vec_each(codebase, &workspace->codebases) {
        bool is_wanted = false;
        vec_each(site, &sites) {
            is_wanted |= site_equals(&(*codebase)->site, site);
        }
        if (is_wanted) {
            workspace->codebases.items[kept++] = *codebase;
        } else {
            codebase_destroy(*codebase);
        }
    }
    workspace->codebases.count = kept;
    vec_each(site, &sites) {
        if (!has_codebase(workspace, site)) {
            add_codebase(workspace, site);
        }
    }
    arena_destroy(scratch);
}

void workspace_close(Workspace *workspace) {
    while (workspace->codebases.count) {
        codebase_destroy(vec_pop(&workspace->codebases));
    }
    while (workspace->documents.items.count) {
        documents_close(&workspace->documents, workspace->documents.items.items[0]);
    }
}

bool workspace_is_overruled(const Workspace *workspace, const Codebase *codebase,
                            const char *path) {
    vec_each(item, &workspace->codebases) {
        const Site *other = &(*item)->site;
        if (!other->lone_file && !same_string(other->folder, codebase->site.folder) &&
            path_is_below(codebase->site.folder, other->folder) &&
            path_is_below(other->folder, path)) {
            return true;
        }
    }
    return false;
}

const char *workspace_uri(const Workspace *workspace, Arena *arena, const char *path) {
    const Document *document = documents_by_path(&workspace->documents, path);
    if (document) {
        return document->uri;
    }
    if (workspace->root && path_is_below(workspace->root, path)) {
        path = path_join(arena, workspace->named_root, path_relative(arena, workspace->root, path));
    }
    return file_uri_of_path(arena, path);
}
