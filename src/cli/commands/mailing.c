#include "cli/commands/mailing.h"

#include <string.h>

#include "change/notify/delivery.h"

static const char *const state_words[] = {
    [LETTER_DUE] = "due", [LETTER_SENT] = "sent", [LETTER_FAILED] = "failed"};

bool mailing_is_rehearsal(const struct session *session)
{
    return session->is_demo || session_has(session, "dry-run");
}

static size_t count_in_state(const struct outbox *outbox, enum letter_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < outbox->count; i++)
        count += outbox->letters[i].state == state;
    return count;
}

static void put_notices(struct json_writer *json, const struct posting *posting)
{
    for (size_t i = 0; i < posting->notices.count; i++) {
        const struct notice *notice = &posting->notices.items[i];
        json_begin_object(json, NULL);
        json_put_text(json, "holder",
                      notice->kind == NOTICE_STATEMENT ? notice->holder : posting->holder);
        json_put_text(json, "kind", notice_kind_words[notice->kind]);
        if (notice->kind == NOTICE_PERCENT)
            json_put_text(json, "percent", ratio_text_trimmed(notice->share, 0, 2).text);
        if (notice->kind == NOTICE_ENDING)
            json_put_text(json, "grant", notice->grant);
        json_end_object(json);
    }
}

static void put_letter(struct json_writer *json, const struct letter *letter)
{
    json_begin_object(json, NULL);
    json_put_text(json, "to", letter->mail.to);
    json_put_text(json, "state", state_words[letter->state]);
    json_put_text(json, "problem", letter->problem);
    json_put_text(json, "subject", letter->mail.subject);
    json_put_text(json, "text", letter->mail.text);
    json_begin_array(json, "attachments");
    for (size_t i = 0; i < letter->mail.attachment_count; i++)
        json_put_text(json, NULL, letter->mail.attachments[i].name);
    json_end_array(json);
    json_begin_array(json, "notices");
    for (size_t i = 0; i < letter->posting_count; i++)
        put_notices(json, &letter->postings[i]);
    json_end_array(json);
    json_end_object(json);
}

static void put_outbox(struct json_writer *json, const struct outbox *outbox)
{
    for (enum letter_state state = LETTER_DUE; state <= LETTER_FAILED; state++)
        json_put_count(json, state_words[state], count_in_state(outbox, state));
    json_begin_array(json, "mails");
    for (size_t i = 0; i < outbox->count; i++)
        put_letter(json, &outbox->letters[i]);
    json_end_array(json);
}

static void print_whole(const struct mail *mail)
{
    text_print_line(stdout, "To: %s", mail->to);
    text_print_line(stdout, "Subject: %s", mail->subject);
    for (size_t i = 0; i < mail->attachment_count; i++)
        text_print_line(stdout, "Attached: %s", mail->attachments[i].name);
    putchar('\n');
    for (const char *line = mail->text; *line;) {
        const size_t length = strcspn(line, "\n");
        text_print_line(stdout, "%.*s", (int)length, line);
        line += length + (line[length] != '\0');
    }
    putchar('\n');
}

static void print_outbox(const struct outbox *outbox, bool is_rehearsal)
{
    for (size_t i = 0; i < outbox->count; i++) {
        const struct letter *letter = &outbox->letters[i];
        if (is_rehearsal)
            print_whole(&letter->mail);
        else if (letter->state == LETTER_SENT)
            text_print_line(stdout, "%s: %s", letter->mail.to, letter->mail.subject);
    }
    const size_t count = count_in_state(outbox, is_rehearsal ? LETTER_DUE : LETTER_SENT);
    if (outbox->count == 0)
        puts("No mail is due.");
    else
        printf("%zu mail%s %s.\n", count, text_plural(count),
               is_rehearsal ? "would be sent" : "sent");
}

void mailing_report(struct session *session, const struct outbox *outbox)
{
    if (session_json(session))
        put_outbox(session_json(session), outbox);
    else
        print_outbox(outbox, mailing_is_rehearsal(session));
    for (size_t i = 0; i < outbox->count; i++) {
        const struct letter *letter = &outbox->letters[i];
        if (letter->state != LETTER_FAILED)
            continue;
        session_warn("no mail went to %s: %s; the next run tries again", letter->mail.to,
                     letter->problem);
        session->exit_status = STATUS_FAILED;
    }
}

enum status mailing_check(struct session *session, struct error *error)
{
    const struct config *config = NULL;
    if (mailing_is_rehearsal(session))
        return STATUS_OK;
    if (session->is_readonly)
        return fail(error, "read-only mode: no mail is sent; --dry-run prints it");
    if (session_config(session, &config, error) != STATUS_OK)
        return STATUS_FAILED;
    return *config->notify.command
               ? STATUS_OK
               : fail(error, "mail is switched off: command in [notify] is empty");
}

static enum status fill(struct session *session, const struct mailing *mailing,
                        struct outbox *outbox, struct error *error)
{
    *outbox = outbox_begin(mailing->priced, session->journal);
    if (mailing->write(outbox, mailing->context, error) != STATUS_OK)
        return STATUS_FAILED;
    const char *problem = outbox->addresses.problem.message;
    return *problem ? fail(error, "%s; it has the addresses, and what was sent", problem)
                    : STATUS_OK;
}

/* The books are read after the wait, since another run may have sent some of it meanwhile. */
static enum status fill_in_turn(struct session *session, struct mailing *mailing,
                                struct mail_lock *lock, struct outbox *outbox, struct error *error)
{
    const struct read_request request = {.parts = mailing->parts};
    struct journal *journal = NULL;
    outbox_free(outbox);
    if (!mailing_is_rehearsal(session) &&
        (mail_lock_take(lock, session->journal, session->config, error) != STATUS_OK ||
         session_resolved_journal(session, &journal, error) != STATUS_OK))
        return STATUS_FAILED;
    return session_read(session, &request, &mailing->priced, error) == STATUS_OK
               ? fill(session, mailing, outbox, error)
               : STATUS_FAILED;
}

enum status mailing_run(struct session *session, struct mailing mailing, struct error *error)
{
    const bool sends = !mailing_is_rehearsal(session);
    struct mail_lock lock = {.descriptor = -1};
    struct outbox outbox = {0};
    enum status status = mailing_check(session, error);
    if (status == STATUS_OK && mailing.priced)
        status = fill(session, &mailing, &outbox, error);
    if (status == STATUS_OK && (!mailing.priced || (sends && outbox_keeps_record(&outbox))))
        status = fill_in_turn(session, &mailing, &lock, &outbox, error);

    if (status == STATUS_OK && mailing.preamble && outbox.count > 0 && !session_json(session)) {
        printf("%s: %zu mail%s.\n", mailing.preamble, outbox.count, text_plural(outbox.count));
        fflush(stdout);
    }
    if (status == STATUS_OK && sends)
        status = outbox_deliver(&outbox, error);
    mail_lock_release(&lock);
    if (status == STATUS_OK)
        mailing_report(session, &outbox);
    outbox_free(&outbox);
    return status;
}
