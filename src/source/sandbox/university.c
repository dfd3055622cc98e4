#include "source/sandbox/university.h"

#include "base/memory.h"

/* Under MAX_TRES, all of a node's cores, memory or GPUs each cost the whole node. */
const struct demo_partition demo_partitions[] = {
    {"compute", "c", "CPU=20,Mem=5G", 24, 64, 256, 0, 120},
    {"bigmem", "m", "CPU=40,Mem=2.5G", 2, 64, 1024, 0, 72},
    {"gpu", "g", "CPU=125,Mem=12G,GRES/gpu=1500", 6, 48, 500, 4, 48},
};

const struct demo_holder demo_holders[] = {
    {"root", "", 0, NULL},
    {"science", "root", 0, NULL},
    {"bio", "science", 0, NULL},
    {"chem", "science", 0, NULL},
    {"physics", "science", 0, NULL},
    {"engineering", "root", 0, NULL},
    {"aero", "engineering", 0, "aero-campus"},
    {"ml", "engineering", 0, NULL},
    {"robotics", "engineering", 0, NULL},
    {"medicine", "root", 0, NULL},
    {"genomics", "medicine", 0, NULL},
    {"imaging", "medicine", 0, NULL},
    {"teaching", "root", 0, NULL},
    {"qos:normal", "", 0, NULL},
    {"qos:grant", "", 7, NULL},
    {"qos:aero-campus", "", 7, NULL},
};

const struct demo_limit demo_limits[] = {
    {0, "science", "billing", 70000},
    {0, "chem", "billing", 20000},
    {0, "chem/tomas", "billing", 6000},
    {0, "engineering", "billing", 120000},
    {0, "qos:aero-campus", "billing", 25000},
    {0, "ml", "billing", 40000},
    {0, "robotics", "billing", 15000},
    {0, "robotics", "gres/gpu", 3000},
    {0, "medicine", "billing", 12000},
    {0, "genomics", "billing", 12000},
    {0, "imaging", "billing", 8000},
    {0, "qos:grant", "billing", 5000},
    {71, "chem", "billing", 24000},
    {52, "medicine", "billing", 15000},
    {35, "ml", "billing", 48000},
    {12, "qos:aero-campus", "billing", 22000},
};

const struct demo_award demo_awards[] = {
    {"physics", "nsf-2231", 20000, RENEWS_NEVER, 17, 0},
    {"physics", "doe-0417", 10000, RENEWS_NEVER, 0, 4},
    {"bio", "base", 500, RENEWS_MONTHLY, 0, 0},
};

#define GPU_JOB(gpus, cpus, gigabytes) "cpu=" #cpus ",mem=" #gigabytes "G,node=1,gres/gpu=" #gpus

const struct demo_workload demo_workloads[] = {
    {"bio", "ines", "blast", "compute", "normal", "cpu=16,mem=48G,node=1", 9, 24, 763, 1, 1, 0, 0,
     NULL},
    {"bio", "omar", "phylo", "compute", "normal", "cpu=8,mem=32G,node=1", 20, 48, 537, 1.2, 1, 0, 0,
     NULL},
    {"chem", "ana", "gromacs", "compute", "normal", "cpu=64,mem=128G,node=1", 30, 48, 10342, 1.1, 2,
     0, 0, NULL},
    {"chem", "tomas", "orca-dft", "compute", "normal", "cpu=32,mem=128G,node=1", 16, 24, 3671, 0.9,
     2, 0, 0, NULL},
    {"chem", "tomas", "orca-scan", "compute", "normal", "cpu=32,mem=64G,node=1", 100, 168, 0, 1, 0,
     1, 0, "PartitionTimeLimit"},
    {"physics", "lena", "lattice", "bigmem", "normal", "cpu=64,mem=1000G,node=1", 22, 36, 7126, 1,
     2, 2, 0, NULL},
    {"physics", "ravi", "nbody", "compute", "grant", "cpu=128,mem=256G,node=2", 12, 24, 5000, 1.2,
     0, 1, 9, NULL},
    {"aero", "marta", "openfoam", "compute", "aero-campus", "cpu=128,mem=384G,node=2", 18, 36, 7388,
     1, 1, 0, 0, NULL},
    {"aero", "kenji", "mesh", "compute", "aero-campus", "cpu=16,mem=64G,node=1", 6, 12, 817, 0.9, 1,
     0, 0, NULL},
    {"aero", "kenji", "mesh-fine", "compute", "aero-campus", "cpu=64,mem=256G,node=1", 10, 24, 0, 1,
     0, 1, 0, "JobHeldUser"},
    {"ml", "priya", "pretrain", "gpu", "normal", GPU_JOB(4, 48, 480), 20, 30, 31046, 1.5, 2, 0, 0,
     NULL},
    {"ml", "wei", "finetune", "gpu", "normal", GPU_JOB(1, 12, 96), 14, 24, 11219, 1.5, 3, 0, 0,
     NULL},
    {"ml", "sofia", "sweep", "gpu", "normal", GPU_JOB(1, 8, 64), 8, 12, 4033, 1.3, 1, 0, 0, NULL},
    {"robotics", "jonas", "policy-rl", "gpu", "normal", GPU_JOB(2, 16, 128), 10, 24, 4500, 1.1, 0,
     1, 3, NULL},
    {"robotics", "amara", "planner", "compute", "normal", "cpu=16,mem=32G,node=1", 12, 24, 694, 1,
     1, 0, 0, NULL},
    {"genomics", "nadia", "assemble", "compute", "normal", "cpu=64,mem=240G,node=1", 20, 36, 9413,
     1.1, 0, 2, 2, NULL},
    {"imaging", "felix", "segment", "gpu", "normal", GPU_JOB(1, 8, 64), 11, 24, 5588, 1, 0, 1, 2,
     NULL},
    {"teaching", "elif", "coursework", "compute", "normal", "cpu=8,mem=16G,node=1", 6, 12, 312, 1.4,
     1, 0, 0, NULL},
};

const size_t demo_partition_count = COUNT_OF(demo_partitions);
const size_t demo_holder_count = COUNT_OF(demo_holders);
const size_t demo_limit_count = COUNT_OF(demo_limits);
const size_t demo_award_count = COUNT_OF(demo_awards);
const size_t demo_workload_count = COUNT_OF(demo_workloads);
