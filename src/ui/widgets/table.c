/* A table's selection. Its layout and drawing are in table_draw.c. */
#include "ui/widgets/table.h"

#include <stdlib.h>

#include "cluster/json.h"

void table_free(struct table *table)
{
    free(table->selected_key);
    *table = (struct table){0};
}

void table_set_key(struct table *table, const char *key)
{
    char *copy = key ? memory_copy_text(key) : NULL;
    free(table->selected_key);
    table->selected_key = copy;
}

void table_select(struct table *table, const struct table_model *model, size_t position)
{
    if (model->row_count == 0) {
        table->selected = 0;
        return;
    }
    table->selected = position < model->row_count ? position : model->row_count - 1;
    table_set_key(table, model->key(model->context, table->selected));
}

static bool is_selected_key(const struct table *table, const struct table_model *model,
                            size_t position)
{
    return position < model->row_count &&
           text_equal(model->key(model->context, position), table->selected_key);
}

void table_follow(struct table *table, const struct table_model *model)
{
    if (table->selected_key && !is_selected_key(table, model, table->selected)) {
        for (size_t position = 0; position < model->row_count; position++) {
            if (is_selected_key(table, model, position)) {
                table->selected = position;
                break;
            }
        }
    }
    table_select(table, model, table->selected);
}

bool table_act(struct table *table, const struct table_model *model, enum action action)
{
    size_t step = 1;
    if (action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN)
        step = (size_t)int_max(1, table->page_rows - 1);
    else if (action == ACTION_FIRST || action == ACTION_LAST)
        step = model->row_count;

    if (action == ACTION_UP || action == ACTION_PAGE_UP || action == ACTION_FIRST)
        table_select(table, model, table->selected > step ? table->selected - step : 0);
    else if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN || action == ACTION_LAST)
        table_select(table, model, table->selected + step);
    else
        return false;
    return true;
}

void table_save(const struct table *table, cJSON *view)
{
    if (table->selected_key)
        cJSON_AddStringToObject(view, "selected", table->selected_key);
    cJSON_AddItemToObject(view, "top", json_from_uint64(table->top));
}

void table_restore(struct table *table, const cJSON *view)
{
    const char *key = json_text(view, "selected");
    uint64_t top = 0;
    table_set_key(table, key[0] != '\0' ? key : NULL);
    table->selected = 0;
    table->top = json_to_uint64(cJSON_GetObjectItem(view, "top"), &top) ? (size_t)top : 0;
}
