#include "cli/commands/statement/reading.h"

static void show_progress(void *progress, uint64_t run_count)
{
    progress_line_show(progress, run_count, 0);
}

enum status reading_begin(struct session *session, const struct priced_snapshot *priced,
                          struct reading *reading, struct error *error)
{
    *reading = (struct reading){{.source = session->source,
                                 .journal = session->journal,
                                 .live = priced,
                                 .show_progress = show_progress,
                                 .progress_context = &reading->progress},
                                progress_line_begin("Reading jobs")};
    return archive_open(&reading->archive, error);
}

void reading_end(struct reading *reading)
{
    progress_line_clear(&reading->progress);
    archive_close(&reading->archive);
}
