#include "ui/replay/playback.h"

#include "cluster/json.h"

static enum status show_source(struct playback *playback, struct console *console,
                               const struct record *source, struct error *error)
{
    struct config *rates = NULL;

    if (recording_rates(playback->recording, source, &rates, error) != STATUS_OK)
        return STATUS_FAILED;
    console_connect(console, &(struct connection){
                                 .mode = CONSOLE_REPLAY, .config = rates, .is_readonly = true});
    config_free(playback->rates);
    playback->rates = rates;
    playback->active = (struct active_records){.source = source};
    playback->position = 0;
    return STATUS_OK;
}

static enum status show_snapshot(struct playback *playback, struct console *console,
                                 const struct record *record, struct error *error)
{
    struct snapshot *snapshot = NULL;

    if (recording_snapshot(playback->recording, record, &snapshot, error) != STATUS_OK)
        return STATUS_FAILED;
    console_supply_snapshot(console, snapshot);
    snapshot_release(snapshot);
    return STATUS_OK;
}

static enum status show_answer(const struct playback *playback, struct console *console,
                               const struct record *record, struct error *error)
{
    cJSON *body = NULL;

    if (recording_body(playback->recording, record, &body, error) != STATUS_OK)
        return STATUS_FAILED;

    const bool has_failed = cJSON_HasObjectItem(body, "failure");
    const struct answer answer = {
        .name = record->name,
        .state = has_failed ? ANSWER_FAILED : ANSWER_READY,
        .text = json_text(body, has_failed ? "failure" : "text"),
        .serial = record->line,
    };

    console_supply_answer(console, &answer);
    cJSON_Delete(body);
    return STATUS_OK;
}

static bool has_answer_between(const struct recording *recording, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++)
        if (recording->records[i].kind == RECORD_ANSWER)
            return true;
    return false;
}

/* Gives the console the last answer of each name, unless it has it already. */
static enum status show_answers(const struct playback *playback, struct console *console,
                                size_t position, struct error *error)
{
    const struct record *records = playback->recording->records;
    struct name_index shown = {0};
    size_t from = playback->position;
    enum status status = STATUS_OK;

    if (has_answer_between(playback->recording, position, from)) {
        console_forget_answers(console);
        from = 0;
    }
    for (size_t i = position; i > from && records[i - 1].kind != RECORD_SOURCE; i--) {
        const struct record *record = &records[i - 1];

        if (record->kind != RECORD_ANSWER || name_index_get(&shown, record->name) != NO_INDEX)
            continue;
        name_index_put(&shown, record->name, 0);
        if (show_answer(playback, console, record, error) != STATUS_OK)
            status = STATUS_FAILED;
    }
    name_index_free(&shown);
    return status;
}

static enum status show_view(const struct playback *playback, struct console *console,
                             const struct record *record, struct error *error)
{
    cJSON *body = NULL;

    if (recording_body(playback->recording, record, &body, error) != STATUS_OK)
        return STATUS_FAILED;
    console_restore_view(console, cJSON_GetObjectItemCaseSensitive(body, "view"));
    cJSON_Delete(body);
    return STATUS_OK;
}

static enum status show_records(struct playback *playback, struct console *console,
                                const struct active_records *active, size_t position,
                                struct error *error)
{
    const struct active_records *shown = &playback->active;

    if ((active->source != shown->source || (!active->snapshot && shown->snapshot)) &&
        show_source(playback, console, active->source, error) != STATUS_OK)
        return STATUS_FAILED;
    if (active->snapshot != shown->snapshot &&
        show_snapshot(playback, console, active->snapshot, error) != STATUS_OK)
        return STATUS_FAILED;
    if (show_answers(playback, console, position, error) != STATUS_OK)
        return STATUS_FAILED;
    if (active->view != shown->view && active->view)
        return show_view(playback, console, active->view, error);
    return STATUS_OK;
}

void playback_go_to(struct playback *playback, struct console *console, size_t position)
{
    const struct active_records active = recording_active_records(playback->recording, position);

    if (show_records(playback, console, &active, position, &playback->damage) == STATUS_OK) {
        playback->damage.message[0] = '\0';
        playback->active = active;
    } else {
        /* Figures from before the damage must not be shown as those of this position. */
        playback_invalidate_all(playback);
        if (playback->rates)
            console_connect(console, &(struct connection){.mode = CONSOLE_REPLAY,
                                                          .config = playback->rates,
                                                          .is_readonly = true});
    }
    playback->position = position;
    playback->play_ms = timeline_time_of(&playback->timeline, position);
}

void playback_go_to_time(struct playback *playback, struct console *console, int64_t play_ms)
{
    const int64_t length_ms = playback->timeline.length_ms;
    const size_t position = timeline_position_at(&playback->timeline, play_ms);

    if (position != playback->position || !playback->active.view)
        playback_go_to(playback, console, position);
    if (play_ms < 0)
        play_ms = 0;
    playback->play_ms = play_ms < length_ms ? play_ms : length_ms;
}

void playback_invalidate_view(struct playback *playback)
{
    playback->active.view = NULL;
}

void playback_invalidate_all(struct playback *playback)
{
    playback->active = (struct active_records){0};
}

const char *playback_simulation(const struct playback *playback)
{
    const struct record *source = playback->active.source;

    return source && text_list_has("demo,practice", source->name) ? source->name : NULL;
}

int64_t playback_clock(const struct playback *playback)
{
    if (playback_simulation(playback))
        return 0;
    return timeline_recorded_at(&playback->timeline, playback->position, playback->play_ms);
}

enum status playback_open(struct playback *playback, struct recording *recording,
                          struct console *console, struct error *error)
{
    *playback = (struct playback){.recording = recording};
    timeline_open(&playback->timeline, recording);
    playback_go_to(playback, console, playback->timeline.first_position);
    return playback->damage.message[0] == '\0' ? STATUS_OK
                                               : fail(error, "%s", playback->damage.message);
}

void playback_close(struct playback *playback)
{
    timeline_close(&playback->timeline);
    recording_free(playback->recording);
    config_free(playback->rates);
}
