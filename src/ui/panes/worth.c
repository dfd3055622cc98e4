#include "ui/panes/worth.h"

struct ratio worth_of(const struct console *console, struct rate rate, struct ratio minutes)
{
    rate = console_rate(console, rate);
    return console_units(console) == UNITS_RAW ? minutes : rate_value(&rate, minutes);
}

struct short_text worth_text(const struct console *console, struct rate rate, struct ratio minutes)
{
    if (console_units(console) == UNITS_RAW && ratio_is_valid(minutes))
        return ratio_text_grouped(minutes, 0);
    rate = console_rate(console, rate);
    return rate_text(&rate, rate_value(&rate, minutes));
}
