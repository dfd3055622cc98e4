/* sbatch's options as text: a batch script's #SBATCH lines, or one line as a person types it. */
#ifndef BUDGETTOP_WEIGHTS_READERS_BATCH_SCRIPT_H
#define BUDGETTOP_WEIGHTS_READERS_BATCH_SCRIPT_H

#include "rules/billing/request.h"

#define SCRIPT_MAX_BYTES ((size_t)16 << 20)

/*
 * Adds to `request`, which the caller then finishes. Like sbatch, it stops at the first command,
 * and fails for what sbatch refuses.
 */
enum status script_parse(const char *text, struct job_request *request, struct error *error);
/* Fills a zeroed request, and finishes it. */
enum status script_parse_options(const char *line, struct job_request *request,
                                 struct error *error);

#endif
