/* Moments (seconds since the epoch, in an int64_t), dates in local time, and durations. */
#ifndef BUDGETTOP_BASE_CLOCK_H
#define BUDGETTOP_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

#define MINUTE_SECONDS INT64_C(60)
#define HOUR_SECONDS INT64_C(3600)
#define DAY_SECONDS INT64_C(86400)

int64_t clock_now(void);
/* Never steps back; only differences mean anything. */
int64_t clock_monotonic_ms(void);

/*
 * 2026-07-01, 2026/7/1, 1 Jul 2026, July 1, 2026, and 31/07/2026 where only one order can be meant;
 * then optionally "T" or a space and HH:MM[:SS]. `has_time` may be NULL.
 */
enum status date_parse(const char *text, int64_t *moment, bool *has_time, struct error *error);
/* The end of a range, exclusive: a bare date includes that whole day. */
enum status date_parse_end(const char *text, int64_t *moment, struct error *error);
/* The start of a month: 2026-07, 2026/7 or July 2026. */
enum status date_parse_month(const char *text, int64_t *moment, struct error *error);

/* The local midnight `days` days after the one that began the day of `moment`. */
int64_t date_midnight(int64_t moment, int days);
/* The start of the local hour that holds `moment`. */
int64_t date_hour_start(int64_t moment);
/* The start of the month that is `months` after the month of `moment`. */
int64_t date_month_start(int64_t moment, int months);

/* The same day and time so many months later; in a shorter month, its last day. */
int64_t date_add_months(int64_t moment, int months);

/* The local day as a number, 20260701, which compares as days do; and that as "2026-07-01". */
uint32_t date_day_number(int64_t moment);
struct short_text date_day_number_text(uint32_t day);

/* "2026-07-01" */
struct short_text date_text(int64_t moment);
/* "2026-07-01T14:05:09", as Slurm writes it. */
struct short_text date_time_text(int64_t moment);
/* "1 Jul 2026"; "July 2026". */
struct short_text date_long_text(int64_t moment);
struct short_text date_month_text(int64_t moment);
/* One end of a range: its first or last day if that is whole, else the moment. */
struct short_text date_bound_text(int64_t moment, bool is_end);
/* "1 Jul", or "1 Jul 2028" more than 300 days from `now`. */
struct short_text date_brief_text(int64_t moment, int64_t now);

/* Slurm's formats: M, M:S, H:M:S, D-H, D-H:M, D-H:M:S. */
bool duration_parse(const char *text, int64_t *seconds);
/* As squeue writes it: "40:31", "11:02:10", "2-00:00:00". */
struct short_text duration_text(int64_t seconds);
/* In its largest whole unit: "2 s", "5 min", "3 h", "4 d". */
struct short_text duration_brief_text(int64_t seconds);

#endif
