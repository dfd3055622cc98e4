#include "months.h"

#include "../check.h"
#include "base/clock.h"
#include "query/statement/paper.h"

static const char *const accounts[] = {"root", "art", "science", "bio", "chem"};

static struct time_range month_at(int64_t moment)
{
    return (struct time_range){date_month_start(moment, 0), date_month_start(moment, 1)};
}

static void read_statement(const struct archive *archive, const char *name, int64_t moment,
                           struct statement *statement)
{
    struct error error;
    assert_int_equal(statement_read(archive, snapshot_find_holder(archive->snapshot, name),
                                    month_at(moment), statement, &error),
                     STATUS_OK);
}

static void add_papers(const struct archive *archive, int64_t moment, struct buffer *papers)
{
    for (size_t i = 0; i < COUNT_OF(accounts); i++) {
        struct statement statement;
        read_statement(archive, accounts[i], moment, &statement);
        struct document document = statement_paper(&statement, true);
        document_add_html(&document, papers);
        document_free(&document);
        statement_free(&statement);
    }
}

static bool are_within(struct ratio left, struct ratio right, struct ratio most)
{
    return ratio_compare(ratio_subtract(left, right), most) <= 0 &&
           ratio_compare(ratio_subtract(right, left), most) <= 0;
}

static struct ratio billed(const struct plan *plan, const char *account, bool is_usage)
{
    struct ratio sum = ratio_whole(0);
    for (const struct posting *month = plan->postings; month < plan->postings + plan->posting_count;
         month++) {
        for (size_t i = 0;
             i < month->bill.count && (!account || text_equal(month->holder, account)); i++) {
            if ((month->bill.items[i].kind == BILL_USAGE) == is_usage)
                sum = ratio_add(sum, month->bill.items[i].amount);
        }
    }
    return sum;
}

/* Root has a counter of its own. Each is in whole minutes at both ends, and each line in whole
 * cents. */
static const char *check_finance_file(const struct archive *archive, struct months *months)
{
    const struct plan *plan = months->office->plan;
    const int64_t moment = months->next_to_close;
    struct statement root;
    struct statement bio;
    read_statement(archive, "root", moment, &root);
    read_statement(archive, "bio", moment, &bio);
    struct ratio dearest = root.rate.price;
    for (size_t i = 0; i < root.tally.lines.count; i++)
        dearest = ratio_larger(dearest, root.tally.lines.items[i].price);
    const struct ratio rounding =
        ratio_add(ratio_multiply(dearest, ratio_of(4, 60)), ratio_of(3, 100));

    const char *fault = NULL;
    /* Before root's books open, it has job records where other accounts may have counters. */
    const bool is_counted = root.books_start == root.range.starts;
    months->compared_count += is_counted && ratio_sign(root.usage) > 0;
    if (is_counted && !are_within(billed(plan, NULL, true), root.usage, rounding))
        fault = "the finance file's usage is not the cluster's";
    const struct ratio bill = ratio_add(billed(plan, "bio", true), billed(plan, "bio", false));
    const struct ratio stated = ratio_subtract(
        bio.outside_usage, ratio_add(bio.totals[LINE_CHARGE], bio.totals[LINE_REFUND]));
    if (ratio_sign(bio.unbooked_refunds) == 0 && ratio_compare(bill, stated) != 0)
        fault = "an account's bill is not its statement's";
    statement_free(&root);
    statement_free(&bio);
    return fault;
}

const char *months_close(struct months *months)
{
    const char *fault = NULL;
    while (!fault && office_close_month(months->office, months->next_to_close)) {
        struct archive archive;
        office_open_archive(months->office, &archive);
        fault = check_finance_file(&archive, months);
        add_papers(&archive, months->next_to_close, &months->papers);
        archive_close(&archive);
        if (months->closed_count++ == 0)
            months->first_closed = months->next_to_close;
        months->next_to_close = date_month_start(months->next_to_close, 1);
    }
    return fault;
}

const char *months_check_present(struct months *months, const char *holder)
{
    const struct balance balance = office_balance(months->office, holder);
    if (!book_is_open(holder_book(balance.holder)) || balance.limit_state != LIMIT_SET)
        return NULL;
    struct archive archive;
    struct statement statement;
    office_open_archive(months->office, &archive);
    read_statement(&archive, holder, office_now(months->office), &statement);
    const bool is_left = ratio_compare(statement.closing,
                                       ratio_round(balance_left(&balance), 2, ROUND_NEAREST)) == 0;
    statement_free(&statement);
    archive_close(&archive);
    return is_left ? NULL : "this month's closing balance is not Left";
}

static const char *check_sums(const struct statement *statement, struct ratio last_closing)
{
    struct ratio sum = statement->opening;
    struct ratio by_grant = ratio_whole(0);
    struct ratio rounding = ratio_whole(0);
    for (size_t kind = 0; kind < LINE_KIND_COUNT; kind++)
        sum = ratio_add(sum, statement->totals[kind]);
    for (size_t i = 0; i < statement->grant_count; i++)
        by_grant = ratio_add(by_grant, statement->grants[i].usage);
    for (size_t i = 0; i < statement->line_count; i++)
        rounding = text_equal(statement->lines[i].text, "Rounding") ? statement->lines[i].amount
                                                                    : rounding;

    if (ratio_compare(sum, statement->closing) != 0)
        return "a statement does not add up";
    if (!are_within(rounding, ratio_whole(0), ratio_of(10, 100)))
        return "more than rounding is called that";
    if (statement->grant_count > 0 && ratio_compare(by_grant, statement->usage) != 0)
        return "the grants did not pay for the jobs";
    if (statement->books_start == statement->range.starts &&
        ratio_compare(statement->opening, last_closing) != 0)
        return "a month does not open with the last one's closing balance";
    return NULL;
}

const char *months_check_sequence(struct months *months, const char *holder, int64_t since)
{
    struct archive archive;
    struct ratio closing = ratio_whole(0);
    const char *fault = NULL;
    office_open_archive(months->office, &archive);
    for (int64_t moment = since; !fault && moment <= office_now(months->office);
         moment = date_month_start(moment, 1)) {
        struct statement statement;
        read_statement(&archive, holder, moment, &statement);
        if (statement.has_balance)
            fault = check_sums(&statement, closing);
        else if (ratio_sign(closing) != 0)
            fault = "a balance has vanished";
        closing = statement.has_balance ? statement.closing : ratio_whole(0);
        if (fault)
            print_message("%s in %s\n", holder, date_month_text(moment).text);
        statement_free(&statement);
    }
    archive_close(&archive);
    return fault;
}

const char *months_check_closed_are_unchanged(struct months *months)
{
    struct archive archive;
    struct buffer papers = {0};
    office_open_archive(months->office, &archive);
    for (size_t i = 0; i < months->closed_count; i++)
        add_papers(&archive, date_month_start(months->first_closed, (int)i), &papers);
    const bool is_same = text_equal(buffer_text(&papers), buffer_text(&months->papers));
    buffer_free(&papers);
    archive_close(&archive);
    return is_same ? NULL : "a closed month has changed";
}

void months_free(struct months *months)
{
    buffer_free(&months->papers);
}
