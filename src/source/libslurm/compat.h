/*
 * Slurm's headers, and all that differs between its releases as m4/slurm_features.m4 finds it.
 * `struct xlist` and `struct listIterator` are the names for lists that every release has.
 */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_COMPAT_H
#define BUDGETTOP_SOURCE_LIBSLURM_COMPAT_H

#include <stdbool.h>
#include <stdint.h>

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/slurmdb.h>

/* Exported by every release, but declared in no public header. */
extern slurm_conf_t slurm_conf;
int slurmdb_setup_cluster_rec(slurmdb_cluster_rec_t *record);
int slurmdb_send_accounting_update(struct xlist *updates, char *cluster, char *host, uint16_t port,
                                   uint16_t rpc_version);

/* Fixed by Slurm's protocol, but in no public header. */
#define COMPAT_ENFORCE_LIMITS 2U
#define COMPAT_ENFORCE_QOS 8U
#define COMPAT_ENFORCE_SAFE 16U
#define COMPAT_TRES_MEM 2U
#define COMPAT_TRES_ENERGY 3U
#define COMPAT_TRES_BUILT_IN_COUNT 8U
#define COMPAT_ACTION_ADD_ASSOCIATIONS 1404U
#define COMPAT_ACTION_ADD_QOS 1447U
#define COMPAT_ACTION_MODIFY_JOB 1476U

#if HAVE_DECL_SLURM_FREE_CONF /* 26.05 */
#define compat_free_conf slurm_free_conf
#else
#define compat_free_conf slurm_free_ctl_conf
#endif

/* Also undeclared, and renamed in 24.05: weak symbols let the linker take whichever exists. */
__attribute__((weak)) const char *slurm_job_state_reason_string(enum job_state_reason reason);
__attribute__((weak)) char *slurm_job_reason_string(enum job_state_reason reason);

static inline const char *compat_reason_text(enum job_state_reason reason)
{
    return slurm_job_state_reason_string ? slurm_job_state_reason_string(reason)
                                         : slurm_job_reason_string(reason);
}

#ifdef HAVE_SLURM_JOB_INFO_T_STEP_ID /* 25.11 */
#define COMPAT_JOB_ID(job) ((job)->step_id.job_id)
#else
#define COMPAT_JOB_ID(job) ((job)->job_id)
#endif

#ifdef HAVE_SLURMDB_ASSOC_REC_T_LINEAGE /* 23.11 */
#define COMPAT_LINEAGE(association) ((association)->lineage)
#else
#define COMPAT_LINEAGE(association) ((const char *)NULL)
#endif

#ifdef TRES_DECAY_MEMBER /* 26.11 */
#define COMPAT_HALF_LIVES(record) ((record)->TRES_DECAY_MEMBER)
#else
#define COMPAT_HALF_LIVES(record) ((const char *)NULL)
#endif

#if HAVE_DECL_SLURMDB_UPDATE_QOS_USAGE
#define COMPAT_RESET_QOS_USAGE SLURMDB_UPDATE_QOS_USAGE
#else
#define COMPAT_RESET_QOS_USAGE SLURMDB_REMOVE_QOS_USAGE
#endif

#if HAVE_DECL_QOS_FLAG_RELATIVE /* 23.11 */
#define COMPAT_QOS_RELATIVE QOS_FLAG_RELATIVE
#else
#define COMPAT_QOS_RELATIVE 0U
#endif

#if HAVE_DECL_ESLURM_COORD_NO_INCREASE_JOB_LIMIT
#define COMPAT_COORDINATOR_MAY_NOT_RAISE ESLURM_COORD_NO_INCREASE_JOB_LIMIT
#else
#define COMPAT_COORDINATOR_MAY_NOT_RAISE (-2) /* no error has this number */
#endif

#if HAVE_DECL_ESLURM_NO_REMOVE_DEFAULT_QOS
#define COMPAT_DEFAULT_QOS_LOST ESLURM_NO_REMOVE_DEFAULT_QOS
#else
#define COMPAT_DEFAULT_QOS_LOST (-3) /* only sacctmgr checks for that */
#endif

#ifdef PRIORITY_FLAGS_MAX_TRES_GRES /* 25.05 */
#define COMPAT_MAX_TRES_GRES PRIORITY_FLAGS_MAX_TRES_GRES
#else
#define COMPAT_MAX_TRES_GRES 0U
#endif

#ifdef JOB_IMPLICIT_MAX_NODES /* 26.05 */
#define COMPAT_IMPLICIT_MAX_NODES JOB_IMPLICIT_MAX_NODES
#else
#define COMPAT_IMPLICIT_MAX_NODES 0U
#endif

#if HAVE_DECL_SELECT_CORE
#define COMPAT_SELECT_CORE SELECT_CORE
#define COMPAT_SELECT_SOCKET SELECT_SOCKET
#define COMPAT_SELECT_MEMORY SELECT_MEMORY
#define COMPAT_SELECT_ONE_TASK_PER_CORE SELECT_ONE_TASK_PER_CORE
#else
#define COMPAT_SELECT_CORE CR_CORE
#define COMPAT_SELECT_SOCKET CR_SOCKET
#define COMPAT_SELECT_MEMORY CR_MEMORY
#define COMPAT_SELECT_ONE_TASK_PER_CORE CR_ONE_TASK_PER_CORE
#endif

/* What an association query should include besides the rows' own values. */
struct association_options {
    bool with_usage;
    bool with_deleted;
    bool with_sub_accounts;
    bool with_parent;
    bool with_raw_qos; /* "+3" and "-4" as they are stored */
};

static inline void compat_set_options(slurmdb_assoc_cond_t *condition,
                                      struct association_options options)
{
#ifdef HAVE_SLURMDB_ASSOC_COND_T_WITH_USAGE
    condition->with_usage = options.with_usage;
    condition->with_deleted = options.with_deleted;
    condition->with_sub_accts = options.with_sub_accounts;
    condition->without_parent_info = !options.with_parent;
    condition->without_parent_limits = 1;
    condition->with_raw_qos = options.with_raw_qos;
#else /* 24.11 */
    condition->flags = ASSOC_COND_FLAG_WOPL;
    if (!options.with_parent)
        condition->flags |= ASSOC_COND_FLAG_WOPI;
    if (options.with_raw_qos)
        condition->flags |= ASSOC_COND_FLAG_RAW_QOS;
    if (options.with_usage)
        condition->flags |= ASSOC_COND_FLAG_WITH_USAGE;
    if (options.with_deleted)
        condition->flags |= ASSOC_COND_FLAG_WITH_DELETED;
    if (options.with_sub_accounts)
        condition->flags |= ASSOC_COND_FLAG_SUB_ACCTS;
#endif
}

static inline void compat_with_deleted_qos(slurmdb_qos_cond_t *condition)
{
#ifdef HAVE_SLURMDB_QOS_COND_T_WITH_DELETED
    condition->with_deleted = 1;
#else /* 24.11 */
    condition->flags |= QOS_COND_FLAG_WITH_DELETED;
#endif
}

#endif
