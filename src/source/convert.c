#include "source/convert.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

const char no_association_message[] =
    "Slurm keeps usage private (PrivateData) and has no association for you; an administrator can "
    "add you with `sacctmgr add user`";

void hidden_add_account(struct snapshot *snapshot, const char *account, const char *parent)
{
    const struct holder *present = snapshot_find_holder(snapshot, account);
    if (present && present->usage != KNOWLEDGE_HIDDEN)
        return;
    struct holder *holder = snapshot_add_holder(snapshot, HOLDER_ACCOUNT);
    holder->key.account = arena_text(&snapshot->arena, account);
    holder->parent_account = arena_text(&snapshot->arena, parent);
    holder->limits = holder->usage = KNOWLEDGE_HIDDEN;
}

void hidden_add_lineage(struct snapshot *snapshot, const char *lineage)
{
    char *copy = memory_copy_text(lineage);
    const char *parent = "root";
    char *rest = NULL;
    for (char *name = strtok_r(copy, "/", &rest); name && !text_starts_with(name, "0-");
         name = strtok_r(NULL, "/", &rest)) {
        hidden_add_account(snapshot, name, parent);
        parent = name;
    }
    free(copy);
}

void gpu_options_read(const char *cpus_per_tres, const char *tres_per_node, struct job_needs *needs)
{
    const char *colon = strrchr(cpus_per_tres, ':');
    uint64_t cpus = 0;
    if (colon && text_to_count(colon + 1, &cpus) && cpus <= UINT16_MAX)
        needs->cpus_per_gpu = (uint32_t)cpus;
    needs->has_gpus_per_node = strstr(tres_per_node, "gpu") != NULL;
}

static int compare_samples(const void *left_sample, const void *right_sample)
{
    const struct usage_sample *left = left_sample;
    const struct usage_sample *right = right_sample;
    if (left->starts != right->starts)
        return left->starts < right->starts ? -1 : 1;
    const int order = left->holder == right->holder ? 0 : strcmp(left->holder, right->holder);
    return order ? order : strcmp(left->tres, right->tres);
}

void samples_merge(struct usage_history *history, size_t first)
{
    struct usage_sample *samples = history->samples;
    if (history->count == first)
        return;
    qsort(&samples[first], history->count - first, sizeof *samples, compare_samples);
    size_t kept = first;
    for (size_t i = first; i < history->count; i++) {
        if (kept > first && compare_samples(&samples[kept - 1], &samples[i]) == 0) {
            samples[kept - 1].seconds += samples[i].seconds;
        } else {
            samples[kept] = samples[i];
            samples[kept++].tres = arena_text(&history->arena, samples[i].tres);
        }
    }
    history->count = kept;
}
