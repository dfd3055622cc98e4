/* Currencies, and money as text. */
#ifndef BUDGETTOP_BASE_MONEY_H
#define BUDGETTOP_BASE_MONEY_H

#include <stdbool.h>

#include "base/ratio.h"

struct currency {
    char code[16];  /* "USD", or a site's own unit such as "SU" */
    char symbol[8]; /* "$"; "" if the code is written after the figure instead */
    int decimals;
};

/* Any code of up to 15 letters. A symbol that the locale cannot show is left out. */
bool currency_from_code(const char *code, struct currency *currency);
/* "$" or "CHF": for a column title. */
const char *currency_label(const struct currency *currency);

/* Whether `name` is this currency's code or sign; whether it is any well-known currency's. */
bool currency_is_called(const struct currency *currency, const char *name);
bool currency_is_known_name(const char *name);

/* For people: "$1,234.50", "-$3.00", "1,234.50 CHF"; "-" if invalid. */
struct short_text money_text(const struct currency *currency, struct ratio amount);
/* For programs: "1234.50"; "" if invalid. */
struct short_text money_plain(const struct currency *currency, struct ratio amount);
/* A unit price, with the decimals that it needs: "$0.00005". */
struct short_text money_price_text(const struct currency *currency, struct ratio price);

#endif
