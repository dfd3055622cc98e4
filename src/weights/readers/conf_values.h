/* The settings that hold at a line of slurm.conf: its own, over those of earlier DEFAULT lines. */
#ifndef BUDGETTOP_WEIGHTS_READERS_CONF_VALUES_H
#define BUDGETTOP_WEIGHTS_READERS_CONF_VALUES_H

#include <stdbool.h>
#include <stdint.h>

#include "weights/readers/conf_lines.h"

#define CONF_VALUES_MAX 24

/* Copy it to add one line's settings without changing the defaults. Texts are the lines' own. */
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
