#include "base/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"

enum {
    FIRST_YEAR = 1970,
    LAST_YEAR = 9999,
    TM_YEAR_BASE = 1900,
    NEAR_DAYS = 300
};

int64_t clock_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

int64_t clock_monotonic_ms(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static struct tm local_fields(int64_t moment)
{
    const time_t seconds = (time_t)moment;
    struct tm fields = {0};
    if (!localtime_r(&seconds, &fields))
        fields = (struct tm){.tm_mday = 1};
    return fields;
}

static int64_t moment_of(struct tm fields)
{
    fields.tm_isdst = -1;
    return mktime(&fields);
}

static bool is_real_day(const struct tm *fields)
{
    struct tm normalised = {
        .tm_year = fields->tm_year, .tm_mon = fields->tm_mon, .tm_mday = fields->tm_mday};
    const int year = fields->tm_year + TM_YEAR_BASE;
    return year >= FIRST_YEAR && year <= LAST_YEAR && timegm(&normalised) != -1 &&
           normalised.tm_mday == fields->tm_mday;
}

static bool parse_with_format(const char *text, const char *format, int64_t *moment, bool *has_time)
{
    struct tm fields = {0};
    const char *rest = strptime(text, format, &fields);
    if (!rest || !is_real_day(&fields))
        return false;
    *has_time = *rest == 'T' || *rest == ' ';
    if (*has_time)
        rest = strptime(rest + 1, "%H:%M", &fields);
    if (*has_time && rest && *rest == ':')
        rest = strptime(rest + 1, "%S", &fields);
    if (!rest || *rest)
        return false;
    *moment = moment_of(fields);
    return true;
}

enum status date_parse(const char *text, int64_t *moment, bool *has_time, struct error *error)
{
    static const char *const formats[] = {
        "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y",
        "%b %d %Y", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y",
    };
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        int64_t parsed = 0;
        bool with_time = false;
        if (!parse_with_format(text, formats[i], &parsed, &with_time))
            continue;
        if (found && parsed != *moment)
            return fail(error, "'%s' is ambiguous: write %s or %s", text, date_text(*moment).text,
                        date_text(parsed).text);
        found = true;
        *moment = parsed;
        if (has_time)
            *has_time = with_time;
    }
    return found ? STATUS_OK : fail(error, "'%.64s' is not a date: write it as 2026-07-01", text);
}

enum status date_parse_end(const char *text, int64_t *moment, struct error *error)
{
    bool has_time = false;
    const enum status status = date_parse(text, moment, &has_time, error);
    if (status == STATUS_OK && !has_time)
        *moment = date_midnight(*moment, 1);
    return status;
}

int64_t date_midnight(int64_t moment, int days)
{
    const struct tm day = local_fields(moment);
    return moment_of(
        (struct tm){.tm_year = day.tm_year, .tm_mon = day.tm_mon, .tm_mday = day.tm_mday + days});
}

int64_t date_hour_start(int64_t moment)
{
    return moment - ((moment - date_midnight(moment, 0)) % HOUR_SECONDS);
}

int64_t date_month_start(int64_t moment, int months)
{
    const struct tm day = local_fields(moment);
    return moment_of(
        (struct tm){.tm_year = day.tm_year, .tm_mon = day.tm_mon + months, .tm_mday = 1});
}

int64_t date_add_months(int64_t moment, int months)
{
    struct tm fields = local_fields(moment);
    fields.tm_mon += months;
    struct tm last_day = {.tm_year = fields.tm_year, .tm_mon = fields.tm_mon + 1};
    if (timegm(&last_day) != -1 && fields.tm_mday > last_day.tm_mday)
        fields.tm_mday = last_day.tm_mday;
    return moment_of(fields);
}

uint32_t date_day_number(int64_t moment)
{
    const struct tm day = local_fields(moment);
    return (uint32_t)((day.tm_year + TM_YEAR_BASE) * 10000 + (day.tm_mon + 1) * 100 + day.tm_mday);
}

struct short_text date_day_number_text(uint32_t day)
{
    return text_short("%04" PRIu32 "-%02" PRIu32 "-%02" PRIu32, day / 10000, day / 100 % 100,
                      day % 100);
}

struct short_text date_text(int64_t moment)
{
    const struct tm fields = local_fields(moment);
    struct short_text result = {""};
    strftime(result.text, sizeof result.text, "%Y-%m-%d", &fields);
    return result;
}

static void put_two_digits(char *at, int value)
{
    at[0] = (char)('0' + value / 10);
    at[1] = (char)('0' + value % 10);
}

