/*
 * Detects query flags that slurmrestd silently ignores: 26.05.0 to 26.05.3 skip every flag with a
 * space in its name. A flag that affects a figure or a write is first sent twice in a test query,
 * which makes its value a list. A server that reads the flag warns about that; one that ignores it
 * does not.
 *
 * This is not tried before v0.0.42, since early 23.11 just takes the last value. There, and for
 * other parameters, api_send fails if slurmrestd warns of an unknown name.
 */
#include "http/client.h"
#include "source/rest/fault.h"

void query_flags_add(struct buffer *path, const char *const *flags)
{
    for (; *flags; flags++) {
        buffer_add_char(path, '&');
        http_add_escaped(path, *flags);
        buffer_add_text(path, "=true");
    }
}

enum status query_flags_check(struct api *api, const char *query, const char *const *flags,
                              const char *consequence, struct error *error)
{
    struct buffer path = {0};
    struct api_reply reply;

    if (!api_has(api, API_FLAG_CHECK))
        return STATUS_OK;
    buffer_add_text(&path, query);
    api_add_parameter(&path, "&cluster=", api->cluster);
    query_flags_add(&path, flags);
    query_flags_add(&path, flags);

    const struct api_request request = {.service = SERVICE_DATABASE, .path = path.bytes};
    enum status status = api_send(api, &request, &reply, error);
    for (; status == STATUS_OK && *flags; flags++) {
        if (!fault_find_warning(reply.document, text_short("Flag %s is", *flags).text))
            status = fail(error, "slurmrestd %s ignores the query flag \"%s\", so %s", api->release,
                          *flags, consequence);
    }
    cJSON_Delete(reply.document);
    buffer_free(&path);
    return status;
}
