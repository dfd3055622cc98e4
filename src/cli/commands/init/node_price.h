/* The price of a cloud node, and the CPUs that Slurm counts on it. */
#ifndef BUDGETTOP_CLI_COMMANDS_INIT_NODE_PRICE_H
#define BUDGETTOP_CLI_COMMANDS_INIT_NODE_PRICE_H

#include "cli/commands/init/draft.h"
#include "cloud/price/price.h"

struct node_price {
    struct instance_price price;
    uint64_t cpus;
};

/* Which of Slurm's nodes run an instance type. */
struct node_choice {
    const struct snapshot *snapshot; /* NULL if there is no cluster */
    const char *partition;           /* NULL if there is none */
    const char *resource;            /* a feature that they may have besides the type; or "" */
    bool is_whole_partition;         /* if no node has either feature, all are of this type */
};

/* --cpus wins over Slurm's count, and that over the vCPUs. Explains the figures in the draft. */
enum status node_price_find(struct draft *draft, const struct session *session,
                            const struct price_query *query, const struct node_choice *choice,
                            struct node_price *node, struct error *error);
struct ratio node_price_of_cpu(const struct node_price *node);
/* Keeps the draft's budgets in CPU-minutes of this node. */
void node_price_use(struct draft *draft, const struct node_price *node);

#endif
