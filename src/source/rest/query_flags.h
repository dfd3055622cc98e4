/*
 * slurmrestd answers a query whether or not it has read its flags: 26.05.0 to 26.05.3 skip every
 * flag with a space in its name, and say nothing. So a flag that decides a figure or a write is
 * first sent twice, which makes its value a list. A server that reads the flag complains of that.
 *
 * Before v0.0.42 that is not tried: early 23.11 takes the last of two values. There, and for other
 * parameters, api_send fails if slurmrestd warns of a name that it does not know.
 */
#ifndef BUDGETTOP_SOURCE_REST_QUERY_FLAGS_H
#define BUDGETTOP_SOURCE_REST_QUERY_FLAGS_H

#include "source/rest/api.h"

/* The starts of queries whose replies are small on any cluster. */
#define QUERY_FEW_ASSOCIATIONS "associations?account=root&user=root"
#define QUERY_NO_JOBS "jobs?start_time=uts1000000&end_time=uts1000001"

/* Each list of flags ends with NULL. Adds "&FLAG=true" for each. */
void query_flags_add(struct buffer *path, const char *const *flags);

/*
 * Fails unless slurmrestd reads every flag when it is added to `query`. `consequence` ends the
 * message: what cannot be done, and what to do.
 */
enum status query_flags_check(struct api *api, const char *query, const char *const *flags,
                              const char *consequence, struct error *error);

#endif
