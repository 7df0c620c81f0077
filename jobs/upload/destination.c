#include "jobs/upload/destination.h"

#include <string.h>

#include "base/environment.h"
#include "base/text.h"
#include "jobs/upload/git.h"

// One name for the web, API and SSH hosts of a site that GitHub runs.
static const char *site_of(const char *host) {
    bool is_hosted = ends_with(host, ".github.com") || ends_with(host, ".ghe.com");
    bool has_role =
        starts_with(host, "api.") || starts_with(host, "ssh.") || starts_with(host, "www.");
    return is_hosted && has_role ? strchr(host, '.') + 1 : host;
}

static bool is_run_by_github(const char *host) {
    return same_string(site_of(host), "github.com") || ends_with(host, ".ghe.com");
}

static bool api_of_host(Arena *arena, const char *host, Url *api, Error *error) {
    Url web;
    if (!url_parse(arena, strstr(host, "://") ? host : arena_printf(arena, "https://%s", host),
                   &web, error)) {
        return false;
    }
    if (web.path[0]) {
        return fail(error, "give the host alone, or the whole address of the API with --api-url");
    }
    const char *address = is_run_by_github(web.host)
                              ? arena_printf(arena, "https://api.%s", site_of(web.host))
                              : arena_printf(arena, "%s/api/v3", web.origin);
    return url_parse(arena, address, api, error);
}

static bool find_api(Arena *arena, const UploadRequest *request, Url *api, bool *is_named,
                     Error *error) {
    const struct {
        const char *name, *value;
        bool is_api;
    } sources[] = {
        {"--api-url", request->api_url, true},
        {"--host", request->host},
        {"GITHUB_API_URL", environment_value("GITHUB_API_URL"), true},
        {"GITHUB_SERVER_URL", environment_value("GITHUB_SERVER_URL")},
        {"GH_HOST", environment_value("GH_HOST")},
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (sources[i].value) {
            *is_named = true;
            return (sources[i].is_api ? url_parse : api_of_host)(arena, sources[i].value, api,
                                                                 error) ||
                   fail(error, "%s: %s", sources[i].name, error->message);
        }
    }
    return api_of_host(arena, "github.com", api, error);
}

static bool is_repository(Arena *arena, const char *text) {
    char *name = arena_strdup(arena, text);
    const char *owner = strsep(&name, "/");
    return name && is_plain_word(owner, "-_") && is_plain_word(name, "-_.") &&
           name[strspn(name, ".")];
}

// The first remote that is on the site and, if `repository` is not NULL, is that one.
static const GitRemote *remote_on(const GitRemoteVec *remotes, const char *site,
                                  const char *repository) {
    vec_each(remote, remotes) {
        if (same_string(site_of(remote->host), site) &&
            (!repository || strcasecmp(remote->repository, repository) == 0)) {
            return remote;
        }
    }
    return NULL;
}

bool destination_find(Arena *arena, const UploadRequest *request, Destination *destination,
                      Error *error) {
    bool is_named = false;
    if (!find_api(arena, request, &destination->api, &is_named, error)) {
        return false;
    }
    const char *site = site_of(destination->api.host);
    GitRemoteVec remotes = git_remotes(arena);
    const GitRemote *remote = remote_on(&remotes, site, NULL);
    if (!remote && remotes.count && !is_named) {
        return fail(error,
                    "the remote `%s` is on %s, and heddle sends a token only to github.com or to a "
                    "host that you name; if that is your GitHub, add `--host %s`, or else "
                    "`--host github.com`",
                    remotes.items[0].name, remotes.items[0].host, remotes.items[0].host);
    }
    remote = remote ? remote : remotes.items; // Its host may be an alias that only ssh knows.
    const char *given =
        request->repository ? request->repository : environment_value("GITHUB_REPOSITORY");
    if (!given && !remote) {
        return fail(error, "no git remote names the repository; give it with --repo OWNER/NAME");
    }
    destination->repository = given ? given : remote->repository;
    const GitRemote *same = remote_on(&remotes, site, destination->repository);
    remote = same ? same : remote;
    destination->remote = remote ? remote->name : NULL;
    destination->is_server = !is_run_by_github(destination->api.host);
    return is_repository(arena, destination->repository) ||
           fail(error, "%s does not name a repository as OWNER/NAME; give that with --repo",
                request->repository ? "the option"
                : given             ? "GITHUB_REPOSITORY"
                                    : "the git remote");
}
