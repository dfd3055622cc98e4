#include "query/budget_grants.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/zone.h"
#include "money/books/calendar.h"
#include "money/books/falls.h"
#include "money/books/follow.h"
#include "money/budget_row.h"

static const char *const renewal_adverbs[] = {
    [RENEWS_MONTHLY] = "monthly", [RENEWS_QUARTERLY] = "quarterly", [RENEWS_YEARLY] = "yearly"};

/* With the time of day, unless it is a midnight. Then an end is shown as its last day. */
static struct short_text moment_text(int64_t moment, bool is_end, int64_t now)
{
    if (moment == date_midnight(moment, 0))
        return date_brief_text(moment - is_end, now);
    return text_short("%s %.5s", date_brief_text(moment, now).text,
                      date_time_text(moment).text + sizeof "2026-07-01");
}

static bool renews_next(const struct grant *grant)
{
    return grant->state == GRANT_LIVE && grant->terms.every != RENEWS_NEVER &&
           grant->terms.ends != grant->period_ends;
}

static struct short_text brief_dates(const struct grant *grant, int64_t now)
{
    if (grant->state == GRANT_FUTURE)
        return text_short("starts %s", moment_text(grant->period_starts, false, now).text);
    if (!grant->period_ends)
        return text_short("no end");
    if (renews_next(grant))
        return text_short("renews %s", moment_text(grant->period_ends, false, now).text);
    return text_short("%s %s", grant->state == GRANT_ENDED ? "ended" : "ends",
                      moment_text(grant->period_ends, true, now).text);
}

static struct short_text full_dates(const struct grant *grant, int64_t now)
{
    const struct grant_terms *terms = &grant->terms;
    const struct short_text starts = moment_text(terms->starts, false, now);
    const struct short_text ends = moment_text(terms->ends, true, now);
    if (!*grant->name || grant->state == GRANT_ENDED)
        return brief_dates(grant, now);
    if (terms->every == RENEWS_NEVER && grant->state == GRANT_FUTURE && terms->ends)
        return text_short("starts %s, ends %s", starts.text, ends.text);
    if (terms->every == RENEWS_NEVER)
        return terms->ends ? text_short("%s to %s", starts.text, ends.text)
                           : text_short("from %s, no end", starts.text);

    struct short_text text =
        text_short("%s, %s", renewal_adverbs[terms->every], brief_dates(grant, now).text);
    if (terms->ends && terms->ends != grant->period_ends)
        text = text_short("%s, to %s", text.text, ends.text);
    if (ratio_sign(terms->carry) > 0)
        text = text_short("%s, carrying %s%%", text.text,
                          ratio_text(ratio_multiply(terms->carry, ratio_whole(100)), 0).text);
    return text;
}

static struct grant_line line_of(const struct grant *grant, const struct outlook *outlook,
                                 const struct rate *rate, int64_t now)
{
    const struct rate kept = {.price = outlook->book->price, .safety = outlook->book->safety};
    const struct turn *lapse = outlook_first_lapse(outlook, grant->name);
    const double whole = ratio_to_double(ratio_add(grant->spent, grant->left));
    const int64_t event = grant_next_event(grant);
    struct grant_line line = {
        .state = grant->state,
        .every = grant->terms.every,
        .amount = budget_in_rate(grant->state == GRANT_LIVE ? grant->awarded : grant_amount(grant),
                                 &kept, rate),
        .left = value_in_rate(grant->left, &kept, rate),
        .held_back = value_in_rate(grant->excess, &kept, rate),
        .lapsed = value_in_rate(grant->lapsed, &kept, rate),
        .spent_share = whole > 0 ? ratio_to_double(grant->spent) / whole : 1,
        .dates = full_dates(grant, now),
        .brief = brief_dates(grant, now),
        .is_due = event && event <= now,
    };
    if (lapse && lapse->time == grant->period_ends)
        line.will_lapse = rate_value(rate, ratio_whole((wide_int)round(lapse->lapsing_minutes)));
    if (grant->state == GRANT_LIVE && grant->period_ends > grant->period_starts)
        line.even_share = (double)(now - grant->period_starts) /
                          (double)(grant->period_ends - grant->period_starts);
    return line;
}

/* What is held back pays first, and the undated money last. */
static int rank_of(const struct grant *grant)
{
    if (grant->state == GRANT_ENDED)
        return ratio_sign(grant->excess) > 0 ? 0 : 4;
    if (grant->state == GRANT_FUTURE)
        return 3;
    return *grant->name ? 1 : 2;
}

