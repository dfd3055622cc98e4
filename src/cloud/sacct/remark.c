/* Tells the titles, comments and shell prompts that people add to sacct's text from damaged rows.
 */
#include "cloud/sacct/layout.h"

#include <ctype.h>

#define USUAL_DELIMITERS "|,;\t"

static bool is_among(char character, const char *characters)
{
    return character != '\0' && strchr(characters, character);
}

bool remark_is_comment(struct span line)
{
    while (span_skip(&line, " ")) {
    }
    return span_skip(&line, "#") &&
           (line.length == 0 || !is_among(line.start[0], USUAL_DELIMITERS));
}

/* A date, a time or a step's id counts as one number. */
static size_t count_numbers(struct span line)
{
    size_t numbers = 0;
    bool is_in_word = false;
    for (size_t i = 0; i < line.length; i++) {
        const unsigned char character = (unsigned char)line.start[i];
        numbers += !is_in_word && isdigit(character);
        is_in_word = isalnum(character) || (is_in_word && is_among(line.start[i], ":-./_+"));
    }
    return numbers;
}

/* Whether it looks like a row. In prose, a space follows a comma, and spaces come singly. */
static bool has_cells(struct span line)
{
    for (size_t i = 0; i + 1 < line.length; i++) {
        const bool precedes_space = line.start[i + 1] == ' ';
        if (is_among(line.start[i], precedes_space ? "|\t " : USUAL_DELIMITERS))
            return true;
    }
    return false;
}

/* The prompt tells a pasted command from a row whose JobName starts with "sacct ". */
static bool is_typed_command(struct span line)
{
    const char *command = memmem(line.start, line.length, " sacct ", strlen(" sacct "));
    return command && command > line.start && is_among(command[-1], "$#%>") &&
           !has_cells((struct span){line.start, (size_t)(command - line.start)});
}

bool remark_is_harmless(struct span line)
{
    if (remark_is_comment(line))
        return true;
    /* sacct's own error message may mean that jobs are missing. */
    if (span_starts_with(line, "sacct: "))
        return false;
    if (is_typed_command(line))
        return true;
    /* A spreadsheet pads a title with empty cells. */
    while (line.length > 0 && is_among(line.start[line.length - 1], USUAL_DELIMITERS " "))
        line.length--;
    line = span_trim(line);
    const size_t numbers = count_numbers(line);
    return numbers == 0 ||
           (numbers < LAYOUT_MIN_COLUMNS && !has_cells(line) &&
            (memchr(line.start, ' ', line.length) || !isdigit((unsigned char)line.start[0])));
}
