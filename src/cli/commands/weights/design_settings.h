/* The flags of `weights design` that take [PARTITION=]FIGURE. */
#ifndef BUDGETTOP_CLI_COMMANDS_WEIGHTS_DESIGN_SETTINGS_H
#define BUDGETTOP_CLI_COMMANDS_WEIGHTS_DESIGN_SETTINGS_H

#include "cli/commands/weights_input.h"

#define DESIGN_PRICE_FLAGS "core-price,node-price"
#define DESIGN_WORTH_FLAGS "per-core,per-node," DESIGN_PRICE_FLAGS

struct design_setting {
    const char *flag;
    const char *target;   /* a partition; "" for all */
    const char *gpu_tres; /* of --gpu-price: the target as a type of GPU, which it may be as well */
    struct ratio figure;
};

struct design_settings {
    struct design_setting *items;
    size_t count;
};

/* The result lives in the weighing's arena. Fails with the flag and the cause. */
enum status design_settings_read(const struct session *session, struct weights_input *input,
                                 struct design_settings *settings, struct error *error);
/* Of these flags, the target's own last value, else the last for all; NULL if there is none. */
const struct design_setting *design_settings_find(const struct design_settings *settings,
                                                  const char *flags, const char *target);
/* Its figure; invalid if there is none. */
struct ratio design_settings_figure(const struct design_settings *settings, const char *flag,
                                    const char *target);

#endif
