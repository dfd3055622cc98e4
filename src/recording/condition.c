#include "recording/condition.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "cluster/json.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A text is tried against them in this order. Recordings keep `word`, so it never changes. */
static const struct {
    const char *word;
    const char *wording;
} kinds[CONDITION_UNKNOWN] = {
    [CONDITION_NO_KILL] = {"no_kill", "no job is killed"},
    [CONDITION_NO_KILL_IN] = {"no_kill_in", "no job of HOLDER is killed"},
    [CONDITION_NO_OTHER_REFUND] = {"no_other_refund", "no other job is refunded"},
    [CONDITION_JOB_STARTS] = {"starts", "job JOB starts"},
    [CONDITION_JOB_REFUNDED] = {"refunded", "job JOB is refunded"},
    [CONDITION_GRANT_LIVE] = {"grant_live", "grant GRANT of HOLDER is live"},
    [CONDITION_GRANT_ENDED] = {"grant_ended", "grant GRANT of HOLDER has ended"},
    [CONDITION_GRANT_AMOUNT] = {"grant_amount", "grant GRANT of HOLDER is for AMOUNT"},
    [CONDITION_GRANT_ENDS] = {"grant_ends", "grant GRANT of HOLDER ends on DATE"},
    [CONDITION_CHARGE] = {"charges", "partition PARTITION charges AMOUNT an hour for TRES"},
    [CONDITION_NO_FINDING] = {"no_finding", "doctor no longer finds FINDING"},
    [CONDITION_GETS] = {"gets", "HOLDER gets AMOUNT"},
    [CONDITION_BUDGET] = {"budget", "HOLDER has a budget of AMOUNT"},
    [CONDITION_LEFT] = {"left", "HOLDER has AMOUNT left"},
};

/* In capitals they stand in the wordings. */
static const char *const part_keys[CONDITION_PART_COUNT] = {
    [CONDITION_JOB] = "job",       [CONDITION_HOLDER] = "holder",
    [CONDITION_GRANT] = "grant",   [CONDITION_PARTITION] = "partition",
    [CONDITION_AMOUNT] = "amount", [CONDITION_DATE] = "date",
    [CONDITION_TRES] = "tres",     [CONDITION_FINDING] = "finding",
};

/* Moves `wording` past the word in capitals with which it starts. */
static enum condition_part take_part(const char **wording)
{
    const size_t length = strspn(*wording, CAPITALS);
    enum condition_part part = 0;

    while (part + 1 < CONDITION_PART_COUNT && strncasecmp(part_keys[part], *wording, length) != 0)
        part++;
    *wording += length;
    return part;
}

/* How much of `text` a part takes, when `rest` of the wording follows it; 0 if that cannot. */
static size_t part_length(const char *text, const char *rest)
{
    const size_t length = strlen(text);
    const size_t fixed = strcspn(rest, CAPITALS);

    if (rest[fixed] == '\0')
        return length > fixed ? length - fixed : 0;
    for (size_t at = 0; at < length; at++)
        if (strncasecmp(text + at, rest, fixed) == 0)
            return at;
    return 0;
}

static bool matches(const char *text, struct arena *arena, struct condition *condition)
{
    const char *wording = kinds[condition->kind].wording;

    for (size_t part = 0; part < CONDITION_PART_COUNT; part++)
        condition->parts[part] = "";
    for (;;) {
        const size_t fixed = strcspn(wording, CAPITALS);

        if (strncasecmp(text, wording, fixed) != 0)
            return false;
        text += fixed;
        wording += fixed;
        if (*wording == '\0')
            return *text == '\0';

        const enum condition_part part = take_part(&wording);
        const size_t length = part_length(text, wording);

        if (length == 0)
            return false;
        condition->parts[part] = arena_format(arena, "%.*s", (int)length, text);
        text += length;
    }
}

/* With single spaces, and no full stop. The caller frees it. */
static char *tidied(const char *text)
{
    struct buffer tidy = {0};

    for (; *text != '\0'; text++)
        if (!isspace((unsigned char)*text))
            buffer_add_char(&tidy, *text);
        else if (tidy.length > 0 && tidy.bytes[tidy.length - 1] != ' ')
            buffer_add_char(&tidy, ' ');
    while (tidy.length > 0 && strchr(" .", tidy.bytes[tidy.length - 1]))
        buffer_truncate(&tidy, tidy.length - 1);
    return buffer_take(&tidy);
}

static enum status fail_listing_wordings(const char *text, struct error *error)
{
    struct buffer wordings = {0};

    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        buffer_separate(&wordings, "; ");
        buffer_add_text(&wordings, kinds[kind].wording);
    }
    error_format(error, "'%.100s' is not a condition; write one of: %s", text, wordings.bytes);
    buffer_free(&wordings);
    return STATUS_FAILED;
}

enum status condition_parse(const char *text, struct arena *arena, struct condition *condition,
                            struct error *error)
{
    char *tidy = tidied(text);

    condition->kind = 0;
    while (condition->kind < CONDITION_UNKNOWN && !matches(tidy, arena, condition))
        condition->kind++;
    free(tidy);
    return condition->kind < CONDITION_UNKNOWN ? STATUS_OK : fail_listing_wordings(text, error);
}

void condition_add_text(const struct condition *condition, struct buffer *text)
{
    for (const char *wording = kinds[condition->kind].wording; *wording != '\0';) {
        const size_t fixed = strcspn(wording, CAPITALS);

        buffer_add(text, wording, fixed);
        wording += fixed;
        if (*wording != '\0')
            text_add_safe_utf8(text, condition->parts[take_part(&wording)]);
    }
}

struct condition condition_from_json(const cJSON *object, struct arena *arena)
{
    struct condition condition = {0};

    while (condition.kind < CONDITION_UNKNOWN &&
           !text_equal(kinds[condition.kind].word, json_text(object, "kind")))
        condition.kind++;
    for (size_t part = 0; part < CONDITION_PART_COUNT; part++)
        condition.parts[part] = arena_text(arena, json_text(object, part_keys[part]));
    return condition;
}

cJSON *condition_to_json(const struct condition *condition)
{
    cJSON *object = memory_require(cJSON_CreateObject());

    cJSON_AddStringToObject(object, "kind", kinds[condition->kind].word);
    for (size_t part = 0; part < CONDITION_PART_COUNT; part++)
        if (condition->parts[part][0] != '\0')
            cJSON_AddStringToObject(object, part_keys[part], condition->parts[part]);
    return object;
}
