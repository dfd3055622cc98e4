/*
 * The pace at which a recording plays: in real time while the user was busy, and sped up
 * through idle time. "Play time" is in milliseconds at normal speed.
 */
#ifndef BUDGETTOP_RECORDING_TIMELINE_H
#define BUDGETTOP_RECORDING_TIMELINE_H

#include "recording/recording.h"

struct timeline {
    const struct recording *recording;
    int64_t *play_ms;      /* of each record */
    size_t first_position; /* the first at which there is something to see */
    int64_t length_ms;
};

/* Borrows the recording. */
void timeline_open(struct timeline *timeline, const struct recording *recording);
void timeline_close(struct timeline *timeline);

size_t timeline_position_at(const struct timeline *timeline, int64_t play_ms);
int64_t timeline_time_of(const struct timeline *timeline, size_t position);
/* When it was recorded, in seconds since the epoch. */
int64_t timeline_recorded_at(const struct timeline *timeline, size_t position, int64_t play_ms);

/*
 * The nearest position after `position`, or before it if `direction` is negative, that follows a
 * record of this kind (for an action, its outcome too). If there is none, the end or the start.
 */
size_t timeline_next(const struct timeline *timeline, size_t position, enum record_kind kind,
                     int direction);

#endif
