#include "source/shared_qos.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum status source_shared_qos(struct source *source, struct buffer *names, struct error *error)
{
    const struct source_operations *operations = source->operations;
    if (!operations->shared_qos)
        return STATUS_OK;
    if (operations->prepare && operations->prepare(source, error) != STATUS_OK)
        return STATUS_FAILED;
    return operations->shared_qos(source, names, error);
}

char *shared_qos_line(const char *survey, enum survey_line line)
{
    for (int passed = 0; passed < (int)line; passed++) {
        survey += strcspn(survey, "\n");
        survey += *survey != '\0';
    }
    return memory_format("%.*s", (int)strcspn(survey, "\n"), survey);
}

/* slurmdbd does not know the partitions, so each controller is asked. */
static bool add_partition_qos(struct source *source, const char *cluster,
                              const struct cluster_visitor *visitor, struct buffer *names)
{
    const struct read_request request = {PART_PARTITIONS | (visitor ? visitor->parts : 0),
                                         .other_cluster = cluster};
    struct snapshot *other = NULL;
    struct error unread;
    if (source_read(source, &request, &other, &unread) != STATUS_OK)
        return false;
    for (size_t i = 0; i < other->partition_count; i++)
        buffer_list_once(names, other->partitions[i].qos);
    if (visitor)
        visitor->visit(visitor->context, other);
    snapshot_release(other);
    return true;
}

enum status shared_qos_survey(struct source *source, const struct cluster_visitor *visitor,
                              struct buffer *survey, struct error *error)
{
    if (source_shared_qos(source, survey, error) != STATUS_OK)
        return STATUS_FAILED;
    char *clusters = shared_qos_line(buffer_text(survey), SURVEY_CLUSTERS);
    char *to_split = memory_copy_text(clusters);
    struct buffer unread = {0};
    buffer_truncate(survey, strcspn(buffer_text(survey), "\n"));
    for (char *rest = to_split; rest && *rest;) {
        const char *cluster = strsep(&rest, ",");
        if (!add_partition_qos(source, cluster, visitor, survey))
            buffer_list_once(&unread, cluster);
    }
    buffer_format(survey, "\n%s\n%s", clusters, buffer_text(&unread));
    buffer_free(&unread);
    free(to_split);
    free(clusters);
    return STATUS_OK;
}

enum qos_sharing shared_qos_sharing(const char *survey, const struct holder *holder)
{
    if (holder->key.kind != HOLDER_QOS)
        return QOS_NOT_SHARED;
    char *names = shared_qos_line(survey, SURVEY_QOS);
    char *unread = shared_qos_line(survey, SURVEY_UNREAD);
    const bool is_own = holder_book(holder) && *holder_book(holder)->stands_for;
    enum qos_sharing sharing = *unread && !is_own ? QOS_MAY_BE_SHARED : QOS_NOT_SHARED;
    if (text_list_has(names, holder->key.qos))
        sharing = QOS_SHARED;
    free(names);
    free(unread);
    return sharing;
}

enum status shared_qos_check_known(const char *survey, const struct holder *holder,
                                   struct error *error)
{
    if (shared_qos_sharing(survey, holder) != QOS_MAY_BE_SHARED)
        return STATUS_OK;
    char *unread = shared_qos_line(survey, SURVEY_UNREAD);
    error_format(error, "%s cannot be read, and may use %s too", unread, holder->name);
    free(unread);
    return STATUS_FAILED;
}
