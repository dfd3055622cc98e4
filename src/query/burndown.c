#include "query/burndown.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/counts.h"
#include "base/zone.h"
#include "money/budget_row.h"
#include "query/log_news.h"

/* The database reads a record for each association below the holder, day and TRES. */
#define ACCOUNT_DAYS_LIMIT 70000
#define MIN_DAYS 7
#define MAX_SPENDERS 500

struct usage_totals {
    const struct burndown_question *question;
    int64_t now;
    struct daily_use use;
    struct spender *spenders;
    size_t spender_count;
    struct name_index spenders_by_name;
    struct arena *arena;
};

static const struct field spender_fields[] = {FIELD(spender, holder), FIELD(spender, seconds)};
static const struct schema spender_schema = SCHEMA_OF(spender, spender_fields);

static const struct field fields[] = {
    FIELD(burndown_answer, tres),
    FIELD_AS("starts", burndown_answer, use.starts),
    FIELD_NESTED(FIELD_LIST, "days", burndown_answer, use.seconds, &schema_count),
    FIELD_NESTED(FIELD_LIST, "spenders", burndown_answer, spenders, &spender_schema),
};
static const struct schema schema = SCHEMA_OF(burndown_answer, fields);

int burndown_day_limit(const struct snapshot *snapshot, const struct holder *holder)
{
    const bool is_subtree = holder && holder->key.kind != HOLDER_QOS;
    const int32_t end = is_subtree ? holder->subtree_end : (int32_t)snapshot->holder_count;
    int accounts = 1;
    for (int32_t at = is_subtree ? snapshot_position(snapshot, holder) : 0; at < end; at++)
        accounts += snapshot->holders[at].key.kind == HOLDER_ACCOUNT;
    const int days = ACCOUNT_DAYS_LIMIT / accounts;
    if (days > BURNDOWN_MAX_DAYS)
        return BURNDOWN_MAX_DAYS;
    return days < MIN_DAYS ? MIN_DAYS : days;
}

/* Rounded, because a day may have 23 or 25 hours. */
static int64_t day_number(int64_t first_midnight, int64_t moment)
{
    return llround((double)(date_midnight(moment, 0) - first_midnight) / (double)DAY_SECONDS);
}

static void add_to_day(struct usage_totals *totals, int64_t moment, uint64_t seconds)
{
    struct daily_use *use = &totals->use;
    const int64_t day = day_number(use->starts, moment);
    if (day >= 0 && (size_t)day < use->day_count)
        use->seconds[day] += seconds;
}

static void add_to_spender(struct usage_totals *totals, const char *holder, uint64_t seconds)
{
    int32_t at = name_index_get(&totals->spenders_by_name, holder);
    if (at == NO_INDEX || !totals->spenders) {
        at = (int32_t)totals->spender_count;
        APPEND(totals->spenders, totals->spender_count)->holder = arena_text(totals->arena, holder);
        name_index_put(&totals->spenders_by_name, totals->spenders[at].holder, at);
    }
    totals->spenders[at].seconds += seconds;
}

static bool is_member(const struct burndown_question *question, const char *name)
{
    const struct holder *holder = question->holder;
    const size_t length = strlen(holder->name);
    if (holder->key.kind != HOLDER_ACCOUNT)
        return false;
    if (strchr(name, '/'))
        return strncmp(name, holder->name, length) == 0 && name[length] == '/';
    const struct holder *account = snapshot_find_holder(question->snapshot, name);
    return account && snapshot_parent(question->snapshot, account) == holder;
}

static enum status add_history(struct usage_totals *totals, struct source *source, int64_t starts,
                               int64_t ends, struct error *error)
{
    const struct burndown_question *question = totals->question;
    const struct holder *holder = question->holder;
    const bool is_root = holder_is_root(holder);
    const struct history_request request = {starts, ends, is_root ? NULL : holder->key.account,
                                            !is_root};
    struct usage_history history = {0};
    const enum status status = source_history(source, &request, &history, error);
    for (size_t i = 0; i < history.count; i++) {
        const struct usage_sample *sample = &history.samples[i];
        /* slurmdbd's hours and days may begin part of an hour before the viewer's. */
        const int64_t moment = sample->starts + HOUR_SECONDS - 1;
        if (!text_equal(sample->tres, question->tres) || moment < starts || moment >= ends)
            continue;
        if (text_equal(sample->holder, holder->name))
            add_to_day(totals, moment, sample->seconds);
        else if (is_member(question, sample->holder))
            add_to_spender(totals, sample->holder, sample->seconds);
    }
    usage_history_free(&history);
    return status;
}

/*
 * Days, then hours from yesterday on, which may not be summed into a day yet. Neither range may end
 * on the first of a month, where Slurm would answer in months.
 */
