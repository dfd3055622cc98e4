#include "query/why_text.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "money/prices.h"
#include "rules/enforcement/time_to_limit.h"

/* More limits than this seldom hold one job; the rest are in the JSON. */
#define MAX_SHORTFALLS_TOLD 3

struct telling {
    const struct snapshot *snapshot;
    const struct diagnosis *diagnosis;
    struct arena *arena;
    bool shows_money;
    struct explanation result;
};

static void add_line(struct telling *telling, const char *label, const char *text, bool is_command)
{
    struct explanation *result = &telling->result;
    if (result->count < EXPLANATION_MAX_LINES)
        result->lines[result->count++] =
            (struct explanation_line){label, arena_text(telling->arena, text), is_command};
}

static void add_built(struct telling *telling, const char *label, struct buffer *text,
                      bool is_command)
{
    add_line(telling, label, buffer_text(text), is_command);
    buffer_free(text);
}

static struct rate shown_rate(const struct telling *telling, struct rate rate)
{
    if (!telling->shows_money)
        rate.price = RATIO_NONE;
    return rate;
}

static struct short_text value_text(const struct telling *telling, struct rate rate,
                                    struct ratio minutes)
{
    rate = shown_rate(telling, rate);
    const struct ratio value = rate_value(&rate, minutes);
    return rate_has_price(&rate) ? prices_cost_text(rate.currency, value) : rate_text(&rate, value);
}

static struct short_text whole_text(const struct telling *telling,
                                    const struct shortfall *shortfall, uint64_t minutes)
{
    return value_text(telling, shortfall->rate, ratio_whole(minutes));
}

/* Rounded up, so that what is missing never shows as nothing. */
static struct short_text need_text(const struct telling *telling, const struct shortfall *shortfall,
                                   uint64_t minutes)
{
    const struct rate rate = shown_rate(telling, shortfall->rate);
    return rate_text(&rate, ratio_round(rate_value(&rate, ratio_whole(minutes)),
                                        rate_decimals(&rate), ROUND_UP));
}

static struct short_text time_limit_text(uint64_t minutes)
{
    return duration_text((int64_t)(minutes < UINT32_MAX ? minutes : UINT32_MAX) * MINUTE_SECONDS);
}

/* "the budget of science", "the gres/gpu limit of chem", "the budget of QOS grant" */
static const char *limit_name(const struct telling *telling, const struct shortfall *shortfall)
{
    const struct holder *holder = shortfall->limit.holder;
    const struct job *candidate = &telling->diagnosis->candidate;
    const int32_t position = snapshot_position(telling->snapshot, holder);
    const char *relation = "";
    if (position == candidate->partition_qos && position != candidate->job_qos)
        relation = ", its partition's QOS";
    else if (!snapshot_job_counts_for(telling->snapshot, candidate, holder))
        relation = ", for another of its components";
    else if (holder->key.kind == HOLDER_ACCOUNT && !text_equal(holder->name, candidate->account))
        relation = arena_format(telling->arena, ", above %s", candidate->account);
    return arena_format(telling->arena, "the %s %s of %s%s", shortfall->rate.tres,
                        shortfall->is_own_tres ? "budget" : "limit", holder->name, relation);
}

static const char *running_headline(const struct telling *telling)
{
    const struct diagnosis *diagnosis = telling->diagnosis;
    const bool is_suspended = diagnosis->job->phase == PHASE_SUSPENDED;
    const char *state = is_suspended ? "suspended" : "running";
    if (!diagnosis->shortfall_count)
        return arena_format(telling->arena, "is %s", state);
    const struct shortfall *first = &diagnosis->shortfalls[0];
    const struct short_text when =
        first->seconds_left < MINUTE_SECONDS
            ? text_short("%s", is_suspended ? "once it resumes" : "at any moment")
            : text_short("in about %s", duration_brief_text(first->seconds_left).text);
    return arena_format(telling->arena, "is %s, and %s be killed %s by %s", state,
                        first->is_sure ? "will" : "may", when.text, limit_name(telling, first));
}

