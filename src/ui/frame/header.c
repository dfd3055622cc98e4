/* The two top lines: which cluster, who is looking, how fresh the data is, and the tabs. */
#include <time.h>

#include "base/clock.h"
#include "ui/frame/state.h"
#include "ui/widgets/widgets.h"

/* Kept for the clock in every mode, so that a replay's header is laid out as the live one was. */
#define CLOCK_COLUMNS 14
#define GAP 2

const char *header_mode_word(enum console_mode mode)
{
    static const char *const words[] = {[CONSOLE_LIVE] = "",
                                        [CONSOLE_DEMO] = "DEMO",
                                        [CONSOLE_PRACTICE] = "PRACTICE",
                                        [CONSOLE_REPLAY] = "REPLAY"};
    return words[mode];
}

static struct short_text moment_text(const struct console *console)
{
    time_t moment = (time_t)console_now(console);
    for (size_t i = 0; i < console->companion_count; i++) {
        const struct companion *companion = &console->companions[i];
        if (companion->type->clock && companion->type->clock(companion->context) != 0)
            moment = (time_t)companion->type->clock(companion->context);
    }
    struct tm local = {0};
    localtime_r(&moment, &local);
    return text_short("%s %02d:%02d", date_brief_text(moment, moment).text, local.tm_hour,
                      local.tm_min);
}

static void draw_clock(const struct console *console, struct pen *pen)
{
    if (console->connection.mode != CONSOLE_LIVE || !console->feed) {
        pen_right(pen, STYLE_DIM, "%s", moment_text(console).text);
        return;
    }
    const struct feed_state *state = feed_state(console->feed);
    struct short_text age = duration_brief_text((clock_monotonic_ms() - state->received_ms) / 1000);
    if (state->is_stale)
        pen_right(pen, STYLE_BADGE_DANGER, " STALE %s ", age.text);
    else
        pen_right(pen, STYLE_DIM, "%s ago", age.text);
}

/* "24.11" of "24.11.5". */
static struct short_text release_text(const char *release)
{
    int length = 0;
    for (int dots = 0; release[length] != '\0' && (dots += release[length] == '.') < 2;)
        length++;
    return text_short("%s%.*s", length > 0 ? "Slurm " : "", length, release);
}

static void draw_cluster_facts(const struct snapshot *snapshot, struct pen *pen)
{
    static const char label[] = "at the limit:";
    enum enforcement enforcement = policy_enforcement(&snapshot->policy);
    const char *effect = enforcement_text(enforcement);
    const struct viewer *viewer = &snapshot->viewer;
    struct short_text release = release_text(snapshot->cluster.release);
    struct short_text role = text_short("(%s)", role_text(viewer->role));

    pen_text(pen, STYLE_STRONG, snapshot->cluster.name);
    pen_skip(pen, GAP);
    int spare = pen_room(pen) - (int)(sizeof label + text_width(effect));
    int viewer_width = (int)(text_width(viewer->user) + 1 + text_width(role.text)) + GAP;
    if (spare >= viewer_width + (int)text_width(release.text) + GAP && release.text[0] != '\0')
        widget_labelled_value(pen, release.text, STYLE_DIM, "");
    if (spare >= viewer_width && viewer->user[0] != '\0') {
        pen_format(pen, STYLE_NORMAL, "%s ", viewer->user);
        widget_labelled_value(pen, role.text, STYLE_DIM, "");
    } else if (spare >= (int)text_width(viewer->user) + GAP) {
        widget_labelled_value(pen, "", STYLE_NORMAL, viewer->user);
    }
    enum style style = enforcement == ENFORCEMENT_HOLDS         ? STYLE_NORMAL
                       : enforcement == ENFORCEMENT_NOT_COUNTED ? STYLE_DANGER
                                                                : STYLE_WARNING;
    if (!widget_labelled_value(pen, label, style, effect) && enforcement != ENFORCEMENT_UNKNOWN)
        widget_labelled_value(pen, "", style, effect);
}

static void paint_as_practice(struct canvas *canvas, struct rect line)
{
    for (int x = 0; x < canvas->width && line.height > 0; x++)
        canvas->cells[line.y * canvas->width + x].style = STYLE_BADGE_WARNING;
}

