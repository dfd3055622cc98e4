/* How Slurm counts usage: whom a job is charged to, how often, and how the counters decay. */
#ifndef BUDGETTOP_RULES_USAGE_H
#define BUDGETTOP_RULES_USAGE_H

#include <stdint.h>

#include "cluster/snapshot.h"

/* Slurm multiplies by this in place of a missing time limit. */
#define INFINITE_TIME_MINUTES UINT32_MAX

/* Positions of a job's association, its QOS and its partition's QOS, each once. */
struct charged_holders {
    int32_t positions[3];
    size_t count;
};

/* The association's ancestors are charged too, and are not listed. */
struct charged_holders usage_charged_holders(const struct job *job);
/* The QOS's UsageFactor; 1 for NULL, or a factor that makes no sense. */
double usage_factor_of_qos(const struct holder *qos);
/* PriorityCalcPeriod, or Slurm's default where that is not known. */
int64_t usage_calc_period_seconds(const struct snapshot *snapshot);
/* 0 if the holder's usage of that TRES does not decay. */
int64_t usage_half_life_seconds(const struct policy *policy, const struct holder *holder,
                                const char *tres);
/* The share of a counter that Slurm takes away each second. */
double usage_decay_per_second(int64_t half_life_seconds);

/* A counter that gains `burn` and loses the share `decay` in each unit of time. */
struct usage_curve {
    double used;
    double burn;
    double decay;
};

double usage_after(struct usage_curve curve, double time);
/* For a limit above the usage. INFINITY if it is never reached. */
double usage_time_to_reach(struct usage_curve curve, double limit);

#endif
