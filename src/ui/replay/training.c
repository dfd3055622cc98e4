#include "ui/replay/training.h"

#include "ui/replay/practice.h"
#include "ui/replay/recorder.h"

enum status training_attach(struct console *console, const char *record_path,
                            bool starts_in_practice, struct error *error)
{
    /* No key leaves --practice, so that a trainee cannot end up on the real cluster. */
    if (starts_in_practice &&
        practice_begin_on_source(practice_attach(console), console, error) != STATUS_OK)
        return STATUS_FAILED;

    struct recorder *recorder = recorder_attach(console, NULL);

    return record_path ? recorder_start(recorder, console, record_path, error) : STATUS_OK;
}
