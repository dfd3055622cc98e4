/* A child that makes one read and then exits need not be thrifty with memory. */
#ifndef BUDGETTOP_SOURCE_WORKER_ONE_SHOT_H
#define BUDGETTOP_SOURCE_WORKER_ONE_SHOT_H

#include <stdbool.h>

/* Says that this process is such a child. */
void one_shot_declare(void);
/* If it is, a large reply can be left for the exit to free. */
bool one_shot_is_declared(void);
/* If it is, its next few megabytes come from huge pages, where the system has them. */
void one_shot_prepare_heap(void);

#endif
