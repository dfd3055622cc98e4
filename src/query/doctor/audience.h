/* Which findings are put in front of someone who is neither an administrator nor an operator. */
#ifndef BUDGETTOP_QUERY_DOCTOR_AUDIENCE_H
#define BUDGETTOP_QUERY_DOCTOR_AUDIENCE_H

#include "cluster/finding.h"
#include "cluster/snapshot.h"

/*
 * True of every finding for an administrator, an operator or an unknown role. For others, true if
 * it keeps budgettop from serving them, or is about the money of their own accounts or those above.
 * The snapshot should have the viewer's user rows.
 */
bool doctor_concerns_viewer(const struct snapshot *snapshot, const struct finding *finding);

#endif
