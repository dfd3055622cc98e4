/* Arithmetic on colours: the nearest that a terminal has, blends and contrast. */
#include <math.h>

#include "ui/terminal/theme.h"

#define CHANNELS 3
#define CUBE_START 16
#define GREYS_START 232
#define BRIGHT 8
#define BLACK 0
#define WHITE 7

static int channel(uint32_t rgb, int which)
{
    return (int)(rgb >> (16 - 8 * which) & 0xff);
}

/* xterm's colours from 16 on: a cube with six levels, then 24 greys. */
static uint32_t palette_rgb(uint32_t number)
{
    static const uint32_t levels[] = {0, 95, 135, 175, 215, 255};
    if (number >= GREYS_START)
        return (8 + 10 * (number - GREYS_START)) * 0x010101;
    number -= CUBE_START;
    return levels[number / 36] << 16 | levels[number / 6 % 6] << 8 | levels[number % 6];
}

static uint32_t nearest_of_256(uint32_t rgb)
{
    uint32_t nearest = CUBE_START;
    int least = INT32_MAX;
    for (uint32_t number = CUBE_START; number <= UINT8_MAX; number++) {
        int distance = 0;
        for (int which = 0; which < CHANNELS; which++) {
            int difference = channel(rgb, which) - channel(palette_rgb(number), which);
            distance += difference * difference;
        }
        if (distance < least) {
            least = distance;
            nearest = number;
        }
    }
    return nearest;
}

/* Terminals differ in their first 16, so this goes by hue: a pale red must not become grey. */
static uint32_t nearest_of_16(uint32_t rgb)
{
    int high = 0;
    int low = UINT8_MAX;
    for (int which = 0; which < CHANNELS; which++) {
        high = channel(rgb, which) > high ? channel(rgb, which) : high;
        low = channel(rgb, which) < low ? channel(rgb, which) : low;
    }
    if (high - low < 48) {
        static const uint32_t greys[] = {BLACK, BLACK + BRIGHT, WHITE, WHITE + BRIGHT};
        return greys[(high >= 64) + (high >= 160) + (high >= 232)];
    }
    uint32_t number = high >= 216 ? BRIGHT : 0;
    for (int which = 0; which < CHANNELS; which++) {
        if (2 * channel(rgb, which) >= high + low)
            number |= 1U << which;
    }
    return number;
}

struct color color_reduce(struct color color, enum color_depth depth)
{
    if (depth == DEPTH_NONE)
        return (struct color){COLOR_KIND_DEFAULT, 0};
    if (color.kind != COLOR_KIND_RGB || depth == DEPTH_TRUE)
        return color;
    if (depth == DEPTH_256)
        return (struct color){COLOR_KIND_PALETTE, nearest_of_256(color.value)};
    return (struct color){COLOR_KIND_PALETTE,
                          nearest_of_16(color.value) % (depth == DEPTH_8 ? 8 : 16)};
}

struct color color_blend(struct color from, struct color to)
{
    if (from.kind != COLOR_KIND_RGB || to.kind != COLOR_KIND_RGB)
        return from;
    uint32_t rgb = 0;
    for (int which = 0; which < CHANNELS; which++)
        rgb = rgb << 8 | (uint32_t)(channel(from.value, which) + channel(to.value, which)) / 2;
    return (struct color){COLOR_KIND_RGB, rgb};
}

static double luminance(uint32_t rgb)
{
    static const double weights[CHANNELS] = {0.2126, 0.7152, 0.0722};
    double sum = 0;
    for (int which = 0; which < CHANNELS; which++) {
        double level = channel(rgb, which) / 255.0;
        sum +=
            weights[which] * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    }
    return sum;
}

double color_contrast(struct color one, struct color other)
{
    if (one.kind != COLOR_KIND_RGB || other.kind != COLOR_KIND_RGB)
        return 21;
    double ratio = (luminance(one.value) + 0.05) / (luminance(other.value) + 0.05);
    return ratio < 1 ? 1 / ratio : ratio;
}
