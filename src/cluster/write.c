#include "cluster/write.h"

#include "base/ratio.h"

static struct short_text limit_text(uint64_t minutes)
{
    return minutes == UNLIMITED ? text_short("unlimited")
                                : text_short("%s minutes", text_grouped(minutes).text);
}

static enum status rebase_on_found(struct write_item *item, uint64_t found_minutes,
                                   struct error *error)
{
    const wide_int rebased = (wide_int)found_minutes + item->new_minutes - item->old_minutes;
    if (rebased < 0)
        return fail(error, "its %s limit is now %s, less than was to be taken", item->tres,
                    limit_text(found_minutes).text);
    if (rebased > LIMIT_MAX_MINUTES)
        return fail(error, "its %s limit would be too large", item->tres);
    item->old_minutes = found_minutes;
    item->new_minutes = (uint64_t)rebased;
    return STATUS_OK;
}

enum status write_item_compare_limit(struct write_item *item, uint64_t found_minutes,
                                     struct error *error)
{
    if (found_minutes == item->old_minutes)
        return STATUS_OK;
    const bool can_rebase = item->is_relative && found_minutes != UNLIMITED &&
                            item->old_minutes != UNLIMITED && item->new_minutes != UNLIMITED;
    enum status status = STATUS_FAILED;
    if (can_rebase)
        status = rebase_on_found(item, found_minutes, error);
    else
        error_format(error, "its %s limit was changed by someone else, from %s to %s", item->tres,
                     limit_text(item->old_minutes).text, limit_text(found_minutes).text);
    if (status != STATUS_OK) {
        struct arena arena = {0};
        error_prefix(error, "%s", holder_key_name(&item->holder, &arena));
        arena_free(&arena);
    }
    return status;
}

enum status write_item_compare_weights(const struct write_item *item, const char *found_weights,
                                       struct error *error)
{
    if (text_equal(found_weights, item->old_text))
        return STATUS_OK;
    return fail(error, "%s: its weights were changed by someone else, to \"%s\"", item->partition,
                found_weights);
}

enum status write_request_run_hook(const struct write_request *request, struct error *error)
{
    return request->before_change ? request->before_change(request->context, request, error)
                                  : STATUS_OK;
}
