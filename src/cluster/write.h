/* What a source is asked to change: all of it or none. */
#ifndef BUDGETTOP_CLUSTER_WRITE_H
#define BUDGETTOP_CLUSTER_WRITE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "cluster/holder.h"

enum write_kind {
    WRITE_LIMIT,       /* one TRES of one row's GrpTRESMins */
    WRITE_USAGE_RESET, /* cannot be rolled back, so it is done after the limits are committed */
    WRITE_WEIGHTS,     /* a partition's TRESBillingWeights; the only item of its request */
    WRITE_SETTING, /* another setting of a row, or of a pending job of it, as sacctmgr writes it */
};

/* Texts are borrowed from the caller. */
struct write_item {
    enum write_kind kind;

    struct holder_key holder;
    const char *tres;
    uint64_t old_minutes; /* what was confirmed; UNLIMITED for no limit */
    uint64_t new_minutes; /* UNLIMITED clears the limit */
    bool is_relative;     /* add new - old to whatever is found, instead of requiring old */

    const char *partition;
    const char *setting; /* one of those in setting.h */
    uint32_t job_id;     /* if the setting is a job's; else 0 */
    const char *old_text;
    const char *new_text;
};

struct write_request;
typedef enum status (*write_hook)(void *context, const struct write_request *request,
                                  struct error *error);

struct write_request {
    const char *cluster;
    struct write_item *items;
    size_t count;
    /*
     * Runs once the rows are locked and compared, before anything is changed, with the items as
     * they will be written. A failure cancels the write. It may run in a child. May be NULL.
     */
    write_hook before_change;
    void *context;
};

/*
 * A source locks the rows, re-reads them, compares each item, and then has before_change run. A
 * compare fails if someone else has changed the value; for a relative item it shifts old_minutes
 * and new_minutes by the difference instead.
 */
enum status write_item_compare_limit(struct write_item *item, uint64_t found_minutes,
                                     struct error *error);
enum status write_item_compare_weights(const struct write_item *item, const char *found_weights,
                                       struct error *error);
enum status write_request_run_hook(const struct write_request *request, struct error *error);

#endif
