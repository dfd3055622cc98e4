#include "source/libslurm/support.h"

#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "source/convert.h"
#include "source/libslurm/chosen_cluster.h"

struct records records_of(struct xlist *list, struct arena *arena)
{
    if (!list)
        return (struct records){0};
    struct records records = {.count = (size_t)slurm_list_count(list)};
    records.items = (void **)arena_new(arena, records.count, sizeof(void *));
    struct listIterator *iterator = slurm_list_iterator_create(list);
    for (size_t i = 0; i < records.count; i++)
        records.items[i] = slurm_list_next(iterator);
    slurm_list_iterator_destroy(iterator);
    return records;
}

struct xlist *names_new(void)
{
    return slurm_list_create(free);
}

void names_add(struct xlist *names, const char *name)
{
    slurm_list_append(names, memory_copy_text(name));
}

struct xlist *names_of_one(const char *name)
{
    struct xlist *names = names_new();
    names_add(names, name);
    return names;
}

void names_add_all(struct xlist *names, const char *list)
{
    while (list && *list) {
        size_t length = strcspn(list, ",");
        if (length)
            slurm_list_append(names, memory_require(strndup(list, length)));
        list += length + (list[length] == ',');
    }
}

void list_release(struct xlist *list)
{
    if (list)
        slurm_list_destroy(list);
}

void id_names_put(struct id_names *table, uint32_t id, const char *name, struct arena *arena)
{
    if (id >= table->capacity) {
        struct id_names old = *table;
        table->capacity = 2 * ((size_t)id + 1);
        table->names = (const char **)arena_new(arena, table->capacity, sizeof(char *));
        for (size_t i = 0; i < old.capacity; i++)
            table->names[i] = old.names[i];
    }
    table->names[id] = name;
}

const char *id_names_get(struct id_names table, uint32_t id)
{
    return id < table.capacity ? table.names[id] : NULL;
}

uint32_t id_names_find(struct id_names table, const char *name)
{
    for (uint32_t id = 1; id < table.capacity; id++)
        if (table.names[id] && text_equal_caseless(table.names[id], name))
            return id;
    return 0;
}

uint64_t limit_or_unlimited(uint32_t limit)
{
    return limit >= NO_VAL ? UNLIMITED : limit;
}

const char *text_or_empty(const char *text)
{
    return text ? text : "";
}

uint64_t per_cpu_mb(uint64_t memory)
{
    return memory < NO_VAL64 && (memory & MEM_PER_CPU) ? memory & ~MEM_PER_CPU : 0;
}

uint64_t per_node_mb(uint64_t memory)
{
    return memory & MEM_PER_CPU ? 0 : memory;
}

const char *user_name_of(uint32_t uid, struct arena *arena)
{
    /* A look-up may ask a directory server, and thousands of jobs share a few owners. */
    static struct {
        uint32_t uid;
        char *name;
    } known[1024];
    size_t slot = uid % COUNT_OF(known);
    if (!known[slot].name || known[slot].uid != uid) {
        const struct passwd *entry = getpwuid(uid);
        free(known[slot].name);
        known[slot].uid = uid;
        known[slot].name =
            entry ? memory_copy_text(entry->pw_name) : memory_format("%" PRIu32, uid);
    }
    return arena_text(arena, known[slot].name);
}

void describe_slurm_error(enum daemon daemon, int slurm_errno, struct error *error)
{
    /* As when 26.05 reads the configuration of a 24.11 controller: it misses a field. */
    if (slurm_errno == ESLURM_PROTOCOL_INCOMPLETE_PACKET && !chosen_cluster_is_local()) {
        const char *name = chosen_cluster_name();
        error_format(error,
                     "this host's libslurm cannot decode the replies of %s, which may run another "
                     "release (try `scontrol -M %s show config`); give its slurmrestd's url in "
                     "[rest %s]",
                     name, name, name);
        return;
    }
    switch (slurm_errno) {
    case SLURM_PROTOCOL_AUTHENTICATION_ERROR:
        fault_describe_munge(slurm_strerror(slurm_errno), error);
        break;
    case ECONNREFUSED:
    case EHOSTUNREACH:
    case ENETUNREACH:
    case SLURM_COMMUNICATIONS_CONNECTION_ERROR:
    case SLURMCTLD_COMMUNICATIONS_CONNECTION_ERROR:
        fault_describe(daemon, "cannot be reached", error);
        break;
    case ETIMEDOUT:
    case SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT:
    case SLURM_UNEXPECTED_MSG_ERROR: /* how 23.02 reports a missing reply */
        fault_describe(daemon, "is not answering", error);
        break;
    case ESLURM_USER_ID_MISSING:
        error_format(error, "%s", no_association_message);
        break;
    case SLURM_PROTOCOL_VERSION_ERROR:
        error_format(error, "this budgettop was built for a release of Slurm that the cluster does "
                            "not speak; rebuild it, or give slurmrestd's address with --url");
        break;
    case EACCES:
    case ESLURM_ACCESS_DENIED:
        error_format(error, "Slurm denied permission; ask an administrator");
        break;
    case SLURM_SUCCESS:
    case SLURM_ERROR:
        fault_describe(daemon, "failed without saying why", error);
        break;
    default:
        error_format(error, "failed (%s)", slurm_strerror(slurm_errno));
        fault_describe(daemon, error->message, error);
        break;
    }
}
