/* Opens the demo: its settings, its money, and the cluster that university.c describes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "source/sandbox/sandbox.h"
#include "source/sandbox/university.h"

#define MONTHS_IN_YEAR 12

struct demo_settings {
    uint64_t seed;
    uint64_t time;
    uint64_t speed;
};

static bool read_setting(const char *item, const char *key, uint64_t least, uint64_t most,
                         uint64_t *value)
{
    return text_starts_with(item, key) && text_to_count(item + strlen(key), value) &&
           *value >= least && *value <= most;
}

static enum status read_settings(struct demo_settings *settings, struct error *error)
{
    const char *given = getenv("BUDGETTOP_DEMO");
    char *items = memory_copy_text(given ? given : "");
    char *rest = NULL;
    enum status status = STATUS_OK;

    *settings = (struct demo_settings){1, (uint64_t)clock_now(), SANDBOX_SPEED};
    for (const char *item = strtok_r(items, ", ", &rest); item && status == STATUS_OK;
         item = strtok_r(NULL, ", ", &rest)) {
        struct demo_settings changed = *settings;

        if (read_setting(item, "seed=", 0, UINT64_MAX, &changed.seed) ||
            read_setting(item, "time=", 1000000000, 9000000000, &changed.time) ||
            read_setting(item, "speed=", 0, (uint64_t)DAY_SECONDS, &changed.speed))
            *settings = changed;
        else
            status = fail(error,
                          "BUDGETTOP_DEMO: cannot use '%s'; it takes seed=NUMBER, time=SECONDS "
                          "(since 1970, from 1000000000 to 9000000000) and speed=0 to 86400",
                          item);
    }
    free(items);
    return status;
}

static void add_period(struct buffer *text, int64_t now, int months_left)
{
    buffer_format(text, "starts = %s\n", date_text(date_month_start(now, -DEMO_MONTHS_PAST)).text);
    buffer_format(text, "ends = %s\n", date_text(date_month_start(now, months_left) - 1).text);
}

static char *config_text(int64_t opening)
{
    struct buffer text = {0};

    buffer_format(&text, "[money]\ncurrency = USD\ntres = billing\nprice = 1 / %d\n",
                  DEMO_BILLING_HOURS_PER_DOLLAR);
    buffer_add_text(&text, "energy_price = 0.14\n[account root]\n");
    add_period(&text, opening, MONTHS_IN_YEAR - DEMO_MONTHS_PAST);
    for (size_t i = 0; i < demo_holder_count; i++) {
        const struct demo_holder *holder = &demo_holders[i];

        if (holder->months_left == 0)
            continue;
        if (text_starts_with(holder->name, "qos:"))
            buffer_format(&text, "[qos %s]\n", holder->name + strlen("qos:"));
        else
            buffer_format(&text, "[account %s]\n", holder->name);
        add_period(&text, opening, holder->months_left);
    }
    return buffer_take(&text);
}

char *sandbox_demo_config(void)
{
    struct demo_settings settings;
    struct error reported_on_opening;

    (void)read_settings(&settings, &reported_on_opening);
    return config_text((int64_t)settings.time);
}

static void add_partition(struct snapshot *state, const struct demo_partition *given)
{
    struct arena *arena = &state->arena;
    struct partition *partition = snapshot_add_partition(state);
    const uint64_t nodes = given->nodes;
    const uint64_t memory_mb = given->memory_gb * UINT64_C(1024);
    const struct tres_count total[] = {
        {"cpu", nodes * given->cpus},
        {"mem", nodes * memory_mb},
        {"node", nodes},
        {"gres/gpu", nodes * given->gpus},
    };

    partition->name = given->name;
    partition->billing_weights = given->weights;
    partition->nodes = arena_format(arena, "%s[01-%02" PRIu64 "]", given->node_prefix, nodes);
    partition->is_default = given == &demo_partitions[0];
    partition->max_time_minutes = given->max_hours * UINT64_C(60);
    partition->default_time_minutes = 60;
    partition->default_mem_per_cpu_mb = memory_mb / given->cpus;
    partition->total.items = arena_copy(arena, total, COUNT_OF(total), sizeof *total);
    partition->total.count = COUNT_OF(total) - (given->gpus == 0);
    for (uint32_t i = 1; i <= given->nodes; i++) {
        struct node *node = snapshot_add_node(state);

        node->name = arena_format(arena, "%s%02" PRIu32, given->node_prefix, i);
        node->partitions = given->name;
        node->gres = given->gpus > 0 ? arena_format(arena, "gpu:%" PRIu32, given->gpus) : "";
        node->cpus = given->cpus;
        node->sockets = 2;
        node->cores_per_socket = given->cpus / 2;
        node->threads_per_core = 1;
        node->real_memory_mb = memory_mb;
    }
}

static struct holder *add_holder(struct snapshot *state, enum holder_kind kind)
{
    struct holder *holder = snapshot_add_holder(state, kind);

    holder->id = (uint32_t)state->holder_count;
    holder->limits = KNOWLEDGE_KNOWN;
    holder->usage = KNOWLEDGE_KNOWN;
    holder->raw_usage = 0;
    holder->usage_factor = 1;
    holder->settings.default_qos = kind == HOLDER_QOS ? "" : "normal";
    return holder;
}

static void keep_in_qos(struct holder *holder)
{
    for (size_t i = 0; i < demo_holder_count; i++)
        if (demo_holders[i].kept_in && text_equal(demo_holders[i].name, holder->key.account))
            holder->settings.default_qos = holder->settings.allowed_qos = demo_holders[i].kept_in;
}

static void add_holders(struct snapshot *state)
{
    for (size_t i = 0; i < demo_holder_count; i++) {
        const struct demo_holder *given = &demo_holders[i];
        const bool is_qos = text_starts_with(given->name, "qos:");
        struct holder *holder = add_holder(state, is_qos ? HOLDER_QOS : HOLDER_ACCOUNT);

        if (is_qos)
            holder->key.qos = given->name + strlen("qos:");
        else
            holder->key.account = given->name;
        holder->parent_account = given->parent;
        holder->no_decay = is_qos && given->months_left > 0;
        keep_in_qos(holder);
    }
    for (size_t i = 0; i < demo_workload_count; i++) {
        struct holder *holder = add_holder(state, HOLDER_USER);

        holder->key.account = demo_workloads[i].account;
        holder->key.user = demo_workloads[i].user;
        keep_in_qos(holder);
    }
}

static struct snapshot *empty_university(int64_t now)
{
    struct snapshot *state = snapshot_new();

    state->cluster = (struct cluster_facts){
        .name = "campus",
        .release = "24.11.5",
        .source = "demo",
        .tres_names = "cpu,mem,energy,node,billing,fs/disk,vmem,pages,gres/gpu",
        .unknown_reason = "",
        .taken_at = now,
        .users_taken_at = now,
        .parts = PART_ALL,
    };
    state->policy = (struct policy){
        .is_known = true,
        .is_multifactor = true,
        .enforces_limits = true,
        .calc_period_seconds = 5 * MINUTE_SECONDS,
        .formula = FORMULA_MAX_TRES,
        .allocates_cores = true,
        .allocates_memory = true,
        .priority_weight_tres = "",
        .slurm_conf_path = "/etc/slurm/slurm.conf",
    };
    state->viewer = (struct viewer){"operator", ROLE_ADMIN, ""};
    for (size_t i = 0; i < demo_partition_count; i++)
        add_partition(state, &demo_partitions[i]);
    add_holders(state);
    snapshot_finish(state);
    return state;
}

static enum status generate(struct sandbox *sandbox, struct error *error)
{
    struct config *config = config_new();
    char *text = config_text(sandbox->now);
    enum status status = config_parse(config, text, "demo", error);

    if (status == STATUS_OK)
        status = demo_past_generate(sandbox, error);
    if (status == STATUS_OK) {
        demo_books_generate(sandbox, config);
        scheduler_run(sandbox);
    }
    free(text);
    config_free(config);
    return status;
}

enum status sandbox_open_demo(struct source **source, struct error *error)
{
    struct demo_settings settings;

    if (read_settings(&settings, error) != STATUS_OK)
        return STATUS_FAILED;

    struct sandbox *sandbox =
        simulation_new(empty_university((int64_t)settings.time), (int64_t)settings.speed);

    sandbox->random_state = settings.seed;
    if (generate(sandbox, error) != STATUS_OK) {
        simulation_free(sandbox);
        return STATUS_FAILED;
    }
    *source = &sandbox->source;
    return STATUS_OK;
}
