/* What `statement` and `close` share: the archive of a session, with progress on a terminal. */
#ifndef BUDGETTOP_SRC_CLI_COMMANDS_STATEMENT_READING_H
#define BUDGETTOP_SRC_CLI_COMMANDS_STATEMENT_READING_H

#include "cli/progress.h"
#include "cli/session.h"
#include "query/statement/archive.h"

struct reading {
    struct archive archive;
    struct progress_line progress;
};

/* `priced` has ARCHIVE_PARTS. The caller calls reading_end, even after a failure. */
enum status reading_begin(struct session *session, const struct priced_snapshot *priced,
                          struct reading *reading, struct error *error);
void reading_end(struct reading *reading);

#endif
