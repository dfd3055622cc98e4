/*
 * Keeps pasted text from acting as keys. Taken as keys, "see the proxy" would mark a row, plan to
 * clear its limit and confirm.
 *
 * A paste in brackets goes into a text field or nowhere. Without brackets it can come in pieces,
 * with any pause between them, so no wait would make its last `y` safe. Instead a plan is cancelled
 * as soon as the keys look like text, and one that stays on the screen accepts a `y` at once.
 */
#include "ui/frame/state.h"

/* Keys that follow each other sooner than this were not pressed one by one. */
#define BURST_GAP_MS 50
/* A paste is over after such a pause, even if its closing bracket is lost. */
#define PASTE_GAP_MS 1000
/* A key that is held down repeats sooner than this. */
#define REST_GAP_MS 200
/* One stray key is a slip of the finger, and a short burst is someone typing ahead. */
#define STRAY_KEYS_OF_TEXT 2
#define BURST_KEYS_OF_TEXT 32

static const char pasting_message[] = "Taking pasted text. Keys work again a second after its end.";

static void begin_paste(struct console *console, enum keyboard_mode mode)
{
    struct keyboard *keyboard = &console->keyboard;
    *keyboard = (struct keyboard){.mode = mode, .last_key_ms = keyboard->last_key_ms};
    console_warn(console, pasting_message);
}

/* Line breaks and tabs become one space between words, and other control keys nothing. */
static void add_to_paste(struct keyboard *keyboard, int32_t key)
{
    struct editor *pasted = &keyboard->pasted;
    if (key == PRESS_ENTER || key == PRESS_TAB)
        keyboard->has_line_break = pasted->text[0] != '\0';
    if (!key_is_printable(key) || keyboard->is_paste_cut)
        return;
    if (keyboard->has_line_break)
        editor_press(pasted, ' ');
    keyboard->has_line_break = false;
    const size_t length = pasted->cursor;
    editor_press(pasted, key);
    keyboard->is_paste_cut = pasted->cursor == length;
}

static void end_paste(struct console *console)
{
    struct keyboard *keyboard = &console->keyboard;
    const bool had_brackets = keyboard->mode == KEYBOARD_PASTING;
    keyboard->mode = KEYBOARD_TYPING;
    console_warn(console, "");
    if (!had_brackets)
        console_warn(console, "That looked like pasted text, so nothing was changed.");
    else if (!console_fill_field(console, keyboard->pasted.text))
        console_warn(console, "Nothing here takes pasted text.");
    else if (keyboard->is_paste_cut)
        console_warn(console, "The pasted text is too long: its end is left out.");
}

static void cancel_plan_and_drop_text(struct console *console)
{
    if (console_has_open_plan(console))
        console_press(console, PRESS_ESCAPE);
    begin_paste(console, KEYBOARD_DROPPING);
}

static void receive_in_plan(struct console *console, int32_t key)
{
    const struct dialog *dialog = &console->dialog;
    if (!dialog->is_seen && console->keyboard.burst_keys >= BURST_KEYS_OF_TEXT) {
        cancel_plan_and_drop_text(console);
    } else if (!dialog->is_seen && !(dialog_task(dialog) && key == PRESS_ESCAPE)) {
        console_warn(console, "Keys sent before this plan was shown are ignored.");
    } else if (dialog_is_confirmation(dialog, key)) {
        console->keyboard.mode = KEYBOARD_CONFIRMING;
        console->keyboard.confirming_key = key;
    } else {
        console_press(console, key);
    }
}

static void receive_typed(struct console *console, int32_t key, int64_t now_ms)
{
    struct keyboard *keyboard = &console->keyboard;
    keyboard->burst_keys = int_min(keyboard->burst_keys + 1, BURST_KEYS_OF_TEXT);
    if (console_is_stray_key(console, key)) {
        keyboard->stray_keys = int_min(keyboard->stray_keys + 1, STRAY_KEYS_OF_TEXT);
        keyboard->stray_ms = now_ms;
    }
    if (console_has_open_plan(console))
        receive_in_plan(console, key);
    else
        console_press(console, key);
    if (console_has_open_plan(console) && keyboard->stray_keys >= STRAY_KEYS_OF_TEXT)
        cancel_plan_and_drop_text(console);
}

