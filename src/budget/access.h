/* Whom a partition admits. */
#ifndef BUDGETTOP_BUDGET_ACCESS_H
#define BUDGETTOP_BUDGET_ACCESS_H

#include <stdbool.h>

#include "cluster/snapshot.h"

/* By AllowAccounts or DenyAccounts. True also if that depends on ancestors which are not known. */
bool access_admits_account(const struct snapshot *snapshot, const struct partition *partition,
                           const char *account);
/* By AllowQos or DenyQos. */
bool access_admits_qos(const struct partition *partition, const char *qos);

#endif
