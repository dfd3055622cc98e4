#include "money/statement.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/counts.h"
#include "rules/visibility.h"

static const double joules_per_kwh = 3.6e6;

void statement_begin(struct statement *statement)
{
    const struct snapshot *snapshot = statement->snapshot;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *qos = &snapshot->holders[i];
        if (qos->key.kind != HOLDER_QOS || qos->usage_factor == 1)
            continue;
        const struct ratio factor = ratio_from_double(qos->usage_factor);
        if (ratio_is_valid(factor) && ratio_sign(factor) >= 0)
            *APPEND(statement->factors, statement->factor_count) =
                (struct statement_factor){qos, factor, false, ratio_whole(0)};
    }
}

bool statement_uses_history(const struct statement *statement)
{
    return statement->grouping != BY_QOS && statement->grouping != BY_PARTITION;
}

static struct ratio cost_of(struct ratio seconds, const struct rate *rate)
{
    return ratio_multiply(seconds, ratio_divide(rate->price, ratio_whole(HOUR_SECONDS)));
}

/* A row that gets time at two prices keeps its cost in their place. */
static void add_seconds(struct statement_row *row, struct ratio seconds)
{
    if (ratio_sign(row->seconds) > 0 && ratio_compare(row->rate.price, row->added_price) != 0)
        row->has_mixed_prices = true;
    row->rate.price = row->added_price;
    row->seconds = ratio_add(row->seconds, seconds);
    row->cost = ratio_add(row->cost, cost_of(seconds, &row->rate));
}

/* The row for one name in one TRES. `blank` is used if it is new, and its texts are copied. */
static struct statement_row *row_for(struct statement *statement, struct statement_row blank)
{
    char *key = memory_format("%s %s", blank.rate.tres, blank.name);
    int32_t position = name_index_get(&statement->rows_by_key, key);
    if (position == NO_INDEX) {
        struct arena *arena = &statement->arena;
        position = (int32_t)statement->count;
        name_index_put(&statement->rows_by_key, arena_text(arena, key), position);
        blank.name = arena_text(arena, blank.name);
        blank.account = arena_text(arena, blank.account);
        blank.user = arena_text(arena, blank.user);
        blank.seconds = blank.cost = blank.factor_seconds = blank.factor_cost = ratio_whole(0);
        *APPEND(statement->rows, statement->count) = blank;
    }
    free(key);
    statement->rows[position].added_price = blank.rate.price;
    return &statement->rows[position];
}

static struct rate rate_of(const struct statement *statement, const struct holder *holder)
{
    const struct config *config = statement->config;
    const struct rate rate =
        config_rate_of_tres(config, statement->snapshot, holder, statement->tres);
    if (!statement->price_day)
        return rate;
    const struct rate then =
        config_rate_then(config, statement->snapshot, holder, statement->price_day);
    return text_equal(then.tres, rate.tres) ? then : rate;
}

/* NULL if the statement has no such row. A holder that the snapshot lacks still gets one. */
static struct statement_row *holder_row(struct statement *statement, const char *account,
                                        const char *user)
{
    if (statement->grouping == (*user ? BY_ACCOUNT : BY_USER) ||
        !selection_has_user(&statement->selection, user) ||
        !selection_has_account(&statement->selection, statement->snapshot, account))
        return NULL;
    const struct snapshot *snapshot = statement->snapshot;
    const struct holder *holder = snapshot_find_holder(snapshot, account);
    char *name = memory_format("%s%s%s", account, *user ? "/" : "", user);
    struct statement_row *row =
        row_for(statement, (struct statement_row){
                               .name = name,
                               .account = account,
                               .user = user,
                               .order = holder ? snapshot_position(snapshot, holder) : INT32_MAX,
                               .depth = (holder ? holder->depth : 1) + (*user != '\0'),
                               .rate = rate_of(statement, holder),
                           });
    free(name);
    return row;
}

static void note_user(struct statement *statement, const char *account, const char *user)
{
    if (*user && !statement->saw_others_usage)
        statement->saw_others_usage = !visibility_includes(statement->snapshot, account, user);
}

void statement_add_history(struct statement *statement, const struct usage_history *history)
{
    struct arena scratch = {0};
    const char *last_holder = "";
    struct statement_row *row = NULL;
    for (size_t i = 0; i < history->count; i++) {
        const struct usage_sample *sample = &history->samples[i];
        if (!text_equal(sample->holder, last_holder)) {
            /* A user's rows for single partitions count as the user's, as in sreport. */
            struct holder_key key;
            struct error ignored;
            const bool is_association =
                holder_key_parse(sample->holder, &scratch, &key, &ignored) == STATUS_OK &&
                key.kind != HOLDER_QOS;
            row = is_association ? holder_row(statement, key.account, key.user) : NULL;
            if (is_association)
                note_user(statement, key.account, key.user);
            last_holder = sample->holder;
            arena_free(&scratch);
        }
        if (row && text_equal(sample->tres, row->rate.tres))
            add_seconds(row, ratio_whole(sample->seconds));
    }
}

