#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "ui/terminal/theme.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memory_require(strndup((const char *)data, size));
    struct theme theme;
    struct error error;
    if (theme_parse(text, &theme, &error) == STATUS_OK) {
        for (enum style style = STYLE_NORMAL; style < STYLE_COUNT; style++) {
            struct appearance appearance = theme_appearance(&theme, DEPTH_16, style, size % 2);
            if (appearance.foreground.value >= 16 || appearance.background.value >= 16)
                abort();
        }
    }
    free(text);
    return 0;
}
