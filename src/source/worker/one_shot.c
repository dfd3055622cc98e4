#include "source/worker/one_shot.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

#include "base/memory.h"

#define HUGE_PAGE_BYTES (2U << 20)
/* No more, since a virtual machine's host can be slower to supply many huge pages than small ones.
 */
#define HEAP_BYTES (4 * HUGE_PAGE_BYTES)

static bool is_declared;

void one_shot_declare(void)
{
    is_declared = true;
}

bool one_shot_is_declared(void)
{
    return is_declared;
}

/*
 * libslurm unpacks an association into 7 kB of small blocks, and faulting those in page by page
 * costs as much as the unpacking. So the heap is grown once, advised, and given back to malloc.
 */
void one_shot_prepare_heap(void)
{
    static char *filler;
    if (!is_declared || filler || mallopt(M_MMAP_THRESHOLD, 2 * HEAP_BYTES) != 1 ||
        mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES) != 1)
        return;
    char *heap = memory_resize(NULL, HEAP_BYTES, 1);
    const size_t to_boundary = HUGE_PAGE_BYTES - (uintptr_t)heap % HUGE_PAGE_BYTES;
    (void)madvise(heap + to_boundary, HEAP_BYTES - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    filler = memory_resize(heap, to_boundary, 1);
}
