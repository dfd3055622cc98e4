/* The session's standard output: its listings and its JSON document. */
#include <sys/ioctl.h>

#include "cli/each_cluster.h"

#define USUAL_COLUMNS 100

size_t session_columns(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                            : USUAL_COLUMNS;
}

const struct output_options *session_output(const struct session *session)
{
    return &session->output;
}

bool session_is_for_people(const struct session *session)
{
    const struct output_options *output = &session->output;
    return output->format == OUTPUT_TABLE && !output->fields && !output->no_header;
}

struct json_writer *session_json(struct session *session)
{
    if (session->output.format != OUTPUT_JSON)
        return NULL;
    if (!session->json.stream)
        json_begin_document(&session->json, stdout);
    if (session->is_among_several)
        each_cluster_begin_json(&session->json, session->cluster->name);
    return &session->json;
}

enum status session_open_listing(struct session *session, const char *key,
                                 const struct column *columns, size_t column_count,
                                 struct listing **listing, struct error *error)
{
    struct json_writer *json = session_json(session);
    struct output_options options = session->output;
    if (session->shares_table && !session->table &&
        listing_open(columns, column_count, &options, stdout, NULL, &session->table, error) !=
            STATUS_OK)
        return STATUS_USAGE;
    options.no_header = options.no_header || session->table;
    const enum status status =
        listing_open(columns, column_count, &options, stdout, json, listing, error);
    if (status == STATUS_OK && session->table)
        listing_continue(*listing, session->table);
    if (status == STATUS_OK && json)
        json_begin_array(json, key);
    return status;
}

void session_close_listing(struct session *session, struct listing *listing)
{
    listing_close(listing);
    if (session_json(session))
        json_end_array(&session->json);
}
