#include "cli/clusters.h"

#include <stdlib.h>
#include <string.h>

#include "config/clusters.h"
#include "journal/clusters.h"
#include "source/module/module.h"
#include "source/sandbox/sandbox.h"

/* The names that can be chosen. */
struct directory {
    struct buffer names;
    struct buffer served; /* the one that the usual URL serves, if that was asked */
    bool has_libslurm;
    bool is_whole;
    struct error problem; /* why it is not, or has no libslurm */
};

bool clusters_are_several(const char *names)
{
    return names && (strchr(names, ',') || text_equal_caseless(names, "all"));
}

static const char *usual_url(const struct clusters *clusters)
{
    if (clusters->flags.choice == SOURCE_LIBSLURM || clusters->flags.is_demo)
        return "";
    return clusters->flags.url ? clusters->flags.url : clusters->whole->rest.url;
}

/* That of [rest NAME]; "" if there is none, or it is not to be used. */
static const char *own_url(const struct clusters *clusters, const char *name)
{
    const struct cluster_sections *sections = config_find_cluster(clusters->whole, name);
    const bool is_used = clusters->flags.choice != SOURCE_LIBSLURM && !clusters->flags.is_demo;
    return sections && is_used ? sections->own->rest.url : "";
}

static struct source_settings settings_of(const struct clusters *clusters, const char *name,
                                          const char *url)
{
    const struct rest_settings rest = config_rest_of_cluster(clusters->whole, name);
    const struct cluster_sections *sections = config_find_cluster(clusters->whole, name);
    const int64_t longest_seconds = clusters->flags.longest_timeout_seconds;
    const int64_t seconds = clusters->whole->timeout_seconds;
    return (struct source_settings){
        .choice = clusters->flags.choice,
        .url = url,
        .user = rest.user,
        .token_file = rest.token_file,
        .token_command = rest.token_command,
        .ca_file = rest.ca_file,
        .timeout_seconds = longest_seconds && longest_seconds < seconds ? longest_seconds : seconds,
        .cluster = name,
        .url_is_of_cluster = *url && text_equal(url, own_url(clusters, name)),
        .has_own_token =
            sections && (*sections->own->rest.token_file || *sections->own->rest.token_command),
    };
}

/* If that cannot be opened, as after an upgrade of Slurm, no other cluster may take its place. */
static bool has_local_cluster(const struct clusters *clusters)
{
    return clusters->flags.choice != SOURCE_REST && !*usual_url(clusters) && module_is_needed();
}

static enum status open_source(const struct clusters *clusters,
                               const struct source_settings *settings, struct source **source,
                               struct error *error)
{
    if (clusters->flags.is_demo)
        return sandbox_open_demo(source, error);
    if (settings->choice == SOURCE_REST && !*settings->url)
        return fail_usage(error, "--source rest needs --url, or url in the [rest%s%s] section",
                          settings->cluster ? " " : "", settings->cluster ? settings->cluster : "");
    return source_open(settings, source, error);
}

enum status cluster_open(const struct clusters *clusters, struct cluster *cluster,
                         struct error *error)
{
    if (cluster->problem)
        return fail(error, "%s", cluster->problem);
    const enum status status =
        cluster->source ? STATUS_OK
                        : open_source(clusters, cluster->settings, &cluster->source, error);
    if (status == STATUS_OK && !cluster->journal)
        cluster->journal = journal_open(cluster->config, cluster->source);
    return status;
}

void cluster_close(struct cluster *cluster)
{
    journal_close(cluster->journal);
    source_close(cluster->source);
    cluster->journal = NULL;
    cluster->source = NULL;
}

static const char *next_name(const char **list, struct arena *arena)
{
    const size_t length = strcspn(*list, ",");
    char *name = arena_new(arena, length + 1, 1);
    memcpy(name, *list, length);
    *list += length + ((*list)[length] == ',');
    return text_lower(name);
}

/* Asks the source with this URL. `is_there` gets whether this host has such a source at all. */
static enum status ask_names(const struct clusters *clusters, const char *url, struct buffer *names,
                             bool *is_there, struct error *error)
{
    const struct source_settings settings = settings_of(clusters, NULL, url);
    struct source *source = NULL;
    enum status status = open_source(clusters, &settings, &source, error);
    *is_there = status == STATUS_OK;
    if (status == STATUS_OK)
        status = source_clusters(source, *url ? CLUSTER_OWN : CLUSTERS_IN_REACH, names, error);
    source_close(source);
    return status;
}

