#include "cluster/holder.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static const char qos_prefix[] = "qos:";

enum status holder_key_parse(const char *name, struct arena *arena, struct holder_key *key,
                             struct error *error)
{
    char *rest = text_trim(arena_copy(arena, name, strlen(name) + 1, 1));
    *key = (struct holder_key){HOLDER_ACCOUNT, "", "", "", ""};
    bool is_complete = true;
    if (strncasecmp(rest, qos_prefix, strlen(qos_prefix)) == 0) {
        key->kind = HOLDER_QOS;
        key->qos = text_lower(text_trim(rest + strlen(qos_prefix)));
        is_complete = *key->qos;
    } else {
        key->account = text_lower(strsep(&rest, "/"));
        is_complete = *key->account;
        if (rest) {
            key->kind = HOLDER_USER;
            key->user = strsep(&rest, "/");
            is_complete = is_complete && *key->user;
        }
        if (rest) {
            key->partition = strsep(&rest, "/");
            is_complete = is_complete && *key->partition && !rest;
        }
    }
    if (!is_complete)
        return fail(error,
                    "'%s' is not an account, user or QOS: write ACCOUNT, ACCOUNT/USER, "
                    "ACCOUNT/USER/PARTITION or qos:NAME",
                    name);
    return STATUS_OK;
}

const char *holder_key_name(const struct holder_key *key, struct arena *arena)
{
    if (key->kind == HOLDER_QOS)
        return arena_format(arena, "%s%s", qos_prefix, key->qos);
    if (key->kind == HOLDER_ACCOUNT)
        return arena_text(arena, key->account);
    /* Not arena_format: this runs for every user row of every poll. */
    char *name = arena_new(
        arena, strlen(key->account) + strlen(key->user) + strlen(key->partition) + sizeof "//", 1);
    char *end = stpcpy(stpcpy(stpcpy(name, key->account), "/"), key->user);
    if (*key->partition)
        stpcpy(stpcpy(end, "/"), key->partition);
    return name;
}

struct holder_key holder_key_copy(const struct holder_key *key, struct arena *arena)
{
    return (struct holder_key){key->kind, arena_text(arena, key->account),
                               arena_text(arena, key->user), arena_text(arena, key->partition),
                               arena_text(arena, key->qos)};
}

struct counter holder_counter(const struct holder *holder, const char *tres)
{
    for (size_t i = 0; i < holder->counters.count; i++)
        if (text_equal(holder->counters.items[i].tres, tres))
            return holder->counters.items[i];
    return (struct counter){.tres = tres, .limit_minutes = UNLIMITED};
}

const struct book *holder_book(const struct holder *holder)
{
    return holder->book.count > 0 ? holder->book.book : NULL;
}

bool holder_has_limit(const struct holder *holder)
{
    for (size_t i = 0; i < holder->counters.count; i++)
        if (holder->counters.items[i].limit_minutes != UNLIMITED)
            return true;
    return false;
}

bool holder_is_free_qos(const struct holder *holder)
{
    return holder->key.kind == HOLDER_QOS && holder->usage_factor == 0;
}

bool holder_is_root(const struct holder *holder)
{
    return holder->key.kind == HOLDER_ACCOUNT && text_equal(holder->key.account, "root");
}

void holder_format_counters(const struct holder *holder, enum counter_figure figure,
                            struct buffer *text)
{
    const char *separator = "";
    for (size_t i = 0; i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        const uint64_t minutes[] = {
            [COUNTER_LIMIT] = counter->limit_minutes,
            [COUNTER_USED] = counter->used_seconds / 60,
            [COUNTER_RUNNING] = counter->running_seconds / 60,
        };
        if (minutes[figure] == UNLIMITED)
            continue;
        buffer_format(text, "%s%s=%" PRIu64, separator, counter->tres, minutes[figure]);
        separator = ",";
    }
}
