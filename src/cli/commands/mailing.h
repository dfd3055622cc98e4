/* What the commands that send mail share: their checks, and what they say of an outbox. */
#ifndef BUDGETTOP_CLI_COMMANDS_MAILING_H
#define BUDGETTOP_CLI_COMMANDS_MAILING_H

#include "change/notify/outbox.h"
#include "cli/session.h"

/* With --dry-run, and in the demo. */
bool mailing_is_rehearsal(const struct session *session);

/* Fills an empty outbox from its snapshot. */
typedef enum status (*mail_writer)(struct outbox *outbox, void *context, struct error *error);

/*
 * Sends what `write` finds due in `priced`, the session's snapshot, and reports it as text or in
 * the JSON document. If the journal is to note any of it, the cluster is read again with the mail
 * lock held, which ends `priced`. A mail that fails sets the session's exit status, and is no
 * failure of the call. `preamble` may be NULL; else it is printed with the count before any mail
 * goes.
 */
struct mailing {
    const struct priced_snapshot *priced;
    mail_writer write;
    void *context;
    const char *preamble;
};

enum status mailing_run(struct session *session, struct mailing mailing, struct error *error);
/* The last step of that. */
void mailing_report(struct session *session, const struct outbox *outbox);

#endif
