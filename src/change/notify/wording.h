/* Alerts in plain words, for someone who pays for computing and knows no Slurm. */
#ifndef BUDGETTOP_CHANGE_NOTIFY_WORDING_H
#define BUDGETTOP_CHANGE_NOTIFY_WORDING_H

#include "change/notify/alerts.h"
#include "change/notify/outbox.h"

/* Gives the letter its subject and text. Its items are positions in `alerts`. */
void wording_write_warning(struct outbox *outbox, struct letter *letter,
                           const struct alerts *alerts);

/* Adds the one line of a subject or a list: "chem is 85% spent". Dates are in the local zone. */
void wording_add_headline(const struct snapshot *snapshot, const struct alert *alert,
                          struct buffer *text);

#endif
