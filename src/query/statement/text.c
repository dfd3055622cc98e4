#include "query/statement/text.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/zone.h"
#include "query/statement/paper.h"

static const struct field line_fields[] = {
    FIELD(statement_text_line, emphasis),
    FIELD_AS("statement_line", statement_text_line, text),
};
static const struct schema line_schema = SCHEMA_OF(statement_text_line, line_fields);
static const struct field fields[] = {
    FIELD_NESTED(FIELD_LIST, NULL, statement_text, items, &line_schema)};
static const struct schema schema = SCHEMA_OF(statement_text, fields);

static void lay_out(const struct statement *statement, struct query_answer *answer)
{
    struct document document = statement_paper(statement, false);
    struct page page = {.columns = STATEMENT_TEXT_COLUMNS};
    document_add_to_page(&document, &page);

    struct statement_text_line *lines = arena_new(&answer->arena, page.line_count, sizeof *lines);
    for (size_t i = 0; i < page.line_count; i++)
        lines[i] = (struct statement_text_line){page.lines[i].style,
                                                arena_text(&answer->arena, page.lines[i].text)};
    *(struct statement_text *)answer->value = (struct statement_text){lines, page.line_count};
    free(page.lines);
    arena_free(&page.arena);
    document_free(&document);
}

static enum status run(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error)
{
    const struct statement_question *asked = question;
    struct snapshot *snapshot = NULL;
    if (source_read(source, &(struct read_request){.parts = ARCHIVE_PARTS}, &snapshot, error) !=
        STATUS_OK)
        return STATUS_FAILED;

    const struct zone_scope zone = zone_enter(asked->config->timezone);
    const int64_t starts = date_month_start(snapshot->cluster.taken_at, -asked->months_ago);
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, asked->config);
    struct archive archive = {.source = source, .journal = asked->journal, .live = priced};
    struct statement statement = {0};
    const struct holder *holder = NULL;
    enum status status = archive_open(&archive, error);
    if (status == STATUS_OK)
        status = archive_find(&archive, asked->holder, &holder, error);
    if (status == STATUS_OK)
        status = statement_read(&archive, holder,
                                (struct time_range){starts, date_month_start(starts, 1)},
                                &statement, error);
    if (status == STATUS_OK)
        lay_out(&statement, answer);

    statement_free(&statement);
    archive_close(&archive);
    priced_snapshot_free(priced);
    snapshot_release(snapshot);
    zone_leave(zone);
    return status;
}

const struct query query_statement_text = {.schema = &schema, .run = run};
