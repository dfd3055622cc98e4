/* Figures as spreadsheets spell them, in any country. */
#ifndef BUDGETTOP_CHANGE_IMPORT_FIGURE_H
#define BUDGETTOP_CHANGE_IMPORT_FIGURE_H

#include "base/buffer.h"
#include "base/error.h"

/*
 * Adds `cell` with the figure in it respelled as amount_parse reads it: "1.200,50 €" becomes
 * "1200.50 €". `separator` is the file's. Fails only where a figure could mean two things; what is
 * no figure at all is left for amount_parse to explain.
 */
enum status figure_add_plain(struct buffer *plain, const char *cell, char separator,
                             struct error *error);

#endif
