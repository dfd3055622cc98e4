#include "change/import/exported_names.h"

#include <string.h>

#include "base/text.h"

#define SEVERAL INT32_MAX

struct exported_names exported_names_of(const struct snapshot *snapshot, char separator)
{
    struct exported_names names = {.snapshot = snapshot};
    struct buffer written = {0};
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        buffer_truncate(&written, 0);
        text_add_safe_utf8(&written, snapshot->holders[i].name);
        for (size_t at = 0; separator == '|' && at < written.length; at++) {
            if (written.bytes[at] == '|')
                written.bytes[at] = '?';
        }
        if (text_equal(buffer_text(&written), snapshot->holders[i].name))
            continue;
        const char *name = arena_text(&names.arena, buffer_text(&written));
        bool is_taken = snapshot_find_holder(snapshot, name) ||
                        name_index_get(&names.altered, name) != NO_INDEX;
        name_index_put(&names.altered, name, is_taken ? SEVERAL : (int32_t)i);
    }
    buffer_free(&written);
    return names;
}

void exported_names_free(struct exported_names *names)
{
    name_index_free(&names->altered);
    arena_free(&names->arena);
}

const char *exported_names_unguard(const char *cell)
{
    bool is_guarded = *cell == '\'' && strspn(cell + 1 + strspn(cell + 1, " "), "=+-@") > 0;
    return cell + is_guarded;
}

enum status exported_names_find(const struct exported_names *names, const char *written,
                                const struct holder **holder, struct error *error)
{
    int32_t position = name_index_get(&names->altered, written);
    if (position == SEVERAL)
        return fail(error, "%.80s stands for several holders, whose names cannot be printed",
                    written);
    *holder = position == NO_INDEX ? snapshot_find_holder(names->snapshot, written)
                                   : snapshot_holder_at(names->snapshot, position);
    return STATUS_OK;
}