static const char *headline(const struct telling *telling)
{
    const struct diagnosis *diagnosis = telling->diagnosis;
    switch (diagnosis->cause) {
    case CAUSE_NONE:
        return running_headline(telling);
    case CAUSE_BUDGET:
        return arena_format(telling->arena, "is held by %s",
                            limit_name(telling, &diagnosis->shortfalls[0]));
    case CAUSE_UNSEEN_BUDGET:
        return telling->snapshot->policy.private_usage
                   ? "is held by a budget that is hidden from you"
                   : "is held by a budget whose figures are unknown here";
    case CAUSE_CLEARED:
        return "was held by a budget, but the budgets now have room for it";
    case CAUSE_OTHER:
        break;
    }
    return arena_format(telling->arena, "waits for another reason, not the budget: %s",
                        *diagnosis->job->reason ? diagnosis->job->reason : "None");
}

/* Without UsageFactorSafe, what must fit the limit is not what the job is charged. */
static void add_request(const struct telling *telling, const struct shortfall *shortfall,
                        struct buffer *text)
{
    const struct job *job = &telling->diagnosis->candidate;
    const double factor = enforcement_usage_factor(telling->snapshot, job);
    const struct short_text amount = whole_text(telling, shortfall, shortfall->asked_minutes);
    if (telling->diagnosis->component_count > 1)
        buffer_format(text, "; its components ask for %s", amount.text);
    else if (factor == enforcement_checked_factor(telling->snapshot, job))
        buffer_format(text, "; this job asks for %s", amount.text);
    else if (factor == 0)
        buffer_format(text,
                      "; this job is free, but Slurm starts it only if its full price, %s, "
                      "fits the limit",
                      amount.text);
    else
        buffer_format(text, "; Slurm checks this job as %s, without its UsageFactor", amount.text);
}

static void tell_figures(struct telling *telling, const struct shortfall *shortfall)
{
    const struct counter *counter = &shortfall->limit.counter;
    const uint64_t used = counter->used_seconds / 60;
    const uint64_t promised = counter->running_seconds / 60;
    struct buffer text = {0};
    if (shortfall->limit.holder->usage != KNOWLEDGE_KNOWN)
        buffer_format(&text, "has %s in all; its usage is %s",
                      whole_text(telling, shortfall, counter->limit_minutes).text,
                      knowledge_word(shortfall->limit.holder->usage));
    else if (shortfall->is_spent)
        buffer_format(&text, "has spent %s of %s", whole_text(telling, shortfall, used).text,
                      whole_text(telling, shortfall, counter->limit_minutes).text);
    else
        buffer_format(&text, "has %s left",
                      whole_text(telling, shortfall, counter->limit_minutes - used).text);
    if (telling->shows_money && rate_has_reserve(&shortfall->rate))
        buffer_add_text(&text, ", apart from its reserve");
    if (promised > counter->limit_minutes)
        buffer_add_text(&text, "; running jobs may use more than all of it");
    else if (promised)
        buffer_format(&text, "; running jobs may use %s",
                      whole_text(telling, shortfall, promised).text);
    if (shortfall->asked_minutes && shortfall->asked_minutes != UNLIMITED)
        add_request(telling, shortfall, &text);
    add_built(telling, shortfall->limit.holder->name, &text, false);
}

static void tell_shortfall(struct telling *telling, const struct shortfall *shortfall)
{
    tell_figures(telling, shortfall);
    struct buffer text = {0};
    if (shortfall->missing_minutes == UNLIMITED)
        buffer_add_text(&text, shortfall->asked_minutes
                                   ? "no raise is enough for a job with no time limit"
                                   : "no raise is sure to be enough, as a job here is suspended or "
                                     "has no time limit");
    else
        buffer_format(&text, "%s (%s %s-minute%s)",
                      need_text(telling, shortfall, shortfall->missing_minutes).text,
                      text_grouped(shortfall->missing_minutes).text, shortfall->rate.tres,
                      text_plural(shortfall->missing_minutes));
    if (shortfall->raise_minutes - shortfall->missing_minutes > 1)
        buffer_format(&text, " to start, %s to finish",
                      need_text(telling, shortfall, shortfall->raise_minutes).text);
    add_built(telling, "Short by", &text, false);
}

static void tell_raise(struct telling *telling, const struct shortfall *shortfall, bool is_first)
{
    if (shortfall->raise_minutes == UNLIMITED)
        return;
    struct buffer text = {0};
    buffer_add_text(&text, "budgettop raise ");
    text_add_shell_word(&text, shortfall->limit.holder->name);
    buffer_format(&text, " %s", shortfall_amount_text(shortfall).text);
    if (!shortfall->is_own_tres) {
        buffer_add_text(&text, " --tres ");
        text_add_shell_word(&text, shortfall->rate.tres);
    }
    add_built(telling, is_first ? "To raise it" : "and", &text, true);
}

