#include "source/module/label.h"

MODULE_EXPORT const struct module_label module_label = {
    .stamp = MODULE_STAMP,
    .slurm_prefix = SLURM_PREFIX,
    .slurm_conf = DEFAULT_SLURM_CONF,
};
