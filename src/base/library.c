#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

enum status library_load(struct library *library, struct error *error)
{
    if (library->is_loaded)
        return STATUS_OK;
    void *handle = dlopen(library->file, RTLD_LAZY);
    void *found = handle;
    for (const struct library_function *each = library->functions; found && each->name; each++) {
        found = dlsym(handle, each->name);
        memcpy(each->address, (const void *)&found, sizeof found);
    }
    if (!found)
        return fail(error, "%s needs %s, which cannot be loaded: %s", library->needed_by,
                    library->file, dlerror());
    library->is_loaded = true;
    return STATUS_OK;
}
