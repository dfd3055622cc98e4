#include "cluster/tres.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/ratio.h"

uint64_t tres_list_count(struct tres_list list, const char *tres)
{
    for (size_t i = 0; i < list.count; i++)
        if (text_equal(list.items[i].tres, tres))
            return list.items[i].count;
    return 0;
}

static bool is_counted_in_megabytes(const char *tres)
{
    return text_equal(tres, "mem") || text_starts_with(tres, "bb/");
}

static bool parse_count(char *text, const char *tres, uint64_t *count)
{
    static const char suffixes[] = "KMGTP";
    if (text_to_count(text, count))
        return true;
    const size_t length = strlen(text);
    const char *suffix = length ? strchr(suffixes, toupper((unsigned char)text[length - 1])) : NULL;
    if (!suffix)
        return false;
    text[length - 1] = '\0';
    struct ratio value = RATIO_NONE;
    const struct ratio unit = ratio_of((wide_int)1024 << (10 * (suffix - suffixes)),
                                       is_counted_in_megabytes(tres) ? 1024 * 1024 : 1);
    return !strchr(text, '/') && ratio_parse(text, &value) &&
           ratio_to_count(ratio_multiply(value, unit), ROUND_NEAREST, count);
}

static bool parse_item(char *text, struct arena *arena, struct tres_count *item)
{
    char *equals = strchr(text, '=');
    if (!equals)
        return false;
    *equals = '\0';
    char *name = text_trim(text);
    /* Only the type is caseless: the name of a GPU model or a licence keeps its spelling. */
    for (char *letter = name; *letter && *letter != '/'; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    item->tres = arena_text(arena, name);
    return *name && parse_count(text_trim(equals + 1), name, &item->count);
}

enum status tres_list_parse(const char *text, struct arena *arena, struct tres_list *list,
                            struct error *error)
{
    *list = (struct tres_list){0};
    if (!text || !*text)
        return STATUS_OK;
    size_t most_items = 1;
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
        most_items++;
    struct tres_count *items = arena_new(arena, most_items, sizeof *items);
    list->items = items;

    char *copy = memory_copy_text(text);
    char *rest = NULL;
    enum status status = STATUS_OK;
    for (char *item = strtok_r(copy, ",", &rest); item && status == STATUS_OK;
         item = strtok_r(NULL, ",", &rest)) {
        const char *original = text + (item - copy);
        if (parse_item(item, arena, &items[list->count]))
            list->count++;
        else
            status = fail(error, "'%.*s' is not a resource and a count, such as cpu=4 or mem=8G",
                          (int)strcspn(original, ","), original);
    }
    free(copy);
    return status;
}

void tres_list_format(struct tres_list list, struct buffer *text)
{
    for (size_t i = 0; i < list.count; i++)
        buffer_format(text, "%s%s=%" PRIu64 "%s", i ? "," : "", list.items[i].tres,
                      list.items[i].count, is_counted_in_megabytes(list.items[i].tres) ? "M" : "");
}
