#include "weights/readers/conf_values.h"

#include <inttypes.h>

#include "base/text.h"
#include "rules/billing/request.h"

/* The place of the NULL that ends the keys, if none matches. */
static size_t find(const char *const *keys, const char *key)
{
    size_t at = 0;
    while (keys[at] && !text_list_has(keys[at], key))
        at++;
    return at;
}

bool conf_keys_have(const char *const *keys, const char *key)
{
    return keys[find(keys, key)] != NULL;
}

void conf_values_add(struct conf_values *values, const struct conf_line *line)
{
    for (size_t i = 0; i < line->pair_count; i++) {
        size_t at = find(values->keys, line->pairs[i].key);
        if (values->keys[at]) {
            values->values[at] = line->pairs[i].value;
            values->lines[at] = line;
        }
    }
}

const char *conf_text(const struct conf_values *values, const char *key)
{
    const char *value = values->values[find(values->keys, key)];
    return value ? value : "";
}

enum status conf_count(const struct conf_values *values, const char *key, uint64_t max,
                       uint64_t *count, struct error *error)
{
    const char *text = conf_text(values, key);
    if (!*text || text_list_has("unlimited,infinite", text))
        return STATUS_OK;
    if (text_to_count(text, count) && *count <= max)
        return STATUS_OK;
    error_format(error, "%s=%.40s is not a whole number up to %" PRIu64, key, text, max);
    return conf_line_fail(values->lines[find(values->keys, key)], error);
}

enum status conf_minutes(const struct conf_values *values, const char *key, uint64_t *minutes,
                         struct error *error)
{
    const char *text = conf_text(values, key);
    if (!*text || text_equal_caseless(text, "none") || request_parse_time(text, minutes))
        return STATUS_OK;
    error_format(error, "%s=%.40s is not a time such as 1-12:00:00", key, text);
    return conf_line_fail(values->lines[find(values->keys, key)], error);
}
