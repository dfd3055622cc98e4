#include "query/burndown.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cluster/json.h"

/* The database reads a record for each association below the holder, day and TRES. */
#define ACCOUNT_DAYS_LIMIT 70000
#define MIN_DAYS 7
#define MAX_SPENDERS 500

struct tally {
    const struct burndown_question *question;
    int64_t now;
    struct burndown_answer sums;
    struct name_index spenders_by_name;
};

int burndown_day_limit(const struct snapshot *snapshot, const struct holder *holder)
{
    int accounts = 1;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *other = &snapshot->holders[i];
        accounts += other->key.kind == HOLDER_ACCOUNT &&
                    (holder->key.kind == HOLDER_QOS || snapshot_is_within(snapshot, other, holder));
    }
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

static void add_to_day(struct tally *tally, int64_t moment, uint64_t seconds)
{
    struct daily_use *use = &tally->sums.use;
    const int64_t day = day_number(use->starts, moment);
    if (day >= 0 && (size_t)day < use->day_count)
        use->seconds[day] += seconds;
}

static void add_to_spender(struct tally *tally, const char *holder, uint64_t seconds)
{
    struct burndown_answer *sums = &tally->sums;
    int32_t at = name_index_get(&tally->spenders_by_name, holder);
    if (at == NO_INDEX || !sums->spenders) {
        at = (int32_t)sums->spender_count;
        APPEND(sums->spenders, sums->spender_count)->holder = arena_text(&sums->arena, holder);
        name_index_put(&tally->spenders_by_name, sums->spenders[at].holder, at);
    }
    sums->spenders[at].seconds += seconds;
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

static enum status add_history(struct tally *tally, struct source *source, int64_t starts,
                               int64_t ends, struct error *error)
{
    const struct burndown_question *question = tally->question;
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
            add_to_day(tally, moment, sample->seconds);
        else if (is_member(question, sample->holder))
            add_to_spender(tally, sample->holder, sample->seconds);
    }
    usage_history_free(&history);
    return status;
}

/*
 * Days, then hours from yesterday on, which may not be summed into a day yet. Neither range may end
 * on the first of a month, where Slurm would answer in months.
 */
static enum status tally_history(struct tally *tally, struct source *source, struct error *error)
{
    const int64_t starts = tally->question->starts;
    int64_t split = date_midnight(tally->now, -1);
    if (split == date_month_start(split, 0))
        split = date_midnight(split, -1);
    if (split <= starts)
        split = starts;
    else if (add_history(tally, source, starts, split, error) != STATUS_OK)
        return STATUS_FAILED;
    const int64_t first_hour_ends = date_midnight(tally->now, 0) + HOUR_SECONDS;
    return add_history(tally, source, split,
                       tally->now > first_hour_ends ? tally->now : first_hour_ends, error);
}

static enum status add_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    struct tally *tally = context;
    const struct burndown_question *question = tally->question;
    const char *qos = question->holder->key.qos;
    const struct partition *partition = snapshot_find_partition(question->snapshot, run->partition);
    const struct time_range range = {question->starts, date_hour_start(tally->now)};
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
        add_to_day(tally, from, seconds);
        add_to_spender(tally, spender, seconds);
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
static enum status tally_jobs(struct tally *tally, struct source *source, struct error *error)
{
    const struct burndown_question *question = tally->question;
    const struct holder *qos = question->holder;
    const struct job_run_request request = {
        .starts = question->starts,
        .ends = tally->now,
        .qos_id = is_partition_qos(question->snapshot, qos->key.qos) ? 0 : qos->id,
    };
    return source_job_runs(source, &request, add_run, tally, error);
}

static int compare_spenders(const void *left_item, const void *right_item)
{
    const struct spender *left = left_item;
    const struct spender *right = right_item;
    if (left->seconds != right->seconds)
        return left->seconds > right->seconds ? -1 : 1;
    return strcmp(left->holder, right->holder);
}

