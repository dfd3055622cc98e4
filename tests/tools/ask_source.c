/*
 * Makes one call to the libslurm source, prints the answer as JSON and exits with its status.
 *
 *   read PARTS [ACCOUNTS [USERS]]     history FROM TO ACCOUNTS [users]     transactions SINCE
 *   runs FROM TO ACCOUNTS USERS [QOS_ID]     write CLUSTER ITEM...         stored CLUSTER ITEM...
 *   jobs IDS                          shared qos
 *
 * An ITEM is set|HOLDER|TRES|OLD|NEW, add|HOLDER|TRES|OLD|NEW, reset|HOLDER, weights|NAME|OLD|NEW
 * or setting|HOLDER|NAME|OLD|NEW. A write runs $BEFORE_CHANGE, if there is one, as its hook.
 * $SOURCE_URL picks slurmrestd (with $WITH_LIBSLURM: both) instead.
 */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "cluster/json.h"
#include "source/shared_qos.h"

static void print_json(cJSON *json)
{
    char *text = memory_require(cJSON_PrintUnformatted(json));
    puts(text);
    free(text);
    cJSON_Delete(json);
}

static int64_t number(const char *text)
{
    return strtoll(text, NULL, 10);
}

static enum status ask_read(struct source *source, char **words, struct error *error)
{
    struct read_request request = {(uint32_t)number(words[0]), words[1], words[1] ? words[2] : NULL,
                                   .wants_fair_share = true};
    struct snapshot *snapshot;
    enum status status = source_read(source, &request, &snapshot, error);
    if (status == STATUS_OK)
        print_json(snapshot_to_json(snapshot));
    snapshot_release(snapshot);
    return status;
}

static enum status ask_history(struct source *source, char **words, struct error *error)
{
    struct history_request request = {number(words[0]), number(words[1]), words[2],
                                      words[3] != NULL};
    struct usage_history history = {0};
    enum status status = source_history(source, &request, &history, error);
    print_json(rows_to_json(&schema_usage_sample, history.samples, history.count));
    usage_history_free(&history);
    return status;
}

static enum status ask_transactions(struct source *source, char **words, struct error *error)
{
    struct transaction_log log = {0};
    enum status status = source_transactions(source, number(words[0]), &log, error);
    print_json(rows_to_json(&schema_transaction, log.entries, log.count));
    transaction_log_free(&log);
    return status;
}

static enum status add_run(void *runs, const struct job_run *run, struct error *error)
{
    (void)error;
    cJSON_AddItemToArray(runs, row_to_json(&schema_job_run, run, NULL));
    return STATUS_OK;
}

static enum status ask_runs(struct source *source, char **words, struct error *error)
{
    struct job_run_request request = {
        .starts = number(words[0]),
        .ends = number(words[1]),
        .accounts = words[2],
        .users = words[3],
        .wants_steps = true,
        .qos_id = words[4] ? (uint32_t)number(words[4]) : 0,
    };
    cJSON *runs = cJSON_CreateArray();
    enum status status = source_job_runs(source, &request, add_run, runs, error);
    print_json(runs);
    return status;
}

static enum status ask_jobs(struct source *source, const char *job_ids, struct error *error)
{
    struct job_run_request request = {.job_ids = job_ids, .wants_edits = true};
    cJSON *runs = cJSON_CreateArray();
    enum status status = source_job_runs(source, &request, add_run, runs, error);
    print_json(runs);
    return status;
}

static enum status ask_shared_qos(struct source *source, struct error *error)
{
    struct buffer names = {0};
    enum status status = source_shared_qos(source, &names, error);
    char *qos = shared_qos_line(buffer_text(&names), SURVEY_QOS);
    print_json(cJSON_CreateString(qos));
    free(qos);
    buffer_free(&names);
    return status;
}

static uint64_t minutes(const char *text)
{
    return text_equal(text, "none") ? UNLIMITED : strtoull(text, NULL, 10);
}

