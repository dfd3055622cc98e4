/* Writes through an API that has neither locks nor transactions. Both need it connected. */
#ifndef BUDGETTOP_SOURCE_REST_WRITE_H
#define BUDGETTOP_SOURCE_REST_WRITE_H

#include "source/rest/api.h"

/* As source_stored_values and source_write. */
enum status rest_write_find_stored(struct api *api, struct write_request *request,
                                   struct arena *arena, struct error *error);
enum status rest_write_apply(struct api *api, struct write_request *request, struct error *error);

#endif
