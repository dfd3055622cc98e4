#include "query/doctor/audience.h"

#include "base/text.h"
#include "money/priced_snapshot.h"
#include "rules/visibility.h"

/* Any other code is about slurm.conf, the site's configuration or the upkeep of the journal. */
static const char codes_of_access[] = "source,database,journal";
static const char codes_of_a_budget[] =
    "children-over-parent,counter-lost,books-stopped,sync-due,grant-without-limit,"
    "nodecay-qos-deleted,nodecay-pending-job,nodecay-other-account";

static bool is_viewers_budget(const struct snapshot *snapshot, const struct holder *holder)
{
    for (const struct holder *row = holder; row < snapshot->holders + holder->subtree_end; row++) {
        if (text_equal_caseless(row->key.user, snapshot->viewer.user) ||
            snapshot_viewer_coordinates(snapshot, row))
            return true;
    }
    return false;
}

bool doctor_concerns_viewer(const struct snapshot *snapshot, const struct finding *finding)
{
    if (!visibility_may_be_limited(snapshot) || text_list_has(codes_of_access, finding->code))
        return true;
    const struct holder *holder = snapshot_find_holder(snapshot, finding->subject);
    return holder && text_list_has(codes_of_a_budget, finding->code) &&
           is_viewers_budget(snapshot, budget_owner_of(snapshot, holder));
}
