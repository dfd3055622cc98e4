/* A first configuration, as `init` works it out. */
#ifndef BUDGETTOP_CLI_COMMANDS_INIT_DRAFT_H
#define BUDGETTOP_CLI_COMMANDS_INIT_DRAFT_H

#include "cli/session.h"
#include "query/doctor/setup.h"

/* Texts are the command line's, or live in the arena. The owner calls config_draft_free. */
struct config_draft {
    const char *currency;
    const char *tres;
    const char *price; /* as it is to be written */
    const char *safety;
    const char *journal_path;
    bool keeps_decay;
    bool needs_weights;    /* the price is right only with new weights */
    struct buffer reasons; /* lines that say where the price is from: printed, and written too */
    struct buffer weight_lines; /* a rate card's, for the file; they are printed as conf_changes */
    struct conf_changes conf_changes;
    struct arena arena;
};

/* Adds a line to the reasons. */
void config_draft_explain(struct config_draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds the file's text. Fails if a value could not be read back as it is. */
enum status config_draft_format(const struct config_draft *draft, struct buffer *text,
                                struct error *error);
void config_draft_free(struct config_draft *draft);

/* Sets the TRES, the price and the weights from --core-price and its like. It reads the cluster. */
enum status config_draft_from_rate_card(struct config_draft *draft, struct session *session,
                                        struct error *error);

/*
 * Each sets the currency, the TRES and the price from cloud prices. `snapshot`, with partitions,
 * nodes and policy, is NULL if there is no cluster to ask.
 */
enum status config_draft_from_instances(struct config_draft *draft, const struct session *session,
                                        const struct snapshot *snapshot, struct error *error);
enum status config_draft_from_fleet(struct config_draft *draft, const struct session *session,
                                    const struct snapshot *snapshot, const char *path,
                                    struct error *error);

#endif
