#include "change/notify/digest.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/email.h"
#include "base/zone.h"
#include "change/notify/wording.h"

enum section {
    SECTION_HELD,
    SECTION_SPENT,
    SECTION_ENDING,
    SECTION_IDLE,
    SECTION_COUNT
};

static const char *const titles[SECTION_COUNT] = {
    [SECTION_HELD] = "Holding jobs",
    [SECTION_SPENT] = "Spent, or nearly spent",
    [SECTION_ENDING] = "Ending soon",
    [SECTION_IDLE] = "Idle",
};

static void list_alert(const struct snapshot *snapshot, const struct alert *alert,
                       struct buffer sections[SECTION_COUNT])
{
    const struct balance *balance = &alert->balance;
    const enum notice_kind kind = alert->notice.kind;
    const bool is_of_another = alert_is_of_another(snapshot, alert);
    struct buffer line = {0};
    wording_add_headline(snapshot, alert, &line);
    if (is_of_another)
        buffer_format(&line, " by %s", balance->holder->name);
    else if (kind != NOTICE_ENDING)
        buffer_format(&line, ", with %s left",
                      rate_text(&balance->rate, balance_left(balance)).text);
    const enum section section = kind == NOTICE_HELD     ? SECTION_HELD
                                 : kind == NOTICE_ENDING ? SECTION_ENDING
                                                         : SECTION_SPENT;
    mail_add_lines(&sections[section], "- ", buffer_text(&line));
    buffer_free(&line);
}

static void list_if_idle(struct outbox *outbox, const struct burn_index *burns,
                         const struct holder *holder, struct buffer *section)
{
    const struct priced_snapshot *priced = outbox->priced;
    const struct balance balance = balance_of(priced, holder, NULL);
    if (!alerts_watch(priced, &balance) || ratio_sign(balance_left(&balance)) <= 0 ||
        balance.running_jobs + balance.pending_jobs > 0)
        return;
    const struct forecast forecast = forecast_of(priced, &balance, burns);
    const bool has_history = forecast.basis == BASIS_HISTORY;
    if (ratio_sign(has_history ? forecast.minutes_per_day : ratio_whole(balance.used_minutes)) != 0)
        return;
    mail_add_lines(section, "- ",
                   arena_format(&outbox->arena, "%s has %s left, and used nothing %s%s",
                                budget_owner_of(priced->snapshot, holder)->name,
                                rate_text(&balance.rate, balance_left(&balance)).text,
                                has_history ? "in " : "so far",
                                has_history ? forecast_basis_text(&forecast).text : ""));
}

static const char *digest_text(struct outbox *outbox, const struct burn_index *burns)
{
    const struct snapshot *snapshot = outbox->priced->snapshot;
    const struct alerts alerts = alerts_find(outbox->priced, burns);
    struct buffer sections[SECTION_COUNT] = {0};
    for (size_t i = 0; i < alerts.count; i++)
        list_alert(snapshot, &alerts.items[i], sections);
    free(alerts.items);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        if (holder_has_limit(&snapshot->holders[i]))
            list_if_idle(outbox, burns, &snapshot->holders[i], &sections[SECTION_IDLE]);
    }

    struct buffer text = {0};
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        buffer_separate(&text, "\n");
        buffer_format(&text, "%s:%s\n%s", titles[i], sections[i].length > 0 ? "" : " none.",
                      buffer_text(&sections[i]));
        buffer_free(&sections[i]);
    }
    if (!burns)
        mail_add_paragraph(&text, "The history could not be read, so this lacks most forecasts and "
                                  "idle budgets.");
    if (visibility_hides_usage(snapshot) || visibility_hides_jobs(snapshot))
        mail_add_paragraph(&text, "This has only what PrivateData lets its sender see.");
    mail_add_paragraph(&text, "`budgettop show` has the figures, and `budgettop why JOBID` says "
                              "what would start a job.");
    const char *kept = arena_text(&outbox->arena, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

void digest_write(struct outbox *outbox, const struct burn_index *burns, const char *addresses)
{
    const struct cluster_facts *cluster = &outbox->priced->snapshot->cluster;
    const struct zone_scope zone = zone_enter(outbox->priced->config->timezone);
    const char *text = digest_text(outbox, burns);
    const char *subject = arena_format(&outbox->arena, "Budgets on %s: the week of %s",
                                       cluster->name, date_text(cluster->taken_at).text);
    zone_leave(zone);

    struct buffer list = {0};
    email_add_each(&list, addresses);
    for (char *rest = list.bytes; rest;) {
        struct letter *letter = outbox_add_item(outbox, strsep(&rest, ","), 0);
        letter->mail.subject = subject;
        letter->mail.text = text;
    }
    buffer_free(&list);
}
