#include "query/why_text.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "money/prices.h"
#include "rules/enforcement/time_to_limit.h"

/* More limits than this seldom hold one job; the rest are in the JSON. */
#define MAX_SHORTFALLS_SHOWN 3

struct writer {
    const struct snapshot *snapshot;
    const struct diagnosis *diagnosis;
    struct arena *arena;
    bool shows_money;
    struct explanation result;
};

static void add_line(struct writer *writer, const char *label, const char *text)
{
    struct explanation *result = &writer->result;
    if (result->count < EXPLANATION_MAX_LINES)
        result->lines[result->count++] =
            (struct explanation_line){label, arena_text(writer->arena, text), false};
}

static void add_command(struct writer *writer, const char *label, const char *command)
{
    struct explanation *result = &writer->result;
    if (result->count < EXPLANATION_MAX_LINES)
        result->lines[result->count++] = (struct explanation_line){
            label, snapshot_aim_command(writer->snapshot, command, writer->arena), true};
}

/* Frees `text`. */
static void add_buffer(struct writer *writer, const char *label, struct buffer *text)
{
    add_line(writer, label, buffer_text(text));
    buffer_free(text);
}

static struct rate shown_rate(const struct writer *writer, struct rate rate)
{
    if (!writer->shows_money)
        rate.price = RATIO_NONE;
    return rate;
}

static struct short_text value_text(const struct writer *writer, struct rate rate,
                                    struct ratio minutes)
{
    rate = shown_rate(writer, rate);
    const struct ratio value = rate_value(&rate, minutes);
    return rate_has_price(&rate) ? prices_cost_text(rate.currency, value) : rate_text(&rate, value);
}

static struct short_text minutes_text(const struct writer *writer,
                                      const struct shortfall *shortfall, uint64_t minutes)
{
    return value_text(writer, shortfall->rate, ratio_whole(minutes));
}

/* Rounded up, so that what is missing never shows as nothing. */
static struct short_text rounded_up_text(const struct writer *writer,
                                         const struct shortfall *shortfall, uint64_t minutes)
{
    const struct rate rate = shown_rate(writer, shortfall->rate);
    return rate_text(&rate, ratio_round(rate_value(&rate, ratio_whole(minutes)),
                                        rate_decimals(&rate), ROUND_UP));
}

static struct short_text time_limit_text(uint64_t minutes)
{
    return duration_text((int64_t)(minutes < UINT32_MAX ? minutes : UINT32_MAX) * MINUTE_SECONDS);
}

/* "the budget of science", "the gres/gpu limit of chem", "the budget of QOS grant" */
static const char *limit_name(const struct writer *writer, const struct shortfall *shortfall)
{
    const struct holder *holder = shortfall->limit.holder;
    const struct job *candidate = &writer->diagnosis->candidate;
    const int32_t position = snapshot_position(writer->snapshot, holder);
    const char *relation = "";
    if (position == candidate->partition_qos && position != candidate->job_qos)
        relation = ", its partition's QOS";
    else if (!snapshot_job_counts_for(writer->snapshot, candidate, holder))
        relation = ", for another of its components";
    else if (holder->key.kind == HOLDER_ACCOUNT && !text_equal(holder->name, candidate->account))
        relation = arena_format(writer->arena, ", above %s", candidate->account);
    return arena_format(writer->arena, "the %s %s of %s%s", shortfall->rate.tres,
                        shortfall->is_own_tres ? "budget" : "limit", holder->name, relation);
}

static const char *running_headline(const struct writer *writer)
{
    const struct diagnosis *diagnosis = writer->diagnosis;
    const bool is_suspended = diagnosis->job->phase == PHASE_SUSPENDED;
    const char *state = is_suspended ? "suspended" : "running";
    if (!diagnosis->shortfall_count)
        return arena_format(writer->arena, "is %s", state);
    const struct shortfall *first = &diagnosis->shortfalls[0];
    const struct short_text when =
        first->seconds_left < MINUTE_SECONDS
            ? text_short("%s", is_suspended ? "once it resumes" : "at any moment")
            : text_short("in about %s", duration_brief_text(first->seconds_left).text);
    return arena_format(writer->arena, "is %s, and %s be killed %s by %s", state,
                        first->is_certain ? "will" : "may", when.text, limit_name(writer, first));
}

static const char *frozen_name(const struct diagnosis *diagnosis)
{
    const struct book *book = holder_book(diagnosis->frozen);
    return book && *book->stands_for ? book->stands_for : diagnosis->frozen->name;
}

