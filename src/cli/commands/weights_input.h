/* What the weights commands and quote work on: the cluster, or a slurm.conf in its place. */
#ifndef BUDGETTOP_CLI_COMMANDS_WEIGHTS_INPUT_H
#define BUDGETTOP_CLI_COMMANDS_WEIGHTS_INPUT_H

#include "cli/session.h"

/* clang-format off */
#define SLURM_CONF_FLAG {"slurm-conf", 0, "FILE", "read this slurm.conf in place of the cluster"}
#define PARTITION_FLAG {"partition", 'p', "NAMES", "only these partitions"}
#define PRICE_FLAG {"price", 0, "PRICE", "the price of a billing-hour, for the configured one"}
/* clang-format on */

struct weights_input {
    const struct config *config;
    const struct snapshot *snapshot;
    const struct holder *account;        /* of --account; NULL without it */
    struct ratio price;                  /* of --price; invalid without it */
    const struct partition **partitions; /* those of --partition, or all */
    size_t partition_count;
    struct arena arena;
};

struct weights_input_request {
    uint32_t more_parts;      /* beyond partitions, nodes and policy */
    const char *account;      /* NULL for none, as for the next two */
    const char *partitions;   /* with commas */
    const char *user;         /* whose rows to read */
    struct snapshot *made_up; /* if not NULL, it is taken over and nothing is read */
};

/* Fills a zeroed input, which the caller closes even after a failure. */
enum status weights_input_open(struct session *session, struct weights_input_request request,
                               struct weights_input *input, struct error *error);
void weights_input_close(struct weights_input *input);

typedef enum status (*weights_command)(struct session *session, struct weights_input *input,
                                       struct error *error);
/* Opens the input that --account and --partition choose, runs the command on it, and closes it. */
enum status weights_input_run(struct session *session, weights_command command,
                              struct error *error);

/* The rate of billing: at --price, else as prices_billing_rate. */
struct rate weights_input_rate(const struct weights_input *input);

#endif
