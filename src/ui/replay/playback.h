/* Makes a console show any position of a recording. It has no source, so it cannot write. */
#ifndef BUDGETTOP_UI_REPLAY_PLAYBACK_H
#define BUDGETTOP_UI_REPLAY_PLAYBACK_H

#include "recording/timeline.h"
#include "ui/frame/control.h"

struct playback {
    struct recording *recording;
    struct timeline timeline;
    size_t position;
    int64_t play_ms;
    struct active_records active; /* what the console has been given */
    struct config *rates;         /* of the active source */
    struct error damage;          /* why the position cannot be shown; else "" */
};

/* Takes over the recording, and connects the console. Close it even after a failure. */
enum status playback_open(struct playback *playback, struct recording *recording,
                          struct console *console, struct error *error);
/* Frees `rates`, which the console borrows, so disconnect the console first. */
void playback_close(struct playback *playback);

void playback_go_to(struct playback *playback, struct console *console, size_t position);
void playback_go_to_time(struct playback *playback, struct console *console, int64_t play_ms);
/* Call when the user has changed the view: the next move restores the recorded one. */
void playback_invalidate_view(struct playback *playback);
/* Call after connecting the console elsewhere: the next move supplies all data again. */
void playback_invalidate_all(struct playback *playback);
/* "demo" or "practice" if that is what was recorded; else NULL. */
const char *playback_simulation(const struct playback *playback);
/* The recorded time, in seconds since the epoch; 0 for a simulation, which has its own clock. */
int64_t playback_clock(const struct playback *playback);

/* These are in footer.c. The height is the same all through a recording, so the pane stays put. */
int playback_footer_height(const struct playback *playback, int width);
/* `state` is shown before the timeline: "Paused". */
void playback_draw_footer(const struct playback *playback, const char *state, struct canvas *canvas,
                          struct rect area);

#endif
