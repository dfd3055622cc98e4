#include "cli/commands/weights_input.h"

#include <stdlib.h>
#include <string.h>

#include "money/prices.h"
#include "weights/check.h"
#include "weights/readers/slurm_conf.h"

/* A file has no accounts, but the configuration may still have a rate for the one named. */
static enum status add_unknown_account(struct snapshot *snapshot, const char *name,
                                       struct error *error)
{
    struct holder *holder = snapshot_add_holder(snapshot, HOLDER_ACCOUNT);
    holder->limits = holder->usage = KNOWLEDGE_UNKNOWN;
    if (holder_key_parse(name, &snapshot->arena, &holder->key, error) != STATUS_OK)
        return STATUS_FAILED;
    snapshot_finish(snapshot);
    return STATUS_OK;
}

static enum status read_snapshot(struct session *session, struct weights_input_request request,
                                 struct weights_input *input, struct error *error)
{
    const char *path = session_value(session, "slurm-conf");
    struct snapshot *offline = request.made_up;
    if (!offline && path && slurm_conf_read(path, &offline, error) != STATUS_OK)
        return STATUS_FAILED;
    if (offline) {
        input->snapshot = offline;
        return request.account ? add_unknown_account(offline, request.account, error) : STATUS_OK;
    }
    const struct priced_snapshot *priced = NULL;
    struct read_request read = {.parts = WEIGHT_CHECK_PARTS | request.more_parts,
                                .users = request.user};
    if (request.account) {
        read.parts |= PART_ACCOUNTS;
        read.users_of_accounts = request.account;
    }
    enum status status = session_read(session, &read, &priced, error);
    if (status == STATUS_OK)
        input->snapshot = snapshot_retain(priced->snapshot);
    return status;
}

static enum status fail_partition(const struct snapshot *snapshot, const char *name,
                                  struct error *error)
{
    struct buffer known = {0};
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        buffer_separate(&known, ", ");
        buffer_add_text(&known, snapshot->partitions[i].name);
    }
    error_format(error, "there is no partition '%s'; there are: %.600s", name, buffer_text(&known));
    buffer_free(&known);
    return STATUS_FAILED;
}

static enum status choose_partitions(struct weights_input *input, const char *names,
                                     struct error *error)
{
    const struct snapshot *snapshot = input->snapshot;
    if (!names) {
        for (size_t i = 0; i < snapshot->partition_count; i++)
            *APPEND(input->partitions, input->partition_count) = &snapshot->partitions[i];
        return STATUS_OK;
    }
    char *copy = arena_copy(&input->arena, names, strlen(names) + 1, 1);
    char *rest = NULL;
    for (char *name = strtok_r(copy, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        const struct partition *partition = snapshot_find_partition(snapshot, text_trim(name));
        if (!partition)
            return fail_partition(snapshot, name, error);
        *APPEND(input->partitions, input->partition_count) = partition;
    }
    return input->partition_count > 0 ? STATUS_OK : fail_partition(snapshot, names, error);
}

enum status weights_input_open(struct session *session, struct weights_input_request request,
                               struct weights_input *input, struct error *error)
{
    input->snapshot = request.made_up;
    const char *price = session_value(session, "price");
    if (price && (!ratio_parse(price, &input->price) || ratio_sign(input->price) <= 0))
        return fail_usage(error, "bad --price '%s': expected a decimal, such as 0.00005", price);
    enum status status = session_config(session, &input->config, error);
    if (status == STATUS_OK)
        status = read_snapshot(session, request, input, error);
    if (status == STATUS_OK && request.account)
        status = snapshot_resolve_holder(input->snapshot, request.account, &input->account, error);
    if (status == STATUS_OK && input->account && input->account->key.kind != HOLDER_ACCOUNT)
        return fail_usage(error, "%s is not an account", request.account);
    return status == STATUS_OK ? choose_partitions(input, request.partitions, error) : status;
}

void weights_input_close(struct weights_input *input)
{
    snapshot_release(input->snapshot);
    free(input->partitions);
    arena_free(&input->arena);
}

struct rate weights_input_rate(const struct weights_input *input)
{
    struct rate rate = prices_billing_rate(input->config, input->snapshot, input->account);
    if (ratio_is_valid(input->price))
        rate.price = input->price;
    return rate;
}

enum status weights_input_run(struct session *session, weights_command command, struct error *error)
{
    struct weights_input input = {0};
    struct weights_input_request request = {.account = session_value(session, "account"),
                                            .partitions = session_value(session, "partition")};
    enum status status = weights_input_open(session, request, &input, error);
    if (status == STATUS_OK)
        status = command(session, &input, error);
    weights_input_close(&input);
    return status;
}
