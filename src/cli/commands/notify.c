/* budgettop notify: mails the warnings that have become due, or an admin's digest. */
#include "base/email.h"
#include "change/notify/digest.h"
#include "change/notify/warnings.h"
#include "cli/commands/mailing.h"
#include "query/recent_use.h"

struct notification {
    const char *digest_addresses; /* NULL for warnings */
    const struct burn_index *burns;
};

static enum status write_mail(struct outbox *outbox, void *context, struct error *error)
{
    const struct notification *notification = context;
    if (!notification->digest_addresses)
        return warnings_write(outbox, notification->burns, error);
    digest_write(outbox, notification->burns, notification->digest_addresses);
    return STATUS_OK;
}

/* Why no warning can go; NULL if one can. Neither is an error, since the timer runs everywhere. */
static const char *idle_reason(const struct session *session, const struct priced_snapshot *priced)
{
    if (!*priced->config->notify.command && !mailing_is_rehearsal(session))
        return "Mail is switched off: command in [notify] is empty.";
    if (!warnings_have_addresses(priced) && !*priced->snapshot->cluster.books_problem)
        return "No budget has an address: set email in the configuration, or --email on a grant.";
    return NULL;
}

static enum status run_notify(struct session *session, struct error *error)
{
    struct notification notification = {.digest_addresses = session_value(session, "digest")};
    struct mailing mailing = {.write = write_mail, .context = &notification, .parts = PART_ALL};
    if (notification.digest_addresses &&
        email_check(notification.digest_addresses, error) != STATUS_OK)
        return STATUS_USAGE;
    if (session_read(session, &(struct read_request){.parts = mailing.parts}, &mailing.priced,
                     error) != STATUS_OK)
        return STATUS_FAILED;

    const struct snapshot *snapshot = mailing.priced->snapshot;
    const bool is_first = !notification.digest_addresses && !warnings_have_begun(snapshot);
    const char *idle = notification.digest_addresses ? NULL : idle_reason(session, mailing.priced);
    struct json_writer *json = session_json(session);
    if (json) {
        json_put_text(json, "cluster", snapshot->cluster.name);
        json_put_flag(json, "first_run", is_first);
    }
    if (idle) {
        if (!json)
            puts(idle);
        mailing_report(session, &(struct outbox){0});
        return STATUS_OK;
    }
    if (is_first)
        mailing.preamble = "This is the first run, so it tells of all that is due by now";

    struct burn_index burns = {0};
    struct error problem;
    if (recent_use_read(session->source, snapshot, burn_window_for(snapshot), &burns, &problem) ==
        STATUS_OK)
        notification.burns = &burns;
    else
        session_warn("no forecast, as the history cannot be read: %s", problem.message);
    const enum status status = mailing_run(session, mailing, error);
    burn_index_free(&burns);
    return status;
}

static const struct flag flags[] = {
    {"dry-run", 0, NULL, "print the mails, and send none"},
    {"digest", 0, "ADDRESS", "mail an admin what ends, is nearly spent, holds jobs or lies idle"},
    {0},
};

const struct command command_notify = {
    .name = "notify",
    .summary = "mail the warnings that have become due",
    .groups = FLAGS_JSON,
    .flags = flags,
    .run = run_notify,
};