static void write_sums(struct burndown_answer *sums, struct buffer *text)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "tres", sums->tres);
    cJSON_AddNumberToObject(object, "starts", (double)sums->use.starts);
    cJSON *days = cJSON_AddArrayToObject(object, "days");
    for (size_t i = 0; i < sums->use.day_count; i++)
        cJSON_AddItemToArray(days, json_from_uint64(sums->use.seconds[i]));
    cJSON *spenders = cJSON_AddArrayToObject(object, "spenders");
    if (sums->spender_count)
        qsort(sums->spenders, sums->spender_count, sizeof *sums->spenders, compare_spenders);
    for (size_t i = 0; i < sums->spender_count && i < MAX_SPENDERS; i++) {
        cJSON *row = cJSON_CreateObject();
        cJSON_AddStringToObject(row, "holder", sums->spenders[i].holder);
        cJSON_AddItemToObject(row, "seconds", json_from_uint64(sums->spenders[i].seconds));
        cJSON_AddItemToArray(spenders, row);
    }
    json_add_and_delete(object, text);
}

enum status burndown_answer_work(struct source *source, void *context, struct buffer *answer,
                                 struct error *error)
{
    const struct burndown_question *question = context;
    struct tally tally = {.question = question, .now = question->snapshot->cluster.taken_at};
    const size_t day_count = (size_t)day_number(question->starts, tally.now) + 1;
    tally.sums.tres = question->tres;
    tally.sums.use =
        (struct daily_use){question->starts, memory_new(day_count, sizeof(uint64_t)), day_count};
    const enum status status = question->holder->key.kind == HOLDER_QOS
                                   ? tally_jobs(&tally, source, error)
                                   : tally_history(&tally, source, error);
    if (status == STATUS_OK)
        write_sums(&tally.sums, answer);
    name_index_free(&tally.spenders_by_name);
    burndown_answer_free(&tally.sums);
    return status;
}

static void parse_spenders(struct burndown_answer *answer, const cJSON *rows)
{
    uint64_t unnamed_seconds = answer->total_seconds;
    for (const cJSON *row = rows ? rows->child : NULL; row; row = row->next) {
        uint64_t seconds = 0;
        if (!json_to_uint64(cJSON_GetObjectItem(row, "seconds"), &seconds) || !seconds)
            continue;
        *APPEND(answer->spenders, answer->spender_count) =
            (struct spender){arena_text(&answer->arena, json_text(row, "holder")), seconds};
        unnamed_seconds -= seconds < unnamed_seconds ? seconds : unnamed_seconds;
    }
    if (answer->spender_count && unnamed_seconds)
        *APPEND(answer->spenders, answer->spender_count) = (struct spender){"", unnamed_seconds};
}

void burndown_answer_parse(struct burndown_answer *answer, const char *text)
{
    cJSON *object = cJSON_Parse(text);
    struct daily_use *use = &answer->use;
    answer->tres = arena_text(&answer->arena, json_text(object, "tres"));
    const cJSON *days = cJSON_GetObjectItem(object, "days");
    uint64_t starts = 0;
    if (days && json_to_uint64(cJSON_GetObjectItem(object, "starts"), &starts) &&
        starts <= UINT32_MAX) {
        use->starts = (int64_t)starts;
        for (const cJSON *day = days->child; day && use->day_count <= BURNDOWN_MAX_DAYS;
             day = day->next) {
            uint64_t *seconds = APPEND(use->seconds, use->day_count);
            if (json_to_uint64(day, seconds))
                answer->total_seconds += *seconds;
        }
        parse_spenders(answer, cJSON_GetObjectItem(object, "spenders"));
    }
    cJSON_Delete(object);
}

void burndown_answer_free(struct burndown_answer *answer)
{
    free(answer->use.seconds);
    free(answer->spenders);
    arena_free(&answer->arena);
    *answer = (struct burndown_answer){0};
}