static bool has_all(const struct directory *directory, const char *wanted, struct arena *arena)
{
    if (text_list_has(wanted, "all"))
        return directory->has_libslurm;
    while (*wanted) {
        if (!text_list_has(buffer_text(&directory->names), next_name(&wanted, arena)))
            return false;
    }
    return true;
}

static void add_configured(const struct clusters *clusters, struct buffer *names)
{
    for (size_t i = 0; i < clusters->whole->cluster_count; i++) {
        const char *name = clusters->whole->clusters[i].name;
        if (*own_url(clusters, name))
            buffer_list_once(names, name);
    }
}

/* Asks only as many as it takes to find the wanted names. */
static struct directory directory_read(struct clusters *clusters, const char *wanted)
{
    struct directory directory = {.is_whole = true};
    add_configured(clusters, &directory.names);
    if (has_all(&directory, wanted, &clusters->arena))
        return directory;

    buffer_truncate(&directory.names, 0);
    if (ask_names(clusters, "", &directory.names, &directory.has_libslurm, &directory.problem) !=
        STATUS_OK)
        directory.is_whole = !directory.has_libslurm && !has_local_cluster(clusters);
    add_configured(clusters, &directory.names);
    if (!*usual_url(clusters) ||
        (directory.is_whole && has_all(&directory, wanted, &clusters->arena)))
        return directory;

    bool is_there = false;
    if (ask_names(clusters, usual_url(clusters), &directory.served, &is_there,
                  &directory.problem) != STATUS_OK)
        directory.is_whole = false;
    buffer_list_once(&directory.names, buffer_text(&directory.served));
    return directory;
}

static void directory_free(struct directory *directory)
{
    buffer_free(&directory->names);
    buffer_free(&directory->served);
}

static void add_cluster(struct clusters *clusters, const char *name, const char *url)
{
    const struct source_settings settings = settings_of(clusters, name, url);
    *APPEND(clusters->items, clusters->count) = (struct cluster){
        .name = name,
        .config = config_for_cluster(clusters->whole, name),
        .settings = arena_copy(&clusters->arena, &settings, 1, sizeof settings),
    };
}

static bool is_chosen(const struct clusters *clusters, const char *name)
{
    for (size_t i = 0; i < clusters->count; i++) {
        if (clusters->items[i].name && text_equal_caseless(clusters->items[i].name, name))
            return true;
    }
    return false;
}

static void add_from_directory(struct clusters *clusters, const struct directory *directory,
                               const char *name)
{
    const bool is_for_libslurm =
        directory->has_libslurm && !text_equal_caseless(buffer_text(&directory->served), name);
    const char *url = own_url(clusters, name);
    if (!is_chosen(clusters, name))
        add_cluster(clusters, name, *url || is_for_libslurm ? url : usual_url(clusters));
}

static enum status add_named(struct clusters *clusters, const struct directory *directory,
                             const char *names, struct error *error)
{
    const char *known = buffer_text(&directory->names);
    const bool wants_all = text_list_has(names, "all");
    if (!*known && (wants_all || directory->is_whole))
        return fail(error, "%s", directory->problem.message);
    if (wants_all && !directory->is_whole)
        clusters->problem = arena_text(&clusters->arena, directory->problem.message);
    for (const char *rest = names; *rest;) {
        const char *name = next_name(&rest, &clusters->arena);
        if (directory->is_whole && !text_equal(name, "all") && !text_list_has(known, name))
            return fail(error, "there is no cluster '%.64s'; choose from %s", name, known);
    }
    for (const char *rest = wants_all ? known : names; *rest;)
        add_from_directory(clusters, directory, next_name(&rest, &clusters->arena));
    return STATUS_OK;
}

/* Gives the default cluster its name, and with it the sections that name it. */
static enum status name_default(struct clusters *clusters, struct error *error)
{
    struct cluster *cluster = clusters->items;
    struct buffer name = {0};
    if (cluster->name)
        return STATUS_OK;
    const enum status status = cluster_open(clusters, cluster, error) == STATUS_OK
                                   ? source_clusters(cluster->source, CLUSTER_OWN, &name, error)
                                   : STATUS_FAILED;
    if (status == STATUS_OK) {
        cluster->name = arena_text(&clusters->arena, name.bytes);
        config_free(cluster->config);
        cluster->config = config_for_cluster(clusters->whole, cluster->name);
    }
    buffer_free(&name);
    return status;
}

