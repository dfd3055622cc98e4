#include "cli/commands/statement/month_files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands/statement/print.h"
#include "cli/progress.h"

#define FILE_MODE 0640

enum finance_column {
    MONTH,
    CLUSTER,
    CODE,
    ACCOUNT,
    GRANT,
    KIND,
    TEXT,
    REASON,
    AMOUNT,
    CURRENCY
};

static const struct column columns[] = {
    [MONTH] = {"month", "", 0, NULL},   [CLUSTER] = {"cluster", "", 0, NULL},
    [CODE] = {"code", "", 0, NULL},     [ACCOUNT] = {"account", "", 0, NULL},
    [GRANT] = {"grant", "", 0, NULL},   [KIND] = {"kind", "", 0, NULL},
    [TEXT] = {"text", "", 0, NULL},     [REASON] = {"reason", "", 0, NULL},
    [AMOUNT] = {"amount", "", 0, NULL}, [CURRENCY] = {"currency", "", 0, NULL},
};

char *month_file_name(const struct posting *month, const char *ending)
{
    struct buffer name = {0};
    buffer_format(&name, "statement-%s-", posting_month_text(month).text);
    for (const unsigned char *next = (const unsigned char *)month->holder; *next; next++) {
        if (isascii(*next) && (isalnum(*next) || strchr("-_.", *next)))
            buffer_add_char(&name, (char)*next);
        else
            buffer_format(&name, "%%%02X", *next);
    }
    buffer_format(&name, ".%s", ending);
    return buffer_take(&name);
}

static enum status open_file(const char *path, FILE **stream, struct error *error)
{
    const int descriptor =
        open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, FILE_MODE);
    if (descriptor < 0)
        return fail(error, "cannot write %s: %s", path, strerror(errno));
    *stream = memory_require(fdopen(descriptor, "w"));
    return STATUS_OK;
}

/* A file that is not whole is removed, so that nobody bills from a part. */
static enum status close_file(const char *path, FILE *stream, struct error *error)
{
    const bool has_fault = ferror(stream);
    if (fclose(stream) == 0 && !has_fault)
        return STATUS_OK;
    const enum status status = fail(error, "cannot write %s: %s", path, strerror(errno));
    (void)unlink(path);
    return status;
}

static void put_bill(const struct archive *archive, const struct posting *month,
                     struct listing *listing)
{
    struct currency currency = archive->live->config->currency;
    struct arena reasons = {0};
    (void)currency_from_code(month->currency, &currency);
    for (size_t i = 0; i < month->bill.count; i++) {
        const struct bill_line *line = &month->bill.items[i];
        listing_text(listing, MONTH, posting_month_text(month).text);
        listing_text(listing, CLUSTER, archive->snapshot->cluster.name);
        listing_text(listing, CODE, line->code);
        listing_text(listing, ACCOUNT, month->holder);
        listing_text(listing, GRANT, line->grant);
        listing_text(listing, KIND, bill_kind_words[line->kind]);
        listing_text(listing, TEXT, *line->text ? line->text : "Jobs");
        listing_text(listing, REASON, archive_reason(archive, line->entry, &reasons));
        listing_money(listing, AMOUNT, &currency, line->amount);
        listing_text(listing, CURRENCY, month->currency);
        listing_end_row(listing);
    }
    arena_free(&reasons);
}

void finance_file_add(struct finance_file *file, const struct archive *archive,
                      struct posting_list stored)
{
    struct error unused;
    if (file->cluster_count++ == 0) {
        file->stream = memory_require(open_memstream(&file->text, &file->length));
        (void)listing_open(columns, COUNT_OF(columns),
                           &(struct output_options){.format = OUTPUT_CSV}, file->stream, NULL,
                           &file->listing, &unused);
    }
    for (size_t i = 0; i < stored.count; i++)
        put_bill(archive, &stored.items[i], file->listing);
}

enum status finance_file_write(struct finance_file *file, const char *path, struct error *error)
{
    FILE *stream = NULL;
    listing_close(file->listing);
    file->listing = NULL;
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return fail(error, "cannot write %s: %s", path, strerror(errno));
    if (open_file(path, &stream, error) != STATUS_OK)
        return STATUS_FAILED;
    (void)fwrite(file->text, 1, file->length, stream);
    return close_file(path, stream, error);
}

void finance_file_free(struct finance_file *file)
{
    listing_discard(file->listing);
    if (file->stream)
        (void)fclose(file->stream);
    free(file->text);
}

static enum status write_statement(const struct archive *archive, const struct posting *month,
                                   const char *folder, struct error *error)
{
    struct statement statement;
    struct buffer html = {0};
    FILE *stream = NULL;
    char *name = month_file_name(month, "html");
    char *path = memory_format("%s/%s", folder, name);
    enum status status = statement_read_closed(archive, month, &statement, error);
    if (status == STATUS_OK)
        status = open_file(path, &stream, error);
    if (status == STATUS_OK) {
        statement_add_html(&statement, &html);
        fputs(buffer_text(&html), stream);
        status = close_file(path, stream, error);
    }
    statement_free(&statement);
    buffer_free(&html);
    free(path);
    free(name);
    return status;
}

enum status month_files_write_statements(const struct archive *archive, struct posting_list stored,
                                         const char *folder, struct error *error)
{
    struct progress_line progress = progress_line_begin("Writing statements");
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < stored.count; i++) {
        progress_line_show(&progress, i, stored.count);
        status = write_statement(archive, &stored.items[i], folder, error);
    }
    progress_line_clear(&progress);
    return status;
}
