#include "source/shared_qos.h"

#include "base/text.h"

enum status source_shared_qos(struct source *source, struct buffer *names, struct error *error)
{
    const struct source_operations *operations = source->operations;
    if (!operations->shared_qos)
        return STATUS_OK;
    if (operations->prepare && operations->prepare(source, error) != STATUS_OK)
        return STATUS_FAILED;
    return operations->shared_qos(source, names, error);
}

void shared_qos_add(struct buffer *names, const char *name)
{
    if (!*name || text_list_has(buffer_text(names), name))
        return;
    buffer_separate(names, ",");
    buffer_add_text(names, name);
}
