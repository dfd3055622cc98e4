/* On the Burn-down chart's axis: where grants start, renew and end, in the past and to come. */
#include "ui/panes/burndown/chart.h"

static bool is_in_view(const struct plot *plot, const struct turn *turn)
{
    return turn->time >= plot->starts && turn->time <= plot->ends;
}

static void mark(const struct plot *plot, const struct grant_turns *turns, bool are_ends)
{
    for (size_t i = 0; i < turns->count; i++) {
        const struct turn *turn = &turns->items[i];
        if (is_in_view(plot, turn) && (turn->kind == TURN_END) == are_ends)
            plot_mark_axis(plot, turn->time, STYLE_KEY, are_ends ? SYMBOL_DOWN : SYMBOL_UP);
    }
}

/* An allowance is named once, at its next renewal: a year of them would cover the chart. */
static void label(const struct plot *plot, const struct turn *turn, double value, int64_t now)
{
    static const char *const verbs[] = {
        [TURN_START] = "starts", [TURN_RENEWAL] = "renews", [TURN_END] = "ends"};
    const bool is_past = turn->time <= now;
    const char *verb = turn->kind == TURN_END && is_past ? "ended" : verbs[turn->kind];
    if (turn->time > plot->starts && !(is_past && turn->kind == TURN_RENEWAL))
        plot_label(plot, turn->time, value, STYLE_KEY,
                   text_short("%.20s %s", turn->grant, verb).text);
}

static bool has_renewed_before(const struct grant_turns *turns, size_t position, int64_t now)
{
    const struct turn *turn = &turns->items[position];
    for (size_t i = 0; turn->kind == TURN_RENEWAL && i < position; i++)
        if (turns->items[i].time > now && text_equal(turns->items[i].grant, turn->grant))
            return true;
    return false;
}

bool chart_mark_grants(const struct chart *chart, const struct plot *plot,
                       const struct plot_line *left)
{
    const struct grant_turns *turns = &chart->turns;
    bool is_any = false;
    for (size_t i = 0; i < turns->count; i++) {
        const struct turn *turn = &turns->items[i];
        if (!is_in_view(plot, turn))
            continue;
        const double value = left->value_at(left->context, turn->time - (turn->kind != TURN_START));
        if (!has_renewed_before(turns, i, chart->forecast.now))
            label(plot, turn, value > 0 ? value : 0, chart->forecast.now);
        is_any = true;
    }
    /* Where they share a cell, the end is the one to see. */
    mark(plot, turns, false);
    mark(plot, turns, true);
    return is_any;
}
