#include "output/column_choice.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool has_name(const struct column *column, const char *name)
{
    return text_equal_caseless(column->key, name) ||
           (column->alias && text_equal_caseless(column->alias, name));
}

static enum status fail_unknown_field(const struct column_choice *choice, const char *name,
                                      struct error *error)
{
    struct buffer known = {0};
    for (size_t i = 0; i < choice->cluster_column; i++) {
        buffer_separate(&known, ", ");
        buffer_add_text(&known, choice->columns[i].key);
    }
    error_format(error, "unknown field '%.64s': choose from %s", name, buffer_text(&known));
    buffer_free(&known);
    return STATUS_USAGE;
}

static void choose_at(struct column_choice *choice, size_t column, size_t place)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (choice->chosen[i] == column)
            return;
    }
    memmove(choice->chosen + place + 1, choice->chosen + place,
            (choice->count++ - place) * sizeof *choice->chosen);
    choice->chosen[place] = column;
}

/* "all" leaves out the cluster's. */
static bool choose_name(struct column_choice *choice, const char *name, bool has_cluster)
{
    const bool is_all = text_equal_caseless(name, "all");
    for (size_t i = 0; i < choice->cluster_column + (has_cluster && !is_all); i++) {
        if (!is_all && !has_name(&choice->columns[i], name))
            continue;
        choose_at(choice, i, choice->count);
        if (!is_all)
            return true;
    }
    return is_all;
}

static enum status choose_named(struct column_choice *choice, const struct output_options *options,
                                struct error *error)
{
    char *copy = memory_copy_text(options->fields);
    char *rest = NULL;
    enum status status = STATUS_OK;
    for (char *name = strtok_r(copy, ", ", &rest); name && status == STATUS_OK;
         name = strtok_r(NULL, ", ", &rest)) {
        name[strcspn(name, "%")] = '\0'; /* sshare's %WIDTH is accepted and ignored */
        if (!choose_name(choice, name, options->cluster != NULL))
            status = fail_unknown_field(choice, name, error);
    }
    free(copy);
    return status == STATUS_OK && !choice->count
               ? fail_unknown_field(choice, options->fields, error)
               : status;
}

static void choose_defaults(struct column_choice *choice, enum output_format format)
{
    static const uint32_t left_out[] = {
        [OUTPUT_TABLE] = COLUMN_NOT_TABLE,
        [OUTPUT_PARSABLE] = COLUMN_NOT_FLAT,
        [OUTPUT_CSV] = COLUMN_NOT_FLAT,
        [OUTPUT_JSON] = COLUMN_NOT_JSON,
    };
    for (size_t i = 0; i < choice->cluster_column; i++)
        if (!(choice->columns[i].flags & left_out[format]))
            choice->chosen[choice->count++] = i;
}

enum status column_choice_make(const struct column *columns, size_t column_count,
                               const struct output_options *options, struct column_choice *choice,
                               struct error *error)
{
    *choice = (struct column_choice){.columns = memory_new(column_count + 1, sizeof *columns),
                                     .cluster_column = column_count,
                                     .chosen = memory_new(column_count + 1, sizeof(size_t))};
    choice->columns[column_count] = (struct column){"cluster", "CLUSTER", 0, NULL};
    for (size_t i = 0; i < column_count; i++) {
        choice->columns[i] = columns[i];
        if (has_name(&columns[i], "cluster"))
            choice->columns[column_count].key = "cluster_name";
    }
    if (!options->fields)
        choose_defaults(choice, options->format);
    else if (choose_named(choice, options, error) != STATUS_OK)
        return STATUS_USAGE;
    if (options->shows_cluster)
        choose_at(choice, column_count, 0);
    return STATUS_OK;
}

void column_choice_free(struct column_choice *choice)
{
    free(choice->columns);
    free(choice->chosen);
}