void console_receive(struct console *console, int32_t key, int64_t now_ms)
{
    struct keyboard *keyboard = &console->keyboard;
    if (now_ms - keyboard->last_key_ms < BURST_GAP_MS)
        keyboard->stray_ms = now_ms;
    keyboard->last_key_ms = now_ms;
    keyboard->is_busy = true;
    switch (keyboard->mode) {
    case KEYBOARD_TYPING:
        if (key == PRESS_PASTE_START)
            begin_paste(console, KEYBOARD_PASTING);
        else if (key != PRESS_NONE && key != PRESS_PASTE_END)
            receive_typed(console, key, now_ms);
        break;
    case KEYBOARD_CONFIRMING:
        /* A person's `y` may bounce, or bring an Enter with it out of habit. */
        if (key != keyboard->confirming_key && key != PRESS_ENTER)
            cancel_plan_and_drop_text(console);
        break;
    case KEYBOARD_PASTING:
        if (key == PRESS_PASTE_END)
            end_paste(console);
        else
            add_to_paste(keyboard, key);
        break;
    case KEYBOARD_DROPPING:
        break;
    }
}

bool console_is_amid_paste(const struct console *console, int64_t now_ms)
{
    const struct keyboard *keyboard = &console->keyboard;
    return keyboard->mode == KEYBOARD_PASTING && now_ms - keyboard->last_key_ms < BURST_GAP_MS;
}

/* When the present mode or the count of stray keys expires if no key comes; 0 for never. */
static int64_t deadline_ms(const struct keyboard *keyboard)
{
    if (keyboard->mode == KEYBOARD_TYPING)
        return keyboard->stray_keys > 0 ? keyboard->stray_ms + PASTE_GAP_MS : 0;
    return keyboard->last_key_ms +
           (keyboard->mode == KEYBOARD_CONFIRMING ? BURST_GAP_MS : PASTE_GAP_MS);
}

/* Deadlines are checked only here, so that a slow repaint within a paste does not count as a pause.
 */
void console_note_no_input(struct console *console, int64_t now_ms)
{
    struct keyboard *keyboard = &console->keyboard;
    keyboard->burst_keys = 0;
    if (keyboard->is_busy && now_ms - keyboard->last_key_ms >= REST_GAP_MS) {
        keyboard->is_busy = false;
        console->version += console_shows_boxes(console);
    }
    if (now_ms < deadline_ms(keyboard))
        return;
    keyboard->stray_keys = 0;
    if (keyboard->mode == KEYBOARD_CONFIRMING) {
        keyboard->mode = KEYBOARD_TYPING;
        console_press(console, keyboard->confirming_key);
    } else if (keyboard->mode != KEYBOARD_TYPING) {
        /* A paste may only have stalled, and its rest will then come as keys. */
        if (console_has_open_plan(console))
            cancel_plan_and_drop_text(console);
        end_paste(console);
    }
}

void console_note_shown(struct console *console)
{
    /* While a dialog waits for the journal or for Slurm, it has no plan to be seen. */
    console->dialog.is_seen = !dialog_task(&console->dialog);
}

int console_no_input_timeout_ms(const struct console *console, int64_t now_ms)
{
    const struct keyboard *keyboard = &console->keyboard;
    const int64_t rest_ms = keyboard->last_key_ms + REST_GAP_MS;
    int64_t deadline = deadline_ms(keyboard);
    if (keyboard->is_busy && console_shows_boxes(console) && (deadline == 0 || rest_ms < deadline))
        deadline = rest_ms;
    if (deadline == 0)
        return -1;
    return deadline > now_ms ? (int)(deadline - now_ms) : 0;
}
