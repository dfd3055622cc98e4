/* Whose business a budget is. Each call adds addresses to `list`, with commas and each once. */
#ifndef BUDGETTOP_CHANGE_NOTIFY_RECIPIENTS_H
#define BUDGETTOP_CHANGE_NOTIFY_RECIPIENTS_H

#include "journal/addresses.h"
#include "money/priced_snapshot.h"

/* The grant's own, or else its holder's in the configuration. */
void recipients_of_grant(struct address_book *addresses, const struct priced_snapshot *priced,
                         const struct holder *holder, const struct grant *grant,
                         struct buffer *list);

/*
 * Those of the grants that ran in `period` or, with NULL, are live; and the configured ones if
 * there is no such grant, or there is other money too.
 */
void recipients_of_budget(struct address_book *addresses, const struct priced_snapshot *priced,
                          const struct holder *holder, const struct period *period,
                          struct buffer *list);

#endif
