#include "source/gpu_options.h"

#include <string.h>

#include "base/text.h"

void gpu_options_read(const char *cpus_per_tres, const char *tres_per_node, struct job_needs *needs)
{
    const char *colon = strrchr(cpus_per_tres, ':');
    uint64_t cpus = 0;
    if (colon && text_to_count(colon + 1, &cpus) && cpus <= UINT16_MAX)
        needs->cpus_per_gpu = (uint32_t)cpus;
    needs->has_gpus_per_node = strstr(tres_per_node, "gpu") != NULL;
}
