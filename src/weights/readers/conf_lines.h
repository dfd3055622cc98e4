/*
 * The syntax of slurm.conf: comments, continued lines, Include, Key=Value pairs and DEFAULT lines.
 */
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

#define CONF_VALUES_MAX 24

/*
 * The settings in force at a line: its own, over those of earlier DEFAULT lines. Copy it to add a
 * line's settings without changing the defaults. Texts are the lines' own.
 */
struct conf_values {
    const char *const *keys; /* those of interest, then NULL; "CPUs,Procs" gives one two names */
    const char *values[CONF_VALUES_MAX];
    const struct conf_line *lines[CONF_VALUES_MAX];
};

bool conf_keys_have(const char *const *keys, const char *key);
void conf_values_add(struct conf_values *values, const struct conf_line *line);

/* A key is named by its first name. "" if it is not set. */
const char *conf_text(const struct conf_values *values, const char *key);
/* These leave the figure as it is if the key is not set. Failures name the file and the line. */
enum status conf_count(const struct conf_values *values, const char *key, uint64_t max,
                       uint64_t *count, struct error *error);
enum status conf_minutes(const struct conf_values *values, const char *key, uint64_t *minutes,
                         struct error *error);

#endif
