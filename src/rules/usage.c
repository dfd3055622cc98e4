#include "rules/usage.h"

#include <math.h>

#include "base/text.h"

#define DEFAULT_CALC_PERIOD_SECONDS 300

struct charged_holders usage_charged_holders(const struct job *job)
{
    struct charged_holders charged = {0};
    if (job->holder != NO_INDEX)
        charged.positions[charged.count++] = job->holder;
    if (job->job_qos != NO_INDEX)
        charged.positions[charged.count++] = job->job_qos;
    if (job->partition_qos != NO_INDEX && job->partition_qos != job->job_qos)
        charged.positions[charged.count++] = job->partition_qos;
    return charged;
}

double usage_factor_of_qos(const struct holder *qos)
{
    return qos && isfinite(qos->usage_factor) && qos->usage_factor >= 0 ? qos->usage_factor : 1;
}

int64_t usage_calc_period_seconds(const struct snapshot *snapshot)
{
    const struct policy *policy = &snapshot->policy;
    const bool is_known = policy->is_known && policy->calc_period_seconds > 0;
    return is_known ? policy->calc_period_seconds : DEFAULT_CALC_PERIOD_SECONDS;
}

int64_t usage_half_life_seconds(const struct policy *policy, const struct holder *holder,
                                const char *tres)
{
    if (holder->no_decay)
        return 0;
    const struct tres_list own = holder->settings.half_life_seconds;
    for (size_t i = 0; i < own.count; i++)
        if (text_equal(own.items[i].tres, tres) && own.items[i].count <= INT64_MAX)
            return (int64_t)own.items[i].count;
    return policy->decay_half_life_seconds;
}

double usage_decay_per_second(int64_t half_life_seconds)
{
    static const double slurm_ln_2 = 0.693;
    return half_life_seconds > 0 ? slurm_ln_2 / (double)half_life_seconds : 0;
}

double usage_after(struct usage_curve curve, double time)
{
    const double decay = curve.decay;
    const double effective_time = decay > 0 ? -expm1(-decay * time) / decay : time;
    return curve.used + ((curve.burn - (decay * curve.used)) * effective_time);
}

double usage_time_to_reach(struct usage_curve curve, double limit)
{
    const double room = limit - curve.used;
    const double gain_at_limit = curve.burn - (curve.decay * limit);
    if (!(gain_at_limit > 0))
        return INFINITY;
    return curve.decay > 0 ? log1p(curve.decay * room / gain_at_limit) / curve.decay
                           : room / gain_at_limit;
}