static enum status parse_item(char *text, struct arena *arena, struct write_item *item,
                              struct error *error)
{
    const char *parts[5] = {"", "", "", "", ""};
    for (size_t i = 0; text && i < COUNT_OF(parts); i++)
        parts[i] = strsep(&text, "|");
    if (text_equal(parts[0], "weights")) {
        *item = (struct write_item){.kind = WRITE_WEIGHTS,
                                    .partition = parts[1],
                                    .old_text = parts[2],
                                    .new_text = parts[3]};
        return STATUS_OK;
    }
    if (text_equal(parts[0], "setting")) {
        *item = (struct write_item){
            .kind = WRITE_SETTING, .setting = parts[2], .old_text = parts[3], .new_text = parts[4]};
        return holder_key_parse(parts[1], arena, &item->holder, error);
    }
    *item = (struct write_item){
        .kind = text_equal(parts[0], "reset") ? WRITE_USAGE_RESET : WRITE_LIMIT,
        .tres = parts[2],
        .old_minutes = minutes(parts[3]),
        .new_minutes = minutes(parts[4]),
        .is_relative = text_equal(parts[0], "add"),
    };
    return holder_key_parse(parts[1], arena, &item->holder, error);
}

static enum status run_hook(void *program, const struct write_request *request, struct error *error)
{
    (void)request;
    pid_t pid;
    int wait_status = -1;
    if (posix_spawn(&pid, program, NULL, NULL, (char *[]){program, NULL}, environ) == 0)
        waitpid(pid, &wait_status, 0);
    return wait_status == 0 ? STATUS_OK : fail(error, "the hook said no");
}

static void print_items(const struct write_request *request)
{
    cJSON *items = cJSON_CreateArray();
    for (const struct write_item *item = request->items; item < request->items + request->count;
         item++) {
        cJSON *pair = cJSON_CreateArray();
        bool is_text = item->kind == WRITE_WEIGHTS || item->kind == WRITE_SETTING;
        cJSON_AddItemToArray(pair, is_text ? cJSON_CreateString(item->old_text)
                                           : json_from_uint64(item->old_minutes));
        cJSON_AddItemToArray(pair, is_text ? cJSON_CreateString(item->new_text)
                                           : json_from_uint64(item->new_minutes));
        cJSON_AddItemToArray(items, pair);
    }
    print_json(items);
}

static enum status ask_items(struct source *source, bool writes, char **words, struct error *error)
{
    struct arena arena = {0};
    char *hook = getenv("BEFORE_CHANGE");
    struct write_request request = {words[0], NULL, 0, hook ? run_hook : NULL, hook};
    enum status status = STATUS_OK;
    for (char **word = words + 1; status == STATUS_OK && *word; word++)
        status = parse_item(*word, &arena, APPEND(request.items, request.count), error);
    if (status == STATUS_OK)
        status = writes ? source_write(source, &request, error)
                        : source_stored_values(source, &request, &arena, error);
    print_items(&request);
    free(request.items);
    arena_free(&arena);
    return status;
}

static enum status ask(struct source *source, const char *call, char **words, struct error *error)
{
    if (text_equal(call, "read"))
        return ask_read(source, words, error);
    if (text_equal(call, "history"))
        return ask_history(source, words, error);
    if (text_equal(call, "transactions"))
        return ask_transactions(source, words, error);
    if (text_equal(call, "runs"))
        return ask_runs(source, words, error);
    if (text_equal(call, "jobs"))
        return ask_jobs(source, words[0], error);
    if (text_equal(call, "shared"))
        return ask_shared_qos(source, error);
    return ask_items(source, text_equal(call, "write"), words, error);
}

int main(int count, char **words)
{
    if (count < 3)
        return STATUS_USAGE;
    const char *timeout = getenv("TIMEOUT_SECONDS");
    const char *url = getenv("SOURCE_URL");
    struct source_settings settings = {url && !getenv("WITH_LIBSLURM") ? SOURCE_REST
                                                                       : SOURCE_AUTOMATIC,
                                       url ? url : "",
                                       "",
                                       "",
                                       "",
                                       "",
                                       .timeout_seconds = timeout ? number(timeout) : 60};
    struct source *source = NULL;
    struct error error;
    enum status status = source_open(&settings, &source, &error);
    if (status == STATUS_OK)
        status = ask(source, words[1], words + 2, &error);
    if (status != STATUS_OK)
        text_print_line(stderr, "%s", error.message);
    source_close(source);
    return (int)status;
}
