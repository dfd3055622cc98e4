/* Parsers of the values of sbatch's options, for the table in sbatch_options.c. */
#ifndef BUDGETTOP_WEIGHTS_READERS_SBATCH_VALUES_H
#define BUDGETTOP_WEIGHTS_READERS_SBATCH_VALUES_H

#include "weights/readers/sbatch_options.h"

/* Sets the request from `value`, which it may alter. False if the value is malformed. */
typedef bool sbatch_value_parser(struct job_request *request, const struct sbatch_option *option,
                                 char *value);

sbatch_value_parser sbatch_set_text;
sbatch_value_parser sbatch_set_count;
sbatch_value_parser sbatch_set_nodes;
sbatch_value_parser sbatch_set_memory;
sbatch_value_parser sbatch_set_gres;
sbatch_value_parser sbatch_set_gpus;
sbatch_value_parser sbatch_set_licenses;
sbatch_value_parser sbatch_set_time;
sbatch_value_parser sbatch_set_exclusive;
sbatch_value_parser sbatch_set_hint;
sbatch_value_parser sbatch_set_array;
sbatch_value_parser sbatch_set_tres_per_task;
sbatch_value_parser sbatch_set_distribution;
/* For an option that can change the cost in a way that is not modelled: only notes that. */
sbatch_value_parser sbatch_note_unpriced;

/* `pattern` is an extended regular expression; letter case is ignored. */
bool sbatch_value_matches(const char *text, const char *pattern);

#endif
