#include "money/books/month.h"

#include "config/rate.h"

const char *const bill_kind_words[] = {"usage", "charge", "refund", NULL};

static const struct field usage_fields[] = {
    FIELD(usage_line, user),
    FIELD(usage_line, account),
    FIELD(usage_line, partition),
    FIELD_AS("outside_books", usage_line, is_outside_books),
    FIELD(usage_line, price),
    FIELD(usage_line, factor),
    FIELD_AS("cpu", usage_line, cpu_seconds),
    FIELD_AS("gpu", usage_line, gpu_seconds),
    FIELD_AS("charged", usage_line, charged_seconds),
};

static const struct usage_line blank_usage = {
    .user = "", .account = "", .partition = "", .factor = {1, 1}};

const struct schema schema_usage_line = {usage_fields, COUNT_OF(usage_fields),
                                         sizeof(struct usage_line), &blank_usage};

static const struct field bill_fields[] = {
    FIELD_WORDS("kind", bill_line, kind, bill_kind_words),
    FIELD(bill_line, code),
    FIELD(bill_line, grant),
    FIELD(bill_line, text),
    FIELD(bill_line, entry),
    FIELD(bill_line, amount),
};

static const struct bill_line blank_bill = {.code = "", .grant = "", .text = ""};

const struct schema schema_bill_line = {bill_fields, COUNT_OF(bill_fields),
                                        sizeof(struct bill_line), &blank_bill};

struct ratio usage_line_value(const struct usage_line *line)
{
    return rate_value(&(struct rate){.price = line->price},
                      ratio_multiply(ratio_of(line->charged_seconds, 60), line->factor));
}
