#include "money/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/counts.h"
#include "rules/visibility.h"

static const double joules_per_kwh = 3.6e6;

void report_begin(struct report *report)
{
    const struct snapshot *snapshot = report->snapshot;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *qos = &snapshot->holders[i];
        if (qos->key.kind != HOLDER_QOS || qos->usage_factor == 1)
            continue;
        const struct ratio factor = ratio_from_double(qos->usage_factor);
        if (ratio_is_valid(factor) && ratio_sign(factor) >= 0)
            *APPEND(report->factors, report->factor_count) =
                (struct report_factor){qos, factor, false, ratio_whole(0)};
    }
}

bool report_uses_history(const struct report *report)
{
    return report->grouping != BY_QOS && report->grouping != BY_PARTITION;
}

static struct ratio cost_of(struct ratio seconds, const struct rate *rate)
{
    return ratio_multiply(seconds, ratio_divide(rate->price, ratio_whole(HOUR_SECONDS)));
}

/* A row that gets time at two prices keeps its cost in their place. */
static void add_seconds(struct report_row *row, struct ratio seconds)
{
    if (ratio_sign(row->seconds) > 0 && ratio_compare(row->rate.price, row->added_price) != 0)
        row->has_mixed_prices = true;
    row->rate.price = row->added_price;
    row->seconds = ratio_add(row->seconds, seconds);
    row->cost = ratio_add(row->cost, cost_of(seconds, &row->rate));
}

/* The row for one name in one TRES. `blank` is used if it is new, and its texts are copied. */
static struct report_row *row_for(struct report *report, struct report_row blank)
{
    char *key = memory_format("%s %s", blank.rate.tres, blank.name);
    int32_t position = name_index_get(&report->rows_by_key, key);
    if (position == NO_INDEX) {
        struct arena *arena = &report->arena;
        position = (int32_t)report->count;
        name_index_put(&report->rows_by_key, arena_text(arena, key), position);
        blank.name = arena_text(arena, blank.name);
        blank.account = arena_text(arena, blank.account);
        blank.user = arena_text(arena, blank.user);
        blank.seconds = blank.cost = blank.factor_seconds = blank.factor_cost = ratio_whole(0);
        *APPEND(report->rows, report->count) = blank;
    }
    free(key);
    report->rows[position].added_price = blank.rate.price;
    return &report->rows[position];
}

static struct rate rate_of(const struct report *report, const struct holder *holder)
{
    const struct config *config = report->config;
    const struct rate rate = config_rate_of_tres(config, report->snapshot, holder, report->tres);
    if (!report->price_day)
        return rate;
    const struct rate then = config_rate_then(config, report->snapshot, holder, report->price_day);
    return text_equal(then.tres, rate.tres) ? then : rate;
}

/* NULL if the report has no such row. A holder that the snapshot lacks still gets one. */
static struct report_row *holder_row(struct report *report, const char *account, const char *user)
{
    if (report->grouping == (*user ? BY_ACCOUNT : BY_USER) ||
        !selection_has_user(&report->selection, user) ||
        !selection_has_account(&report->selection, report->snapshot, account))
        return NULL;
    const struct snapshot *snapshot = report->snapshot;
    const struct holder *holder = snapshot_find_holder(snapshot, account);
    char *name = memory_format("%s%s%s", account, *user ? "/" : "", user);
    struct report_row *row =
        row_for(report, (struct report_row){
                            .name = name,
                            .account = account,
                            .user = user,
                            .order = holder ? snapshot_position(snapshot, holder) : INT32_MAX,
                            .depth = (holder ? holder->depth : 1) + (*user != '\0'),
                            .rate = rate_of(report, holder),
                        });
    free(name);
    return row;
}

static void note_user(struct report *report, const char *account, const char *user)
{
    if (*user && !report->saw_others_usage)
        report->saw_others_usage = !visibility_includes(report->snapshot, account, user);
}

void report_add_history(struct report *report, const struct usage_history *history)
{
    struct arena scratch = {0};
    const char *last_holder = "";
    struct report_row *row = NULL;
    for (size_t i = 0; i < history->count; i++) {
        const struct usage_sample *sample = &history->samples[i];
        if (!text_equal(sample->holder, last_holder)) {
            /* A user's rows for single partitions count as the user's, as in sreport. */
            struct holder_key key;
            struct error ignored;
            const bool is_association =
                holder_key_parse(sample->holder, &scratch, &key, &ignored) == STATUS_OK &&
                key.kind != HOLDER_QOS;
            row = is_association ? holder_row(report, key.account, key.user) : NULL;
            if (is_association)
                note_user(report, key.account, key.user);
            last_holder = sample->holder;
            arena_free(&scratch);
        }
        if (row && text_equal(sample->tres, row->rate.tres))
            add_seconds(row, ratio_whole(sample->seconds));
    }
}

