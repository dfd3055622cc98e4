#include "base/amount.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    MAX_AMOUNT_BYTES = 64,
    MAX_DIGITS = 24
};

static const char figure_characters[] = "0123456789.,";

struct unit_name {
    const char *name;
    enum amount_unit unit;
    int32_t factor;
};

static const struct unit_name unit_names[] = {
    {"", AMOUNT_MONEY, 1},       {"k", AMOUNT_MONEY, 1000},     {"h", AMOUNT_HOURS, 1},
    {"hr", AMOUNT_HOURS, 1},     {"hrs", AMOUNT_HOURS, 1},      {"hour", AMOUNT_HOURS, 1},
    {"hours", AMOUNT_HOURS, 1},  {"kh", AMOUNT_HOURS, 1000},    {"min", AMOUNT_MINUTES, 1},
    {"mins", AMOUNT_MINUTES, 1}, {"minute", AMOUNT_MINUTES, 1}, {"minutes", AMOUNT_MINUTES, 1},
    {"%", AMOUNT_PERCENT, 1},
};

/* "$ 2.5k" is "$", "2.5" and "k". */
struct amount_parts {
    char before[MAX_AMOUNT_BYTES];
    char figure[MAX_AMOUNT_BYTES];
    char after[MAX_AMOUNT_BYTES];
};

static void copy_trimmed(char *part, const char *text, size_t length)
{
    memcpy(part, text, length);
    part[length] = '\0';
    const char *trimmed = text_trim(part);
    memmove(part, trimmed, strlen(trimmed) + 1);
}

static void split(const char *text, struct amount_parts *parts)
{
    const size_t before = strcspn(text, figure_characters);
    const size_t figure = strspn(text + before, figure_characters);
    copy_trimmed(parts->before, text, before);
    copy_trimmed(parts->figure, text + before, figure);
    copy_trimmed(parts->after, text + before + figure, strlen(text + before + figure));
}

static bool commas_mark_thousands(const char *figure)
{
    const size_t whole_length = strcspn(figure, ".");
    if (strchr(figure + whole_length, ',') || figure[0] == ',' || figure[0] == '0')
        return false;
    for (size_t i = 0; i < whole_length; i++)
        if ((figure[i] == ',') != ((whole_length - i) % 4 == 0))
            return false;
    return true;
}

/* Money rarely has a third decimal of 0, but many countries write a thousand as 1.000. */
static bool point_may_mark_thousands(const char *figure, const struct currency *currency)
{
    const size_t whole_length = strcspn(figure, ".");
    return currency->decimals < 3 && figure[0] != '0' && whole_length >= 1 && whole_length <= 3 &&
           strlen(figure) == whole_length + 4 && figure[whole_length + 3] == '0';
}

static enum status parse_figure(const char *figure, struct ratio *value, struct error *error)
{
    if (figure[0] == '0' &&
        (isdigit((unsigned char)figure[1]) || text_starts_with(figure, "0,000")))
        return fail(error, "it has leading zeros, which is what a shell leaves of an amount with "
                           "an unquoted currency sign: type it without the sign");
    if (strchr(figure, ',') && !commas_mark_thousands(figure))
        return fail(
            error, "a comma may only separate thousands, as in 1,000.50: use a point for decimals");

    char digits[MAX_AMOUNT_BYTES] = "";
    size_t length = 0;
    for (; *figure; figure++)
        if (*figure != ',')
            digits[length++] = *figure;
    if (strcspn(digits, ".") > MAX_DIGITS)
        return fail(error, "it is too large");
    if (length > MAX_DIGITS)
        return fail(error, "it has too many digits");
    if (digits[0] == '.' && length > 1)
        return fail(error,
                    "it starts with a point, which is what a shell leaves of an amount "
                    "with an unquoted currency sign: write 0%s if that is meant",
                    digits);
    return ratio_parse(digits, value) ? STATUS_OK : fail(error, "it is not a number");
}