static int64_t end_of(const struct statement *statement, const struct job_run *run)
{
    return run->end_time ? run->end_time : statement->snapshot->cluster.taken_at;
}

/* The part of a run, by the clock, that falls in the range before `ends`; invalid if none does. */
static struct ratio share_within(const struct statement *statement, const struct job_run *run,
                                 int64_t ends)
{
    const int64_t end = end_of(statement, run);
    const struct time_range range = {statement->starts, signed_smaller(ends, statement->ends)};
    struct time_range part;
    return run_within(run->start_time, end, range, &part)
               ? ratio_of(part.ends - part.starts, end - run->start_time)
               : RATIO_NONE;
}

/* Like sreport, this takes time suspended off CPUs alone. It is spread evenly over the run. */
static struct ratio seconds_held(const struct statement *statement, const struct job_run *run,
                                 const char *tres)
{
    const int64_t whole =
        text_equal(tres, "cpu") ? run->elapsed_seconds : end_of(statement, run) - run->start_time;
    /* The history lacks the current hour, so UsageFactor must not be applied to that hour. */
    const int64_t ends = statement_uses_history(statement)
                             ? date_hour_start(statement->snapshot->cluster.taken_at)
                             : statement->ends;
    const struct ratio share = share_within(statement, run, ends);
    return ratio_is_valid(share)
               ? ratio_round(ratio_multiply(ratio_whole(whole), share), 0, ROUND_NEAREST)
               : ratio_whole(0);
}

static struct ratio tres_seconds(const struct statement *statement, const struct job_run *run,
                                 const char *tres)
{
    return ratio_multiply(seconds_held(statement, run, tres),
                          ratio_whole(tres_list_count(run->allocated, tres)));
}

/* What a run adds to rows beside its time. */
struct run_extras {
    double joules;
    struct ratio extra_factor; /* its UsageFactor, less 1 */
};

static void add_extras(const struct statement *statement, struct statement_row *row,
                       const struct job_run *run, const struct run_extras *extras)
{
    if (!row)
        return;
    row->energy_joules += extras->joules;
    const struct ratio more =
        ratio_multiply(tres_seconds(statement, run, row->rate.tres), extras->extra_factor);
    row->factor_seconds = ratio_add(row->factor_seconds, more);
    row->factor_cost =
        ratio_add(row->factor_cost, cost_of(more, &(struct rate){.price = row->added_price}));
}

static void add_to_holders(struct statement *statement, const struct job_run *run,
                           const struct run_extras *extras)
{
    add_extras(statement, holder_row(statement, run->account, run->user), run, extras);
    for (const char *account = run->account; account;) {
        add_extras(statement, holder_row(statement, account, ""), run, extras);
        const struct holder *holder = snapshot_find_holder(statement->snapshot, account);
        const struct holder *parent = holder ? snapshot_parent(statement->snapshot, holder) : NULL;
        account = parent ? parent->name : NULL;
    }
}

/* A QOS has a rate of its own. Everywhere else a job pays its account's. */
static struct rate rate_of_run(const struct statement *statement, const struct job_run *run)
{
    char *payer = statement->grouping == BY_QOS ? memory_format("qos:%s", run->qos)
                                                : memory_copy_text(run->account);
    const struct rate rate = rate_of(statement, snapshot_find_holder(statement->snapshot, payer));
    free(payer);
    return rate;
}

static void add_to_group(struct statement *statement, const struct job_run *run,
                         const struct run_extras *extras)
{
    const bool is_qos = statement->grouping == BY_QOS;
    char *name = is_qos ? memory_format("qos:%s", run->qos) : memory_copy_text(run->partition);
    const struct rate rate = rate_of_run(statement, run);
    struct statement_row *row =
        row_for(statement, (struct statement_row){.name = name, .rate = rate});
    free(name);
    add_seconds(row, tres_seconds(statement, run, rate.tres));
    add_extras(statement, row, run, extras);
}