/* A list of jobs has millions of these, for which strftime is slow. */
struct short_text date_time_text(int64_t moment)
{
    const struct tm fields = local_fields(moment);
    struct short_text result = {"YYYY-MM-DDThh:mm:ss"};
    if (fields.tm_year < 0 || fields.tm_year > LAST_YEAR - TM_YEAR_BASE) {
        strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S", &fields);
        return result;
    }
    const int year = fields.tm_year + TM_YEAR_BASE;
    const int parts[] = {year % 100,     fields.tm_mon + 1, fields.tm_mday,
                         fields.tm_hour, fields.tm_min,     fields.tm_sec};
    put_two_digits(result.text, year / 100);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        put_two_digits(result.text + 2 + 3 * i, parts[i]);
    return result;
}

struct short_text date_long_text(int64_t moment)
{
    const struct tm fields = local_fields(moment);
    char rest[32] = "";
    strftime(rest, sizeof rest, "%b %Y", &fields);
    return text_short("%d %s", fields.tm_mday, rest);
}

struct short_text date_month_text(int64_t moment)
{
    const struct tm fields = local_fields(moment);
    struct short_text text = {""};
    strftime(text.text, sizeof text.text, "%B %Y", &fields);
    return text;
}

enum status date_parse_month(const char *text, int64_t *moment, struct error *error)
{
    const struct short_text day = !isdigit((unsigned char)*text)
                                      ? text_short("1 %s", text)
                                      : text_short("%s%c1", text, strchr(text, '/') ? '/' : '-');
    bool has_time = false;
    if (date_parse(day.text, moment, &has_time, error) != STATUS_OK || has_time ||
        *moment != date_month_start(*moment, 0))
        return fail(error, "'%s' is not a month, such as 2026-11", text);
    return STATUS_OK;
}

struct short_text date_bound_text(int64_t moment, bool is_end)
{
    return moment == date_midnight(moment, 0) ? date_text(moment - is_end) : date_time_text(moment);
}

struct short_text date_brief_text(int64_t moment, int64_t now)
{
    struct short_text text = date_long_text(moment);
    if (llabs(moment / DAY_SECONDS - now / DAY_SECONDS) <= NEAR_DAYS)
        text.text[strrchr(text.text, ' ') - text.text] = '\0';
    return text;
}

static bool take_number(const char **cursor, int64_t *number)
{
    const char *start = *cursor;
    for (*number = 0; isdigit((unsigned char)**cursor) && *number < INT32_MAX; (*cursor)++)
        *number = *number * 10 + (**cursor - '0');
    return *cursor > start;
}

bool duration_parse(const char *text, int64_t *seconds)
{
    int64_t days = 0;
    int64_t parts[3] = {0};
    size_t count = 1;
    if (!take_number(&text, &parts[0]))
        return false;
    const bool has_days = *text == '-';
    if (has_days) {
        days = parts[0];
        text++;
        if (!take_number(&text, &parts[0]))
            return false;
    }
    for (; *text == ':' && count < COUNT_OF(parts); count++) {
        text++;
        if (!take_number(&text, &parts[count]))
            return false;
    }
    if (*text)
        return false;
    if (has_days || count == 3)
        *seconds =
            days * DAY_SECONDS + parts[0] * HOUR_SECONDS + parts[1] * MINUTE_SECONDS + parts[2];
    else
        *seconds = parts[0] * MINUTE_SECONDS + parts[1];
    return true;
}

struct short_text duration_text(int64_t seconds)
{
    seconds = seconds < 0 ? 0 : seconds;
    const int second = (int)(seconds % 60);
    const int minute = (int)(seconds / MINUTE_SECONDS % 60);
    const int hour = (int)(seconds / HOUR_SECONDS % 24);
    if (seconds >= DAY_SECONDS)
        return text_short("%" PRId64 "-%02d:%02d:%02d", seconds / DAY_SECONDS, hour, minute,
                          second);
    return hour ? text_short("%d:%02d:%02d", hour, minute, second)
                : text_short("%d:%02d", minute, second);
}

struct short_text duration_brief_text(int64_t seconds)
{
    if (seconds >= DAY_SECONDS)
        return text_short("%" PRId64 " d", seconds / DAY_SECONDS);
    if (seconds >= HOUR_SECONDS)
        return text_short("%" PRId64 " h", seconds / HOUR_SECONDS);
    if (seconds >= MINUTE_SECONDS)
        return text_short("%" PRId64 " min", seconds / MINUTE_SECONDS);
    return text_short("%" PRId64 " s", seconds < 0 ? 0 : seconds);
}
