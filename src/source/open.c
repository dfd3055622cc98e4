/* Chooses the source of a real cluster. */
#include "source/source.h"

#include <stdio.h>

#include "base/text.h"
#include "http/client.h"
#include "source/module/module.h"
#include "source/rest/rest.h"
#include "source/worker/isolated.h"

/* Lets the HTTP request time out first, since its message is more specific. */
#define HTTP_GRACE_SECONDS 2

/* When libslurm only supplements slurmrestd, its hanging or exiting must not fail the read. */
static struct source *open_libslurm_for_rest(const struct source_settings *settings)
{
    struct source *libslurm = NULL;
    struct error unused;
    if (module_open(settings, &libslurm, &unused) != STATUS_OK)
        return NULL;
    return isolated_wrap(libslurm, (settings->timeout_seconds + 2) / 3);
}

static enum status open_rest(const struct source_settings *settings, struct source **source,
                             struct error *error)
{
    if (!settings->url[0])
        return fail(error, "the rest source needs the address of slurmrestd: give --url, or set "
                           "url in the [rest] section of the configuration");
    /* Once here, and not again in each child. */
    if (http_load(error) != STATUS_OK)
        return STATUS_FAILED;
    enum status status = rest_open(settings, source, error);
    if (status != STATUS_OK)
        return status;
    if (rest_url_is_exposed(settings->url))
        text_print_line(stderr, "budgettop: warning: slurmrestd is on another host and the URL is "
                                "plain http, so the token crosses the network unencrypted");
    if (settings->choice == SOURCE_AUTOMATIC)
        *source = rest_combine(*source, open_libslurm_for_rest(settings));
    return STATUS_OK;
}

enum status source_open(const struct source_settings *settings, struct source **source,
                        struct error *error)
{
    bool uses_rest = settings->choice == SOURCE_REST ||
                     (settings->choice == SOURCE_AUTOMATIC && settings->url[0]);
    struct source *inner = NULL;
    enum status status =
        uses_rest ? open_rest(settings, &inner, error) : module_open(settings, &inner, error);
    if (status != STATUS_OK)
        return status;
    *source =
        isolated_wrap(inner, settings->timeout_seconds + (uses_rest ? HTTP_GRACE_SECONDS : 0));
    return STATUS_OK;
}
