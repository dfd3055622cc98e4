#include "config/config.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum {
    MAX_FILE_BYTES = 16 << 20,
    DEFAULT_TIMEOUT_SECONDS = 30,
    DEFAULT_POLL_SECONDS = 3,
    DEFAULT_DAYS_BEFORE_END = 30
};

static const char default_site_path[] = BUDGETTOP_SYSCONFDIR "/budgettop.conf";
static const struct ratio default_percentages[] = {{80, 1}, {100, 1}};

struct config *config_new(void)
{
    struct config *config = memory_new(1, sizeof *config);
    *config = (struct config){
        .path = "",
        .money = {.holder = "", .tres = "", .code = "", .email = ""},
        .journal_path = "/var/lib/budgettop/journal.jsonl",
        .timeout_seconds = DEFAULT_TIMEOUT_SECONDS,
        .poll_seconds = DEFAULT_POLL_SECONDS,
        .rest = {"", "", "", "", ""},
        .notify = {.command = "/usr/sbin/sendmail -t",
                   .from = "",
                   .percent = {default_percentages, COUNT_OF(default_percentages)},
                   .days_before_end = DEFAULT_DAYS_BEFORE_END,
                   .timeout_seconds = DEFAULT_TIMEOUT_SECONDS},
        .display = {.theme = ""},
    };
    currency_from_code("USD", &config->currency);
    return config;
}

void config_free(struct config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < config->cluster_count; i++)
        config_free(config->clusters[i].own);
    free(config->clusters);
    free(config->sections);
    free(config->bindings);
    name_index_free(&config->sections_by_holder);
    arena_free(&config->arena);
    free(config);
}

const char *config_site_path(const char *named)
{
    const char *variable = getenv("BUDGETTOP_CONFIG");
    if (named)
        return named;
    return variable && *variable ? variable : default_site_path;
}

static enum status load(struct config *config, enum config_scope scope, const char *path,
                        struct error *error)
{
    struct buffer content = {0};
    enum status status = file_read_text(path, MAX_FILE_BYTES, &content, error);
    if (status == STATUS_OK)
        status = config_parse_as(config, scope, buffer_text(&content), path, error);
    buffer_free(&content);
    return status;
}

enum status config_load_site(struct config *config, const char *named, struct error *error)
{
    const char *path = config_site_path(named);
    config->timezone = "";
    if (path == default_site_path && access(path, F_OK) != 0 && errno == ENOENT)
        return STATUS_OK;
    config->path = arena_text(&config->arena, path);
    return load(config, CONFIG_OF_SITE, path, error);
}

enum status config_load_user(struct config *config, struct error *error)
{
    char *path = file_user_config_path("budgettop/budgettop.conf");
    /* Under su or sudo, HOME may be a folder that this user cannot enter. */
    const bool is_there = path && access(path, F_OK) == 0;
    const enum status status = is_there ? load(config, CONFIG_OF_USER, path, error) : STATUS_OK;
    free(path);
    return status;
}

enum status config_parse(struct config *config, const char *text, const char *path,
                         struct error *error)
{
    return config_parse_as(config, CONFIG_OF_SITE, text, path, error);
}

static void format_number(const char *key, struct ratio value, struct buffer *text)
{
    if (ratio_is_valid(value))
        buffer_format(text, "%s = %s\n", key, ratio_text_exact(value).text);
}

static void format_section(const struct rate_section *section, struct buffer *text)
{
    if (*section->tres)
        buffer_format(text, "tres = %s\n", section->tres);
    format_number("price", section->price, text);
    for (const struct dated_price *dated = section->dated_prices; dated; dated = dated->next)
        format_number(text_short("price from %s", date_day_number_text(dated->day).text).text,
                      dated->price, text);
    format_number("safety", section->safety, text);
    if (section->period.starts)
        buffer_format(text, "starts = %s\n", date_time_text(section->period.starts).text);
    if (section->period.ends)
        buffer_format(text, "ends = %s\n", date_time_text(section->period.ends).text);
}

void config_format_rates(const struct config *config, struct buffer *text)
{
    buffer_format(text, "[money]\ncurrency = %s\n", config->currency.code);
    if (config->timezone && *config->timezone)
        buffer_format(text, "timezone = %s\n", config->timezone);
    format_number("energy_price", config->energy_price, text);
    format_section(&config->money, text);
    for (size_t i = 0; i < config->section_count; i++) {
        const char *holder = config->sections[i].holder;
        if (text_starts_with(holder, "qos:"))
            buffer_format(text, "[qos %s]\n", holder + sizeof "qos:" - 1);
        else
            buffer_format(text, "[account %s]\n", holder);
        format_section(&config->sections[i], text);
    }
}
