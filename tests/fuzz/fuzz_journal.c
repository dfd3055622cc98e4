/* Any bytes can be read as a journal, and as a row of its index. */
#include "fuzz.h"

#include "journal_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    struct arena arena = {0};
    struct book book;
    buffer_add(&text, data, size);
    check_journal(&text);
    packed_read(data, size, &schema_book, &book, &arena);
    arena_free(&arena);
    buffer_free(&text);
    return 0;
}
