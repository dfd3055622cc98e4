#include "journal/author.h"

#include <stdlib.h>
#include <unistd.h>

#include "journal/journal_access.h"

void entry_identify_author(struct journal_entry *entry, struct arena *arena)
{
    const char *login = arena_text(arena, login_name_of(geteuid()).text);
    /* Anyone can set SUDO_USER, so it is believed only of root. */
    const char *real_user = geteuid() == 0 ? getenv("SUDO_USER") : NULL;
    if (!real_user || !*real_user)
        real_user = login;
    if (!*entry->user)
        entry->user = login;
    if (!text_equal(real_user, entry->user))
        entry->sudo_user = real_user;
    char host[256] = "";
    if (gethostname(host, sizeof host - 1) == 0)
        entry->host = arena_text(arena, host);
}
