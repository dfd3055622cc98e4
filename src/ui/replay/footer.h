/* The lines under a replay: the caption, the timeline and the keys that were pressed. */
#ifndef BUDGETTOP_UI_REPLAY_FOOTER_H
#define BUDGETTOP_UI_REPLAY_FOOTER_H

#include "ui/replay/playback.h"

/* The same all through a recording, so that the pane above does not jump. */
int footer_height(const struct playback *playback, int width);
/* `state` stands before the timeline: "Paused". */
void footer_draw(const struct playback *playback, const char *state, struct canvas *canvas,
                 struct rect area);

#endif
