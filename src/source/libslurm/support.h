/* What every file that calls libslurm needs: its lists, its error numbers and users' names. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_SUPPORT_H
#define BUDGETTOP_SOURCE_LIBSLURM_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"
#include "source/libslurm/compat.h"
#include "source/worker/child.h"

struct records {
    void **items;
    size_t count;
};

/* The items of a list (NULL is empty) as an array in `arena`. The list still owns them. */
struct records records_of(struct xlist *list, struct arena *arena);

/* Lists of texts, for the filters of slurmdb's queries. They own copies of the texts. */
struct xlist *names_new(void);
void names_add(struct xlist *names, const char *name);
struct xlist *names_of_one(const char *name);
/* Adds the items of a list with commas, which may be NULL. */
void names_add_all(struct xlist *names, const char *list);
/* For any list of libslurm's. NULL is allowed. */
void list_release(struct xlist *list);

/* A table of borrowed names, indexed by Slurm's (small) ids. A zeroed table is empty. */
struct id_names {
    const char **names;
    size_t capacity;
};

void id_names_put(struct id_names *table, uint32_t id, const char *name, struct arena *arena);
/* NULL if there is none. */
const char *id_names_get(struct id_names table, uint32_t id);
/* In any letter case; 0 if there is none. */
uint32_t id_names_find(struct id_names table, const char *name);

const char *text_or_empty(const char *text);

/* For a limit that Slurm keeps in 32 bits. */
uint64_t limit_or_unlimited(uint32_t limit);

/* Memory per CPU and per node share a field, whose top bit is set for per CPU. The other gives 0.
 */
uint64_t per_cpu_mb(uint64_t memory);
uint64_t per_node_mb(uint64_t memory);
/* The uid as text if this host does not know the user. */
const char *user_name_of(uint32_t uid, struct arena *arena);

/* Puts one of Slurm's error numbers, from a request to `daemon`, in plain words. */
void describe_slurm_error(enum daemon daemon, int slurm_errno, struct error *error);
#define fail_slurm(error, daemon, slurm_errno) \
    (describe_slurm_error((daemon), (slurm_errno), (error)), STATUS_FAILED)

#endif