static const char *headline(const struct writer *writer)
{
    const struct diagnosis *diagnosis = writer->diagnosis;
    switch (diagnosis->cause) {
    case CAUSE_NONE:
        return running_headline(writer);
    case CAUSE_BUDGET:
        return arena_format(writer->arena, "is held by %s",
                            limit_name(writer, &diagnosis->shortfalls[0]));
    case CAUSE_UNSEEN_BUDGET:
        return writer->snapshot->policy.private_usage
                   ? "is held by a budget that is hidden from you"
                   : "is held by a budget whose figures are unknown here";
    case CAUSE_CLEARED:
        return "was held by a budget, but the budgets now have room for it";
    case CAUSE_FROZEN:
        return arena_format(writer->arena, "is held because %s is frozen", frozen_name(diagnosis));
    case CAUSE_OTHER:
        break;
    }
    return arena_format(writer->arena, "waits for another reason, not the budget: %s",
                        *diagnosis->job->reason ? diagnosis->job->reason : "None");
}

/* Without UsageFactorSafe, what must fit the limit is not what the job is charged. */
static void add_request(const struct writer *writer, const struct shortfall *shortfall,
                        struct buffer *text)
{
    const struct job *job = &writer->diagnosis->candidate;
    const double factor = enforcement_usage_factor(writer->snapshot, job);
    const struct short_text amount = minutes_text(writer, shortfall, shortfall->asked_minutes);
    if (writer->diagnosis->component_count > 1)
        buffer_format(text, "; its components ask for %s", amount.text);
    else if (factor == enforcement_checked_factor(writer->snapshot, job))
        buffer_format(text, "; this job asks for %s", amount.text);
    else if (factor == 0)
        buffer_format(text,
                      "; this job is free, but Slurm starts it only if its full price, %s, "
                      "fits the limit",
                      amount.text);
    else
        buffer_format(text, "; Slurm checks this job as %s, without its UsageFactor", amount.text);
}

static void explain_figures(struct writer *writer, const struct shortfall *shortfall)
{
    const struct counter *counter = &shortfall->limit.counter;
    const uint64_t used = counter->used_seconds / 60;
    const uint64_t promised = counter->running_seconds / 60;
    struct buffer text = {0};
    if (shortfall->limit.holder->usage != KNOWLEDGE_KNOWN)
        buffer_format(&text, "has %s in all; its usage is %s",
                      minutes_text(writer, shortfall, counter->limit_minutes).text,
                      knowledge_word(shortfall->limit.holder->usage));
    else if (shortfall->is_spent)
        buffer_format(&text, "has spent %s of %s", minutes_text(writer, shortfall, used).text,
                      minutes_text(writer, shortfall, counter->limit_minutes).text);
    else
        buffer_format(&text, "has %s left",
                      minutes_text(writer, shortfall, counter->limit_minutes - used).text);
    if (writer->shows_money && rate_has_reserve(&shortfall->rate))
        buffer_add_text(&text, ", apart from its reserve");
    if (promised > counter->limit_minutes)
        buffer_add_text(&text, "; running jobs may use more than all of it");
    else if (promised)
        buffer_format(&text, "; running jobs may use %s",
                      minutes_text(writer, shortfall, promised).text);
    if (shortfall->asked_minutes && shortfall->asked_minutes != UNLIMITED)
        add_request(writer, shortfall, &text);
    add_buffer(writer, shortfall->limit.holder->name, &text);
}

static void explain_shortfall(struct writer *writer, const struct shortfall *shortfall)
{
    explain_figures(writer, shortfall);
    struct buffer text = {0};
    if (shortfall->missing_minutes == UNLIMITED)
        buffer_add_text(&text, shortfall->asked_minutes
                                   ? "no raise is enough for a job with no time limit"
                                   : "no raise is sure to be enough, as a job here is suspended or "
                                     "has no time limit");
    else
        buffer_format(&text, "%s (%s %s-minute%s)",
                      rounded_up_text(writer, shortfall, shortfall->missing_minutes).text,
                      text_grouped(shortfall->missing_minutes).text, shortfall->rate.tres,
                      text_plural(shortfall->missing_minutes));
    if (shortfall->raise_minutes - shortfall->missing_minutes > 1)
        buffer_format(&text, " to start, %s to finish",
                      rounded_up_text(writer, shortfall, shortfall->raise_minutes).text);
    add_buffer(writer, "Short by", &text);
}

static void explain_raise(struct writer *writer, const struct shortfall *shortfall, bool is_first)
{
    if (shortfall->raise_minutes == UNLIMITED)
        return;
    struct arena *arena = writer->arena;
    add_command(writer, is_first ? "To raise it" : "and",
                arena_format(
                    arena, "budgettop raise %s %s%s%s",
                    text_shell_word(arena, shortfall->limit.holder->name),
                    shortfall_amount_text(shortfall).text, shortfall->is_own_tres ? "" : " --tres ",
                    shortfall->is_own_tres ? "" : text_shell_word(arena, shortfall->rate.tres)));
}

