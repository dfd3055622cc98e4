/* What the commands that send mail share: their checks, and what they say of an outbox. */
#ifndef BUDGETTOP_CLI_COMMANDS_MAILING_H
#define BUDGETTOP_CLI_COMMANDS_MAILING_H

#include "change/notify/outbox.h"
#include "cli/session.h"

/* With --dry-run, and in the demo. */
bool mailing_is_rehearsal(const struct session *session);

/* Fills an empty outbox from its snapshot. */
typedef enum status (*mail_writer)(struct outbox *outbox, void *context, struct error *error);

struct mailing {
    mail_writer write;
    void *context;
    uint32_t parts; /* that `write` needs of a snapshot */
    /* The session's, or NULL. If `write` finds nothing to record in it, no lock is waited for. */
    const struct priced_snapshot *priced;
    const char *preamble; /* printed with the count before any mail goes; or NULL */
};

/* Fails in read-only mode, and if mail is switched off. */
enum status mailing_check(struct session *session, struct error *error);

/*
 * Sends what `write` finds due, and reports it as text or in the JSON document. It may read the
 * cluster again. A mail that fails sets the session's exit status, and is no failure of the call.
 */
enum status mailing_run(struct session *session, struct mailing mailing, struct error *error);
/* The last step of that. */
void mailing_report(struct session *session, const struct outbox *outbox);

#endif
