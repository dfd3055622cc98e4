#include "cli/commands/init/draft.h"

#include <stdarg.h>
#include <stdlib.h>

#include "cloud/span.h"

enum {
    COMMENT_COLUMNS = 96
};

void config_draft_explain(struct config_draft *draft, const char *format, ...)
{
    struct error line;
    va_list values;
    va_start(values, format);
    vsnprintf(line.message, sizeof line.message, format, values);
    va_end(values);
    text_add_safe(&draft->reasons, line.message);
    buffer_add_char(&draft->reasons, '\n');
}

static void add_comments(const struct buffer *lines, struct buffer *text)
{
    struct buffer line = {0};
    for (struct span rest = span_of(buffer_text(lines)); rest.length > 0;) {
        struct span taken = span_take(&rest, '\n');
        buffer_add(&line, taken.start, taken.length);
        while (line.length > 0) {
            size_t length = text_wrap(buffer_text(&line), COMMENT_COLUMNS);
            buffer_format(text, "# %.*s\n", (int)length, buffer_text(&line));
            buffer_consume(&line, length + strspn(buffer_text(&line) + length, " "));
        }
    }
    buffer_free(&line);
}

enum status config_draft_format(const struct config_draft *draft, struct buffer *text,
                                struct error *error)
{
    const char *const values[] = {draft->currency, draft->tres, draft->price, draft->safety,
                                  draft->journal_path};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i][0] == '\0' || strpbrk(values[i], "\r\n;#"))
            return fail_usage(error, "\"%s\" cannot be a setting's value", values[i]);
    buffer_add_text(
        text,
        "# What money means on this cluster. See budgettop.conf(5).\n"
        "# Editing the price changes what every budget is worth. To change it from a day on,\n"
        "# add a line such as: price from 2027-07-01 = PRICE\n\n[money]\n");
    buffer_format(text, "currency = %s\n\n", draft->currency);
    buffer_format(text, "# The TRES that budgets are kept in.\ntres = %s\n\n", draft->tres);
    buffer_add_text(text, "# The price of one hour of it: a decimal, or node price / count.\n");
    add_comments(&draft->reasons, text);
    if (draft->weight_lines.length > 0)
        buffer_add_text(text, "# They hold with these weights in slurm.conf:\n");
    add_comments(&draft->weight_lines, text);
    buffer_format(text, "price = %s\n\n", draft->price);
    buffer_format(text,
                  "# The share of a budget that becomes the limit. The rest is a reserve for what\n"
                  "# Slurm does not count, such as idle nodes and storage.\nsafety = %s\n\n",
                  draft->safety);
    buffer_format(text,
                  "# An account, and all below it, may have its own rate and funding period:\n"
                  "# [account chem]\n# tres = billing\n# price = 0.00005\n"
                  "# starts = 2026-07-01\n# ends = 2027-06-30\n\n"
                  "[journal]\n# Who changed which budget, and why.\npath = %s\n",
                  draft->journal_path);
    return STATUS_OK;
}

void config_draft_free(struct config_draft *draft)
{
    buffer_free(&draft->reasons);
    buffer_free(&draft->weight_lines);
    free(draft->conf_changes.items);
    arena_free(&draft->arena);
}
