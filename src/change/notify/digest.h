/* An admin's week in one mail: what ends, is nearly spent, holds jobs or lies idle. */
#ifndef BUDGETTOP_CHANGE_NOTIFY_DIGEST_H
#define BUDGETTOP_CHANGE_NOTIFY_DIGEST_H

#include "change/notify/outbox.h"
#include "money/burn.h"

/* Fills an empty outbox, for addresses with commas. The journal notes nothing of a digest. */
void digest_write(struct outbox *outbox, const struct burn_index *burns, const char *addresses);

#endif
