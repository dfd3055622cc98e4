/* The copy of an entry that goes to syslog, without readings or addresses. */
#ifndef BUDGETTOP_JOURNAL_SYSLOG_COPY_H
#define BUDGETTOP_JOURNAL_SYSLOG_COPY_H

#include "journal/entry.h"

void syslog_copy_intent(const struct journal_entry *entry);
void syslog_copy_outcome(const struct journal_entry *entry);

#endif