static void tell_longest_time(struct telling *telling)
{
    const struct diagnosis *diagnosis = telling->diagnosis;
    const uint64_t minutes = diagnosis->max_time_minutes;
    if (minutes == UNLIMITED || diagnosis->cause == CAUSE_UNSEEN_BUDGET)
        return;
    struct buffer text = {0};
    if (minutes)
        buffer_format(&text, "--time=%" PRIu64 " (%s) %s", minutes, time_limit_text(minutes).text,
                      diagnosis->sees_all ? "fits now" : "fits the limits that you can see");
    else
        buffer_add_text(&text, "no --time is short enough to start now");
    add_built(telling, "Longest time", &text, false);
}

static void tell_shortening(struct telling *telling)
{
    const struct diagnosis *diagnosis = telling->diagnosis;
    if (diagnosis->cause != CAUSE_BUDGET || !diagnosis->max_time_minutes ||
        diagnosis->max_time_minutes == UNLIMITED)
        return;
    struct buffer text = {0};
    buffer_add_text(&text, "scontrol update JobId=");
    text_add_shell_word(&text, diagnosis->job->label);
    buffer_format(&text, " TimeLimit=%" PRIu64, diagnosis->max_time_minutes);
    add_built(telling, "To shorten it", &text, true);
}

static void tell_free_qos(struct telling *telling)
{
    const struct diagnosis *diagnosis = telling->diagnosis;
    if (!diagnosis->free_qos)
        return;
    struct buffer text = {0};
    buffer_add_text(&text, "scontrol update JobId=");
    text_add_shell_word(&text, diagnosis->job->label);
    buffer_add_text(&text, " QOS=");
    text_add_shell_word(&text, diagnosis->free_qos);
    add_built(telling, "To run it free", &text, true);
}

static void tell_cost(struct telling *telling)
{
    const struct job *candidate = &telling->diagnosis->candidate;
    const struct job_cost *cost = &telling->diagnosis->cost;
    struct buffer text = {0};
    if (ratio_is_valid(cost->so_far))
        buffer_format(&text, "%s so far, ", value_text(telling, cost->rate, cost->so_far).text);
    buffer_format(&text, "%s an hour", value_text(telling, cost->rate, cost->per_hour).text);
    if (candidate->time_limit_minutes == UNLIMITED)
        buffer_add_text(&text, ", with no time limit");
    else
        buffer_format(&text, ", %s at most in %s",
                      value_text(telling, cost->rate, cost->at_most).text,
                      time_limit_text(candidate->time_limit_minutes).text);
    if (candidate->phase == PHASE_SUSPENDED)
        buffer_add_text(&text,
                        "; Slurm charges for time suspended, so that grows until it resumes");
    if (cost->is_at_least)
        buffer_add_text(&text, "; more than that, as it was larger before it was resized");
    const uint64_t over_minutes = time_to_limit_over_time_minutes(telling->snapshot, candidate);
    if (over_minutes && candidate->time_limit_minutes != UNLIMITED)
        buffer_format(&text, "; OverTimeLimit lets it run on, and be charged, for %s",
                      over_minutes == UNLIMITED ? "ever" : time_limit_text(over_minutes).text);
    if (strchr(candidate->label, '['))
        buffer_add_text(&text, ", for each task");
    add_built(telling, "Cost", &text, false);

    buffer_format(&text, "%s=%" PRIu64 " in %s, %s%s", cost->rate.tres,
                  tres_list_count(candidate->tres, cost->rate.tres), candidate->partition,
                  rate_has_price(&cost->rate) ? "at " : "with ", rate_price_text(&cost->rate).text);
    const double factor = enforcement_usage_factor(telling->snapshot, candidate);
    if (factor != 1)
        buffer_format(&text, ", UsageFactor %g", factor);
    add_built(telling, "Billed as", &text, false);
}

static bool keep_tightest(void *context, const struct job_limit *limit)
{
    struct job_limit *tightest = context;
    if (limit->job_count && limit->holder->usage == KNOWLEDGE_KNOWN &&
        (!tightest->holder || job_limit_room_minutes(limit) < job_limit_room_minutes(tightest)))
        *tightest = *limit;
    return true;
}

