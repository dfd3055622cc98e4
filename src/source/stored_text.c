#include "source/stored_text.h"

#include <ctype.h>
#include <string.h>

#define LARGEST_COUNT (UINT64_MAX - 3)
#define COLUMN "grp_tres_mins"

static bool skip(const char **at, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(*at, word, length) != 0)
        return false;
    *at += length;
    return true;
}

static bool take_number(const char **at, uint64_t largest, uint64_t *number)
{
    bool is_good = isdigit((unsigned char)**at);
    for (*number = 0; isdigit((unsigned char)**at); (*at)++) {
        uint64_t digit = (uint64_t)(**at - '0');
        is_good = is_good && *number <= (largest - digit) / 10;
        *number = is_good ? *number * 10 + digit : 0;
    }
    return is_good;
}

bool stored_next_count(const char **rest, struct stored_count *count)
{
    while (*rest && **rest && **rest != '\'') {
        uint64_t id;
        bool is_good = take_number(rest, UINT32_MAX, &id) && skip(rest, "=") &&
                       take_number(rest, LARGEST_COUNT, &count->count);
        *rest += strcspn(*rest, ",'");
        skip(rest, ",");
        count->id = (uint32_t)id;
        if (is_good)
            return true;
    }
    return false;
}

uint64_t stored_count_of(const char *stored, uint32_t id, uint64_t if_absent)
{
    for (struct stored_count count; stored_next_count(&stored, &count);)
        if (count.id == id)
            return count.count;
    return if_absent;
}

/* After the column's name: " = if (id_assoc=7, '5=600', grp_tres_mins)", or "='5=600'". */
static bool take_assignment(const char **at, struct stored_assignment *assignment)
{
    uint64_t id = 0;
    assignment->is_of_qos = skip(at, " = if (id=");
    if (assignment->is_of_qos || skip(at, " = if (id_assoc=")) {
        if (!take_number(at, UINT32_MAX, &id) || !skip(at, ", '"))
            return false;
    } else if (!skip(at, "='")) {
        return false;
    }
    assignment->id = (uint32_t)id;
    assignment->limits = *at;
    return true;
}

bool stored_next_assignment(const char **rest, struct stored_assignment *assignment)
{
    while (*rest && (*rest = strstr(*rest, COLUMN))) {
        *rest += strlen(COLUMN);
        if (take_assignment(rest, assignment))
            return true;
    }
    return false;
}

uint32_t stored_association_id(const char *where)
{
    uint64_t id;
    return where && skip(&where, "id_assoc=") && take_number(&where, UINT32_MAX, &id) ? (uint32_t)id
                                                                                      : 0;
}

static bool has_task(const char *digits, size_t digit_count, size_t task)
{
    if (task / 4 >= digit_count)
        return false;
    int digit = tolower((unsigned char)digits[digit_count - 1 - task / 4]);
    return ((isdigit(digit) ? digit - '0' : digit - 'a' + 10) >> (task % 4)) & 1;
}

void stored_add_task_ranges(struct buffer *text, const char *mask)
{
    if (!skip(&mask, "0x")) {
        buffer_add_text(text, mask);
        return;
    }
    size_t digit_count = strspn(mask, "0123456789abcdefABCDEF");
    const char *separator = "";
    for (size_t task = 0; task < digit_count * 4; task++) {
        if (!has_task(mask, digit_count, task))
            continue;
        size_t first = task;
        while (has_task(mask, digit_count, task + 1))
            task++;
        buffer_format(text, "%s%zu", separator, first);
        if (task > first)
            buffer_format(text, "-%zu", task);
        separator = ",";
    }
}
