#include "cluster/policy.h"

#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"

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

struct reset_window {
    int64_t starts;
    int64_t ends;
};

static struct reset_window window_around(int64_t now, enum reset_period period)
{
    static const int months[] = {[RESET_MONTHLY] = 1, [RESET_QUARTERLY] = 3, [RESET_YEARLY] = 12};
    const time_t seconds = (time_t)now;
    struct tm today = {0};
    if (!localtime_r(&seconds, &today))
        return (struct reset_window){0};
    if (period == RESET_DAILY || period == RESET_WEEKLY) {
        const int64_t starts = date_midnight(now, period == RESET_WEEKLY ? -today.tm_wday : 0);
        return (struct reset_window){starts, date_midnight(starts, period == RESET_WEEKLY ? 7 : 1)};
    }
    const int64_t starts = date_month_start(now, -(today.tm_mon % months[period]));
    return (struct reset_window){starts, date_month_start(starts, months[period])};
}

bool policy_reset_window(const struct policy *policy, int64_t now, int64_t *starts, int64_t *ends)
{
    /* Every budget of a snapshot asks the same, and each mktime looks at the time zone's file. */
    static _Thread_local struct {
        int64_t now;
        enum reset_period period;
        struct short_text zone;
        struct reset_window window;
    } last = {.period = RESET_NONE};

    const enum reset_period period = policy->reset_period;
    if (!policy->is_known || period == RESET_NONE || period == RESET_NOW)
        return false;
    const char *zone = getenv("TZ");
    zone = zone ? zone : "the host's";
    if (last.now != now || last.period != period || !text_equal(last.zone.text, zone)) {
        last.now = now;
        last.period = period;
        last.zone = text_short("%s", zone);
        last.window = window_around(now, period);
    }
    if (last.window.starts == last.window.ends)
        return false;
    *starts = last.window.starts;
    *ends = last.window.ends;
    return true;
}
