/*
 * Writes through slurmrestd, which has no locks or transactions. Every row is first compared with
 * the value that the user confirmed. Then the rows are changed and read back one at a time,
 * lowerings before raises, so that a plan which stops half way has not increased the total. If a
 * change is refused, the earlier ones are undone in reverse order.
 */
#include "source/rest/rest_source.h"

#include <stdlib.h>

#include "source/rest/stored_row.h"

#define NAMES_IN_MESSAGE 5

static enum status prefix_item_name(const struct write_item *item, enum status status,
                                    struct error *error)
{
    struct arena scratch = {0};

    if (item->kind == WRITE_WEIGHTS)
        error_prefix(error, "partition %s", item->partition);
    else
        error_prefix(error, "%s", holder_key_name(&item->holder, &scratch));
    arena_free(&scratch);
    return status;
}

static enum status check_cluster(const struct api *api, const struct write_request *request,
                                 struct error *error)
{
    if (text_equal(request->cluster, api->cluster))
        return STATUS_OK;
    return fail(error, "slurmrestd serves the cluster %s, not %s", api->cluster, request->cluster);
}

/* A POST repeats a row's limits with no lock, and can pin what the row inherits. */
static enum status refuse_setting(const struct write_item *item, struct error *error)
{
    return fail(error,
                "slurmrestd cannot change %s safely; use --source libslurm, on a host with "
                "Slurm's commands",
                item->setting);
}

static enum status find_stored(struct api *api, struct write_item *item, struct arena *arena,
                               struct error *error)
{
    cJSON *row;

    if (item->kind == WRITE_USAGE_RESET)
        return STATUS_OK;
    if (item->kind == WRITE_SETTING)
        return refuse_setting(item, error);
    if (stored_row_fetch(api, item, &row, error) != STATUS_OK)
        return prefix_item_name(item, STATUS_FAILED, error);
    if (item->kind == WRITE_WEIGHTS)
        item->old_text = arena_text(arena, stored_row_weights(api, row));
    else
        item->old_minutes = stored_row_limit(row, item);
    cJSON_Delete(row);
    return STATUS_OK;
}

enum status rest_stored_values(struct source *source, struct write_request *request,
                               struct arena *arena, struct error *error)
{
    struct api *api = rest_api(source);
    enum status status = check_cluster(api, request, error);

    for (size_t i = 0; i < request->count && status == STATUS_OK; i++)
        status = find_stored(api, &request->items[i], arena, error);
    return status;
}

static enum status check_supported(const struct api *api, const struct write_item *item,
                                   struct error *error)
{
    static const char fix[] =
        "run budgettop on a host with Slurm's commands, without --source rest";

    if (item->kind == WRITE_SETTING)
        return refuse_setting(item, error);
    if (item->kind == WRITE_USAGE_RESET)
        return fail(error, "slurmrestd cannot reset usage; %s", fix);
    if (item->kind == WRITE_WEIGHTS && !api_has(api, API_PARTITION_WRITES))
        return fail(error,
                    "slurmrestd cannot change weights before v0.0.45, and this is v0.0.%d; %s",
                    api->version, fix);
    if (!api_has(api, API_SAFE_WRITES))
        return fail(error,
                    "slurmrestd cannot change one limit safely before v0.0.42, and this is "
                    "v0.0.%d; %s",
                    api->version, fix);
    return STATUS_OK;
}

static enum status compare_row(const struct api *api, const cJSON *row, struct write_item *item,
                               struct error *error)
{
    if (item->kind == WRITE_WEIGHTS)
        return write_item_compare_weights(item, stored_row_weights(api, row), error);
    return write_item_compare_limit(item, stored_row_limit(row, item), error);
}

static enum status compare(struct api *api, struct write_item *item, struct error *error)
{
    cJSON *row;

    if (check_supported(api, item, error) != STATUS_OK)
        return STATUS_FAILED;
    if (stored_row_fetch(api, item, &row, error) != STATUS_OK)
        return prefix_item_name(item, STATUS_FAILED, error);

    enum status status = compare_row(api, row, item, error);
    if (status == STATUS_OK && stored_row_check_not_inherited(api, row, item, error) != STATUS_OK)
        status = prefix_item_name(item, STATUS_FAILED, error);
    cJSON_Delete(row);
    return status;
}

static bool has_new_value(const struct api *api, const cJSON *row, const struct write_item *item)
{
    if (item->kind == WRITE_WEIGHTS)
        return text_equal(stored_row_weights(api, row), item->new_text);
    return stored_row_limit(row, item) == item->new_minutes;
}

static bool has_old_value(const struct api *api, const cJSON *row, const struct write_item *item)
{
    if (item->kind == WRITE_WEIGHTS)
        return text_equal(stored_row_weights(api, row), item->old_text);
    return stored_row_limit(row, item) == item->old_minutes;
}

