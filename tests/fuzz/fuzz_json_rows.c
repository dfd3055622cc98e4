/* The splitter must give the same rows however the bytes are divided, and Slurm's values must read.
 */
#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "cluster/slurm_json.h"
#include "fuzz.h"
#include "http/json_rows.h"

static void add_json(struct buffer *seen, const cJSON *tree)
{
    char *text = cJSON_PrintUnformatted(tree);

    buffer_add_text(seen, text);
    cJSON_free(text);
}

static enum status note_row(void *context, const char *key, const cJSON *row, struct error *error)
{
    struct arena arena = {0};
    struct job_run run;

    buffer_add_text(context, key ? key : "-");
    add_json(context, row);
    slurm_json_job_run(row, &arena, &run, error);
    slurm_json_real(row, "usage");
    slurm_json_list(row, "flags", &arena);
    arena_free(&arena);
    return STATUS_OK;
}

static char *read_in_steps(const uint8_t *data, size_t size, size_t step)
{
    static const struct json_rows_path paths[] = {
        {"jobs", note_row, NULL},
        {"a.b", note_row, NULL},
        {"skip", NULL, NULL},
    };
    struct buffer seen = {0};
    struct json_rows *rows = json_rows_new(paths, COUNT_OF(paths), &seen);
    enum status status = STATUS_OK;
    struct error error;
    cJSON *remainder = NULL;

    for (size_t at = 0; at < size && status == STATUS_OK; at += step)
        status = json_rows_feed(rows, (const char *)data + at, size - at < step ? size - at : step,
                                &error);
    if (status == STATUS_OK && json_rows_finish(rows, &remainder, &error) == STATUS_OK)
        add_json(&seen, remainder);
    else
        buffer_add_text(&seen, error.message);
    cJSON_Delete(remainder);
    json_rows_free(rows);
    return buffer_take(&seen);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *whole = read_in_steps(data, size, size);
    char *bytewise = read_in_steps(data, size, 1);

    if (!text_equal(whole, bytewise))
        abort();
    free(whole);
    free(bytewise);
    return 0;
}
