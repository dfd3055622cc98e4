/* Each holder's last change, from the journal, fetched in the background. */
#ifndef BUDGETTOP_QUERY_LAST_CHANGE_H
#define BUDGETTOP_QUERY_LAST_CHANGE_H

#include <cjson/cJSON.h>

#include "ui/frame/console.h"

/* Zeroed, it knows of none. */
struct last_changes {
    uint64_t serial;
    cJSON *list;
};

void last_changes_update(struct last_changes *changes, struct console *console);
void last_changes_free(struct last_changes *changes);
/* "24 Dec, +$500.00"; "see the log" if the limit has changed since; "" if there is none. */
struct short_text last_change_text(const struct last_changes *changes, const struct holder *holder,
                                   int64_t now);

#endif