static void explain_longest_time(struct writer *writer)
{
    const struct diagnosis *diagnosis = writer->diagnosis;
    const uint64_t minutes = diagnosis->max_time_minutes;
    if (minutes == UNLIMITED || diagnosis->cause == CAUSE_UNSEEN_BUDGET ||
        diagnosis->cause == CAUSE_FROZEN)
        return;
    const char *fits = diagnosis->sees_all ? "fits now" : "fits the limits that you can see";
    add_line(writer, "Longest time",
             minutes ? arena_format(writer->arena, "--time=%" PRIu64 " (%s) %s", minutes,
                                    time_limit_text(minutes).text, fits)
                     : "no --time is short enough to start now");
}

/* What the job's owner can do without a raise. */
static void explain_job_changes(struct writer *writer)
{
    const struct diagnosis *diagnosis = writer->diagnosis;
    struct arena *arena = writer->arena;
    const char *update = arena_format(arena, "scontrol update JobId=%s",
                                      text_shell_word(arena, diagnosis->job->label));
    const uint64_t minutes = diagnosis->max_time_minutes;
    if (diagnosis->cause == CAUSE_BUDGET && minutes > 0 && minutes != UNLIMITED)
        add_command(writer, "To shorten it",
                    arena_format(arena, "%s TimeLimit=%" PRIu64, update, minutes));
    if (diagnosis->free_qos)
        add_command(
            writer, "To run it free",
            arena_format(arena, "%s QOS=%s", update, text_shell_word(arena, diagnosis->free_qos)));
}

static void explain_cost(struct writer *writer)
{
    const struct job *candidate = &writer->diagnosis->candidate;
    const struct job_cost *cost = &writer->diagnosis->cost;
    struct buffer text = {0};
    if (ratio_is_valid(cost->so_far))
        buffer_format(&text, "%s so far, ", value_text(writer, cost->rate, cost->so_far).text);
    buffer_format(&text, "%s an hour", value_text(writer, cost->rate, cost->per_hour).text);
    if (candidate->time_limit_minutes == UNLIMITED)
        buffer_add_text(&text, ", with no time limit");
    else
        buffer_format(&text, ", %s at most in %s",
                      value_text(writer, cost->rate, cost->at_most).text,
                      time_limit_text(candidate->time_limit_minutes).text);
    if (candidate->phase == PHASE_SUSPENDED)
        buffer_add_text(&text,
                        "; Slurm charges for time suspended, so that grows until it resumes");
    if (cost->is_at_least)
        buffer_add_text(&text, "; more than that, as it was larger before it was resized");
    const uint64_t over_minutes = time_to_limit_over_time_minutes(writer->snapshot, candidate);
    if (over_minutes && candidate->time_limit_minutes != UNLIMITED)
        buffer_format(&text, "; OverTimeLimit lets it run on, and be charged, for %s",
                      over_minutes == UNLIMITED ? "ever" : time_limit_text(over_minutes).text);
    if (strchr(candidate->label, '['))
        buffer_add_text(&text, ", for each task");
    add_buffer(writer, "Cost", &text);

    buffer_format(&text, "%s=%" PRIu64 " in %s, %s%s", cost->rate.tres,
                  tres_list_count(candidate->tres, cost->rate.tres), candidate->partition,
                  rate_has_price(&cost->rate) ? "at " : "with ", rate_price_text(&cost->rate).text);
    const double factor = enforcement_usage_factor(writer->snapshot, candidate);
    if (factor != 1)
        buffer_format(&text, ", UsageFactor %g", factor);
    add_buffer(writer, "Billed as", &text);
}

/* For a job that no budget holds or kills: the one of its budgets with the least room. */
static void explain_headroom(struct writer *writer, const struct priced_snapshot *priced)
{
    const struct job *candidate = &writer->diagnosis->candidate;
    struct job_limit tightest = {0};
    for (struct limit_walk walk = limit_walk_of(writer->snapshot, candidate);
         limit_walk_next(&walk);) {
        const struct job_limit *limit = &walk.limit;
        if (limit->job_count && limit->holder->usage == KNOWLEDGE_KNOWN &&
            (!tightest.holder || job_limit_room_minutes(limit) < job_limit_room_minutes(&tightest)))
            tightest = *limit;
    }
    if (!tightest.holder)
        return;
    const struct balance balance = balance_of(priced, tightest.holder, tightest.counter.tres);
    const wide_int left = (wide_int)balance.limit_minutes - balance.used_minutes;
    add_line(writer, "Draws on",
             arena_format(writer->arena, "%s, which has %s of %s left", tightest.holder->name,
                          value_text(writer, balance.rate, ratio_whole(left > 0 ? left : 0)).text,
                          balance.rate.tres));
}

