#include "source/module/label.h"

#include <slurm/slurm.h>

_Static_assert(SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER) * 100 +
                       SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER) ==
                   MODULE_RELEASE,
               "Slurm has been upgraded: run configure again");

MODULE_EXPORT const struct module_label module_label = {
    .stamp = MODULE_STAMP,
    .slurm_prefix = SLURM_PREFIX,
    .slurm_conf = DEFAULT_SLURM_CONF,
};