/* On a host with no slurm.conf and no [rest], a lone [rest NAME] is the default. */
static void replace_missing_default(struct clusters *clusters)
{
    struct buffer names = {0};
    struct error problem;
    add_configured(clusters, &names);
    const char *configured = arena_text(&clusters->arena, buffer_text(&names));
    buffer_free(&names);
    if (!*configured || *usual_url(clusters) || has_local_cluster(clusters) ||
        cluster_open(clusters, clusters->items, &problem) == STATUS_OK)
        return;
    if (strchr(configured, ',')) {
        clusters->items->problem = arena_format(
            &clusters->arena, "choose a cluster with -M: there are %s, or all", configured);
        return;
    }
    config_free(clusters->items[--clusters->count].config);
    add_cluster(clusters, configured, own_url(clusters, configured));
}

static void add_default(struct clusters *clusters)
{
    struct error problem;
    add_cluster(clusters, NULL, usual_url(clusters));
    replace_missing_default(clusters);
    /* Without its name it would be read at the wrong prices, should it answer later. */
    if (config_has_cluster_rates(clusters->whole) &&
        name_default(clusters, &problem) != STATUS_OK && clusters->items->source)
        clusters->items->problem = arena_text(&clusters->arena, problem.message);
}

enum status clusters_choose(struct clusters *clusters, const struct config *whole,
                            struct cluster_flags flags, struct error *error)
{
    *clusters = (struct clusters){.flags = flags, .whole = whole};
    const char *names = flags.names;
    if (!names) {
        add_default(clusters);
        return STATUS_OK;
    }
    if (flags.url && !clusters_are_several(names)) {
        add_cluster(clusters, next_name(&names, &clusters->arena), usual_url(clusters));
        return STATUS_OK;
    }
    struct directory directory = directory_read(clusters, names);
    const enum status status = add_named(clusters, &directory, names, error);
    directory_free(&directory);
    return status;
}

static void find_booked(struct clusters *clusters, struct buffer *others)
{
    struct cluster *own = clusters->items;
    struct buffer names = {0};
    struct error problem;
    const bool is_open = cluster_open(clusters, own, &problem) == STATUS_OK;
    struct journal *journal = journal_open(own->config, is_open ? own->source : NULL);
    /* If the default cluster cannot be named, the books of just one are taken for its own. */
    if (journal_clusters(journal, &names, &problem) != STATUS_OK || names.length == 0 ||
        (name_default(clusters, &problem) != STATUS_OK && own->source && !strchr(names.bytes, ',')))
        buffer_truncate(&names, 0);
    for (const char *rest = buffer_text(&names); *rest;) {
        const char *name = next_name(&rest, &clusters->arena);
        if (!is_chosen(clusters, name) && journal_keeps_books_of(journal, name))
            buffer_list_once(others, name);
    }
    journal_close(journal);
    buffer_free(&names);
}

static void drop_default(struct clusters *clusters)
{
    cluster_close(clusters->items);
    config_free(clusters->items->config);
    memmove(clusters->items, clusters->items + 1, --clusters->count * sizeof *clusters->items);
}

/* Books that are out of reach are of a cluster that was renamed or removed, or of another site. */
void clusters_add_booked(struct clusters *clusters)
{
    struct buffer others = {0};
    if (!clusters->flags.names && !clusters->flags.url && !clusters->flags.is_demo)
        find_booked(clusters, &others);
    struct directory directory = directory_read(clusters, buffer_text(&others));
    for (const char *rest = buffer_text(&others); *rest;) {
        const char *name = next_name(&rest, &clusters->arena);
        if (!directory.is_whole || text_list_has(buffer_text(&directory.names), name))
            add_from_directory(clusters, &directory, name);
    }
    /* With no name, the default is among the others, or there is none. */
    if (clusters->count > 1 && !clusters->items->name)
        drop_default(clusters);
    directory_free(&directory);
    buffer_free(&others);
}

void clusters_free(struct clusters *clusters)
{
    for (size_t i = 0; i < clusters->count; i++) {
        cluster_close(&clusters->items[i]);
        config_free(clusters->items[i].config);
    }
    free(clusters->items);
    arena_free(&clusters->arena);
    *clusters = (struct clusters){0};
}
