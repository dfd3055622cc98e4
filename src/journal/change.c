#include "journal/change.h"

#include <inttypes.h>

#include "cluster/setting.h"

static const char *const action_words[] = {
    "set",    "raise",    "lower",   "clear", "move",   "apply",    "rollover",
    "undo",   "weights",  "grant",   "sync",  "refund", "recharge", "charge",
    "freeze", "unfreeze", "nodecay", "close", "notify",
};

const char *change_action_word(enum change_action action)
{
    return action_words[action];
}

bool change_action_parse(const char *word, enum change_action *action)
{
    for (size_t i = 0; i < COUNT_OF(action_words); i++) {
        if (text_equal(word, action_words[i])) {
            *action = (enum change_action)i;
            return true;
        }
    }
    return false;
}

const char *change_kind_word(enum write_kind kind)
{
    static const char *const words[] = {"limit", "usage_reset", "weights", "setting"};
    return words[kind];
}

struct ratio change_budget(const struct rate *rate, uint64_t limit_minutes)
{
    return limit_minutes == UNLIMITED ? RATIO_NONE : rate_budget(rate, ratio_whole(limit_minutes));
}

struct short_text change_budget_text(const struct rate *rate, uint64_t limit_minutes)
{
    if (limit_minutes == UNLIMITED)
        return text_short("unlimited");
    return rate_text(rate, change_budget(rate, limit_minutes));
}

static struct short_text setting_brief_text(const struct change *change)
{
    if (change->job_id)
        return text_short("job %" PRIu32 " to QOS %s", change->job_id, change->new_text);
    if (text_equal(change->setting, SETTING_NAME))
        return text_short("added");
    if (text_equal(change->setting, SETTING_NO_DECAY) ||
        text_equal(change->setting, SETTING_OVER_PARTITION))
        return text_short("%s", change->setting);
    if (!*change->new_text)
        return text_short("%s cleared", change->setting);
    return text_short("%s=%s", change->setting, change->new_text);
}

/* A renewal or a new price moves the limit, and not the budget. */
static struct short_text booked_brief_text(const struct change *change)
{
    const struct ratio added = ratio_subtract(change->new_budget, change->old_budget);
    const int sign = ratio_compare(added, ratio_whole(0));
    if (sign == 0)
        return text_short("kept at %s", rate_text(&change->rate, change->new_budget).text);
    return text_short("%c%s", sign > 0 ? '+' : '-',
                      rate_text(&change->rate, sign > 0 ? added : ratio_negate(added)).text);
}

struct short_text change_brief_text(const struct change *change)
{
    if (change->kind == WRITE_SETTING)
        return setting_brief_text(change);
    if (change->kind != WRITE_LIMIT)
        return text_short("%s", change->kind == WRITE_WEIGHTS ? "new weights" : "usage reset");
    if (change->new_minutes == UNLIMITED)
        return text_short("cleared");
    if (ratio_is_valid(change->old_budget) && ratio_is_valid(change->new_budget))
        return booked_brief_text(change);
    if (change->old_minutes == UNLIMITED && ratio_is_valid(change->new_budget))
        return text_short("set to %s", rate_text(&change->rate, change->new_budget).text);
    if (change->old_minutes == UNLIMITED)
        return text_short("set to %s", change_budget_text(&change->rate, change->new_minutes).text);
    bool is_raise = change->new_minutes >= change->old_minutes;
    uint64_t minutes = is_raise ? change->new_minutes - change->old_minutes
                                : change->old_minutes - change->new_minutes;
    return text_short("%c%s", is_raise ? '+' : '-',
                      change_budget_text(&change->rate, minutes).text);
}

struct write_request change_request(const struct change *changes, size_t count,
                                    const struct snapshot *snapshot, struct arena *arena)
{
    struct write_request request = {.cluster = snapshot->cluster.name, .count = count};
    request.items = arena_new(arena, count, sizeof *request.items);
    for (size_t i = 0; i < count; i++) {
        const struct change *change = &changes[i];
        request.items[i] = (struct write_item){
            .kind = change->kind,
            .holder = {HOLDER_ACCOUNT, "", "", "", ""},
            .tres = change->rate.tres,
            .old_minutes = change->old_minutes,
            .new_minutes = change->new_minutes,
            .partition = change->kind == WRITE_WEIGHTS ? change->holder : "",
            .setting = change->setting,
            .job_id = change->job_id,
            .old_text = change->old_text,
            .new_text = change->new_text,
        };
        /* The name alone does not tell the account a/b from the user b of the account a. */
        if (change->kind != WRITE_WEIGHTS)
            request.items[i].holder = snapshot_find_holder(snapshot, change->holder)->key;
    }
    return request;
}

struct change change_blank(enum write_kind kind, const char *holder)
{
    return (struct change){.kind = kind,
                           .holder = holder,
                           .rate.tres = "",
                           .setting = "",
                           .old_text = "",
                           .new_text = ""};
}

uint64_t logged_limit_minutes(struct tres_list limits, const char *tres)
{
    for (size_t i = 0; i < limits.count; i++) {
        if (text_equal(limits.items[i].tres, tres))
            return limits.items[i].count;
    }
    return UNLIMITED;
}
