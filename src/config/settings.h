/* Every key of the configuration: the sections that take it and how its value is read. */
#ifndef BUDGETTOP_CONFIG_SETTINGS_H
#define BUDGETTOP_CONFIG_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

#include "config/config.h"

enum setting_type {
    SETTING_TEXT,
    SETTING_COMMAND,
    SETTING_PATH,
    SETTING_SWITCH,
    SETTING_SECONDS,
    SETTING_CURRENCY,
    SETTING_TRES,
    SETTING_PRICE,
    SETTING_SAFETY,
    SETTING_FIRST_DAY,
    SETTING_LAST_DAY,
    SETTING_ZONE,
    SETTING_EMAIL,
    SETTING_SENDER,
    SETTING_PERCENTAGES,
    SETTING_DAYS,
};

struct setting {
    const char *section; /* NULL: any of [money], [account NAME] and [qos NAME] */
    const char *key;
    enum setting_type type;
    size_t offset; /* in struct rate_section if `section` is NULL, else in struct config */
    bool is_site_only;
};

extern const struct setting all_settings[];
extern const size_t setting_count;

/* Stores `value` in `target`, a config or a rate section. A failure says what is wrong. */
enum status setting_apply(const struct setting *setting, const char *value, struct config *config,
                          void *target, struct error *error);

/* The same for the key "price from DAY", in a rate section. */
enum status setting_add_dated_price(const char *day, const char *value, struct config *config,
                                    struct rate_section *section, struct error *error);

#endif
