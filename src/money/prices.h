/* Prices of billing weights, in money. For what a job costs, see job_cost.h. */
#ifndef BUDGETTOP_MONEY_PRICES_H
#define BUDGETTOP_MONEY_PRICES_H

#include "config/config.h"

/*
 * The rate at which weights are shown: the holder's (which may be NULL) if it prices billing, else
 * the site's, else the one price that all sections which price billing share. Else it has no price.
 */
struct rate prices_billing_rate(const struct config *config, const struct snapshot *snapshot,
                                const struct holder *holder);

/* Whether it is too low to be any site's price of a CPU-hour, which bills 1 without weights. */
bool prices_need_weights(const char *tres, struct ratio price);

/* An hour of so much billing, to four digits or the currency's own. Invalid for NAN or no price. */
struct ratio prices_hour(const struct rate *rate, double billing);
/* That price or, with none, the billing itself; "-" for NAN. */
struct short_text prices_text(const struct rate *rate, double billing);
/* As money_text, but an amount that would show as nothing keeps its digits. */
struct short_text prices_cost_text(const struct currency *currency, struct ratio amount);

#endif
