/* The lines of a month that `close` stores, since job records get purged and codes change. */
#ifndef BUDGETTOP_SRC_MONEY_BOOKS_MONTH_H
#define BUDGETTOP_SRC_MONEY_BOOKS_MONTH_H

#include "cluster/schema.h"

/* What the jobs of one user, or of one sub-account, used in one partition at one price. */
struct usage_line {
    const char *user;    /* "" for a sub-account */
    const char *account; /* "" for the holder's own users */
    const char *partition;
    bool is_outside_books;
    struct ratio price;  /* of a TRES-hour; invalid for none */
    struct ratio factor; /* the UsageFactor of their QOS */
    uint64_t cpu_seconds;
    uint64_t gpu_seconds;
    uint64_t charged_seconds; /* of the holder's TRES, without the factor */
};

struct usage_lines {
    struct usage_line *items;
    size_t count;
};

enum bill_kind {
    BILL_USAGE,
    BILL_CHARGE, /* for something that is no job, or a job that was recharged to it */
    BILL_REFUND,
};

/* One line of the finance file. */
struct bill_line {
    enum bill_kind kind;
    const char *code;
    const char *grant;
    const char *text;    /* as on the statement; "" for usage */
    uint64_t entry;      /* that made a charge or a refund */
    struct ratio amount; /* rounded, and negative for a refund; invalid with no price */
};

struct bill_lines {
    struct bill_line *items;
    size_t count;
};

/* "usage", "charge", "refund", then NULL. */
extern const char *const bill_kind_words[];
extern const struct schema schema_usage_line, schema_bill_line;

/* In money, or in hours where there is no price. */
struct ratio usage_line_value(const struct usage_line *line);

#endif
