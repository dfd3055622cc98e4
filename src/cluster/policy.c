#include "cluster/policy.h"

#include <time.h>

#include "base/clock.h"

enum enforcement policy_enforcement(const struct policy *policy)
{
    if (!policy->is_known)
        return ENFORCEMENT_UNKNOWN;
    if (!policy->is_multifactor || !policy->enforces_limits)
        return ENFORCEMENT_NOT_COUNTED;
    return policy->is_safe ? ENFORCEMENT_HOLDS : ENFORCEMENT_KILLS;
}

const char *enforcement_text(enum enforcement enforcement)
{
    static const char *const texts[] = {
        [ENFORCEMENT_UNKNOWN] = "unknown",
        [ENFORCEMENT_NOT_COUNTED] = "nothing is counted",
        [ENFORCEMENT_KILLS] = "jobs are killed",
        [ENFORCEMENT_HOLDS] = "jobs are held",
    };
    return texts[enforcement];
}

bool policy_reset_window(const struct policy *policy, int64_t now, int64_t *starts, int64_t *ends)
{
    const time_t seconds = (time_t)now;
    struct tm today = {0};
    if (!policy->is_known || !localtime_r(&seconds, &today))
        return false;

    int days = 0;
    int months = 0;
    switch (policy->reset_period) {
    case RESET_NONE:
    case RESET_NOW:
        return false;
    case RESET_DAILY:
        days = 1;
        break;
    case RESET_WEEKLY:
        days = 7;
        break;
    case RESET_MONTHLY:
        months = 1;
        break;
    case RESET_QUARTERLY:
        months = 3;
        break;
    case RESET_YEARLY:
        months = 12;
        break;
    }
    if (months) {
        *starts = date_month_start(now, -(today.tm_mon % months));
        *ends = date_month_start(*starts, months);
    } else {
        *starts = date_midnight(now, days == 7 ? -today.tm_wday : 0);
        *ends = date_midnight(*starts, days);
    }
    return true;
}
