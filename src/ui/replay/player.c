#include "ui/replay/player.h"

#include <stdlib.h>

#include "base/clock.h"
#include "recording/lesson_task.h"
#include "ui/replay/playback.h"
#include "ui/replay/practice.h"
#include "ui/replay/tasks/panel.h"

#define FRAME_MS 50
#define SEEK_MS 10000
#define NORMAL_SPEED_QUARTERS 4
#define MAX_SPEED_QUARTERS 64

struct player {
    struct playback playback;
    struct practice *practice;
    struct task_panel *task_panel;
    bool has_tasks;
    bool is_practising;
    const struct record *task; /* that is being practised, or NULL */
    size_t left_position;      /* where the replay goes on after practice */
    int64_t left_ms;
    bool is_paused;
    int speed_quarters;     /* the speed, in quarters of the normal one */
    int64_t advanced_at_ms; /* on clock_monotonic_ms */
};

static bool is_at_end(const struct player *player)
{
    return player->playback.position == player->playback.recording->record_count;
}

static int timeout_ms(const void *context)
{
    const struct player *player = context;

    return player->is_paused ? -1 : FRAME_MS;
}

static void advance(void *context, struct console *console)
{
    struct player *player = context;
    struct playback *playback = &player->playback;
    const int64_t now_ms = clock_monotonic_ms();

    if (player->is_paused)
        return;
    playback_go_to_time(playback, console,
                        playback->play_ms + ((now_ms - player->advanced_at_ms) *
                                             player->speed_quarters / NORMAL_SPEED_QUARTERS));
    player->advanced_at_ms = now_ms;
    player->is_paused = is_at_end(player) || playback->damage.message[0] != '\0';
}

static bool offers(const void *context, const struct console *console, enum action action)
{
    const struct player *player = context;

    if (action == ACTION_PRACTICE)
        return player->is_practising || player->has_tasks || console_priced_snapshot(console);
    if (action == ACTION_FREE_PRACTICE)
        return !player->is_practising && player->has_tasks && console_priced_snapshot(console);
    if (action == ACTION_SEEK_START && player->task)
        return true;
    return !player->is_practising && action_info(action)->group == GROUP_TRAINING &&
           action != ACTION_RECORD && action != ACTION_CAPTION;
}

static void toggle_pause(struct player *player, struct console *console)
{
    if (player->is_paused && is_at_end(player))
        playback_go_to(&player->playback, console, player->playback.timeline.first_position);
    player->is_paused = !player->is_paused;
    player->advanced_at_ms = clock_monotonic_ms();
}

static void end_practice(struct player *player, struct console *console)
{
    player->is_practising = false;
    player->task = NULL;
    playback_invalidate_all(&player->playback);
    playback_go_to(&player->playback, console, player->left_position);
    player->playback.play_ms = player->left_ms;
}

/* Goes to the task's moment, wherever the replay or an earlier try has got to. */
static void begin_task(struct player *player, struct console *console)
{
    struct playback *playback = &player->playback;
    const size_t position = (size_t)(player->task - playback->recording->records) + 1;
    struct error error = {"the recording has no data at its moment"};

    playback_invalidate_all(playback);
    playback_go_to(playback, console, position);
    if (console_priced_snapshot(console)) {
        practice_begin_on_screen(player->practice, console, playback->recording, position);
        if (task_panel_begin(player->task_panel, console, playback->recording, player->task,
                             &error) == STATUS_OK)
            return;
    }
    end_practice(player, console);
    console_say(console, STYLE_DANGER, "Cannot start the task: %s. %s practises without it.",
                error.message, console_key_name(console, ACTION_FREE_PRACTICE).text);
}

static void begin_practice(struct player *player, struct console *console, bool wants_task)
{
    const struct playback *playback = &player->playback;

    player->is_paused = true;
    player->is_practising = true;
    player->left_position = playback->position;
    player->left_ms = playback->play_ms;
    player->task = wants_task ? lesson_task_near(playback->recording, playback->position) : NULL;
    if (player->task)
        begin_task(player, console);
    else
        practice_begin_on_screen(player->practice, console, playback->recording,
                                 playback->position);
}

static void jump(struct player *player, struct console *console, enum record_kind kind,
                 int direction)
{
    struct playback *playback = &player->playback;

    playback_go_to(playback, console,
                   timeline_next(&playback->timeline, playback->position, kind, direction));
}

