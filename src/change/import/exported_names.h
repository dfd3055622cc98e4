/* Finds a holder by its name as an export has it, which for an odd name is not how it is spelled.
 */
#ifndef BUDGETTOP_CHANGE_IMPORT_EXPORTED_NAMES_H
#define BUDGETTOP_CHANGE_IMPORT_EXPORTED_NAMES_H

#include "cluster/snapshot.h"

struct exported_names {
    const struct snapshot *snapshot;
    struct name_index altered; /* the holders that an export writes with a ? in them */
    struct arena arena;
};

/* For a file whose cells have this separator. Borrows the snapshot; the caller frees the rest. */
struct exported_names exported_names_of(const struct snapshot *snapshot, char separator);
void exported_names_free(struct exported_names *names);

/* The cell without the apostrophe that an export puts before what looks like a formula. */
const char *exported_names_unguard(const char *cell);
/* Sets `holder` to NULL if none is written exactly so. Fails if several are. */
enum status exported_names_find(const struct exported_names *names, const char *written,
                                const struct holder **holder, struct error *error);

#endif
