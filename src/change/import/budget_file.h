/* A CSV file of holders and budgets, as `show --csv` writes it or a finance office saves it. */
#ifndef BUDGETTOP_CHANGE_IMPORT_BUDGET_FILE_H
#define BUDGETTOP_CHANGE_IMPORT_BUDGET_FILE_H

#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/money.h"
#include "cluster/snapshot.h"

/* Cells that are absent or empty are "". Figures have a decimal point and no grouping. */
struct budget_row {
    size_t line;
    const char *cluster;
    const char *holder;
    const char *tres;
    const char *budget;
    const char *hours;
    const char *minutes;

    /* Of a grant; NULL in a file of budgets. */
    const char *grant;
    const char *starts;
    const char *ends;
    const char *every;
    const char *carry;
    const char *code;
    const char *email;
};

/* A zeroed file is empty. */
struct budget_file {
    bool is_of_grants; /* set by the caller: it has their names, dates, codes and addresses too */
    struct budget_row *rows;
    size_t count;
    size_t commented_rows;       /* that have a holder's cell, but start with # */
    const char *ignored_columns; /* their titles, quoted and with commas; "" if there are none */
    const char *amount_title;
    const char *counted_tres; /* that this title names, as CPU Hours does; else "" */
    struct arena arena;
};

/* Reads a file, or with "-" standard input, into `text`, which the caller frees. */
enum status budget_file_read(const char *path, struct buffer *text, struct error *error);
/*
 * Fills an empty file, which the caller frees even after a failure. Failures name the line. The
 * snapshot tells a holder such as #hash from a comment.
 */
enum status budget_file_parse(const char *text, const struct currency *currency,
                              const struct snapshot *snapshot, struct budget_file *file,
                              struct error *error);
void budget_file_free(struct budget_file *file);

/* Of the rows' cells, whatever the file's format. Journals keep it, so it must never change. */
uint64_t budget_file_checksum(const struct budget_file *file);

#endif
