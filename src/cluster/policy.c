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

    const enum reset_period period = policy->reset_period;
    if (period == RESET_NONE || period == RESET_NOW)
        return false;
    if (period == RESET_DAILY || period == RESET_WEEKLY) {
        *starts = date_midnight(now, period == RESET_WEEKLY ? -today.tm_wday : 0);
        *ends = date_midnight(*starts, period == RESET_WEEKLY ? 7 : 1);
        return true;
    }
    static const int months[] = {[RESET_MONTHLY] = 1, [RESET_QUARTERLY] = 3, [RESET_YEARLY] = 12};
    *starts = date_month_start(now, -(today.tm_mon % months[period]));
    *ends = date_month_start(*starts, months[period]);
    return true;
}
