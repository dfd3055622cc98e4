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
    struct scene scene;   /* what the console has been given */
    struct config *rates; /* of the scene's source */
    struct error damage;  /* why the last position could not be shown whole; else "" */
};

/* Takes over the recording, and connects the console. Close it even after a failure. */
enum status playback_open(struct playback *playback, struct recording *recording,
                          struct console *console, struct error *error);
/* Only when the console has no more use for the rates. */
void playback_close(struct playback *playback);

void playback_go_to(struct playback *playback, struct console *console, size_t position);
void playback_go_to_time(struct playback *playback, struct console *console, int64_t play_ms);
/* The user has looked around: the next move puts the recorded view back. */
void playback_forget_view(struct playback *playback);
/* The console has been connected elsewhere: the next move gives it everything again. */
void playback_forget_all(struct playback *playback);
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
