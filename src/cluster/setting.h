/* The settings that a WRITE_SETTING can change, and their texts. "" always means "not set". */
#ifndef BUDGETTOP_CLUSTER_SETTING_H
#define BUDGETTOP_CLUSTER_SETTING_H

#include "base/text.h"
#include "cluster/write.h"

/* Of any row: a count. */
#define SETTING_MAX_JOBS "GrpJobs"
/* Of an association: its own list, sorted, in which "+a" and "-b" alter its parent's. Or a job's.
 */
#define SETTING_QOS "QOS"
/* Of an association: its own. */
#define SETTING_DEFAULT_QOS "DefaultQOS"
/* Of a QOS: its name. A write from "" adds the QOS, in a transaction before the others. */
#define SETTING_NAME "Name"
/* Flags of a QOS: SETTING_ON or "". A write can only set them. */
#define SETTING_NO_DECAY "NoDecay"
#define SETTING_OVER_PARTITION "OverPartQOS"
#define SETTING_ON "on"
/* What is stored for a job that no longer waits. A write passes over such a job. */
#define SETTING_JOB_GONE "(not pending)"

/* Between GrpJobs, which may be UNLIMITED, and its text. */
struct short_text setting_max_jobs_text(uint64_t max_jobs);
uint64_t setting_max_jobs_of(const char *text);
/* A list with commas as SETTING_QOS has it, in `arena`. */
const char *setting_sorted_list(const char *list, struct arena *arena);

bool write_item_sets(const struct write_item *item, const char *setting);
/* Fails unless the item's row can have that setting, with that new text. */
enum status write_item_check_setting(const struct write_item *item, struct error *error);
/* Fails if someone else has changed it. */
enum status write_item_compare_setting(const struct write_item *item, const char *found_text,
                                       struct error *error);

#endif
