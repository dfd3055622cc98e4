#include "query/daily_uses.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/counts.h"
#include "query/burndown.h"
#include "source/daily_history.h"

/* Slurm answers in months for a range of whole months, which 32 days never are. */
#define DAYS_READ 32
#define SHORTEST_MONTH_DAYS 28
/* A guess, to judge whether their rows too are within the limit. */
#define USERS_PER_ACCOUNT 8

struct daily_uses_row {
    const char *holder;
    const char *tres;
    uint64_t *seconds;
    size_t day_count;
    uint64_t *sub_account_seconds; /* the part of those that was used in its sub-accounts */
    size_t sub_account_day_count;  /* 0 if that is none */
};

static const struct field row_fields[] = {
    FIELD(daily_uses_row, holder),
    FIELD(daily_uses_row, tres),
    FIELD_NESTED(FIELD_LIST, "days", daily_uses_row, seconds, &schema_count),
    FIELD_NESTED(FIELD_LIST, "in_sub_accounts", daily_uses_row, sub_account_seconds, &schema_count),
};
static const struct schema row_schema = SCHEMA_OF(daily_uses_row, row_fields);

static const struct field fields[] = {
    FIELD(daily_uses, starts),
    FIELD(daily_uses, day_count),
    FIELD(daily_uses, has_users),
    FIELD_NESTED(FIELD_LIST, "uses", daily_uses, rows, &row_schema),
};
static const struct schema schema = SCHEMA_OF(daily_uses, fields);

static struct burn_window window_for(const struct snapshot *snapshot)
{
    const int64_t now = snapshot->cluster.taken_at;
    const int limit_days = burndown_day_limit(snapshot, NULL);
    const int days = limit_days >= SHORTEST_MONTH_DAYS ? DAYS_READ : limit_days;
    return (struct burn_window){date_midnight(now, -days), date_midnight(now, 0),
                                limit_days >= DAYS_READ * USERS_PER_ACCOUNT};
}

/* The snapshot may lack a user's row, which has its account's TRES. NULL for a removed account. */
static const char *own_tres(const struct priced_snapshot *priced, const char *name)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct holder *holder = snapshot_find_holder(snapshot, name);
    if (!holder)
        holder =
            snapshot_find_holder(snapshot, text_short("%.*s", (int)strcspn(name, "/"), name).text);
    return holder ? config_rate(priced->config, snapshot, budget_holder_of(snapshot, holder)).tres
                  : NULL;
}

static void add_to_holder(struct daily_uses *uses, const struct usage_sample *sample, size_t day,
                          const struct priced_snapshot *priced, struct arena *arena)
{
    const char *tres = own_tres(priced, sample->holder);
    if (!tres || !text_equal(tres, sample->tres))
        return;
    int32_t at = name_index_get(&uses->by_holder, sample->holder);
    if (at == NO_INDEX) {
        at = (int32_t)uses->row_count++;
        uses->rows[at] =
            (struct daily_uses_row){.holder = arena_text(arena, sample->holder),
                                    .tres = arena_text(arena, tres),
                                    .seconds = arena_new(arena, uses->day_count, sizeof(uint64_t)),
                                    .day_count = uses->day_count};
        name_index_put(&uses->by_holder, uses->rows[at].holder, at);
    }
    uses->rows[at].seconds[day] += sample->seconds;
}

static void add_to_parent(struct daily_uses *uses, const struct usage_sample *sample, size_t day,
                          const struct priced_snapshot *priced, struct arena *arena)
{
    const struct holder *holder = snapshot_find_holder(priced->snapshot, sample->holder);
    const struct holder *parent = holder && holder->key.kind == HOLDER_ACCOUNT
                                      ? snapshot_parent(priced->snapshot, holder)
                                      : NULL;
    const int32_t at = parent ? name_index_get(&uses->by_holder, parent->name) : NO_INDEX;
    if (at == NO_INDEX || !text_equal(uses->rows[at].tres, sample->tres))
        return;
    struct daily_uses_row *row = &uses->rows[at];
    if (!row->sub_account_day_count)
        row->sub_account_seconds = arena_new(arena, uses->day_count, sizeof(uint64_t));
    row->sub_account_day_count = uses->day_count;
    row->sub_account_seconds[day] += sample->seconds;
}

