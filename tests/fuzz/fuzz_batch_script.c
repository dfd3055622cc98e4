#include "fuzz.h"

#include <stdlib.h>

#include "rules/billing/placement.h"
#include "weights/readers/batch_script.h"
#include "weights/readers/slurm_conf.h"

static const char conf[] =
    "NodeName=a[1-3] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000 Feature=x\n"
    "NodeName=b[1-2] CPUs=24 RealMemory=190000 Gres=gpu:a100:2,gpu:v100:2,nic:1 Feature=x,y\n"
    "PartitionName=all Nodes=ALL MaxMemPerCPU=9000 DefCpuPerGPU=2 DefMemPerCPU=1000 "
    "TRESBillingWeights=cpu=1,mem=0.25G,gres/gpu:a100=8,license/matlab=3\n";

static void place(const struct job_request *request)
{
    struct snapshot *snapshot = NULL;
    struct error error;
    if (slurm_conf_parse(conf, NULL, &snapshot, &error) != STATUS_OK)
        abort();
    struct arena arena = {0};
    struct tariff tariff = tariff_of(snapshot, snapshot->partitions, &arena);
    struct placement placement;
    if (placement_find(snapshot, &tariff, request, &arena, &placement, &error) == STATUS_OK &&
        (placement.bill.billing < placement.lowest_billing ||
         placement.bill.billing > placement.highest_billing ||
         tres_list_count(placement.allocated, "cpu") >
             24 * tres_list_count(placement.allocated, "node")))
        abort();
    arena_free(&arena);
    snapshot_release(snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    struct job_request request = {0};
    struct error error;
    buffer_add(&text, data, size);
    if (script_parse(buffer_text(&text), &request, &error) == STATUS_OK &&
        request_finish(&request, &error) == STATUS_OK)
        place(&request);
    request_free(&request);
    buffer_free(&text);
    return 0;
}
