#include "cloud/price/offers.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cloud/stream.h"

#define MISSING_PAGES "pages are missing from the file: its last one points to a next"

enum {
    MAX_OFFERS = 100000,
    MAX_LISTED = 11,
    PRICE_DECIMALS = 10,
};

int64_t offer_parse_time(const char *text, int64_t bare_date_seconds)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (!rest)
        return 0;
    if (*rest == '\0' || !strptime(rest + 1, "%H:%M", &parts))
        return (int64_t)timegm(&parts) + bare_date_seconds;
    (void)strptime(rest + 1, "%H:%M:%S", &parts);
    struct tm zone = {0};
    (void)strptime(rest + strcspn(rest, "+-"), "%z", &zone);
    return (int64_t)timegm(&parts) - zone.tm_gmtoff;
}

/* "" if the text is not a date. */
static struct short_text date_in_utc(const char *text)
{
    const time_t moment = (time_t)offer_parse_time(text, 0);
    struct short_text date = {""};
    struct tm parts;
    if (moment != 0 && gmtime_r(&moment, &parts))
        (void)strftime(date.text, sizeof date.text, "%Y-%m-%d", &parts);
    return date;
}

static const char *keep(struct offers *offers, const char *text)
{
    return arena_format(&offers->arena, "%.64s", text);
}

enum status offers_add(struct offers *offers, const struct offer *offer, struct error *error)
{
    if (offers->count == MAX_OFFERS)
        return fail(error, "the list has over %d prices for %s", MAX_OFFERS, offer->instance);
    struct offer *kept = APPEND(offers->items, offers->count);
    *kept = *offer;
    kept->instance = keep(offers, offer->instance);
    kept->region = keep(offers, offer->region);
    kept->skip_reason = keep(offers, offer->skip_reason);
    kept->currency = keep(offers, offer->currency);
    kept->effective = keep(offers, offer->effective);
    return STATUS_OK;
}

void offers_free(struct offers *offers)
{
    free(offers->items);
    buffer_free(&offers->next_page);
    arena_free(&offers->arena);
}

enum status offers_read_json(struct offers *offers, const struct buffer *page,
                             struct json_rows *rows, struct error *error)
{
    cJSON *nothing = NULL;
    buffer_truncate(&offers->next_page, 0);
    if (!page && stream_file(offers->query->file, json_rows_feed, rows, error) != STATUS_OK)
        return STATUS_FAILED;
    if ((page && json_rows_feed(rows, buffer_text(page), page->length, error) != STATUS_OK) ||
        json_rows_finish(rows, &nothing, error) != STATUS_OK)
        return fail_within(error, "%s", page ? "its reply" : stream_name(offers->query->file));
    return STATUS_OK;
}

void offers_note_next_page(struct offers *offers, const cJSON *page, const char *key)
{
    const char *next = cJSON_GetStringValue(cJSON_GetObjectItem(page, key));
    buffer_truncate(&offers->next_page, 0);
    buffer_add_text(&offers->next_page, next ? next : "");
}

static bool is_wanted(const struct offer *offer)
{
    return offer->is_in_region && offer->skip_reason[0] == '\0' && ratio_sign(offer->hourly) > 0;
}

static bool differ(const struct offer *left, const struct offer *right)
{
    return ratio_compare(left->hourly, right->hourly) != 0 ||
           !text_equal(left->currency, right->currency) || !text_equal(left->region, right->region);
}

static void list_offers(const struct offers *offers, bool only_wanted, struct buffer *list)
{
    size_t listed = 0;
    for (size_t i = 0; i < offers->count; i++) {
        const struct offer *offer = &offers->items[i];
        if ((only_wanted && !is_wanted(offer)) || listed++ >= MAX_LISTED)
            continue;
        buffer_separate(list, "; ");
        buffer_format(list, "%s %s in %s",
                      ratio_is_valid(offer->hourly)
                          ? ratio_text_trimmed(offer->hourly, 2, PRICE_DECIMALS).text
                          : "no figure",
                      offer->currency, offer->region);
        if (offer->skip_reason[0] != '\0')
            buffer_format(list, " (%s)", offer->skip_reason);
    }
    if (listed > MAX_LISTED)
        buffer_format(list, "; and %zu more", listed - MAX_LISTED);
}

static enum status fail_with_list(const struct offers *offers, bool are_several,
                                  struct error *error)
{
    const struct price_query *query = offers->query;
    struct buffer list = {0};
    list_offers(offers, are_several, &list);
    error_format(error, "%s %s Linux price%s for %s%s%s; found %s", are_several ? "several" : "no",
                 query->is_spot ? "spot" : "on-demand", are_several ? "s" : "", query->instance,
                 query->region ? " in " : "", query->region ? query->region : "",
                 list.length > 0 ? buffer_text(&list)
                                 : "no row for it at all: check the name and the region");
    if (offers->next_page.length > 0 && !are_several)
        error_format(error, "%s (" MISSING_PAGES ")", error->message);
    buffer_free(&list);
    return STATUS_FAILED;
}

static int64_t next_price_change(const struct offers *offers)
{
    int64_t first = 0;
    for (size_t i = 0; i < offers->count; i++) {
        const int64_t moment = offers->items[i].is_in_region ? offers->items[i].changes_at : 0;
        if (moment > offers->now && (first == 0 || moment < first))
            first = moment;
    }
    return first;
}

enum status offers_choose(const struct offers *offers, struct instance_price *price,
                          struct error *error)
{
    const struct offer *chosen = NULL;
    for (size_t i = 0; i < offers->count; i++) {
        if (!is_wanted(&offers->items[i]))
            continue;
        if (chosen && differ(chosen, &offers->items[i]))
            return fail_with_list(offers, true, error);
        chosen = &offers->items[i];
    }
    if (!chosen)
        return fail_with_list(offers, false, error);
    *price = (struct instance_price){
        .instance = text_short("%s", chosen->instance),
        .region = text_short("%s", chosen->region),
        .currency = text_short("%s", chosen->currency),
        .effective = date_in_utc(chosen->effective),
        .hourly = chosen->hourly,
        .vcpus = chosen->vcpus,
        .changes_at = next_price_change(offers),
        .warning =
            offers->next_page.length > 0 ? MISSING_PAGES ", which may have another price" : NULL,
    };
    return STATUS_OK;
}