/* The parents come second, once their rows are there. */
static void add_history(struct daily_uses *uses, const struct usage_history *history,
                        int64_t starts, const struct priced_snapshot *priced, struct arena *arena)
{
    uses->rows = arena_new(arena, history->count + 1, sizeof *uses->rows);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < history->count; i++) {
            const struct usage_sample *sample = &history->samples[i];
            /* Rounded, because a day may have 23 or 25 hours. */
            const int64_t day = llround((double)(sample->starts - starts) / (double)DAY_SECONDS);
            if (day >= 0 && (uint64_t)day < uses->day_count && sample->seconds)
                (pass == 0 ? add_to_holder : add_to_parent)(uses, sample, (size_t)day, priced,
                                                            arena);
        }
    }
}

static enum status run(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error)
{
    const struct priced_snapshot *priced = question;
    struct daily_uses *uses = answer->value;
    struct burn_window window = window_for(priced->snapshot);
    struct usage_history history = {0};
    const enum status status =
        daily_history_read(source, priced->snapshot, &window, &history, error);
    const int64_t days_read = burn_window_days(&window);
    const int64_t days = days_read < DAILY_USES_MOST_DAYS ? days_read : DAILY_USES_MOST_DAYS;
    const int64_t starts = window.ends - days * DAY_SECONDS;
    uses->starts = date_midnight(starts + DAY_SECONDS / 2, 0);
    uses->day_count = (uint64_t)days;
    uses->has_users = window.has_users;
    if (status == STATUS_OK)
        add_history(uses, &history, starts, priced, &answer->arena);
    usage_history_free(&history);
    return status;
}

static bool finish(struct query_answer *answer, const cJSON *json)
{
    (void)json;
    struct daily_uses *uses = answer->value;
    if (uses->day_count > DAILY_USES_MOST_DAYS || (uint64_t)uses->starts > UINT32_MAX)
        return false;
    uses->no_use = arena_new(&answer->arena, DAILY_USES_MOST_DAYS, sizeof *uses->no_use);
    for (size_t i = 0; i < uses->row_count; i++) {
        const struct daily_uses_row *row = &uses->rows[i];
        if (row->day_count != uses->day_count ||
            (row->sub_account_day_count && row->sub_account_day_count != uses->day_count))
            return false;
        name_index_put(&uses->by_holder, uses->rows[i].holder, (int32_t)i);
    }
    return true;
}

static void release(void *value)
{
    name_index_free(&((struct daily_uses *)value)->by_holder);
}

const struct query query_daily_uses = {&schema, run, finish, release};

struct daily_use daily_uses_of(const struct daily_uses *uses, const struct snapshot *snapshot,
                               const struct holder *holder, const char *tres)
{
    const int32_t at = name_index_get(&uses->by_holder, holder->name);
    if (at != NO_INDEX && text_equal(uses->rows[at].tres, tres))
        return (struct daily_use){uses->starts, uses->rows[at].seconds, uses->day_count};
    const bool is_covered =
        holder->key.kind == HOLDER_ACCOUNT || (holder->key.kind == HOLDER_USER && uses->has_users);
    if (at == NO_INDEX && is_covered && visibility_includes_history(snapshot, holder))
        return (struct daily_use){uses->starts, uses->no_use, uses->day_count};
    return (struct daily_use){0};
}

bool daily_uses_of_members(const struct daily_uses *uses, const struct holder *account,
                           const char *tres, uint64_t seconds[DAILY_USES_MOST_DAYS])
{
    const int32_t at = name_index_get(&uses->by_holder, account->name);
    if (at == NO_INDEX || !text_equal(uses->rows[at].tres, tres))
        return false;
    const struct daily_uses_row *row = &uses->rows[at];
    bool is_any = false;
    for (size_t day = 0; day < row->day_count; day++) {
        const uint64_t below = row->sub_account_day_count ? row->sub_account_seconds[day] : 0;
        seconds[day] = row->seconds[day] - smaller(below, row->seconds[day]);
        is_any |= seconds[day] > 0;
    }
    return is_any;
}
