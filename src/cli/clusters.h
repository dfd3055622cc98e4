/* The clusters that a run is for, and how each is reached. */
#ifndef BUDGETTOP_CLI_CLUSTERS_H
#define BUDGETTOP_CLI_CLUSTERS_H

#include "config/config.h"
#include "journal/journal.h"
#include "source/source.h"

struct cluster {
    const char *name; /* NULL for the default cluster, unless something needed its name */
    struct config *config;
    struct source *source;   /* NULL unless it is open */
    struct journal *journal; /* likewise */

    /* Private. */
    struct source_settings *settings;
    const char *problem; /* why it cannot be opened; else NULL */
};

/* What the flags say. Texts are borrowed. */
struct cluster_flags {
    const char *names; /* -M; NULL if it was not given */
    const char *url;   /* likewise */
    enum source_choice choice;
    bool is_demo;
    int64_t longest_timeout_seconds; /* 0 for the configured one */
};

struct clusters {
    struct cluster *items; /* at least one */
    size_t count;
    const char *problem; /* why `all` may lack some; else NULL */

    /* Private. */
    struct cluster_flags flags;
    const struct config *whole;
    struct arena arena;
};

/* Whether -M has `all` or a list. That decides the output's shape, however many there are today. */
bool clusters_are_several(const char *names);

/*
 * Fills zeroed `clusters`, which borrows `whole`; the caller frees it even after a failure. Fails
 * for a name that does not exist. It may ask slurmdbd for its list, and the slurmrestd of [rest] or
 * --url for its name, but asks no other controller.
 */
enum status clusters_choose(struct clusters *clusters, const struct config *whole,
                            struct cluster_flags flags, struct error *error);
/* Adds to the default cluster the others that the journal keeps books for and that are in reach. */
void clusters_add_booked(struct clusters *clusters);
void clusters_free(struct clusters *clusters);

/* Opens its source and its journal, unless they are open. It contacts nothing. */
enum status cluster_open(const struct clusters *clusters, struct cluster *cluster,
                         struct error *error);
/* It can be opened again. */
void cluster_close(struct cluster *cluster);

#endif
