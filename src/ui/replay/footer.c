/* The lines under a replay: the caption, the timeline and the keys that were pressed. */
#include "base/clock.h"
#include "ui/replay/playback.h"
#include "ui/widgets/widgets.h"

#define CAPTION_MAX_LINES 3
#define STATE_COLUMNS 8
#define KEYS_COLUMNS 20
#define TRACK_MIN_COLUMNS 8
#define KEYS_SHOWN_MS 3000

int playback_footer_height(const struct playback *playback, int width)
{
    const struct recording *recording = playback->recording;
    int lines = playback->damage.message[0] != '\0' ? 2 : 0;

    for (size_t i = 0; i < recording->record_count; i++)
        if (recording->records[i].kind == RECORD_CAPTION)
            lines = int_max(lines, widget_paragraph_height(recording->records[i].name, width - 2));
    return 1 + int_min(lines, CAPTION_MAX_LINES);
}

static int column_of(const struct timeline *timeline, int64_t play_ms, int width)
{
    return timeline->length_ms > 0 ? (int)(play_ms * (width - 1) / timeline->length_ms) : width - 1;
}

static void draw_track(const struct playback *playback, struct canvas *canvas, struct rect track)
{
    const struct timeline *timeline = &playback->timeline;
    const int here = column_of(timeline, playback->play_ms, track.width);
    const char *line = canvas_symbol(canvas, SYMBOL_HORIZONTAL);

    canvas_fill(canvas, track, STYLE_BORDER, line);
    canvas_fill(canvas, (struct rect){track.x, track.y, here, 1}, STYLE_ACCENT,
                canvas->is_ascii ? "=" : "\u2501");
    for (size_t i = 0; i < playback->recording->record_count; i++) {
        if (playback->recording->records[i].kind != RECORD_CAPTION)
            continue;

        const int x = track.x + column_of(timeline, timeline->play_ms[i], track.width);

        canvas_fill(canvas, (struct rect){x, track.y, 1, 1},
                    i < playback->position ? STYLE_ACCENT : STYLE_DIM,
                    canvas_symbol(canvas, SYMBOL_DIAMOND));
    }
    canvas_fill(canvas, (struct rect){track.x + here, track.y, 1, 1}, STYLE_STRONG,
                canvas->is_ascii ? "O" : "\u25CF");
}

/* The last few keys, the newest on the right. Typed characters run together as they were typed. */
static void draw_keys(const struct playback *playback, struct pen pen)
{
    const struct record *records = playback->recording->records;
    bool follows_typing = false;

    for (size_t i = playback->position; i-- > 0;) {
        const bool is_typing = text_equal(records[i].name, action_info(ACTION_TYPE)->name) &&
                               text_width(records[i].key) == 1;

        if (playback->play_ms - playback->timeline.play_ms[i] > KEYS_SHOWN_MS)
            break;
        if (records[i].kind != RECORD_ACTION || records[i].key[0] == '\0')
            continue;
        if (!pen_right(&pen, STYLE_KEY, "%s%s", records[i].key,
                       is_typing && follows_typing ? "" : " "))
            break;
        follows_typing = is_typing;
    }
}

static void draw_timeline(const struct playback *playback, const char *state, struct canvas *canvas,
                          struct rect line)
{
    const char *simulation = playback_simulation(playback);
    const char *flaw = playback->recording->flaw.text;

    if (line.width >= 3 * KEYS_COLUMNS)
        draw_keys(playback, pen_at(canvas, rect_take_right(&line, KEYS_COLUMNS), 0));

    struct pen pen = pen_at(canvas, line, 0);

    pen_format(&pen, STYLE_STRONG, " %s", state);
    pen_skip(&pen, int_max(1, STATE_COLUMNS - (int)text_width(state)));
    if (flaw[0] != '\0' && !pen_right(&pen, STYLE_DANGER, " file %s ", flaw))
        pen_right(&pen, STYLE_DANGER, " cut ");
    if (simulation)
        pen_right(&pen, STYLE_WARNING, " %s ", simulation);
    pen_right(&pen, STYLE_DIM, " %s / %s ", duration_text(playback->play_ms / 1000).text,
              duration_text(playback->timeline.length_ms / 1000).text);
    if (pen_room(&pen) >= TRACK_MIN_COLUMNS)
        draw_track(playback, canvas, (struct rect){pen.x, pen.y, pen_room(&pen), 1});
}

void playback_draw_footer(const struct playback *playback, const char *state, struct canvas *canvas,
                          struct rect area)
{
    draw_timeline(playback, state, canvas, rect_take_top(&area, 1));
    area = rect_inset(area, 1, 0);
    if (playback->damage.message[0] != '\0')
        widget_paragraph(canvas, &area, STYLE_DANGER, playback->damage.message);
    else if (playback->active.caption)
        widget_paragraph(canvas, &area, STYLE_STRONG, playback->active.caption->name);
}
