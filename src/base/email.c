#include "base/email.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define LONGEST_LIST_BYTES 900

static bool is_address(const char *address)
{
    const char *at = strchr(address, '@');
    for (const char *byte = address; *byte; byte++) {
        if (*byte <= ' ' || *byte > '~' || strchr("<>()[]\\\";:", *byte))
            return false;
    }
    return at && at > address && *address != '-' && at[1] && !strchr(at + 1, '@');
}

enum status email_check(const char *addresses, struct error *error)
{
    char *copy = memory_copy_text(addresses);
    bool is_valid = strlen(addresses) <= LONGEST_LIST_BYTES && !strpbrk(addresses, "\r\n");
    for (char *rest = copy; rest && is_valid;)
        is_valid = is_address(text_trim(strsep(&rest, ",")));
    free(copy);
    return is_valid ? STATUS_OK
                    : fail(error,
                           "'%.80s' is not a mail address: write pi@example.org, or several with "
                           "commas",
                           addresses);
}

void email_add_each(struct buffer *list, const char *addresses)
{
    char *copy = memory_copy_text(addresses);
    for (char *rest = copy; rest;) {
        const char *address = text_trim(strsep(&rest, ","));
        if (is_address(address))
            buffer_list_once(list, address);
    }
    free(copy);
}
