#include "ui/replay/training.h"

#include "ui/replay/practice.h"
#include "ui/replay/recorder.h"

/* No key leads back: someone who came to practise must never find herself on the real cluster. */
static enum status start_in_practice(struct console *console, struct error *error)
{
    const struct connection *connection = console_connection(console);
    const struct read_request request = {.parts = PART_ALL};
    struct snapshot *snapshot = NULL;

    if (source_read(connection->source, &request, &snapshot, error) != STATUS_OK)
        return fail_within(error, "cannot copy the cluster for practice");
    practice_begin(practice_attach(console), console, snapshot, connection->is_readonly);
    snapshot_release(snapshot);
    return STATUS_OK;
}

enum status training_attach(struct console *console, const char *record_path,
                            bool starts_in_practice, struct error *error)
{
    if (starts_in_practice && start_in_practice(console, error) != STATUS_OK)
        return STATUS_FAILED;

    struct recorder *recorder = recorder_attach(console, NULL);

    return record_path != NULL ? recorder_start(recorder, console, record_path, error) : STATUS_OK;
}
