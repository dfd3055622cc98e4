/*
 * One connection to slurmdbd, for the chosen cluster unless a condition names others. Open it for
 * one task, then close it.
 */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_DATABASE_H
#define BUDGETTOP_SOURCE_LIBSLURM_DATABASE_H

#include <stdbool.h>
#include <stdint.h>

#include "source/libslurm/support.h"
#include "source/source.h"

struct database {
    void *connection;
    bool is_broken; /* using a connection that slurmdbd has dropped ends the process */
    struct xlist **replies;
    size_t reply_count;
    struct arena arena;
    struct id_names tres;
    struct id_names qos;
};

/* The caller closes it even after a failure. Closing rolls back, and frees every reply. */
enum status database_open(struct database *database, struct error *error);
void database_close(struct database *database);

/* Call before each request: it clears errno and restarts the time-out. */
void database_begin(void);
/* Takes ownership of a request's reply. `slurm_errno` explains a NULL reply. */
enum status database_take(struct database *database, struct xlist *reply, int slurm_errno,
                          struct records *records, struct error *error);
/* Hands the last reply to the caller, who releases it. */
struct xlist *database_keep_reply(struct database *database);
/* Frees the replies so far. */
void database_forget_replies(struct database *database);
enum status database_commit(struct database *database, bool keeps_changes, struct error *error);

/* These two free the lists of their condition. Limits are the rows' own, none inherited. */
enum status database_associations(struct database *database, slurmdb_assoc_cond_t *condition,
                                  struct association_options options, struct records *records,
                                  struct error *error);
enum status database_qos(struct database *database, slurmdb_qos_cond_t *condition,
                         struct records *records, struct error *error);
/* All of them. */
enum status database_clusters(struct database *database, struct records *records,
                              struct error *error);
/* Fills `qos`, once. It includes deleted QOS. */
enum status database_load_qos(struct database *database, struct error *error);
/* Frees the condition's lists of ids and actions. */
enum status database_transactions(struct database *database, slurmdb_txn_cond_t *condition,
                                  struct records *records, struct error *error);
void association_condition_free(slurmdb_assoc_cond_t *condition);
/* Borrows the record's texts. */
struct holder_key association_key(const slurmdb_assoc_rec_t *record);

/* The database stores TRES by id: "1=4,5=600". This fills `tres`, for the next call. */
enum status database_load_tres(struct database *database, struct error *error);
/* Leaves out the TRES that have no count. Names are copied to `arena`. */
struct tres_list database_tres_list(const struct database *database, const char *stored,
                                    struct arena *arena);

/* The operations of source.h that only read the database, each in the file of its name. */
enum status libslurm_history(struct source *source, const struct history_request *request,
                             struct usage_history *history, struct error *error);
enum status libslurm_job_runs(struct source *source, const struct job_run_request *request,
                              job_run_visitor visit, void *context, struct error *error);
enum status libslurm_transactions(struct source *source, int64_t since, struct transaction_log *log,
                                  struct error *error);
enum status libslurm_shared_qos(struct source *source, struct buffer *names, struct error *error);

/* Turns off TCP's delays on this process's open connections to `port`. Takes over SIGIO. */
void tcp_no_delay(uint16_t port);

#endif
