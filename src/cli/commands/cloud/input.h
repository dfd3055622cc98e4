/* Where `cloud` takes its jobs from. Both show their progress on a terminal if they take long. */
#ifndef BUDGETTOP_CLI_COMMANDS_CLOUD_INPUT_H
#define BUDGETTOP_CLI_COMMANDS_CLOUD_INPUT_H

#include "cli/session.h"
#include "cloud/estimate.h"
#include "cloud/sacct/reader.h"

/* `gaps` becomes the enum sacct_gap bits of the input. */
enum status input_read_file(const char *path, const struct sacct_options *options,
                            struct estimate *estimate, uint32_t *gaps, struct error *error);
enum status input_read_database(struct session *session, const struct job_run_request *request,
                                struct estimate *estimate, struct error *error);

#endif
