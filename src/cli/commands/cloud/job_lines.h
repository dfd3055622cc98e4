/* The line that `cloud` prints for each job. There may be millions, so it avoids ratios. */
#ifndef BUDGETTOP_CLI_COMMANDS_CLOUD_JOB_LINES_H
#define BUDGETTOP_CLI_COMMANDS_CLOUD_JOB_LINES_H

#include "cli/session.h"
#include "cloud/estimate.h"

/* Zeroed, it is closed. */
struct job_lines {
    struct listing *listing;
    const struct currency *currency;
    uint64_t cost_per_digit; /* the cost that is 1 in the currency's last decimal */
    bool has_ascii_sign;
    bool is_table;
};

/* Borrows the currency. The caller closes or discards `lines->listing`. */
enum status job_lines_open(struct job_lines *lines, struct session *session,
                           const struct currency *currency, struct error *error);
void job_lines_add(const struct job_lines *lines, const struct priced_job *priced);

#endif