/* With nothing in its way: the budget nearest its end among those that the job draws on. */
static void tell_headroom(struct telling *telling, const struct priced_snapshot *priced)
{
    const struct job *candidate = &telling->diagnosis->candidate;
    struct job_limit tightest = {0};
    enforcement_each_limit(telling->snapshot, candidate, keep_tightest, &tightest);
    if (!tightest.holder)
        return;
    const struct balance balance = balance_of(priced, tightest.holder, tightest.counter.tres);
    const wide_int left = (wide_int)balance.limit_minutes - balance.used_minutes;
    add_line(telling, "Draws on",
             arena_format(telling->arena, "%s, which has %s of %s left", tightest.holder->name,
                          value_text(telling, balance.rate, ratio_whole(left > 0 ? left : 0)).text,
                          balance.rate.tres),
             false);
}

static void tell_cause(struct telling *telling)
{
    const struct diagnosis *diagnosis = telling->diagnosis;
    const struct snapshot *snapshot = telling->snapshot;
    if (diagnosis->cause == CAUSE_UNSEEN_BUDGET && snapshot->policy.private_usage)
        add_line(telling, "Hidden",
                 "PrivateData=usage shows an account only to its coordinators. An administrator "
                 "can run this command, or make you one.",
                 false);
    else if (diagnosis->cause == CAUSE_UNSEEN_BUDGET && *snapshot->cluster.unknown_reason)
        add_line(telling, "Unknown", snapshot->cluster.unknown_reason, false);
    else if (diagnosis->cause == CAUSE_CLEARED)
        add_line(telling, "Next",
                 "Slurm should notice at its next pass. If not, the job is given more than it "
                 "asks for, as with --exclusive, --mincpus, --cpus-per-gpu or a range in -N.",
                 false);
    else if (diagnosis->cause == CAUSE_OTHER && diagnosis->shortfall_count &&
             !diagnosis->would_be_killed)
        add_line(telling, "After that",
                 arena_format(telling->arena, "%s would hold it",
                              limit_name(telling, &diagnosis->shortfalls[0])),
                 false);
}

/* For a pending job that no budget holds. */
static void tell_start(struct telling *telling)
{
    const struct diagnosis *diagnosis = telling->diagnosis;
    const uint64_t fitting = diagnosis->fitting_tasks;
    if (diagnosis->would_be_killed) {
        const struct shortfall *first = &diagnosis->shortfalls[0];
        const struct short_text when =
            first->seconds_left < MINUTE_SECONDS
                ? text_short("at once")
                : text_short("after about %s", duration_brief_text(first->seconds_left).text);
        add_line(telling, "Once started",
                 arena_format(telling->arena, "it %s be killed part-way, %s, by %s",
                              first->is_sure ? "would" : "may", when.text,
                              limit_name(telling, first)),
                 false);
    }
    if (diagnosis->needs_time_min)
        add_line(telling, "Loophole",
                 "only its --time-min fits the budget. Slurm starts it on that, and from release "
                 "25.05.3 gives it all of its --time, which runs over.",
                 false);
    if (fitting > 0 && fitting < job_tasks(diagnosis->job).count)
        add_line(telling, "Tasks",
                 arena_format(telling->arena, "the budgets have room for %s of them now",
                              text_grouped(fitting).text),
                 false);
}

struct explanation explanation_of(const struct priced_snapshot *priced, struct diagnosis *diagnosis,
                                  bool shows_money)
{
    struct telling telling = {priced->snapshot, diagnosis, &diagnosis->arena, shows_money, {0}};
    telling.result.headline = headline(&telling);
    const size_t told = diagnosis->shortfall_count < MAX_SHORTFALLS_TOLD
                            ? diagnosis->shortfall_count
                            : MAX_SHORTFALLS_TOLD;
    tell_cause(&telling);
    tell_start(&telling);
    /* Below several limits, the one thing that the job's owner can do would be off a pane. */
    if (told > 1)
        tell_longest_time(&telling);
    for (size_t i = 0; i < told; i++)
        tell_shortfall(&telling, &diagnosis->shortfalls[i]);
    if (told == 1)
        tell_longest_time(&telling);
    tell_cost(&telling);
    if (!told && diagnosis->cause != CAUSE_UNSEEN_BUDGET)
        tell_headroom(&telling, priced);
    if (diagnosis->cause != CAUSE_NONE && diagnosis->cause != CAUSE_OTHER)
        add_line(&telling, "Slurm says", diagnosis->job->reason, false);
    tell_shortening(&telling);
    tell_free_qos(&telling);
    for (size_t i = 0; i < told; i++)
        tell_raise(&telling, &diagnosis->shortfalls[i], i == 0);
    return telling.result;
}
