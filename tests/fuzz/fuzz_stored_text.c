#include "fuzz.h"

#include <stdlib.h>

#include "source/stored_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer input = {0};
    buffer_add(&input, data, size);
    const char *text = buffer_text(&input);
    struct stored_assignment assignment;
    for (const char *rest = text; stored_next_assignment(&rest, &assignment);)
        if (assignment.limits < text || assignment.limits > text + size ||
            stored_count_of(assignment.limits, 5, 0) == UINT64_MAX)
            abort();
    (void)stored_count_of(text, 1, 0);
    (void)stored_association_id(text);
    struct buffer ranges = {0};
    stored_add_task_ranges(&ranges, text);
    buffer_free(&ranges);
    buffer_free(&input);
    return 0;
}
