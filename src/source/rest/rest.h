/* slurmrestd as a source, alone or with libslurm. Calls block, in the calling process. */
#ifndef BUDGETTOP_SOURCE_REST_REST_H
#define BUDGETTOP_SOURCE_REST_REST_H

#include <stdbool.h>

#include "source/source.h"

/* Checks the URL (http://, https:// or unix:PATH), and does no I/O until the first call. */
enum status rest_open(const struct source_settings *settings, struct source **source,
                      struct error *error);

/*
 * Reads from `rest`. If `libslurm` answers for the same cluster, it adds what that version of the
 * API lacks and does the writes. Owns both; `libslurm` may be NULL.
 */
struct source *rest_combine(struct source *rest, struct source *libslurm) NEVER_NULL;

/* Whether the token would cross a network unencrypted: plain http to another host. */
bool rest_url_is_exposed(const char *url);

#endif
