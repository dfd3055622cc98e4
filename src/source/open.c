/* Chooses the source of a real cluster. */
#include "source/source.h"

#include <stdio.h>

#include "base/text.h"
#include "source/rest/rest.h"
#include "source/worker/isolated.h"

#ifdef HAVE_LIBSLURM
#include "source/libslurm/libslurm.h"
#else
static enum status libslurm_open(struct source **source, struct error *error)
{
    *source = NULL;
    return fail(error, "this budgettop was built without libslurm: give the address of slurmrestd "
                       "with --url, or try budgettop --demo");
}
#endif

/* Lets the HTTP request time out first, since its message is more specific. */
#define HTTP_GRACE_SECONDS 2

/* When libslurm only supplements slurmrestd, its hanging or exiting must not fail the read. */
static struct source *open_libslurm_for_rest(const struct source_settings *settings)
{
    struct source *libslurm = NULL;
    struct error unused;
    if (libslurm_open(&libslurm, &unused) != STATUS_OK)
        return NULL;
    return isolated_wrap(libslurm, (settings->timeout_seconds + 2) / 3);
}

static enum status open_rest(const struct source_settings *settings, struct source **source,
                             struct error *error)
{
    if (!settings->url[0])
        return fail(error, "the rest source needs the address of slurmrestd: give --url, or set "
                           "url in the [rest] section of the configuration");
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
        uses_rest ? open_rest(settings, &inner, error) : libslurm_open(&inner, error);
    if (status != STATUS_OK)
        return status;
    *source =
        isolated_wrap(inner, settings->timeout_seconds + (uses_rest ? HTTP_GRACE_SECONDS : 0));
    return STATUS_OK;
}
