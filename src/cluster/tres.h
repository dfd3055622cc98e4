/* Trackable resources, named as Slurm names them: cpu, mem, billing, gres/gpu:a100. */
#ifndef BUDGETTOP_CLUSTER_TRES_H
#define BUDGETTOP_CLUSTER_TRES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/memory.h"

/* No limit, of minutes or of time. Slurm's INFINITE64. */
#define UNLIMITED UINT64_MAX
/* The largest limit that budgettop writes: as seconds it still fits a signed 64-bit integer. */
#define LIMIT_MAX_MINUTES ((uint64_t)INT64_MAX / 60)

struct tres_count {
    const char *tres;
    uint64_t count; /* mem and bb: MB */
};

struct tres_list {
    const struct tres_count *items;
    size_t count;
};

/* 0 if absent. */
uint64_t tres_list_count(struct tres_list list, const char *tres);
/* "cpu=4,mem=8G,gres/gpu=1", as Slurm prints it. The list lives in `arena`. NULL is empty. */
enum status tres_list_parse(const char *text, struct arena *arena, struct tres_list *list,
                            struct error *error);
/* Adds the form that tres_list_parse reads. */
void tres_list_format(struct tres_list list, struct buffer *text);

#endif