static enum status refuse_word(const char *word, const struct currency *currency,
                               struct error *error)
{
    if (currency_is_known_name(word))
        return fail(error, "it is in %s, but budgets here are in %s", word, currency->code);
    if (tolower((unsigned char)word[0]) == 'e' && word[1] && strchr("+-0123456789", word[1]))
        return fail(error, "exponents are not accepted: write the digits out");
    if (text_equal_caseless(word, "m"))
        return fail(error, "%s could mean millions or minutes: write the digits out, or write min",
                    word);
    return fail(error,
                "'%s' is not a unit: use money (1000, 2.5k), hours (500h) or minutes (30000min)",
                word);
}

static enum status parse_unit(const struct amount_parts *parts, const struct currency *currency,
                              struct unit_name *unit, struct error *error)
{
    if (*parts->before && !currency_is_called(currency, parts->before))
        return refuse_word(parts->before, currency, error);
    for (size_t i = 0; i < COUNT_OF(unit_names); i++) {
        if (!text_equal_caseless(parts->after, unit_names[i].name))
            continue;
        if (*parts->before && unit_names[i].unit != AMOUNT_MONEY)
            return fail(error, "it has both a currency and a unit");
        *unit = unit_names[i];
        return STATUS_OK;
    }
    const char *after = parts->after;
    *unit = (struct unit_name){"", AMOUNT_MONEY, 1};
    if (!currency_is_called(currency, after) && tolower((unsigned char)*after) == 'k') {
        unit->factor = 1000;
        after += 1 + strspn(after + 1, " ");
    }
    return currency_is_called(currency, after) ? STATUS_OK
                                               : refuse_word(parts->after, currency, error);
}

static enum status parse(const char *text, const struct currency *currency, struct amount *amount,
                         struct error *error)
{
    if (strlen(text) >= MAX_AMOUNT_BYTES)
        return fail(error,
                    text[strspn(text, figure_characters)] ? "it is too long" : "it is too large");
    struct amount_parts parts;
    split(text, &parts);
    if (!*parts.figure)
        return fail(error, *parts.before ? "it is not a number" : "it is empty");
    if (strpbrk(parts.before, "-(") || strstr(parts.before, "−"))
        return fail(error, "it is negative; to take money away, lower the budget");
    if (strchr(parts.before, '+'))
        return fail(error, "it has a sign; to add money, raise the budget");

    struct unit_name unit = {0};
    struct ratio value = RATIO_NONE;
    if (parse_unit(&parts, currency, &unit, error) != STATUS_OK ||
        parse_figure(parts.figure, &value, error) != STATUS_OK)
        return STATUS_FAILED;
    if (unit.unit == AMOUNT_MONEY && unit.factor == 1 &&
        point_may_mark_thousands(parts.figure, currency))
        return fail(error, "its point could mark thousands: write %s or %s",
                    ratio_text(ratio_multiply(value, ratio_whole(1000)), 0).text,
                    ratio_text_exact(value).text);
    *amount = (struct amount){unit.unit, ratio_multiply(value, ratio_whole(unit.factor))};
    return STATUS_OK;
}

enum status amount_parse(const char *text, const struct currency *currency, struct amount *amount,
                         struct error *error)
{
    if (parse(text, currency, amount, error) != STATUS_OK)
        return fail_within(error, "'%.64s' is not an amount", text);
    return STATUS_OK;
}

enum status amount_parse_share(const char *text, const char *flag, struct ratio *share,
                               struct error *error)
{
    const size_t length = strlen(text);
    const struct short_text figure =
        text_short("%.*s", (int)(length - (length > 0 && text[length - 1] == '%')), text);
    struct ratio percent;
    if (!ratio_parse(figure.text, &percent) || ratio_compare(percent, ratio_whole(100)) > 0)
        return fail(error, "%s takes a percentage from 0 to 100, not \"%s\"", flag, text);
    *share = ratio_divide(percent, ratio_whole(100));
    return STATUS_OK;
}
