/* What `weights design` prints. */
#ifndef BUDGETTOP_CLI_COMMANDS_WEIGHTS_DESIGN_PRINT_H
#define BUDGETTOP_CLI_COMMANDS_WEIGHTS_DESIGN_PRINT_H

#include "output/json_writer.h"
#include "query/weights_design.h"

/* The words of --model and --mixed, then NULL. */
extern const char *const design_model_words[];
extern const char *const design_basis_words[];

/* Lines for slurm.conf, with everything else as comments. */
void design_print(const struct weights_design *design);
void design_put_json(const struct weights_design *design, struct json_writer *json);

#endif