/* Decides the outcome from the row as read back. If the POST failed, `error` holds its message. */
static enum status outcome_from_read_back(const struct api *api, cJSON *before, cJSON *after,
                                          const struct write_item *item, enum api_outcome outcome,
                                          struct error *error)
{
    if (has_new_value(api, after, item)) {
        const char *key = stored_row_difference(api, before, after, item);

        if (!key)
            return STATUS_OK;
        return fail_uncertain(error,
                              "it was changed, but its \"%s\" changed too; "
                              "check the row by hand",
                              key);
    }
    if (!has_old_value(api, after, item))
        return fail_uncertain(error, "it was read back with neither the old value nor the new; "
                                     "someone else may have changed it at the same moment");
    if (outcome == OUTCOME_REJECTED)
        return STATUS_FAILED;
    if (outcome == OUTCOME_ACCEPTED)
        return fail(error, "slurmrestd accepted the change, but Slurm did not store it");
    return fail_uncertain(
        error, "%s; it is unchanged so far, but the request may still take effect", error->message);
}

static enum status post_and_read_back(struct api *api, cJSON *before, const struct write_item *item,
                                      struct error *error)
{
    enum api_outcome outcome = stored_row_post(api, before, item, error);
    struct error unread;
    cJSON *after;

    if (outcome == OUTCOME_REFUSED)
        return STATUS_FAILED;
    if (stored_row_fetch(api, item, &after, &unread) != STATUS_OK)
        return fail_uncertain(error, "the change was sent, but cannot be read back: %s",
                              unread.message);

    enum status status = outcome_from_read_back(api, before, after, item, outcome, error);
    cJSON_Delete(after);
    return status;
}

/* Reads the row again first: the POST repeats the row's other limits, so they must be current. */
static enum status change(struct api *api, struct write_item item, struct error *error)
{
    cJSON *row;

    item.is_relative = false;
    if (stored_row_fetch(api, &item, &row, error) != STATUS_OK)
        return prefix_item_name(&item, STATUS_FAILED, error);

    enum status status = compare_row(api, row, &item, error);
    if (status == STATUS_OK && !has_new_value(api, row, &item)) {
        status = post_and_read_back(api, row, &item, error);
        if (status != STATUS_OK)
            prefix_item_name(&item, status, error);
    }
    cJSON_Delete(row);
    return status;
}

/* Adds the changes that did take effect to the message of a plan that stopped half way. */
static enum status report_applied(const struct write_item *applied, size_t count,
                                  struct error *error)
{
    struct arena scratch = {0};
    struct buffer names = {0};

    for (size_t i = 0; i < count && i < NAMES_IN_MESSAGE; i++) {
        buffer_separate(&names, ", ");
        buffer_add_text(&names, holder_key_name(&applied[i].holder, &scratch));
    }
    if (count > NAMES_IN_MESSAGE)
        buffer_format(&names, " and %zu more", count - NAMES_IN_MESSAGE);
    if (count > 0)
        error_prefix(error, "the change to %s has landed, but the plan stopped there",
                     buffer_text(&names));
    buffer_free(&names);
    arena_free(&scratch);
    return STATUS_UNCERTAIN;
}

/* Undoes the first `count` changes, last first. On entry `error` says why the plan stopped. */
static enum status undo(struct api *api, const struct write_item *done, size_t count,
                        struct error *error)
{
    for (size_t left = count; left > 0; left--) {
        struct write_item item = done[left - 1];
        struct error cause;

        item.old_minutes = done[left - 1].new_minutes;
        item.new_minutes = done[left - 1].old_minutes;
        if (change(api, item, &cause) == STATUS_OK)
            continue;
        error_format(error, "%s; and %zu earlier change%s could not be put back: %s",
                     error->message, left, text_plural(left), cause.message);
        return report_applied(done, left, error);
    }
    if (count == 0)
        return STATUS_FAILED;
    return fail(error, "%s; the plan's earlier changes were put back", error->message);
}

/* The caller frees the copy. */
static struct write_item *lowerings_first(const struct write_request *request)
{
    struct write_item *ordered = memory_new(request->count, sizeof *ordered);
    size_t count = 0;

    for (int raises = 0; raises <= 1; raises++) {
        for (size_t i = 0; i < request->count; i++) {
            if ((request->items[i].new_minutes > request->items[i].old_minutes) == raises)
                ordered[count++] = request->items[i];
        }
    }
    return ordered;
}

enum status rest_write(struct source *source, struct write_request *request, struct error *error)
{
    struct api *api = rest_api(source);
    enum status status = check_cluster(api, request, error);

    for (size_t i = 0; i < request->count && status == STATUS_OK; i++)
        status = compare(api, &request->items[i], error);
    if (status != STATUS_OK || write_request_run_hook(request, error) != STATUS_OK)
        return STATUS_FAILED;

    struct write_item *ordered = lowerings_first(request);
    for (size_t i = 0; i < request->count && status == STATUS_OK; i++) {
        status = change(api, ordered[i], error);
        /*
         * Undo only after a definite failure. If a raise may have been applied, undoing the
         * lowerings could increase the total.
         */
        if (status == STATUS_FAILED)
            status = undo(api, ordered, i, error);
        else if (status == STATUS_UNCERTAIN)
            status = report_applied(ordered, i, error);
    }
    free(ordered);
    return status;
}
