#include "money/books/past_charge.h"

#include <math.h>

#include "base/counts.h"
#include "config/rate.h"

static bool is_charge(const struct charge_span *span)
{
    return ratio_sign(span->amount) > 0;
}

/* The first charge from `first` on that starts later than `after`; the count if there is none. */
static size_t next_charge(struct span_list spans, size_t first, int64_t after)
{
    while (first < spans.count &&
           (!is_charge(&spans.items[first]) || spans.items[first].starts <= after))
        first++;
    return first;
}

struct paid_part *past_charge_parts(struct span_list spans, struct time_range run, size_t *count)
{
    struct paid_part *parts = NULL;
    *count = 0;
    const double run_seconds = (double)(run.ends - run.starts);
    size_t first = next_charge(spans, 0, INT64_MIN);
    const int64_t uncharged_until =
        first < spans.count ? signed_smaller(run.ends, spans.items[first].starts) : run.ends;
    if (run.starts < uncharged_until)
        *APPEND(parts, *count) =
            (struct paid_part){NULL, (double)(uncharged_until - run.starts) / run_seconds};

    for (size_t next = 0; first < spans.count; first = next) {
        const int64_t starts = spans.items[first].starts;
        next = next_charge(spans, first, starts);
        const int64_t ends = next < spans.count ? spans.items[next].starts : INT64_MAX;
        const int64_t from = signed_larger(run.starts, starts);
        const int64_t to = signed_smaller(run.ends, ends);

        double total = 0;
        for (size_t i = first; i < next; i++)
            total += ratio_to_double(spans.items[i].amount);
        for (size_t i = first; i < next && from < to; i++) {
            const double of_run = (double)(to - from) / run_seconds;
            if (is_charge(&spans.items[i]))
                *APPEND(parts, *count) = (struct paid_part){
                    &spans.items[i], of_run * ratio_to_double(spans.items[i].amount) / total};
        }
    }
    return parts;
}

/* How far the counter moved in the first reading after a new factor was noted. */
static double minutes_read_after(struct span_list spans, size_t noted)
{
    double minutes = 0;
    for (size_t i = noted + 1; i < spans.count; i++) {
        const struct charge_span *span = &spans.items[i];
        const struct rate rate = {.price = span->price};
        if (span->starts == spans.items[noted].starts)
            minutes +=
                ratio_to_double(ratio_divide(span->amount, rate_value(&rate, ratio_whole(1))));
    }
    return minutes;
}

struct past_factor past_charge_factor(struct span_list spans, int64_t start_time, double minutes,
                                      double present)
{
    struct past_factor found = {present, false};
    bool has_factor = false;
    for (size_t i = 0; i < spans.count; i++) {
        const struct charge_span *noted = &spans.items[i];
        if (is_charge(noted))
            continue;
        if (!has_factor || noted->first_read_at <= start_time) {
            found.factor = noted->usage_factor;
            has_factor = true;
            continue;
        }
        if (noted->starts > start_time)
            break;
        const double larger = fmax(found.factor, noted->usage_factor);
        const double lesser = fmin(found.factor, noted->usage_factor);
        const bool fits = larger * minutes <= minutes_read_after(spans, i) + 1;
        return (struct past_factor){fits ? larger : lesser, true};
    }
    return found;
}