static int64_t end_of(const struct report *report, const struct job_run *run)
{
    return run->end_time ? run->end_time : report->snapshot->cluster.taken_at;
}

/* The part of a run, by the clock, that falls in the range before `ends`; invalid if none does. */
static struct ratio share_within(const struct report *report, const struct job_run *run,
                                 int64_t ends)
{
    const int64_t end = end_of(report, run);
    const struct time_range range = {report->starts, signed_smaller(ends, report->ends)};
    struct time_range part;
    return run_within(run->start_time, end, range, &part)
               ? ratio_of(part.ends - part.starts, end - run->start_time)
               : RATIO_NONE;
}

/* Like sreport, this takes time suspended off CPUs alone. It is spread evenly over the run. */
static struct ratio seconds_held(const struct report *report, const struct job_run *run,
                                 const char *tres)
{
    const int64_t whole =
        text_equal(tres, "cpu") ? run->elapsed_seconds : end_of(report, run) - run->start_time;
    /* The history lacks the current hour, so UsageFactor must not be applied to that hour. */
    const int64_t ends = report_uses_history(report)
                             ? date_hour_start(report->snapshot->cluster.taken_at)
                             : report->ends;
    const struct ratio share = share_within(report, run, ends);
    return ratio_is_valid(share)
               ? ratio_round(ratio_multiply(ratio_whole(whole), share), 0, ROUND_NEAREST)
               : ratio_whole(0);
}

static struct ratio tres_seconds(const struct report *report, const struct job_run *run,
                                 const char *tres)
{
    return ratio_multiply(seconds_held(report, run, tres),
                          ratio_whole(tres_list_count(run->allocated, tres)));
}

/* What a run adds to rows beside its time. */
struct run_extras {
    double joules;
    struct ratio extra_factor; /* its UsageFactor, less 1 */
};

static void add_extras(const struct report *report, struct report_row *row,
                       const struct job_run *run, const struct run_extras *extras)
{
    if (!row)
        return;
    row->energy_joules += extras->joules;
    const struct ratio more =
        ratio_multiply(tres_seconds(report, run, row->rate.tres), extras->extra_factor);
    row->factor_seconds = ratio_add(row->factor_seconds, more);
    row->factor_cost =
        ratio_add(row->factor_cost, cost_of(more, &(struct rate){.price = row->added_price}));
}

static void add_to_holders(struct report *report, const struct job_run *run,
                           const struct run_extras *extras)
{
    add_extras(report, holder_row(report, run->account, run->user), run, extras);
    for (const char *account = run->account; account;) {
        add_extras(report, holder_row(report, account, ""), run, extras);
        const struct holder *holder = snapshot_find_holder(report->snapshot, account);
        const struct holder *parent = holder ? snapshot_parent(report->snapshot, holder) : NULL;
        account = parent ? parent->name : NULL;
    }
}

/* A QOS has a rate of its own. Everywhere else a job pays its account's. */
static struct rate rate_of_run(const struct report *report, const struct job_run *run)
{
    char *payer = report->grouping == BY_QOS ? memory_format("qos:%s", run->qos)
                                             : memory_copy_text(run->account);
    const struct rate rate = rate_of(report, snapshot_find_holder(report->snapshot, payer));
    free(payer);
    return rate;
}

static void add_to_group(struct report *report, const struct job_run *run,
                         const struct run_extras *extras)
{
    const bool is_qos = report->grouping == BY_QOS;
    char *name = is_qos ? memory_format("qos:%s", run->qos) : memory_copy_text(run->partition);
    const struct rate rate = rate_of_run(report, run);
    struct report_row *row = row_for(report, (struct report_row){.name = name, .rate = rate});
    free(name);
    add_seconds(row, tres_seconds(report, run, rate.tres));
    add_extras(report, row, run, extras);
}

