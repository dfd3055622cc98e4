/* The syntax of slurm.conf: comments, continued lines, Include, and Key=Value pairs. */
#ifndef BUDGETTOP_WEIGHTS_READERS_CONF_LINES_H
#define BUDGETTOP_WEIGHTS_READERS_CONF_LINES_H

#include "base/memory.h"
#include "base/text.h"

#define CONF_MAX_BYTES ((size_t)16 << 20) /* with all that it includes */

struct conf_pair {
    const char *key;
    const char *value; /* without quotes */
};

struct conf_line {
    const struct conf_pair *pairs; /* at least one */
    size_t pair_count;
    const char *path;
    int number;
};

/* A zeroed list is empty. It owns its texts. */
struct conf_lines {
    struct conf_line *items;
    size_t count;
    struct arena arena;
};

/*
 * Fills a zeroed list, which the caller frees even after a failure. Included files are looked for
 * beside `path`; if that is NULL, Include is refused. Failures name the file and the line.
 */
enum status conf_lines_parse(const char *text, const char *path, struct conf_lines *lines,
                             struct error *error);
void conf_lines_free(struct conf_lines *lines);

/* The last value of a key, in any letter case; NULL if the line has none. */
const char *conf_line_value(const struct conf_line *line, const char *key);
/* Puts the line's place before the message. */
enum status conf_line_fail(const struct conf_line *line, struct error *error);

#endif
