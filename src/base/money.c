#include "base/money.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

enum {
    USUAL_DECIMALS = 2,
    PRICE_DIGITS = 6,
    MAX_PRICE_DECIMALS = 18
};

/* Currencies with a sign, or whose ISO 4217 minor unit is not a hundredth. */
static const struct currency known_currencies[] = {
    {"USD", "$", 2}, {"EUR", "€", 2}, {"GBP", "£", 2}, {"JPY", "¥", 0}, {"CNY", "¥", 2},
    {"INR", "₹", 2}, {"KRW", "₩", 0}, {"ILS", "₪", 2}, {"CAD", "$", 2}, {"AUD", "$", 2},
    {"NZD", "$", 2}, {"SGD", "$", 2}, {"HKD", "$", 2}, {"MXN", "$", 2}, {"BRL", "R$", 2},
    {"CLP", "$", 0}, {"ISK", "", 0},  {"VND", "₫", 0}, {"BHD", "", 3},  {"JOD", "", 3},
    {"KWD", "", 3},  {"OMR", "", 3},  {"TND", "", 3},
};

static bool locale_shows(const char *symbol)
{
    for (; *symbol; symbol += text_next_glyph(symbol).bytes)
        if (text_next_glyph(symbol).character == L'?')
            return false;
    return true;
}

static const struct currency *find_known(const char *code)
{
    for (size_t i = 0; i < COUNT_OF(known_currencies); i++)
        if (text_equal_caseless(known_currencies[i].code, code))
            return &known_currencies[i];
    return NULL;
}

bool currency_from_code(const char *code, struct currency *currency)
{
    const size_t length = strlen(code);
    if (length == 0 || length >= sizeof currency->code)
        return false;
    for (size_t i = 0; i < length; i++)
        if (!isascii(code[i]) || !isalpha((unsigned char)code[i]))
            return false;

    const struct currency *known = find_known(code);
    *currency = known ? *known : (struct currency){.decimals = USUAL_DECIMALS};
    if (!known)
        memcpy(currency->code, code, length + 1);
    if (!locale_shows(currency->symbol))
        currency->symbol[0] = '\0';
    return true;
}

const char *currency_label(const struct currency *currency)
{
    return *currency->symbol ? currency->symbol : currency->code;
}

bool currency_is_called(const struct currency *currency, const char *name)
{
    const struct currency *known = find_known(currency->code);
    return text_equal_caseless(name, currency->code) ||
           (known && *name && text_equal(name, known->symbol));
}

bool currency_is_known_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_currencies); i++)
        if (currency_is_called(&known_currencies[i], name))
            return true;
    return false;
}

static struct short_text with_currency(const struct currency *currency, const char *figure)
{
    if (!*figure)
        return (struct short_text){"-"};
    if (!*currency->symbol)
        return text_short("%s %s", figure, currency->code);
    const bool is_negative = *figure == '-';
    return text_short("%s%s%s", is_negative ? "-" : "", currency->symbol, figure + is_negative);
}

struct short_text money_text(const struct currency *currency, struct ratio amount)
{
    return with_currency(currency, ratio_text_grouped(amount, currency->decimals).text);
}

struct short_text money_plain(const struct currency *currency, struct ratio amount)
{
    return ratio_text(amount, currency->decimals);
}

struct short_text money_price_text(const struct currency *currency, struct ratio price)
{
    int decimals = PRICE_DIGITS;
    for (struct ratio scaled = price; ratio_sign(scaled) > 0 && decimals < MAX_PRICE_DECIMALS &&
                                      ratio_compare(scaled, ratio_of(1, 10)) < 0;
         decimals++)
        scaled = ratio_multiply(scaled, ratio_whole(10));
    return with_currency(currency, ratio_text_trimmed(price, currency->decimals, decimals).text);
}