/* Returns the run's UsageFactor. Only a job's own QOS gives it one. */
static struct ratio note_factor(struct report *report, const struct job_run *run)
{
    for (size_t i = 0; i < report->factor_count; i++) {
        struct report_factor *factor = &report->factors[i];
        if (!text_equal(factor->qos->key.qos, run->qos))
            continue;
        const struct rate rate = rate_of_run(report, run);
        const struct ratio used = tres_seconds(report, run, rate.tres);
        if (ratio_sign(used) > 0) {
            factor->is_used = true;
            factor->cost = ratio_add(factor->cost, cost_of(used, &rate));
        }
        return factor->factor;
    }
    return ratio_whole(1);
}

void report_add_run(struct report *report, const struct job_run *run)
{
    const struct ratio share = share_within(report, run, report->ends);
    if (!ratio_is_valid(share) || !selection_has_user(&report->selection, run->user) ||
        !(selection_has_account(&report->selection, report->snapshot, run->account) ||
          selection_names_qos(&report->selection, run->qos)))
        return;
    const struct run_extras extras = {
        (double)run->energy_joules * ratio_to_double(share),
        ratio_subtract(note_factor(report, run), ratio_whole(1)),
    };
    if (!report->saw_others_jobs)
        report->saw_others_jobs = !visibility_includes(report->snapshot, run->account, run->user);
    if (!report_uses_history(report)) {
        note_user(report, run->account, run->user);
        add_to_group(report, run, &extras);
    } else if (run->energy_joules || ratio_sign(extras.extra_factor) != 0) {
        add_to_holders(report, run, &extras);
    }
}

static int compare_rows(const void *left_row, const void *right_row)
{
    const struct report_row *left = left_row;
    const struct report_row *right = right_row;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    const int order = strverscmp(left->name, right->name);
    return order ? order : strcmp(left->rate.tres, right->rate.tres);
}

void report_finish(struct report *report)
{
    size_t kept = 0;
    for (size_t i = 0; i < report->count; i++)
        if (ratio_sign(report->rows[i].seconds) > 0 || report->rows[i].energy_joules > 0)
            report->rows[kept++] = report->rows[i];
    report->count = kept;
    if (kept)
        qsort(report->rows, kept, sizeof *report->rows, compare_rows);
    name_index_free(&report->rows_by_key);
}

static bool sees_chosen_accounts(const struct report *report)
{
    const struct snapshot *snapshot = report->snapshot;
    for (size_t i = 0; report->selection.accounts && i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (text_list_has(report->selection.accounts, holder->name) &&
            !visibility_includes(snapshot, holder->name, ""))
            return false;
    }
    return report->selection.accounts != NULL;
}

bool report_is_whole(const struct report *report)
{
    const struct snapshot *snapshot = report->snapshot;
    /* Slurm gives an account's figure in full or not at all, and accounts have no total. */
    return !visibility_may_be_limited(snapshot) || report->grouping == BY_ACCOUNT ||
           report->saw_others_usage ||
           (report->selection.users &&
            text_equal_caseless(report->selection.users, snapshot->viewer.user)) ||
           sees_chosen_accounts(report);
}

bool report_knows_charge(const struct report *report, const struct report_row *row)
{
    if (!report->factor_count || !report_uses_history(report))
        return true;
    return !report->lacks_runs && (report->saw_others_jobs ||
                                   visibility_includes(report->snapshot, row->account, row->user));
}

void report_free(struct report *report)
{
    free(report->factors);
    free(report->rows);
    name_index_free(&report->rows_by_key);
    arena_free(&report->arena);
}

struct report_row report_charged(const struct report_row *row)
{
    struct report_row charged = *row;
    charged.seconds = ratio_add(row->seconds, row->factor_seconds);
    charged.cost = ratio_add(row->cost, row->factor_cost);
    /* The database sums an hour some time after its end. */
    if (ratio_sign(charged.seconds) < 0)
        charged.seconds = ratio_whole(0);
    return charged;
}

uint64_t report_minutes(const struct report_row *row)
{
    uint64_t minutes = 0;
    return ratio_to_count(ratio_divide(row->seconds, ratio_whole(60)), ROUND_NEAREST, &minutes)
               ? minutes
               : UINT64_MAX;
}

struct ratio report_cost(const struct report_row *row)
{
    if (row->has_mixed_prices)
        return row->cost;
    return rate_has_price(&row->rate) ? rate_value(&row->rate, ratio_whole(report_minutes(row)))
                                      : RATIO_NONE;
}

struct ratio report_kwh(const struct report_row *row)
{
    return row->energy_joules > 0 ? ratio_from_double(row->energy_joules / joules_per_kwh)
                                  : RATIO_NONE;
}