void header_draw(const struct console *console, struct canvas *canvas, struct rect line)
{
    struct pen pen = pen_at(canvas, rect_inset(line, 1, 0), 0);
    if (console->pane == PANE_CLUSTERS) {
        pen_text(&pen, STYLE_STRONG, "All clusters");
    } else if (console->priced) {
        int end = pen.end;
        draw_clock(console, &pen);
        pen.end = int_min(pen.end - 1, end - CLOCK_COLUMNS);
        draw_cluster_facts(console->priced->snapshot, &pen);
    } else {
        pen_text(&pen, STYLE_STRONG,
                 console_cluster_count(console) ? console->connection.name : "budgettop");
    }
    if (console->connection.mode == CONSOLE_PRACTICE)
        paint_as_practice(canvas, line);
}

static void draw_badges(const struct console *console, struct pen *pen)
{
    enum console_mode mode = console->connection.mode;
    struct error why;
    if (mode != CONSOLE_LIVE) {
        pen_right(pen, mode == CONSOLE_PRACTICE ? STYLE_BADGE_WARNING : STYLE_BADGE, " %s ",
                  header_mode_word(mode));
        pen_right(pen, STYLE_NORMAL, " ");
    }
    for (size_t i = 0; i < console->companion_count; i++) {
        const struct companion *companion = &console->companions[i];
        const char *word =
            companion->type->badge ? companion->type->badge(companion->context) : NULL;
        if (word && pen_right(pen, STYLE_BADGE_DANGER, " %s ", word))
            pen_right(pen, STYLE_NORMAL, " ");
    }
    if (mode != CONSOLE_REPLAY && console->priced && console_refuses_changes(console, &why))
        pen_right(pen, STYLE_DIM, "read-only%s", mode == CONSOLE_LIVE ? " " : "");
}

static void update_tab_counts(struct console *console)
{
    if (console->counts_version == console->version)
        return;
    console->counts_version = console->version;
    for (size_t id = 0; id < PANE_COUNT; id++) {
        struct pane *pane = &console->panes[id];
        pane->count =
            pane->type->count && console->priced ? pane->type->count(pane->state, console) : 0;
    }
}

/* Out of view, a tab has its title only if `has_titles`. With no pen it is only measured. */
static int draw_tab(const struct console *console, enum pane_id id, bool has_titles,
                    struct pen *pen)
{
    const struct pane *pane = &console->panes[id];
    bool is_in_view = id == console->pane;
    enum action action = ACTION_SHOW(id);
    if (!is_in_view && !console_allows(console, action))
        return 0;
    struct short_text key = console_key_name(console, action);
    struct short_text title =
        has_titles || is_in_view ? text_short(" %s", all_panes[id].title) : (struct short_text){""};
    struct short_text count =
        pane->count > 0 ? text_short("(%zu)", pane->count) : (struct short_text){""};
    int width = (int)(text_width(key.text) + text_width(title.text) + text_width(count.text)) + 2;
    if (pen && width <= pen_room(pen)) {
        canvas_add_target(pen->canvas, (struct rect){pen->x, pen->y, width, 1}, action, 1);
        pen_format(pen, is_in_view ? STYLE_TAB : STYLE_KEY, " %s", key.text);
        pen_text(pen, is_in_view ? STYLE_TAB : STYLE_DIM, title.text);
        pen_format(pen, is_in_view ? STYLE_TAB : STYLE_WARNING, "%s ", count.text);
    }
    return width;
}

void header_draw_tabs(struct console *console, struct canvas *canvas, struct rect line)
{
    struct pen pen = pen_at(canvas, line, 0);
    update_tab_counts(console);
    draw_badges(console, &pen);
    bool has_tab[PANE_COUNT];
    int width = 0;
    for (enum pane_id id = 0; id < PANE_COUNT; id++) {
        has_tab[id] = all_panes[id].always_has_tab || id == console->pane;
        width += has_tab[id] ? draw_tab(console, id, true, NULL) : 0;
    }
    const int room = pen_room(&pen);
    const bool has_titles = width <= room;
    for (enum pane_id id = 0; id < PANE_COUNT; id++) {
        width += has_tab[id] ? 0 : draw_tab(console, id, true, NULL);
        if (has_tab[id] || width <= room)
            draw_tab(console, id, has_titles, &pen);
    }
}
