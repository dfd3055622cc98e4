#include "cluster/setting.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Slurm keeps it in 32 bits, and takes what is negative there for "no change". */
#define LARGEST_MAX_JOBS INT32_MAX

struct short_text setting_max_jobs_text(uint64_t max_jobs)
{
    return max_jobs == UNLIMITED ? (struct short_text){""} : text_short("%" PRIu64, max_jobs);
}

uint64_t setting_max_jobs_of(const char *text)
{
    uint64_t count = 0;
    return text_to_count(text, &count) ? count : UNLIMITED;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

const char *setting_sorted_list(const char *list, struct arena *arena)
{
    char **names = NULL;
    size_t count = 0;
    char *rest = arena_copy(arena, list, strlen(list) + 1, 1);
    do
        *APPEND(names, count) = strsep(&rest, ",");
    while (rest);
    qsort((void *)names, count, sizeof *names, by_text);
    struct buffer sorted = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_separate(&sorted, ",");
        buffer_add_text(&sorted, names[i]);
    }
    const char *text = arena_text(arena, buffer_text(&sorted));
    buffer_free(&sorted);
    free((void *)names);
    return text;
}

bool write_item_sets(const struct write_item *item, const char *setting)
{
    return item->kind == WRITE_SETTING && text_equal(item->setting, setting);
}

static bool is_possible(const struct write_item *item)
{
    const char *text = item->new_text;
    if (item->job_id)
        return write_item_sets(item, SETTING_QOS) && *text;
    if (write_item_sets(item, SETTING_MAX_JOBS))
        return !*text || setting_max_jobs_of(text) <= LARGEST_MAX_JOBS;
    if (item->holder.kind != HOLDER_QOS)
        return (write_item_sets(item, SETTING_QOS) || write_item_sets(item, SETTING_DEFAULT_QOS)) &&
               *text;
    if (write_item_sets(item, SETTING_NAME))
        return text_equal(text, item->holder.qos);
    return (write_item_sets(item, SETTING_NO_DECAY) ||
            write_item_sets(item, SETTING_OVER_PARTITION)) &&
           text_equal(text, SETTING_ON);
}

static enum status fail_for_row(const struct write_item *item, struct error *error)
{
    struct arena arena = {0};
    error_prefix(error, "%s", holder_key_name(&item->holder, &arena));
    arena_free(&arena);
    return STATUS_FAILED;
}

enum status write_item_check_setting(const struct write_item *item, struct error *error)
{
    if (is_possible(item))
        return STATUS_OK;
    error_format(error, "its %s cannot be set to \"%s\"", item->setting, item->new_text);
    return fail_for_row(item, error);
}

enum status write_item_compare_setting(const struct write_item *item, const char *found_text,
                                       struct error *error)
{
    if (text_equal(found_text, item->old_text))
        return STATUS_OK;
    error_format(error, "its %s was changed by someone else, from %s to %s", item->setting,
                 *item->old_text ? item->old_text : "none", *found_text ? found_text : "none");
    return fail_for_row(item, error);
}