/* Returns the run's UsageFactor. Only a job's own QOS gives it one. */
static struct ratio note_factor(struct statement *statement, const struct job_run *run)
{
    for (size_t i = 0; i < statement->factor_count; i++) {
        struct statement_factor *factor = &statement->factors[i];
        if (!text_equal(factor->qos->key.qos, run->qos))
            continue;
        const struct rate rate = rate_of_run(statement, run);
        const struct ratio used = tres_seconds(statement, run, rate.tres);
        if (ratio_sign(used) > 0) {
            factor->is_used = true;
            factor->cost = ratio_add(factor->cost, cost_of(used, &rate));
        }
        return factor->factor;
    }
    return ratio_whole(1);
}

void statement_add_run(struct statement *statement, const struct job_run *run)
{
    const struct ratio share = share_within(statement, run, statement->ends);
    if (!ratio_is_valid(share) || !selection_has_user(&statement->selection, run->user) ||
        !(selection_has_account(&statement->selection, statement->snapshot, run->account) ||
          selection_names_qos(&statement->selection, run->qos)))
        return;
    const struct run_extras extras = {
        (double)run->energy_joules * ratio_to_double(share),
        ratio_subtract(note_factor(statement, run), ratio_whole(1)),
    };
    if (!statement->saw_others_jobs)
        statement->saw_others_jobs =
            !visibility_includes(statement->snapshot, run->account, run->user);
    if (!statement_uses_history(statement)) {
        note_user(statement, run->account, run->user);
        add_to_group(statement, run, &extras);
    } else if (run->energy_joules || ratio_sign(extras.extra_factor) != 0) {
        add_to_holders(statement, run, &extras);
    }
}

static int compare_rows(const void *left_row, const void *right_row)
{
    const struct statement_row *left = left_row;
    const struct statement_row *right = right_row;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    const int order = strverscmp(left->name, right->name);
    return order ? order : strcmp(left->rate.tres, right->rate.tres);
}

void statement_finish(struct statement *statement)
{
    size_t kept = 0;
    for (size_t i = 0; i < statement->count; i++)
        if (ratio_sign(statement->rows[i].seconds) > 0 || statement->rows[i].energy_joules > 0)
            statement->rows[kept++] = statement->rows[i];
    statement->count = kept;
    if (kept)
        qsort(statement->rows, kept, sizeof *statement->rows, compare_rows);
    name_index_free(&statement->rows_by_key);
}

static bool sees_chosen_accounts(const struct statement *statement)
{
    const struct snapshot *snapshot = statement->snapshot;
    for (size_t i = 0; statement->selection.accounts && i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (text_list_has(statement->selection.accounts, holder->name) &&
            !visibility_includes(snapshot, holder->name, ""))
            return false;
    }
    return statement->selection.accounts != NULL;
}

bool statement_is_whole(const struct statement *statement)
{
    const struct snapshot *snapshot = statement->snapshot;
    /* Slurm gives an account's figure in full or not at all, and accounts have no total. */
    return !visibility_may_be_limited(snapshot) || statement->grouping == BY_ACCOUNT ||
           statement->saw_others_usage ||
           (statement->selection.users &&
            text_equal_caseless(statement->selection.users, snapshot->viewer.user)) ||
           sees_chosen_accounts(statement);
}

bool statement_knows_charge(const struct statement *statement, const struct statement_row *row)
{
    if (!statement->factor_count || !statement_uses_history(statement))
        return true;
    return !statement->lacks_runs &&
           (statement->saw_others_jobs ||
            visibility_includes(statement->snapshot, row->account, row->user));
}

void statement_free(struct statement *statement)
{
    free(statement->factors);
    free(statement->rows);
    name_index_free(&statement->rows_by_key);
    arena_free(&statement->arena);
}

struct statement_row statement_charged(const struct statement_row *row)
{
    struct statement_row charged = *row;
    charged.seconds = ratio_add(row->seconds, row->factor_seconds);
    charged.cost = ratio_add(row->cost, row->factor_cost);
    /* The database sums an hour some time after its end. */
    if (ratio_sign(charged.seconds) < 0)
        charged.seconds = ratio_whole(0);
    return charged;
}

uint64_t statement_minutes(const struct statement_row *row)
{
    uint64_t minutes = 0;
    return ratio_to_count(ratio_divide(row->seconds, ratio_whole(60)), ROUND_NEAREST, &minutes)
               ? minutes
               : UINT64_MAX;
}

struct ratio statement_cost(const struct statement_row *row)
{
    if (row->has_mixed_prices)
        return row->cost;
    return rate_has_price(&row->rate) ? rate_value(&row->rate, ratio_whole(statement_minutes(row)))
                                      : RATIO_NONE;
}

struct ratio statement_kwh(const struct statement_row *row)
{
    return row->energy_joules > 0 ? ratio_from_double(row->energy_joules / joules_per_kwh)
                                  : RATIO_NONE;
}
