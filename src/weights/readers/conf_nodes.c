#include "weights/readers/conf_nodes.h"

#include <stdlib.h>
#include <string.h>

#include "base/counts.h"
#include "rules/billing/hostlist.h"

/* Bounds the time and the memory that joining takes: each node looked at costs a name's length. */
#define MAX_JOINING_BYTES ((size_t)64 << 20)
#define MAX_LIST_BYTES 4096

struct membership {
    struct buffer partitions;
    const char *latest;
};

struct conf_nodes {
    const struct conf_lines *lines;
    struct snapshot *snapshot;
    struct name_index nodes_by_name;
    struct name_index set_lines_by_name;
    struct node pattern; /* of the line being read */
    struct membership *memberships;
    const char *partition; /* being joined */
    size_t joining_bytes;
};

const char *const conf_node_keys[] = {
    "CPUs,Procs",     "Boards",           "Sockets",     "SocketsPerBoard", "CoresPerSocket",
    "ThreadsPerCore", "CoreSpecCount",    "CpuSpecList", "RealMemory",      "MemSpecLimit",
    "Gres",           "Features,Feature", NULL};

struct layout {
    uint64_t cpus, boards, sockets, sockets_per_board, cores, threads, reserved_cores;
};

/* Fills in what is not given, and corrects CPUs, as slurmctld does. */
static void complete_layout(struct layout *layout)
{
    layout->cores = larger(layout->cores, 1);
    layout->threads = larger(layout->threads, 1);
    uint64_t socket_cpus = layout->cores * layout->threads;
    if (layout->sockets_per_board > 0)
        layout->sockets = larger(layout->boards, 1) * layout->sockets_per_board;
    else if (layout->sockets == 0 && layout->cpus > 0 && layout->cpus % socket_cpus == 0)
        layout->sockets = layout->cpus / socket_cpus;
    else if (layout->sockets == 0)
        layout->sockets = larger(layout->boards, 1);
    if (layout->cpus != layout->sockets && layout->cpus != layout->sockets * layout->cores)
        layout->cpus = layout->sockets * socket_cpus;
}

static enum status count_one(void *context, const char *name, struct error *error)
{
    (void)name;
    (void)error;
    ++*(uint64_t *)context;
    return STATUS_OK;
}

static enum status count_reserved_cpus(const struct conf_values *values,
                                       const struct layout *layout, uint64_t *count,
                                       struct error *error)
{
    const char *listed = conf_text(values, "CpuSpecList");
    if (!*listed) {
        *count = layout->reserved_cores * (layout->cpus / (layout->sockets * layout->cores));
        return STATUS_OK;
    }
    char *ranges = memory_format("[%s]", listed);
    enum status status = hostlist_each(ranges, count_one, count, error);
    free(ranges);
    return status;
}

static enum status read_pattern(const struct conf_values *values, const struct conf_line *line,
                                struct arena *arena, struct node *node, struct error *error)
{
    struct layout layout = {0};
    *node = (struct node){.real_memory_mb = 1};
    if (conf_count(values, "CPUs", UINT16_MAX, &layout.cpus, error) ||
        conf_count(values, "Boards", UINT16_MAX, &layout.boards, error) ||
        conf_count(values, "Sockets", UINT16_MAX, &layout.sockets, error) ||
        conf_count(values, "SocketsPerBoard", UINT16_MAX, &layout.sockets_per_board, error) ||
        conf_count(values, "CoresPerSocket", UINT16_MAX, &layout.cores, error) ||
        conf_count(values, "ThreadsPerCore", UINT16_MAX, &layout.threads, error) ||
        conf_count(values, "CoreSpecCount", UINT16_MAX, &layout.reserved_cores, error) ||
        conf_count(values, "RealMemory", CONF_MAX_MEMORY_MB, &node->real_memory_mb, error) ||
        conf_count(values, "MemSpecLimit", CONF_MAX_MEMORY_MB, &node->mem_spec_limit_mb, error))
        return STATUS_FAILED;
    complete_layout(&layout);
    uint64_t reserved = 0;
    if (count_reserved_cpus(values, &layout, &reserved, error) != STATUS_OK)
        return conf_line_fail(line, error);
    if (layout.cpus > UINT16_MAX || reserved >= layout.cpus) {
        error_format(error, "a node must have from 1 to %d CPUs for jobs", UINT16_MAX);
        return conf_line_fail(line, error);
    }
    if (strlen(conf_text(values, "Features")) > MAX_LIST_BYTES ||
        strlen(conf_text(values, "Gres")) > MAX_LIST_BYTES) {
        error_format(error, "a node's Features and Gres can each have %d bytes", MAX_LIST_BYTES);
        return conf_line_fail(line, error);
    }
    node->cpus = (uint32_t)(layout.cpus - reserved);
    node->sockets = (uint32_t)layout.sockets;
    node->cores_per_socket = (uint32_t)layout.cores;
    node->threads_per_core = (uint32_t)layout.threads;
    node->partitions = "";
    node->features = arena_text(arena, conf_text(values, "Features"));
    node->gres = arena_text(arena, conf_text(values, "Gres"));
    return STATUS_OK;
}