static enum status add_up_history(struct usage_totals *totals, struct source *source,
                                  struct error *error)
{
    const int64_t starts = totals->question->starts;
    int64_t split = date_midnight(totals->now, -1);
    if (split == date_month_start(split, 0))
        split = date_midnight(split, -1);
    if (split <= starts)
        split = starts;
    else if (add_history(totals, source, starts, split, error) != STATUS_OK)
        return STATUS_FAILED;
    const int64_t first_hour_ends = date_midnight(totals->now, 0) + HOUR_SECONDS;
    return add_history(totals, source, split,
                       totals->now > first_hour_ends ? totals->now : first_hour_ends, error);
}

static enum status add_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    struct usage_totals *totals = context;
    const struct burndown_question *question = totals->question;
    const char *qos = question->holder->key.qos;
    const struct partition *partition = snapshot_find_partition(question->snapshot, run->partition);
    const struct time_range range = {question->starts, date_hour_start(totals->now)};
    struct time_range part;
    if (!run_within(run->start_time, run->end_time, range, &part) ||
        !(text_equal(run->qos, qos) || (partition && text_equal(partition->qos, qos))))
        return STATUS_OK;

    const uint64_t count = tres_list_count(run->allocated, question->tres);
    char *spender = memory_format("%s/%s", run->account, run->user);
    for (int64_t from = part.starts; count && from < part.ends;) {
        const int64_t midnight = date_midnight(from, 1);
        const uint64_t seconds =
            count * (uint64_t)((midnight < part.ends ? midnight : part.ends) - from);
        add_to_day(totals, from, seconds);
        add_to_spender(totals, spender, seconds);
        from = midnight;
    }
    free(spender);
    return STATUS_OK;
}

static bool is_partition_qos(const struct snapshot *snapshot, const char *qos)
{
    for (size_t i = 0; i < snapshot->partition_count; i++)
        if (text_equal(snapshot->partitions[i].qos, qos))
            return true;
    return false;
}

/* The database sums nothing by QOS, and can pick jobs by their own QOS alone. */
static enum status add_up_jobs(struct usage_totals *totals, struct source *source,
                               struct error *error)
{
    const struct burndown_question *question = totals->question;
    const struct holder *qos = question->holder;
    const struct job_run_request request = {
        .starts = question->starts,
        .ends = totals->now,
        .qos_id = is_partition_qos(question->snapshot, qos->key.qos) ? 0 : qos->id,
    };
    return source_job_runs(source, &request, add_run, totals, error);
}

static int compare_spenders(const void *left_item, const void *right_item)
{
    const struct spender *left = left_item;
    const struct spender *right = right_item;
    if (left->seconds != right->seconds)
        return left->seconds > right->seconds ? -1 : 1;
    return strcmp(left->holder, right->holder);
}

static enum status run(struct source *source, const void *context, struct query_answer *answer,
                       struct error *error)
{
    const struct burndown_question *question = context;
    struct burndown_answer *sums = answer->value;
    struct usage_totals totals = {
        .question = question, .now = question->snapshot->cluster.taken_at, .arena = &answer->arena};
    const size_t day_count = (size_t)day_number(question->starts, totals.now) + 1;
    totals.use = (struct daily_use){
        question->starts, arena_new(totals.arena, day_count, sizeof(uint64_t)), day_count};
    const enum status status = question->holder->key.kind == HOLDER_QOS
                                   ? add_up_jobs(&totals, source, error)
                                   : add_up_history(&totals, source, error);
    if (totals.spender_count)
        qsort(totals.spenders, totals.spender_count, sizeof *totals.spenders, compare_spenders);
    sums->tres = question->tres;
    sums->use = totals.use;
    sums->spender_count = smaller(totals.spender_count, MAX_SPENDERS);
    sums->spenders =
        arena_copy(totals.arena, totals.spenders, sums->spender_count, sizeof *sums->spenders);
    free(totals.spenders);
    name_index_free(&totals.spenders_by_name);
    return status;
}

/* Adds up the days, drops those who spent nothing, and gives what is left over a row of its own. */
static bool finish(struct query_answer *answer, const cJSON *json)
{
    (void)json;
    struct burndown_answer *sums = answer->value;
    for (size_t i = 0; i < sums->use.day_count; i++)
        sums->total_seconds += sums->use.seconds[i];
    struct spender *rows = arena_new(&answer->arena, sums->spender_count + 1, sizeof *rows);
    size_t count = 0;
    uint64_t unnamed_seconds = sums->total_seconds;
    for (size_t i = 0; i < sums->spender_count; i++) {
        if (sums->spenders[i].seconds)
            rows[count++] = sums->spenders[i];
        unnamed_seconds -= smaller(sums->spenders[i].seconds, unnamed_seconds);
    }
    if (count && unnamed_seconds)
        rows[count++] = (struct spender){"", unnamed_seconds};
    sums->spenders = rows;
    sums->spender_count = count;
    return (uint64_t)sums->use.starts <= UINT32_MAX && sums->use.day_count <= BURNDOWN_MAX_DAYS + 1;
}

