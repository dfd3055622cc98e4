/* sbatch's options as text: a batch script's #SBATCH lines, or one line as a person types it. */
#ifndef BUDGETTOP_BILLING_SCRIPT_H
#define BUDGETTOP_BILLING_SCRIPT_H

#include "billing/request.h"

#define SCRIPT_MAX_BYTES ((size_t)16 << 20)

/* Each adds to `request`. Like sbatch, the first stops at the first command. */
enum status script_parse(const char *text, struct job_request *request, struct error *error);
enum status script_parse_options(const char *line, struct job_request *request,
                                 struct error *error);

#endif
