/* The warnings that are due: each alert, to those of its addresses that have not had it. */
#ifndef BUDGETTOP_CHANGE_NOTIFY_WARNINGS_H
#define BUDGETTOP_CHANGE_NOTIFY_WARNINGS_H

#include "change/notify/outbox.h"
#include "money/burn.h"

/* Whether the configuration or any grant has an address. */
bool warnings_have_addresses(const struct priced_snapshot *priced);
/* Whether a warning has ever been mailed on this cluster. */
bool warnings_have_begun(const struct snapshot *snapshot);

/* Fills an empty outbox. `burns` may be NULL. Fails if the books cannot be read. */
enum status warnings_write(struct outbox *outbox, const struct burn_index *burns,
                           struct error *error);

#endif