static void explain_freeze(struct writer *writer)
{
    const struct diagnosis *diagnosis = writer->diagnosis;
    const struct book *book = holder_book(diagnosis->frozen);
    struct arena *arena = writer->arena;
    if (!book || !book->freeze.since) {
        add_line(
            writer, "Frozen",
            arena_format(arena, "%s has GrpJobs=0, so no new job starts", diagnosis->frozen->name));
        return;
    }
    const struct freeze *freeze = &book->freeze;
    const char *actor = freeze->is_by_sync ? "sync, as its grants have ended" : freeze->actor;
    add_line(writer, "Frozen",
             arena_format(arena, "since %s%s%s", date_time_text(freeze->since).text,
                          *actor ? ", by " : "", actor));
    if (!freeze->is_by_sync)
        add_command(writer, "To lift it",
                    arena_format(arena, "budgettop unfreeze %s",
                                 text_shell_word(arena, frozen_name(diagnosis))));
}

static void explain_cause(struct writer *writer)
{
    const struct diagnosis *diagnosis = writer->diagnosis;
    const struct snapshot *snapshot = writer->snapshot;
    if (diagnosis->cause == CAUSE_FROZEN)
        explain_freeze(writer);
    if (diagnosis->cause == CAUSE_UNSEEN_BUDGET && snapshot->policy.private_usage)
        add_line(writer, "Hidden",
                 "PrivateData=usage shows an account only to its coordinators. An administrator "
                 "can run this command, or make you one.");
    else if (diagnosis->cause == CAUSE_UNSEEN_BUDGET && *snapshot->cluster.unknown_reason)
        add_line(writer, "Unknown", snapshot->cluster.unknown_reason);
    else if (diagnosis->cause == CAUSE_CLEARED)
        add_line(writer, "Next",
                 "Slurm should notice at its next pass. If not, the job is given more than it "
                 "asks for, as with --exclusive, --mincpus, --cpus-per-gpu or a range in -N; or it "
                 "was submitted with no --time.");
    else if ((diagnosis->cause == CAUSE_OTHER || diagnosis->cause == CAUSE_FROZEN) &&
             diagnosis->shortfall_count && !diagnosis->would_be_killed)
        add_line(writer, "After that",
                 arena_format(writer->arena, "%s would hold it",
                              limit_name(writer, &diagnosis->shortfalls[0])));
}

/* For a pending job that no budget holds. */
static void explain_start(struct writer *writer)
{
    const struct diagnosis *diagnosis = writer->diagnosis;
    const uint64_t fitting = diagnosis->fitting_tasks;
    if (diagnosis->would_be_killed) {
        const struct shortfall *first = &diagnosis->shortfalls[0];
        const struct short_text when =
            first->seconds_left < MINUTE_SECONDS
                ? text_short("at once")
                : text_short("after about %s", duration_brief_text(first->seconds_left).text);
        add_line(writer, "Once started",
                 arena_format(writer->arena, "it %s be killed part-way, %s, by %s",
                              first->is_certain ? "would" : "may", when.text,
                              limit_name(writer, first)));
    }
    if (diagnosis->needs_time_min)
        add_line(writer, "Loophole",
                 "only its --time-min fits the budget. Slurm starts it on that, and from release "
                 "25.05.3 gives it all of its --time, which runs over.");
    if (fitting > 0 && fitting < job_tasks(diagnosis->job).count)
        add_line(writer, "Tasks",
                 arena_format(writer->arena, "the budgets have room for %s of them now",
                              text_grouped(fitting).text));
}

struct explanation explanation_of(const struct priced_snapshot *priced, struct diagnosis *diagnosis,
                                  bool shows_money)
{
    struct writer writer = {priced->snapshot, diagnosis, &diagnosis->arena, shows_money, {0}};
    writer.result.headline = headline(&writer);
    const size_t shown = diagnosis->shortfall_count < MAX_SHORTFALLS_SHOWN
                             ? diagnosis->shortfall_count
                             : MAX_SHORTFALLS_SHOWN;
    explain_cause(&writer);
    explain_start(&writer);
    /* After several limits, this line would scroll off the pane, so it goes first. */
    if (shown > 1)
        explain_longest_time(&writer);
    for (size_t i = 0; i < shown; i++)
        explain_shortfall(&writer, &diagnosis->shortfalls[i]);
    if (shown == 1)
        explain_longest_time(&writer);
    explain_cost(&writer);
    if (!shown && diagnosis->cause != CAUSE_UNSEEN_BUDGET)
        explain_headroom(&writer, priced);
    if (diagnosis->cause != CAUSE_NONE && diagnosis->cause != CAUSE_OTHER)
        add_line(&writer, "Slurm says", diagnosis->job->reason);
    explain_job_changes(&writer);
    for (size_t i = 0; i < shown; i++)
        explain_raise(&writer, &diagnosis->shortfalls[i], i == 0);
    return writer.result;
}
