#include "cli/paragraph.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define LINE_COLUMNS 79
#define MIN_TEXT_COLUMNS 39

static void print_line(const char *label, size_t indent, const char *text, size_t length)
{
    text_print_line(stdout, "%s%*s%.*s", label, (int)(indent - text_width(label)), "", (int)length,
                    text);
}

void paragraph_print(const char *label, size_t indent, const char *text)
{
    const size_t columns =
        indent + MIN_TEXT_COLUMNS < LINE_COLUMNS ? LINE_COLUMNS - indent : MIN_TEXT_COLUMNS;
    do {
        const size_t length = text_wrap(text, columns);
        print_line(label, indent, text, length);
        text += length + strspn(text + length, " ");
        label = "";
    } while (*text);
}

void paragraph_print_whole(const char *label, size_t indent, const char *text)
{
    print_line(label, indent, text, strlen(text));
}
