/* The inside of the slurmrestd source, shared by the files of this folder. */
#ifndef BUDGETTOP_SOURCE_REST_REST_SOURCE_H
#define BUDGETTOP_SOURCE_REST_REST_SOURCE_H

#include "source/rest/api.h"

#define HOLDER_PARTS (PART_ACCOUNTS | PART_USERS)

/* The context that read_rows gives to its visitor. */
struct reading {
    const struct api *api;
    struct snapshot *snapshot;
};

/* The jobs of the last reply, for when slurmrestd says that nothing has changed since. */
struct job_cache {
    struct snapshot *jobs; /* NULL if there is none; the owner releases it */
    uint64_t updated_at;
};

struct rest_source {
    struct source source;
    struct api api;
    struct job_cache job_cache;
};

struct api *rest_api(struct source *source);

/*
 * Connects, and starts a snapshot with the cluster's facts and partitions. Partitions come first
 * because that reply best shows a problem with slurmctld or the token. The caller releases it.
 */
enum status rest_source_begin(struct rest_source *rest, struct snapshot **snapshot,
                              struct error *error);
/* Adds `parts` (enum snapshot_part), except the QOS. Does not finish the snapshot. */
enum status rest_source_fill(struct rest_source *rest, uint32_t parts, struct snapshot *snapshot,
                             struct error *error);
/* For use without libslurm: also reads the QOS, and sets the reason for what stays unknown. */
enum status rest_source_fill_alone(struct rest_source *rest, const struct read_request *request,
                                   struct snapshot *snapshot, struct error *error);

/* Operations of source.h, in history.c, shared_qos.c and write.c. The API must be connected. */
enum status rest_history(struct source *source, const struct history_request *request,
                         struct usage_history *history, struct error *error);
enum status rest_job_runs(struct source *source, const struct job_run_request *request,
                          job_run_visitor visit, void *context, struct error *error);
enum status rest_shared_qos(struct source *source, struct buffer *names, struct error *error);
enum status rest_stored_values(struct source *source, struct write_request *request,
                               struct arena *arena, struct error *error);
enum status rest_write(struct source *source, struct write_request *request, struct error *error);

/* The parts of a snapshot. Each needs a connected API, and adds to an unfinished snapshot. */

/* Accounts and users: with their usage where the API has it. */
enum status read_associations(struct api *api, struct snapshot *snapshot, struct error *error);
/* False if PrivateData hides the root account, and so perhaps others, from this viewer. */
bool shows_whole_tree(const struct snapshot *snapshot);
/*
 * Call after read_associations. On a large cluster it reads only the users and accounts that the
 * request names. The settings stay unknown if the path is not served.
 */
enum status read_settings(struct api *api, const struct read_request *request,
                          struct snapshot *snapshot, struct error *error);
/* From the holder's row in the database, which includes inherited values. */
void take_settings(struct snapshot *snapshot, struct holder *holder, const cJSON *row);
enum status read_qos(struct api *api, struct snapshot *snapshot, struct error *error);
/* Leaves the names unknown where the path is not served. */
enum status read_tres_names(struct api *api, struct snapshot *snapshot, struct error *error);
enum status read_partitions(struct api *api, struct snapshot *snapshot, struct error *error);
enum status read_nodes(struct api *api, struct snapshot *snapshot, struct error *error);
/* Call after read_partitions: a job may take its partition's time limit. */
enum status read_jobs(struct api *api, struct job_cache *cache, struct snapshot *snapshot,
                      struct error *error);
/* Leaves the policy unknown where the API lacks it. */
enum status read_policy(struct api *api, struct snapshot *snapshot, struct error *error);
/* Call last. If the policy is unknown, infers PrivateData from what is missing. */
void infer_privacy(struct snapshot *snapshot);
enum status read_viewer(struct api *api, struct snapshot *snapshot, struct error *error);

/* api_send for a reply that grows with the cluster. A time-out due to size is an overrun. */
enum status read_large(struct api *api, const struct api_request *request, struct api_reply *reply,
                       struct error *error);
/* Hands the list `rows` of the reply to `visit`, whose context is a struct reading. */
enum status read_rows(struct api *api, enum api_service service, const char *path, const char *rows,
                      json_row_visitor visit, struct snapshot *snapshot, struct error *error);
/* slurm_json_text, copied into the snapshot. */
const char *read_text(struct snapshot *snapshot, const cJSON *row, const char *path);
/* A limit, in minutes or jobs, that Slurm keeps in 32 bits; `otherwise` if it is not set. */
uint64_t read_limit(const cJSON *row, const char *path, uint64_t otherwise);
/* An OverTimeLimit, which Slurm keeps in 16 bits. False, leaving `minutes`, if it is not set. */
bool read_over_time(const cJSON *row, const char *path, uint64_t *minutes);

#endif