static void seek(struct player *player, struct console *console, enum action action)
{
    struct playback *playback = &player->playback;
    const int64_t tenth_ms = playback->timeline.length_ms / 10;
    const int64_t step_ms = tenth_ms < SEEK_MS ? tenth_ms + 1 : SEEK_MS;

    /* Even where the recorded view stays the same, the key may have closed its dialog. */
    playback_invalidate_view(playback);
    if (action == ACTION_STEP_FORWARD || action == ACTION_STEP_BACK) {
        player->is_paused = true;
        jump(player, console, RECORD_ACTION, action == ACTION_STEP_FORWARD ? 1 : -1);
    } else if (action == ACTION_NEXT_CHAPTER || action == ACTION_PREVIOUS_CHAPTER) {
        jump(player, console, RECORD_CAPTION, action == ACTION_NEXT_CHAPTER ? 1 : -1);
    } else if (action == ACTION_SEEK_START || action == ACTION_SEEK_END) {
        playback_go_to_time(playback, console,
                            action == ACTION_SEEK_END ? playback->timeline.length_ms : 0);
    } else {
        playback_go_to_time(playback, console,
                            playback->play_ms +
                                (action == ACTION_SEEK_FORWARD ? step_ms : -step_ms));
    }
}

static bool act(void *context, struct console *console, enum action action)
{
    struct player *player = context;

    if (!offers(player, console, action)) {
        if (!player->is_practising && action != ACTION_THEME && action != ACTION_REDRAW) {
            player->is_paused = true;
            playback_invalidate_view(&player->playback);
        }
        return false;
    }
    if (action == ACTION_PAUSE)
        toggle_pause(player, console);
    else if (action == ACTION_SEEK_START && player->task)
        begin_task(player, console);
    else if (player->is_practising)
        end_practice(player, console);
    else if (action == ACTION_PRACTICE || action == ACTION_FREE_PRACTICE)
        begin_practice(player, console, action == ACTION_PRACTICE);
    else if (action == ACTION_FASTER)
        player->speed_quarters = int_min(player->speed_quarters * 2, MAX_SPEED_QUARTERS);
    else if (action == ACTION_SLOWER)
        player->speed_quarters = int_max(player->speed_quarters / 2, 1);
    else
        seek(player, console, action);
    return true;
}

static int64_t recorded_clock(const void *context)
{
    const struct player *player = context;

    return player->is_practising ? 0 : playback_clock(&player->playback);
}

static int player_footer_height(const void *context, int width)
{
    const struct player *player = context;

    return player->is_practising ? 0 : playback_footer_height(&player->playback, width);
}

static void draw_footer(void *context, struct console *console, struct canvas *canvas,
                        struct rect area)
{
    const struct player *player = context;
    struct short_text state = text_short("%s %g%s", canvas_symbol(canvas, SYMBOL_PLAY),
                                         (double)player->speed_quarters / NORMAL_SPEED_QUARTERS,
                                         canvas_symbol(canvas, SYMBOL_TIMES));

    if (player->is_paused && is_at_end(player) && player->has_tasks)
        state = text_short("The end: %s starts the task",
                           console_key_name(console, ACTION_PRACTICE).text);
    else if (player->is_paused)
        state = text_short("%s", is_at_end(player) ? "The end" : "Paused");
    playback_draw_footer(&player->playback, state.text, canvas, area);
}

static void close_player(void *context)
{
    struct player *player = context;

    playback_close(&player->playback);
    free(player);
}

enum status player_attach(struct console *console, struct recording *recording, bool is_paused,
                          struct error *error)
{
    static const struct companion_type type = {
        .offers = offers,
        .act = act,
        .timeout_ms = timeout_ms,
        .advance = advance,
        .clock = recorded_clock,
        .footer_height = player_footer_height,
        .draw_footer = draw_footer,
        .close = close_player,
    };
    struct player *player = memory_new(1, sizeof *player);
    const enum status status = playback_open(&player->playback, recording, console, error);

    player->has_tasks = lesson_task_near(recording, 0) != NULL;
    player->is_paused = is_paused;
    player->speed_quarters = NORMAL_SPEED_QUARTERS;
    player->advanced_at_ms = clock_monotonic_ms();
    console_add_companion(console, &type, player);
    player->practice = practice_attach(console);
    player->task_panel = task_panel_attach(console);
    return status;
}
