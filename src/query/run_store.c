#include "query/run_store.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

const char *const run_order_words[] = {
    [RUNS_BY_ID] = "id",           [RUNS_BY_START] = "start", [RUNS_BY_END] = "end",
    [RUNS_BY_TIME] = "time",       [RUNS_BY_COST] = "cost",   [RUNS_BY_USER] = "user",
    [RUNS_BY_ACCOUNT] = "account", [RUNS_BY_STATE] = "state", NULL,
};

struct shared_text {
    const char *text;
    struct tres_list allocated; /* of a text that stands for one */
};

/* Slurm keeps its times in 32 bits too. */
struct stored_run {
    double figure;
    uint32_t start_time;
    uint32_t end_time;
    uint32_t label_at; /* in `labels` */
    bool is_edited;
    /* Positions in `texts`. */
    int32_t user, account, partition, qos, state, nodes, allocated;
};

static int32_t share_text(struct run_store *store, const char *text)
{
    int32_t position = name_index_get(&store->by_text, text);
    if (position == NO_INDEX) {
        position = (int32_t)store->text_count;
        APPEND(store->texts, store->text_count)->text = arena_text(&store->arena, text);
        name_index_put(&store->by_text, store->texts[position].text, position);
    }
    return position;
}

/*
 * Energy differs from run to run, and no budget counts it. The key is never shown, so its digits
 * may come backwards.
 */
static int32_t share_allocation(struct run_store *store, struct tres_list allocated)
{
    buffer_truncate(&store->scratch, 0);
    for (size_t i = 0; i < allocated.count; i++) {
        if (text_equal(allocated.items[i].tres, "energy"))
            continue;
        buffer_add_text(&store->scratch, allocated.items[i].tres);
        buffer_add_char(&store->scratch, '=');
        for (uint64_t rest = allocated.items[i].count; rest > 0; rest /= 10)
            buffer_add_char(&store->scratch, (char)('0' + rest % 10));
        buffer_add_char(&store->scratch, ',');
    }
    const int32_t position = share_text(store, buffer_text(&store->scratch));
    struct tres_list *kept = &store->texts[position].allocated;
    if (kept->items)
        return position;

    struct tres_count *items = arena_new(&store->arena, allocated.count, sizeof *items);
    kept->items = items;
    for (size_t i = 0; i < allocated.count; i++) {
        if (!text_equal(allocated.items[i].tres, "energy"))
            items[kept->count++] = (struct tres_count){
                arena_text(&store->arena, allocated.items[i].tres), allocated.items[i].count};
    }
    return position;
}

void run_store_add(struct run_store *store, const struct job_run *run, double figure)
{
    struct stored_run *stored = APPEND(store->runs, store->count);
    stored->figure = figure;
    stored->start_time = (uint32_t)run->start_time;
    stored->end_time = (uint32_t)run->end_time;
    stored->label_at = (uint32_t)store->labels.length;
    stored->is_edited = run->is_edited;
    stored->user = share_text(store, run->user);
    stored->account = share_text(store, run->account);
    stored->partition = share_text(store, run->partition);
    stored->qos = share_text(store, run->qos);
    stored->state = share_text(store, run->state);
    stored->nodes = share_text(store, run->nodes);
    stored->allocated = share_allocation(store, run->allocated);
    buffer_add(&store->labels, run->label, strlen(run->label) + 1);
}

struct sorting {
    const struct run_store *store;
    enum run_order order;
    int direction;
};

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static int compare_texts(const struct run_store *store, int32_t left, int32_t right)
{
    return left == right ? 0 : strcmp(store->texts[left].text, store->texts[right].text);
}

static int64_t end_of(const struct stored_run *run)
{
    return run->end_time ? run->end_time : INT64_MAX;
}

static int compare_keys(const struct sorting *sorting, const struct stored_run *left,
                        const struct stored_run *right)
{
    const struct run_store *store = sorting->store;
    switch (sorting->order) {
    case RUNS_BY_START:
        return COMPARE(left->start_time, right->start_time);
    case RUNS_BY_END:
        return COMPARE(end_of(left), end_of(right));
    case RUNS_BY_TIME:
    case RUNS_BY_COST:
        return COMPARE(right->figure, left->figure);
    case RUNS_BY_USER:
        return compare_texts(store, left->user, right->user);
    case RUNS_BY_ACCOUNT:
        return compare_texts(store, left->account, right->account);
    case RUNS_BY_STATE:
        return compare_texts(store, left->state, right->state);
    case RUNS_BY_ID:
        break;
    }
    return 0;
}

static int compare_runs(const void *left_item, const void *right_item, void *context)
{
    const struct sorting *sorting = context;
    const struct stored_run *left = left_item;
    const struct stored_run *right = right_item;
    const char *labels = sorting->store->labels.bytes;
    int result = compare_keys(sorting, left, right);
    if (result == 0)
        result = strverscmp(labels + left->label_at, labels + right->label_at);
    if (result == 0)
        result = COMPARE(left->start_time, right->start_time);
    return sorting->direction * COMPARE(result, 0);
}

void run_store_sort(struct run_store *store, enum run_order order, bool is_reversed)
{
    struct sorting sorting = {store, order, is_reversed ? -1 : 1};
    if (store->count > 0)
        qsort_r(store->runs, store->count, sizeof *store->runs, compare_runs, &sorting);
}

struct job_run run_store_at(const struct run_store *store, size_t position)
{
    const struct stored_run *stored = &store->runs[position];
    const struct shared_text *texts = store->texts;
    return (struct job_run){
        .label = store->labels.bytes + stored->label_at,
        .user = texts[stored->user].text,
        .account = texts[stored->account].text,
        .partition = texts[stored->partition].text,
        .qos = texts[stored->qos].text,
        .state = texts[stored->state].text,
        .nodes = texts[stored->nodes].text,
        .allocated = texts[stored->allocated].allocated,
        .start_time = stored->start_time,
        .end_time = stored->end_time,
        .is_edited = stored->is_edited,
    };
}

void run_store_free(struct run_store *store)
{
    free(store->runs);
    free(store->texts);
    name_index_free(&store->by_text);
    buffer_free(&store->labels);
    buffer_free(&store->scratch);
    arena_free(&store->arena);
    *store = (struct run_store){0};
}
