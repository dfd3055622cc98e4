#include "cli/commands/statement/month_mail.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "change/notify/recipients.h"
#include "cli/commands/mailing.h"
#include "cli/commands/statement/month_files.h"
#include "cli/commands/statement/print.h"
#include "cli/commands/statement/reading.h"

/* What the mails have of one account. Texts are in the outbox's arena. */
struct enclosure {
    const char *account;
    const char *summary;
    struct attachment html;
    struct attachment csv;
};

struct month_mail {
    struct session *session;
    int64_t starts;
};

static struct attachment attachment_of(struct arena *arena, const struct posting *month,
                                       const char *format, const char *text)
{
    char *name = month_file_name(month, format);
    const struct attachment attachment = {arena_text(arena, name),
                                          arena_format(arena, "text/%s", format),
                                          arena_text(arena, text), strlen(text)};
    free(name);
    return attachment;
}

static const char *summary_of(const struct statement *statement, struct arena *arena)
{
    const struct rate *rate = &statement->rate;
    const struct ratio refunds = statement->totals[LINE_REFUND];
    struct buffer text = {0};
    buffer_format(&text, "%s was charged %s", statement->holder->name,
                  rate_text(rate, ratio_negate(statement->totals[LINE_CHARGE])).text);
    if (ratio_sign(refunds) > 0)
        buffer_format(&text, " and refunded %s", rate_text(rate, refunds).text);
    if (statement->has_balance)
        buffer_format(&text, ", and had %s left at the month's end",
                      rate_text(rate, statement->closing).text);
    const char *summary = arena_format(arena, "%s.", buffer_text(&text));
    buffer_free(&text);
    return summary;
}

static enum status enclose(const struct archive *archive, const struct posting *month,
                           struct arena *arena, struct enclosure *enclosure, struct error *error)
{
    struct statement statement;
    struct buffer html = {0};
    char *csv = NULL;
    size_t csv_length = 0;
    FILE *stream = memory_require(open_memstream(&csv, &csv_length));
    enum status status = statement_read_closed(archive, month, &statement, error);
    if (status == STATUS_OK)
        status = statement_print_rows(&statement, &(struct output_options){.format = OUTPUT_CSV},
                                      stream, error);
    fclose(stream);
    if (status == STATUS_OK) {
        statement_add_html(&statement, &html);
        *enclosure =
            (struct enclosure){arena_text(arena, month->holder), summary_of(&statement, arena),
                               attachment_of(arena, month, "html", buffer_text(&html)),
                               attachment_of(arena, month, "csv", memory_require(csv))};
    }
    statement_free(&statement);
    buffer_free(&html);
    free(csv);
    return status;
}

/* False if nobody is waiting for it. Root's book has the record, as an account may be removed. */
static bool address_statement(struct outbox *outbox, const struct archive *archive,
                              const struct posting *month, size_t position)
{
    const struct holder *root = snapshot_find_holder(archive->snapshot, "root");
    const struct holder *account = snapshot_find_holder(archive->snapshot, month->holder);
    if (!root || !account)
        return false;
    struct notice notice = *(const struct notice *)schema_notice.blank;
    notice.kind = NOTICE_STATEMENT;
    notice.holder = arena_text(&outbox->arena, month->holder);
    notice.date = month->period_starts;

    struct buffer addresses = {0};
    bool is_due = false;
    recipients_of_budget(&outbox->addresses, archive->priced, account,
                         &(struct period){month->period_starts, month->period_ends}, &addresses);
    for (char *rest = addresses.bytes; rest;) {
        const char *address = strsep(&rest, ",");
        if (address_was_mailed(&outbox->addresses, root, &notice, address))
            continue;
        outbox_add_notice(outbox, outbox_add_item(outbox, address, position), "root", notice);
        is_due = true;
    }
    buffer_free(&addresses);
    return is_due;
}

static void write_letter(struct outbox *outbox, struct letter *letter, const char *month,
                         const struct enclosure *enclosures)
{
    struct arena *arena = &outbox->arena;
    const size_t count = letter->item_count;
    struct attachment *attachments = arena_new(arena, 2 * count, sizeof *attachments);
    const struct cluster_facts *cluster = &outbox->priced->snapshot->cluster;
    struct buffer text = {0};
    mail_add_paragraph(&text, arena_format(arena, "Your computing on the cluster %s in %s:",
                                           cluster->name, month));
    for (size_t i = 0; i < count; i++) {
        const struct enclosure *enclosure = &enclosures[letter->items[i]];
        mail_add_lines(&text, "- ", enclosure->summary);
        attachments[2 * i] = enclosure->html;
        attachments[2 * i + 1] = enclosure->csv;
    }
    mail_add_paragraph(&text, "Each statement is attached as a page to read or print (.html), and "
                              "as a spreadsheet (.csv). If something looks wrong, tell the "
                              "cluster's administrators.");
    letter->mail.subject =
        count == 1 ? arena_format(arena, "Computing statement of %s for %s",
                                  enclosures[*letter->items].account, month)
                   : arena_format(arena, "%zu computing statements for %s", count, month);
    if (cluster->needs_naming)
        letter->mail.subject = arena_format(arena, "%s (%s)", letter->mail.subject, cluster->name);
    letter->mail.text = arena_text(arena, buffer_text(&text));
    letter->mail.attachments = attachments;
    letter->mail.attachment_count = 2 * count;
    buffer_free(&text);
}

static enum status write_letters(struct outbox *outbox, void *context, struct error *error)
{
    const struct month_mail *asked = context;
    struct reading reading;
    struct arena arena = {0};
    struct posting_list stored = {0};
    enum status status = reading_begin(asked->session, outbox->priced, &reading, error);
    if (status == STATUS_OK)
        status = journal_month(outbox->journal, outbox->priced->snapshot->cluster.name,
                               asked->starts, NULL, &stored, &arena, error);
    if (status == STATUS_OK && stored.count == 0)
        status = fail(error, "its statements can be shown only once it is closed");

    struct enclosure *enclosures = arena_new(&arena, stored.count + 1, sizeof *enclosures);
    for (size_t i = 0; status == STATUS_OK && i < stored.count; i++) {
        if (address_statement(outbox, &reading.archive, &stored.items[i], i))
            status =
                enclose(&reading.archive, &stored.items[i], &outbox->arena, &enclosures[i], error);
    }
    for (size_t i = 0; status == STATUS_OK && i < outbox->count; i++)
        write_letter(outbox, &outbox->letters[i], date_month_text(asked->starts).text, enclosures);
    arena_free(&arena);
    reading_end(&reading);
    return status;
}

enum status month_mail_send(struct session *session, int64_t month_starts, struct error *error)
{
    struct month_mail asked = {session, month_starts};
    return mailing_run(
        session,
        (struct mailing){.parts = ARCHIVE_PARTS, .write = write_letters, .context = &asked}, error);
}
