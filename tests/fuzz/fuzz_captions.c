/* A trainer's text is put in a recording. What that then lists must be taken too. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "recording/captions.h"
#include "ui/replay/tasks/recaption.h"

/* It has something for every condition to name. */
static struct recording *open_original(void)
{
    char *path = memory_format("%s/fuzz/corpus/recording/task", getenv("TEST_SRCDIR"));
    struct recording *recording = NULL;
    struct error error;

    if (recording_open(path, &recording, &error) != STATUS_OK)
        abort();
    free(path);
    return recording;
}

static void check_round_trip(struct recording *original, struct buffer *lines)
{
    struct recording *copy = NULL;
    struct recording *again = NULL;
    struct buffer text = {0};
    struct error error;

    if (recording_parse(lines, "copy", &copy, &error) != STATUS_OK || copy->flaw.text[0] != '\0' ||
        captions_list(copy, &text, &error) != STATUS_OK ||
        recaption_recording(original, buffer_text(&text), "list", lines, &error) != STATUS_OK ||
        recording_parse(lines, "again", &again, &error) != STATUS_OK ||
        again->record_count != copy->record_count)
        abort();
    buffer_free(&text);
    recording_free(again);
    recording_free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memory_require(strndup((const char *)data, size));
    struct recording *original = open_original();
    struct buffer lines = {0};
    struct error error;

    if (recaption_recording(original, text, "text", &lines, &error) == STATUS_OK)
        check_round_trip(original, &lines);
    recording_free(original);
    free(text);
    return 0;
}