static int compare_grants(const void *left_item, const void *right_item)
{
    const struct grant *left = *(const struct grant *const *)left_item;
    const struct grant *right = *(const struct grant *const *)right_item;
    int order = rank_of(left) - rank_of(right);
    if (order == 0 && left->state == GRANT_FUTURE)
        order = (left->period_starts > right->period_starts) -
                (left->period_starts < right->period_starts);
    else if (order == 0)
        order = (grant_ends_before(right, left) - grant_ends_before(left, right)) *
                (left->state == GRANT_ENDED ? -1 : 1);
    return order != 0 ? order : (left > right) - (left < right);
}

static bool is_empty_undated(const struct grant *grant)
{
    return !*grant->name && ratio_sign(grant->excess) == 0 &&
           ratio_sign(ratio_round(grant->awarded, 2, ROUND_NEAREST)) == 0 &&
           ratio_sign(ratio_round(grant->left, 2, ROUND_NEAREST)) == 0;
}

struct grant_lines grant_lines_of(const struct forecast_inputs *inputs,
                                  const struct balance *balance)
{
    struct grant_lines lines = {0};
    if (!balance->book || balance->book->grants.count < 2)
        return lines;
    const struct forecast forecast = forecast_of(inputs->priced, balance, inputs->burns);
    struct outlook outlook = outlook_of(
        inputs->priced, balance, forecast_minutes_per_second(&forecast), forecast.period.ends);
    const struct grant_list grants = outlook.book->grants;
    const struct grant **order =
        (const struct grant **)arena_new(&lines.arena, grants.count, sizeof *order);
    for (size_t i = 0; i < grants.count; i++)
        order[i] = &grants.items[i];
    qsort((void *)order, grants.count, sizeof *order, compare_grants);

    const struct zone_scope zone = zone_enter(inputs->priced->config->timezone);
    lines.items = arena_new(&lines.arena, grants.count, sizeof *lines.items);
    for (size_t i = 0; i < grants.count; i++) {
        if (is_empty_undated(order[i]))
            continue;
        struct grant_line *line = &lines.items[lines.count++];
        *line = line_of(order[i], &outlook, &balance->rate, forecast.now);
        line->name = arena_text(&lines.arena, order[i]->name);
        if (forecast.basis == BASIS_NONE)
            line->will_lapse = RATIO_NONE;
    }
    zone_leave(zone);
    outlook_free(&outlook);
    return lines;
}

void grant_lines_free(struct grant_lines *lines)
{
    arena_free(&lines->arena);
    *lines = (struct grant_lines){0};
}

struct short_text budget_due_text(const struct priced_snapshot *priced,
                                  const struct balance *balance)
{
    return calendar_due_text(priced->snapshot, priced->config, balance->holder, priced->today);
}

/* Finding it takes a pass over every row, so that is left to the rare counter that has fallen. */
static const struct holder *find_lost_counter(const struct snapshot *snapshot,
                                              const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    if (follow_used_minutes(holder, book) >= book->used_minutes)
        return NULL;
    struct fall *falls = falls_find(snapshot);
    const struct holder *lost = falls[snapshot_position(snapshot, holder)].lost;
    free(falls);
    return lost;
}

void budget_add_doubt(const struct priced_snapshot *priced, const struct balance *balance,
                      struct buffer *text)
{
    const struct holder *holder = balance->holder;
    struct error unused;
    if (!book_is_open(holder_book(holder)) || holder->usage != KNOWLEDGE_KNOWN ||
        balance->limit_state != LIMIT_SET)
        return;
    const struct holder *lost = find_lost_counter(priced->snapshot, holder);
    const struct rate rate = config_rate(priced->config, priced->snapshot, holder);
    if (lost)
        buffer_format(text, "Slurm lost the usage of %s, so this has refilled. Doctor has the fix.",
                      budget_owner_of(priced->snapshot, lost)->name);
    else if (follow_check_rate(holder_book(holder), &rate, &unused) != STATUS_OK)
        buffer_add_text(text, "Its price was edited, so sync leaves it alone. Doctor has the fix.");
}

struct short_text budget_freeze_text(const struct priced_snapshot *priced,
                                     const struct balance *balance)
{
    const struct snapshot *snapshot = priced->snapshot;
    if (!balance->frozen)
        return (struct short_text){""};
    const struct freeze *freeze = &holder_book(balance->frozen)->freeze;
    const struct holder *frozen = budget_owner_of(snapshot, balance->frozen);
    const bool is_own = frozen == budget_owner_of(snapshot, balance->holder);
    return text_short("Frozen%s%.24s by %.24s on %s", is_own ? "" : " with ",
                      is_own ? "" : frozen->name, freeze->is_by_sync ? "sync" : freeze->actor,
                      date_brief_text(freeze->since, snapshot->cluster.taken_at).text);
}
