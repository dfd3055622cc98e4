#include "ui/widgets/units.h"

#include "change/plan.h"

struct ratio units_of(const struct console *console, struct rate rate, struct ratio minutes)
{
    rate = console_rate(console, rate);
    return console_units(console) == UNITS_RAW ? minutes : rate_value(&rate, minutes);
}

struct short_text units_text(const struct console *console, struct rate rate, struct ratio minutes)
{
    if (console_units(console) == UNITS_RAW && ratio_is_valid(minutes))
        return ratio_text_grouped(minutes, 0);
    rate = console_rate(console, rate);
    return rate_text(&rate, rate_value(&rate, minutes));
}

struct short_text units_budget_text(const struct console *console, struct rate rate,
                                    uint64_t minutes)
{
    if (minutes != UNLIMITED && console_units(console) == UNITS_RAW)
        return text_grouped(minutes);
    rate = console_rate(console, rate);
    return change_budget_text(&rate, minutes);
}

struct short_text units_step_text(const struct console *console, struct rate rate,
                                  uint64_t old_minutes, uint64_t new_minutes)
{
    const bool is_raise = new_minutes > old_minutes;
    const uint64_t minutes = is_raise ? new_minutes - old_minutes : old_minutes - new_minutes;
    return text_short("%c%s", is_raise ? '+' : '-', units_budget_text(console, rate, minutes).text);
}
