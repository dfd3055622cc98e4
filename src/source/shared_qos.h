/*
 * A QOS has one limit for all the clusters of a slurmdbd, but a counter on each. It is shared if an
 * association or a partition of another cluster has it. While a cluster cannot be read, so may be
 * any QOS but those that `nodecay` gave to this cluster's accounts.
 *
 * What is known is kept as a text, a "survey", so that a worker can hand it on. "" knows of no
 * other cluster.
 */
#ifndef BUDGETTOP_SOURCE_SHARED_QOS_H
#define BUDGETTOP_SOURCE_SHARED_QOS_H

#include "source/source.h"

/* Each line is a list with commas. */
enum survey_line {
    SURVEY_QOS,      /* that other clusters use */
    SURVEY_CLUSTERS, /* the others, but for those that are long out of service */
    SURVEY_UNREAD,   /* those of them that cannot be read */
};

enum qos_sharing {
    QOS_NOT_SHARED,
    QOS_MAY_BE_SHARED,
    QOS_SHARED,
};

/* For a caller that wants more of each other cluster than its partitions. */
struct cluster_visitor {
    uint32_t parts; /* enum snapshot_part */
    void (*visit)(void *context, const struct snapshot *other);
    void *context;
};

/*
 * Fills the empty `survey`, which the caller frees even after a failure. Fails only if the database
 * does not answer; a source with none has no other cluster. `visitor` may be NULL.
 */
enum status shared_qos_survey(struct source *source, const struct cluster_visitor *visitor,
                              struct buffer *survey, struct error *error);
/* The caller frees it. */
char *shared_qos_line(const char *survey, enum survey_line line) NEVER_NULL;
enum qos_sharing shared_qos_sharing(const char *survey, const struct holder *holder);
/* Fails, naming the clusters, for QOS_MAY_BE_SHARED. */
enum status shared_qos_check_known(const char *survey, const struct holder *holder,
                                   struct error *error);

/* For sources: the first two lines, as far as the database knows them. */
enum status source_shared_qos(struct source *source, struct buffer *names, struct error *error);

#endif
