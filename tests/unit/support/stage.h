/* A console with no terminal, on a sandbox whose writes are counted. */
#ifndef BUDGETTOP_TESTS_STAGE_H
#define BUDGETTOP_TESTS_STAGE_H

#include "ui/frame/control.h"

struct recording;

struct stage {
    struct config *config;
    struct source *source;
    struct console *console;
    struct canvas *canvas;
    struct buffer screen;
};

/* One at a time. `source` is taken over; NULL is the demo, with its prices. */
void stage_open(struct stage *stage, struct source *source, bool is_readonly);
/* The same with no source, showing `snapshot` as a replay would. */
void stage_open_replay(struct stage *stage, const struct snapshot *snapshot);
/* The same, paused at the start of a recording, which it takes over. */
void stage_open_player(struct stage *stage, struct recording *recording);
void stage_close(struct stage *stage);
void stage_resize(struct stage *stage, int width, int height);
/* Types as console_type does, and gives the screen, which lasts until the next call. */
const char *stage_type(struct stage *stage, const char *keys);
/* Types, and fails the test unless the screen then has `text`. */
void stage_expect(struct stage *stage, const char *keys, const char *text);
/* How many writes have reached the source. */
size_t stage_writes(void);

#endif
