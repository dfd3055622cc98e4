/* Passes a file or a pipe of any size to a callback, piece by piece. */
#ifndef BUDGETTOP_CLOUD_STREAM_H
#define BUDGETTOP_CLOUD_STREAM_H

#include "http/client.h"

/* Reads to the end, leaving out a UTF-8 byte order mark. */
enum status stream_descriptor(int descriptor, http_sink sink, void *context, struct error *error);
/* "-" is standard input. Failures, the sink's too, name the path. */
enum status stream_file(const char *path, http_sink sink, void *context, struct error *error);
/* "standard input" for "-". */
const char *stream_name(const char *path);

#endif
