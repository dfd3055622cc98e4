#include "query/statement/usage.h"

#include <stdlib.h>
#include <string.h>

#include "base/counts.h"
#include "cluster/selection.h"
#include "money/books/late_usage.h"
#include "rules/billing/request.h"
#include "rules/visibility.h"

struct usage_reading {
    const struct archive *archive;
    struct time_range range;
    struct usage_tally **by_holder; /* by position */
    uint64_t run_count;
};

struct usage_tally usage_tally_begin(const struct archive *archive, const struct holder *holder,
                                     const struct holder *budget, const struct movements *movements)
{
    const struct time_range booked = {movements->book ? movements->starts : INT64_MAX,
                                      archive_books_end(archive, budget)};
    return (struct usage_tally){.holder = holder, .budget = budget, .booked = booked};
}

static bool is_same_line(const struct usage_line *left, const struct usage_line *right)
{
    return left->is_outside_books == right->is_outside_books &&
           (ratio_compare(left->price, right->price) == 0 || ratio_sign(left->factor) == 0) &&
           ratio_compare(left->factor, right->factor) == 0;
}

void usage_tally_add(struct usage_tally *tally, const struct usage_line *line)
{
    struct buffer key = {0};
    for (const char *const *part =
             (const char *const[]){line->user, line->account, line->partition, NULL};
         *part; part++) {
        buffer_add_text(&key, *part);
        buffer_add_char(&key, '\n');
    }

    /* The few lines that share these names have keys that grow by a mark each. */
    int32_t position = NO_INDEX;
    while ((position = name_index_get(&tally->by_key, buffer_text(&key))) != NO_INDEX &&
           !is_same_line(&tally->lines.items[position], line))
        buffer_add_char(&key, '+');

    if (position == NO_INDEX) {
        struct usage_line *added = APPEND(tally->lines.items, tally->lines.count);
        *added = *line;
        schema_adopt(&schema_usage_line, added, &tally->arena);
        name_index_put(&tally->by_key, arena_text(&tally->arena, buffer_text(&key)),
                       (int32_t)tally->lines.count - 1);
    } else {
        struct usage_line *sum = &tally->lines.items[position];
        sum->cpu_seconds += line->cpu_seconds;
        sum->gpu_seconds += line->gpu_seconds;
        sum->charged_seconds += line->charged_seconds;
    }
    buffer_free(&key);
}

static int compare_lines(const void *left_line, const void *right_line)
{
    const struct usage_line *left = left_line;
    const struct usage_line *right = right_line;
    const int orders[] = {
        right->is_outside_books - left->is_outside_books,
        strcmp(left->account, right->account),
        strcmp(left->user, right->user),
        strcmp(left->partition, right->partition),
        ratio_compare(right->factor, left->factor),
        ratio_compare(left->price, right->price),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0)
            return orders[i];
    }
    return 0;
}

void usage_tally_sort(struct usage_tally *tally)
{
    name_index_free(&tally->by_key);
    if (tally->lines.count > 0)
        qsort(tally->lines.items, tally->lines.count, sizeof *tally->lines.items, compare_lines);
}

void usage_tally_free(struct usage_tally *tally)
{
    free(tally->lines.items);
    name_index_free(&tally->by_key);
    arena_free(&tally->arena);
}

/* `line` has the names and the factor. The run is cut where the price changed or the books began or
 * ended.
 */
static void add_run_to(const struct usage_reading *reading, struct usage_tally *tally,
                       const struct job_run *run, struct time_range part, struct usage_line line)
{
    const uint64_t cpus = tres_list_count(run->allocated, "cpu");
    const uint64_t gpus = tres_list_count(run->allocated, TRES_GPU);
    for (int64_t starts = part.starts; starts < part.ends;) {
        const struct rate_spell spell =
            past_rate_at(reading->archive->rates, tally->budget, starts);
        const struct time_range booked = tally->booked;
        const int64_t edge = starts < booked.starts ? booked.starts
                             : starts < booked.ends ? booked.ends
                                                    : INT64_MAX;
        const int64_t ends = signed_smaller(signed_smaller(part.ends, spell.ends), edge);
        line.is_outside_books = starts < booked.starts || starts >= booked.ends;
        const uint64_t seconds = (uint64_t)(ends - starts);
        line.price = spell.rate.price;
        line.cpu_seconds = cpus * seconds;
        line.gpu_seconds = gpus * seconds;
        line.charged_seconds = tres_list_count(run->allocated, spell.rate.tres) * seconds;
        usage_tally_add(tally, &line);
        starts = ends;
    }
}

static enum status add_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    struct usage_reading *reading = context;
    const struct archive *archive = reading->archive;
    const struct snapshot *snapshot = archive->snapshot;
    struct time_range part;
    if (archive->show_progress)
        archive->show_progress(archive->progress_context, ++reading->run_count);
    if (!run_within(run->start_time, run->end_time, reading->range, &part))
        return STATUS_OK;

    struct charged_rows rows;
    charged_rows_of(snapshot, run, &rows);
    const struct ratio factor = past_usage_factor(archive->rates, run);
    const char *account_below = "";
    for (size_t i = 0; i < rows.count; i++) {
        const struct holder *holder = rows.holders[i];
        struct usage_tally *tally = reading->by_holder[snapshot_position(snapshot, holder)];
        const bool is_qos = holder->key.kind == HOLDER_QOS;
        if (tally) {
            const bool names_user = is_qos || !*account_below;
            const struct usage_line line = {.user = names_user ? run->user : "",
                                            .account = is_qos ? run->account : account_below,
                                            .partition = run->partition,
                                            .factor = factor};
            add_run_to(reading, tally, run, part, line);
            tally->edited_count += run->is_edited && names_user;
        }
        if (holder->key.kind == HOLDER_ACCOUNT)
            account_below = holder->name;
    }
    return STATUS_OK;
}

enum status usage_read(const struct archive *archive, struct time_range range,
                       struct usage_tally *const *tallies, size_t count, struct error *error)
{
    const struct snapshot *snapshot = archive->snapshot;
    range.ends = signed_smaller(range.ends, snapshot->cluster.taken_at);
    if (count == 0 || range.starts >= range.ends)
        return STATUS_OK;
    struct usage_reading reading = {archive, range, NULL, 0};
    reading.by_holder =
        (struct usage_tally **)memory_new(snapshot->holder_count, sizeof *reading.by_holder);
    for (size_t i = 0; i < count; i++)
        reading.by_holder[snapshot_position(snapshot, tallies[i]->holder)] = tallies[i];

    const struct holder_key *key = &tallies[0]->holder->key;
    const bool is_narrow = count == 1 && key->kind != HOLDER_QOS;
    char *accounts =
        selection_account_filter(&(struct selection){.accounts = is_narrow ? key->account : NULL,
                                                     .has_subtrees = key->kind == HOLDER_ACCOUNT},
                                 snapshot);
    const struct job_run_request request = {
        .starts = range.starts,
        .ends = range.ends,
        .accounts = accounts,
        .users = is_narrow ? key->user : NULL,
        .wants_edits = !visibility_may_be_limited(snapshot),
    };
    const enum status status = source_job_runs(archive->source, &request, add_run, &reading, error);
    free(accounts);
    free((void *)reading.by_holder);
    return status;
}
