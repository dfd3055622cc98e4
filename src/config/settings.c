#include "config/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/email.h"
#include "base/zone.h"

enum {
    MAX_SECONDS = 86400,
    MAX_DAYS = 3650,
    MAX_PERCENT = 1000
};

/* Within these bounds no limit times a price can overflow. */
#define MAX_PRICE_PART ((wide_int)1000000 * 1000000 * 1000)
#define MAX_SAFETY_PART 10000

#define IN_RATE(member) offsetof(struct rate_section, member)
#define IN_CONFIG(member) offsetof(struct config, member)

const struct setting all_settings[] = {
    {NULL, "tres", SETTING_TRES, IN_RATE(tres), true},
    {NULL, "price", SETTING_PRICE, IN_RATE(price), true},
    {NULL, "safety", SETTING_SAFETY, IN_RATE(safety), true},
    {NULL, "starts", SETTING_FIRST_DAY, IN_RATE(period.starts), true},
    {NULL, "ends", SETTING_LAST_DAY, IN_RATE(period.ends), true},
    {NULL, "code", SETTING_TEXT, IN_RATE(code), true},
    {NULL, "email", SETTING_EMAIL, IN_RATE(email), true},
    {"money", "currency", SETTING_CURRENCY, IN_CONFIG(currency), true},
    {"money", "energy_price", SETTING_PRICE, IN_CONFIG(energy_price), true},
    {"money", "timezone", SETTING_ZONE, IN_CONFIG(timezone), true},
    {"journal", "path", SETTING_PATH, IN_CONFIG(journal_path), true},
    {"journal", "open_reasons", SETTING_SWITCH, IN_CONFIG(opens_reasons), true},
    {"slurm", "timeout", SETTING_SECONDS, IN_CONFIG(timeout_seconds), false},
    {"slurm", "poll", SETTING_SECONDS, IN_CONFIG(poll_seconds), true},
    {"rest", "url", SETTING_TEXT, IN_CONFIG(rest.url), false},
    {"rest", "user", SETTING_TEXT, IN_CONFIG(rest.user), false},
    {"rest", "token_file", SETTING_PATH, IN_CONFIG(rest.token_file), false},
    {"rest", "token_command", SETTING_COMMAND, IN_CONFIG(rest.token_command), false},
    {"rest", "ca_file", SETTING_PATH, IN_CONFIG(rest.ca_file), false},
    {"notify", "command", SETTING_COMMAND, IN_CONFIG(notify.command), true},
    {"notify", "from", SETTING_SENDER, IN_CONFIG(notify.from), true},
    {"notify", "percent", SETTING_PERCENTAGES, IN_CONFIG(notify.percent), true},
    {"notify", "days_before_end", SETTING_DAYS, IN_CONFIG(notify.days_before_end), true},
    {"notify", "timeout", SETTING_SECONDS, IN_CONFIG(notify.timeout_seconds), true},
    {"display", "theme", SETTING_TEXT, IN_CONFIG(display.theme), false},
    {"display", "ascii", SETTING_SWITCH, IN_CONFIG(display.ascii), false},
    {"display", "mouse", SETTING_SWITCH, IN_CONFIG(display.mouse), false},
};
const size_t setting_count = COUNT_OF(all_settings);

static enum status read_switch(const char *value, bool *is_on, struct error *error)
{
    *is_on = text_list_has("yes,true,on,1", value);
    return *is_on || text_list_has("no,false,off,0", value)
               ? STATUS_OK
               : fail(error, "'%s' is neither yes nor no", value);
}

static enum status read_seconds(const char *value, int64_t *seconds, struct error *error)
{
    uint64_t count = 0;
    if (!text_to_count(value, &count) || count == 0 || count > MAX_SECONDS)
        return fail(error, "'%s' is not a number of seconds from 1 to %d", value, MAX_SECONDS);
    *seconds = (int64_t)count;
    return STATUS_OK;
}

static enum status read_days(const char *value, int64_t *days, struct error *error)
{
    uint64_t count = 0;
    if (!text_to_count(value, &count) || count > MAX_DAYS)
        return fail(error, "'%s' is not a number of days from 0 to %d", value, MAX_DAYS);
    *days = (int64_t)count;
    return STATUS_OK;
}

static int compare_ratios(const void *left, const void *right)
{
    return ratio_compare(*(const struct ratio *)left, *(const struct ratio *)right);
}

static enum status read_percentages(const char *value, struct arena *arena,
                                    struct percentages *list, struct error *error)
{
    static const char separators[] = ", \t%";
    struct ratio *items = arena_new(arena, strlen(value) + 1, sizeof *items);
    size_t count = 0;
    for (const char *rest = value; *(rest += strspn(rest, separators)); count++) {
        const size_t length = strcspn(rest, separators);
        const struct short_text word = text_short("%.*s", (int)length, rest);
        if (!ratio_parse(word.text, &items[count]) || ratio_sign(items[count]) <= 0 ||
            ratio_compare(items[count], ratio_whole(MAX_PERCENT)) > 0)
            return fail(error, "'%s' is not a percentage above 0 and up to %d: write 80, 100",
                        word.text, MAX_PERCENT);
        rest += length;
    }
    qsort(items, count, sizeof *items, compare_ratios);
    *list = (struct percentages){items, count};
    return STATUS_OK;
}