static enum status add_node(void *context, const char *name, struct error *error)
{
    struct conf_nodes *nodes = context;
    struct snapshot *snapshot = nodes->snapshot;
    if (name_index_get(&nodes->nodes_by_name, name) != NO_INDEX)
        return fail(error, "node %s is defined twice", name);
    if (snapshot->node_count == HOSTLIST_MAX_HOSTS)
        return fail(error, "there are more than %d nodes", HOSTLIST_MAX_HOSTS);
    struct node *node = snapshot_add_node(snapshot);
    *node = nodes->pattern;
    node->name = arena_text(&snapshot->arena, name);
    name_index_put(&nodes->nodes_by_name, node->name, (int32_t)snapshot->node_count - 1);
    return STATUS_OK;
}

static enum status read_node_line(struct conf_nodes *nodes, struct conf_values *defaults,
                                  const struct conf_line *line, struct error *error)
{
    const char *names = line->pairs[0].value;
    if (!*names || strchr(names, '=')) {
        error_format(error, "'%.80s' cannot be the name of a node", names);
        return conf_line_fail(line, error);
    }
    struct conf_values values = *defaults;
    conf_values_add(&values, line);
    if (text_equal_caseless(names, "DEFAULT")) {
        *defaults = values;
        return STATUS_OK;
    }
    if (read_pattern(&values, line, &nodes->snapshot->arena, &nodes->pattern, error) != STATUS_OK)
        return STATUS_FAILED;
    if (hostlist_each(names, add_node, nodes, error) != STATUS_OK)
        return conf_line_fail(line, error);
    return STATUS_OK;
}

enum status conf_nodes_open(const struct conf_lines *lines, struct snapshot *snapshot,
                            struct conf_nodes **nodes, struct error *error)
{
    struct conf_nodes *opened = memory_new(1, sizeof *opened);
    *opened = (struct conf_nodes){.lines = lines, .snapshot = snapshot};
    *nodes = opened;
    struct conf_values defaults = {.keys = conf_node_keys};
    for (size_t i = 0; i < lines->count; i++) {
        const struct conf_line *line = &lines->items[i];
        if (text_equal_caseless(line->pairs[0].key, "NodeSet"))
            name_index_put(&opened->set_lines_by_name, line->pairs[0].value, (int32_t)i);
        else if (text_equal_caseless(line->pairs[0].key, "NodeName") &&
                 read_node_line(opened, &defaults, line, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    opened->memberships = memory_new(snapshot->node_count + 1, sizeof *opened->memberships);
    return STATUS_OK;
}

/* With a NULL feature the node joins in any case. */
static enum status join_if(struct conf_nodes *nodes, size_t position, const char *feature,
                           struct error *error)
{
    const char *features = nodes->snapshot->nodes[position].features;
    nodes->joining_bytes += strlen(nodes->partition) + 1 + (feature ? strlen(features) / 8 : 0);
    if (nodes->joining_bytes > MAX_JOINING_BYTES)
        return fail(error, "too many partitions of too many nodes");
    struct membership *membership = &nodes->memberships[position];
    if (membership->latest != nodes->partition && (!feature || text_list_has(features, feature))) {
        membership->latest = nodes->partition;
        buffer_separate(&membership->partitions, ",");
        buffer_add_text(&membership->partitions, nodes->partition);
    }
    return STATUS_OK;
}

static enum status join_all(struct conf_nodes *nodes, const char *feature, struct error *error)
{
    for (size_t i = 0; i < nodes->snapshot->node_count; i++) {
        if (join_if(nodes, i, feature, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

static enum status join_node(void *context, const char *name, struct error *error)
{
    struct conf_nodes *nodes = context;
    int32_t position = name_index_get(&nodes->nodes_by_name, name);
    if (position != NO_INDEX)
        return join_if(nodes, (size_t)position, NULL, error);
    if (text_equal_caseless(name, "ALL"))
        return join_all(nodes, NULL, error);
    return fail(error, "no NodeName or NodeSet line defines %s", name);
}

static enum status join_node_or_set(void *context, const char *name, struct error *error)
{
    struct conf_nodes *nodes = context;
    int32_t position = name_index_get(&nodes->set_lines_by_name, name);
    if (position == NO_INDEX)
        return join_node(nodes, name, error);
    const struct conf_line *set = &nodes->lines->items[position];
    const char *feature = conf_line_value(set, "Feature");
    const char *listed = conf_line_value(set, "Nodes");
    if (feature && join_all(nodes, feature, error) != STATUS_OK)
        return STATUS_FAILED;
    return listed ? hostlist_each(listed, join_node, nodes, error) : STATUS_OK;
}

enum status conf_nodes_join(struct conf_nodes *nodes, const char *partition, const char *list,
                            struct error *error)
{
    nodes->partition = partition;
    return hostlist_each(list, join_node_or_set, nodes, error);
}

void conf_nodes_close(struct conf_nodes *nodes)
{
    struct snapshot *snapshot = nodes->snapshot;
    const char *previous = "";
    for (size_t i = 0; nodes->memberships && i < snapshot->node_count; i++) {
        struct buffer *partitions = &nodes->memberships[i].partitions;
        if (!text_equal(previous, buffer_text(partitions)))
            previous = arena_text(&snapshot->arena, buffer_text(partitions));
        snapshot->nodes[i].partitions = previous;
        buffer_free(partitions);
    }
    free(nodes->memberships);
    name_index_free(&nodes->nodes_by_name);
    name_index_free(&nodes->set_lines_by_name);
    free(nodes);
}