const struct query query_burndown = {.schema = &schema, .run = run, .finish = finish};

struct ratio spender_minutes_per_day(const struct burndown_answer *answer,
                                     const struct spender *spender, int64_t now)
{
    return ratio_divide(ratio_of(spender->seconds, MINUTE_SECONDS),
                        ratio_of(now - answer->use.starts, DAY_SECONDS));
}

/* A grant's dates move the limit, so it is not known before the last of them that the log lacks. */
static int64_t last_unlogged_date(const struct limit_history *history, const struct book *book)
{
    const int64_t unlogged = history->count ? history->changes[0].time - DAY_SECONDS : history->now;
    int64_t latest = 0;
    for (size_t i = 1; book && i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        if (grant->state == GRANT_ENDED && grant->period_ends <= unlogged)
            latest = signed_larger(latest, grant->period_ends);
        else if (grant->state != GRANT_FUTURE && grant->terms.starts <= unlogged)
            latest = signed_larger(latest, grant_period_at(&grant->terms, unlogged).starts);
    }
    return latest;
}

struct limit_history limit_history_of(const struct changelog *log,
                                      const struct priced_snapshot *priced,
                                      const struct balance *balance)
{
    struct limit_history history = {.present_minutes = balance->limit_minutes,
                                    .now = priced->snapshot->cluster.taken_at};
    for (size_t i = 0; i < log->count; i++) {
        const struct changelog_row *row = &log->rows[i];
        const struct change *change = &row->change;
        if (change->kind == WRITE_LIMIT && text_equal(change->holder, balance->holder->name) &&
            text_equal(change->rate.tres, balance->rate.tres) && changelog_row_happened(row) &&
            change->old_minutes != change->new_minutes)
            *APPEND(history.changes, history.count) = (struct limit_change){
                row->time, change->old_minutes, change->new_minutes, log_news_word(priced, row),
                log_row_reprices(row) ? change->rate.price : RATIO_NONE};
    }
    const struct zone_scope zone = zone_enter(balance->book ? priced->config->timezone : NULL);
    history.known_since = last_unlogged_date(&history, balance->book);
    zone_leave(zone);
    return history;
}

uint64_t limit_history_at(const struct limit_history *history, int64_t moment)
{
    if (moment < history->known_since)
        return UNLIMITED;
    for (size_t i = 0; i < history->count && moment < history->now; i++)
        if (history->changes[i].time > moment)
            return history->changes[i].old_minutes;
    return history->present_minutes;
}

uint64_t limit_history_next_known(const struct limit_history *history, int64_t moment)
{
    for (size_t i = 0; i < history->count && moment < history->now; i++)
        if (history->changes[i].time > moment && history->changes[i].old_minutes != UNLIMITED)
            return history->changes[i].old_minutes;
    return history->present_minutes;
}

struct ratio limit_history_price_at(const struct limit_history *history, int64_t moment)
{
    for (size_t i = 0; i < history->count && moment < history->now; i++)
        if (history->changes[i].time > moment && ratio_is_valid(history->changes[i].old_price))
            return history->changes[i].old_price;
    return RATIO_NONE;
}

double burndown_even_minutes(const struct forecast *forecast, const struct balance *balance,
                             const struct limit_history *history, int64_t moment)
{
    const int64_t horizon = forecast_horizon(forecast);
    if (forecast->has_grants)
        return balance_whole_minutes(balance) *
               (1 - grants_even_share(balance->book, forecast->period, moment));
    const double whole = balance->book ? balance_whole_minutes(balance)
                                       : (double)limit_history_next_known(history, moment);
    return whole * (double)(horizon - moment) / (double)(horizon - forecast_origin(forecast));
}

double burndown_projected_minutes(const struct forecast *forecast, const struct balance *balance,
                                  int64_t moment)
{
    const double limit = (double)balance->limit_minutes;
    double used = forecast_used_minutes_at(forecast, balance, moment);
    if (forecast->is_by_running_jobs && forecast->runs_out_at > forecast->now)
        used = limit -
               ((limit - (double)balance->used_minutes) * (double)(forecast->runs_out_at - moment) /
                (double)(forecast->runs_out_at - forecast->now));
    return fmin(used, limit);
}
