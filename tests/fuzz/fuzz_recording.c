/* A recording is read, anonymised, listed, played with every pane drawn, and practised on. */
#include <stdlib.h>

#include "fuzz.h"
#include "recording/anonymise.h"
#include "recording/captions.h"
#include "ui/replay/player.h"

/* Steps, every pane, a seek back, a task with a raise and a second try, and free practice. */
#define KEYS "..........Z23456,1(P32=9\ny0Pp3P"

static void play(struct recording *recording)
{
    struct config *config = config_new();
    struct console *console = NULL;
    struct canvas *canvas = canvas_new(80, 24, true);
    struct error error;

    if (console_new(&(struct console_settings){.config = config}, &console, &error) != STATUS_OK)
        abort();
    if (player_attach(console, recording, true, &error) == STATUS_OK) {
        for (const char *key = KEYS; *key != '\0'; key++) {
            console_press(console, *key);
            console_advance(console);
            console_draw(console, canvas);
        }
    }
    console_free(console);
    canvas_free(canvas);
    config_free(config);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer content = {0};
    struct recording *recording = NULL;
    struct recording *copy = NULL;
    struct error error;

    buffer_add(&content, data, size);
    if (recording_parse(&content, "input", &recording, &error) != STATUS_OK)
        return 0;
    if (anonymise_recording(recording, (enum kept_notes)(size % 3), &content, &error) ==
            STATUS_OK &&
        (recording_parse(&content, "copy", &copy, &error) != STATUS_OK ||
         copy->record_count != recording->record_count))
        abort();
    (void)captions_list(recording, &content, &error);
    buffer_free(&content);
    recording_free(copy);
    play(recording);
    return 0;
}
