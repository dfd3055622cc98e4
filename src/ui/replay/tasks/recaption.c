#include "ui/replay/tasks/recaption.h"

#include <inttypes.h>

#include "recording/captions.h"
#include "source/sandbox/sandbox.h"
#include "ui/replay/recorded_runs.h"
#include "ui/replay/tasks/judge.h"

static enum status check_demands(struct lesson_task *task, struct source *sandbox,
                                 const struct config *rates, const char *path, struct arena *arena,
                                 struct error *error)
{
    struct judge *judge = judge_open(task, sandbox, rates);
    enum status status = STATUS_OK;

    for (size_t i = 0; i < task->demand_count && status == STATUS_OK; i++)
        if (judge_check_demand(judge, &task->demands[i], arena, error) != STATUS_OK)
            status = fail_within(error, "%s, line %" PRIu32, path, task->demands[i].line);
    judge_close(judge);
    return status;
}

static enum status check_task(struct recording *recording, const struct caption *caption,
                              const char *path, struct arena *arena, struct error *error)
{
    const struct active_records active = recording_active_records(recording, caption->position);
    struct config *rates = NULL;
    struct snapshot *snapshot = NULL;

    if (!active.snapshot)
        return fail(error, "%s, line %" PRIu32 ": the recording has no data at that moment", path,
                    caption->line);

    enum status status = recording_rates(recording, active.source, &rates, error);

    if (status == STATUS_OK)
        status = recording_snapshot(recording, active.snapshot, &snapshot, error);
    if (status == STATUS_OK) {
        struct source *sandbox = sandbox_open(snapshot, 0, NULL);

        recorded_runs_give(recording, caption->position, snapshot, sandbox);
        status = check_demands(caption->task, sandbox, rates, path, arena, error);
        source_close(sandbox);
    }
    snapshot_release(snapshot);
    config_free(rates);
    return status;
}

enum status recaption_recording(struct recording *recording, const char *text, const char *path,
                                struct buffer *copy, struct error *error)
{
    struct captions captions = {0};
    enum status status = captions_parse(text, path, recording, &captions, error);

    for (size_t i = 0; i < captions.count && status == STATUS_OK; i++)
        if (captions.items[i].task)
            status = check_task(recording, &captions.items[i], path, &captions.arena, error);
    if (status == STATUS_OK)
        captions_write(&captions, recording, copy);
    captions_free(&captions);
    return status;
}
