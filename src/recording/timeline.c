#include "recording/timeline.h"

#include <stdlib.h>
#include <string.h>

/* After an action or a caption, playback stays in real time for this long. */
#define REAL_TIME_MS 3000
#define READING_MS_PER_BYTE 60
/* The rest of a pause, however long it was, takes no more than this. */
#define MAX_IDLE_PLAY_MS 1500
/* What comes this soon after the first frame belongs to the first screen. */
#define FIRST_SCREEN_MS 1000
/* A slow cluster may take this long to answer an action. */
#define OUTCOME_MS 30000

static bool is_user_event(const struct record *record)
{
    return record->kind == RECORD_ACTION || record->kind == RECORD_CAPTION;
}

/* Sets the play time of the records after `from` up to `to`, between which the user did nothing. */
static void time_pause(struct timeline *timeline, size_t from, size_t to)
{
    const struct record *records = timeline->recording->records;
    const size_t caption_bytes =
        records[from].kind == RECORD_CAPTION ? strlen(records[from].name) : 0;
    const int64_t real_time_ms = REAL_TIME_MS + ((int64_t)caption_bytes * READING_MS_PER_BYTE);
    const int64_t idle_ms = records[to].time_ms - records[from].time_ms - real_time_ms;

    for (size_t i = from + 1; i <= to; i++) {
        int64_t since_ms = records[i].time_ms - records[from].time_ms;

        if (since_ms > real_time_ms && idle_ms > MAX_IDLE_PLAY_MS)
            since_ms = real_time_ms + ((since_ms - real_time_ms) * MAX_IDLE_PLAY_MS / idle_ms);
        timeline->play_ms[i] = timeline->play_ms[from] + since_ms;
    }
}

void timeline_open(struct timeline *timeline, const struct recording *recording)
{
    const size_t count = recording->record_count;
    size_t from = 0;

    timeline->recording = recording;
    timeline->play_ms = memory_new(count, sizeof *timeline->play_ms);
    while (recording->records[from].kind != RECORD_FRAME)
        from++;
    timeline->first_position = from + 1;
    for (size_t to = from + 1; to < count; to++) {
        if (is_user_event(&recording->records[to]) || to == count - 1) {
            time_pause(timeline, from, to);
            from = to;
        }
    }
    timeline->length_ms = timeline->play_ms[count - 1];
    while (timeline->first_position < count &&
           timeline->play_ms[timeline->first_position] < FIRST_SCREEN_MS &&
           recording->records[timeline->first_position].kind != RECORD_ACTION)
        timeline->first_position++;
}

void timeline_close(struct timeline *timeline)
{
    free(timeline->play_ms);
}

size_t timeline_position_at(const struct timeline *timeline, int64_t play_ms)
{
    size_t low = timeline->first_position;
    size_t high = timeline->recording->record_count;

    while (low < high) {
        const size_t middle = low + ((high - low) / 2);

        if (timeline->play_ms[middle] <= play_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t timeline_time_of(const struct timeline *timeline, size_t position)
{
    return timeline->play_ms[position - 1];
}

int64_t timeline_recorded_at(const struct timeline *timeline, size_t position, int64_t play_ms)
{
    const struct recording *recording = timeline->recording;
    const int64_t time_ms =
        recording->records[position - 1].time_ms + play_ms - timeline_time_of(timeline, position);

    return recording->started + (time_ms / 1000);
}

/* The position after a record and, if that is an action, after its outcome. */
static size_t position_after_outcome(const struct recording *recording, size_t record)
{
    const struct record *records = recording->records;
    size_t position = record + 1;

    while (records[record].kind == RECORD_ACTION && position < recording->record_count &&
           !is_user_event(&records[position]) &&
           records[position].time_ms - records[record].time_ms <= OUTCOME_MS)
        position++;
    return position;
}

size_t timeline_next(const struct timeline *timeline, size_t position, enum record_kind kind,
                     int direction)
{
    const struct recording *recording = timeline->recording;

    if (direction > 0) {
        for (size_t i = position; i < recording->record_count; i++)
            if (recording->records[i].kind == kind)
                return position_after_outcome(recording, i);
        return recording->record_count;
    }
    for (size_t i = position; i-- > timeline->first_position;)
        if (recording->records[i].kind == kind && position_after_outcome(recording, i) < position)
            return position_after_outcome(recording, i);
    return timeline->first_position;
}