static enum status read_tres(const char *value, struct arena *arena, const char **tres,
                             struct error *error)
{
    char *name = text_lower(arena_copy(arena, value, strlen(value) + 1, 1));
    const char *slash = strchr(name, '/');
    const bool is_named = slash && slash > name && slash[1] && !strpbrk(name, " \t,=");
    if (!is_named && !text_list_has("cpu,mem,node,billing,energy,vmem,pages", name))
        return fail(error,
                    "'%s' is not a TRES: write cpu, mem, node, billing or a name such as gres/gpu",
                    value);
    *tres = name;
    return STATUS_OK;
}

static enum status read_positive(const char *value, wide_int largest_part, struct ratio *number,
                                 struct error *error)
{
    if (strchr(value, ','))
        return fail(error, "'%s' has a comma: use a point for decimals, and no thousands separator",
                    value);
    if (!ratio_parse(value, number))
        return fail(error, "'%s' is not a plain decimal (0.05) or a quotient (6.0352 / 64)", value);
    if (ratio_sign(*number) <= 0)
        return fail(error, "it must be above 0");
    if (number->numerator > largest_part || number->denominator > largest_part)
        return fail(error, "'%s' has too many digits", value);
    return STATUS_OK;
}

static enum status read_price(const char *value, const struct currency *currency,
                              struct ratio *price, struct error *error)
{
    const size_t sign_length = strcspn(value, "0123456789. ");
    const struct short_text sign = text_short("%.*s", (int)sign_length, value);
    if (currency_is_called(currency, sign.text))
        value += sign_length;
    else if (currency_is_known_name(sign.text))
        return fail(error, "'%s' is in %s, but currency in [money] is %s", value, sign.text,
                    currency->code);
    return read_positive(value, MAX_PRICE_PART, price, error);
}

static enum status read_safety(const char *value, struct ratio *safety, struct error *error)
{
    if (read_positive(value, MAX_SAFETY_PART, safety, error) != STATUS_OK)
        return STATUS_FAILED;
    if (ratio_compare(*safety, ratio_whole(1)) > 0)
        return fail(
            error,
            "'%s' is above 1: it is the share of a budget that becomes the limit, such as 0.9",
            value);
    return STATUS_OK;
}

enum status setting_apply(const struct setting *setting, const char *value, struct config *config,
                          void *target, struct error *error)
{
    void *place = (char *)target + setting->offset;
    if (!*value && setting->type != SETTING_TEXT && setting->type != SETTING_COMMAND &&
        setting->type != SETTING_PERCENTAGES)
        return fail(error, "it has no value");
    switch (setting->type) {
    case SETTING_PATH:
        if (value[0] != '/')
            return fail(error, "'%s' must be a full path, from /", value);
        break;
    case SETTING_ZONE:
        if (zone_check(value, error) != STATUS_OK)
            return STATUS_FAILED;
        break;
    case SETTING_EMAIL:
    case SETTING_SENDER:
        if (setting->type == SETTING_SENDER && strchr(value, ','))
            return fail(error, "it takes one address");
        if (email_check(value, error) != STATUS_OK)
            return STATUS_FAILED;
        break;
    case SETTING_TEXT:
    case SETTING_COMMAND:
        break;
    case SETTING_SWITCH:
        return read_switch(value, place, error);
    case SETTING_SECONDS:
        return read_seconds(value, place, error);
    case SETTING_DAYS:
        return read_days(value, place, error);
    case SETTING_PERCENTAGES:
        return read_percentages(value, &config->arena, place, error);
    case SETTING_CURRENCY:
        return currency_from_code(value, place)
                   ? STATUS_OK
                   : fail(error, "'%s' is not a code of letters, such as USD or EUR", value);
    case SETTING_TRES:
        return read_tres(value, &config->arena, place, error);
    case SETTING_PRICE:
        return read_price(value, &config->currency, place, error);
    case SETTING_SAFETY:
        return read_safety(value, place, error);
    case SETTING_FIRST_DAY:
        return date_parse(value, place, NULL, error);
    case SETTING_LAST_DAY:
        return date_parse_end(value, place, error);
    }
    *(const char **)place = arena_text(&config->arena, value);
    return STATUS_OK;
}

enum status setting_add_dated_price(const char *day, const char *value, struct config *config,
                                    struct rate_section *section, struct error *error)
{
    struct dated_price *added = arena_new(&config->arena, 1, sizeof *added);
    int64_t moment = 0;
    if (date_parse(day, &moment, NULL, error) != STATUS_OK ||
        read_price(value, &config->currency, &added->price, error) != STATUS_OK)
        return STATUS_FAILED;
    added->day = date_day_number(moment);
    for (const struct dated_price *other = section->dated_prices; other; other = other->next) {
        if (other->day == added->day)
            return fail(error, "this section already has a price from that day");
    }
    added->next = section->dated_prices;
    section->dated_prices = added;
    config->has_dated_prices = true;
    return STATUS_OK;
}
