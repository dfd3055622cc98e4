#include "base/zone.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/memory.h"

static void use_zone(const char *name)
{
    if (name)
        setenv("TZ", name, 1);
    else
        unsetenv("TZ");
    tzset();
}

struct zone_scope zone_enter(const char *name)
{
    const char *viewers = getenv("TZ");
    if (!name || (*name ? viewers && strcmp(name, viewers) == 0 : !viewers))
        return (struct zone_scope){0};
    const struct zone_scope scope = {true, viewers ? memory_copy_text(viewers) : NULL};
    use_zone(*name ? name : NULL);
    return scope;
}

void zone_leave(struct zone_scope scope)
{
    if (scope.is_entered)
        use_zone(scope.viewers_zone);
    free(scope.viewers_zone);
}

enum status zone_check(const char *name, struct error *error)
{
    char *path = memory_format("/usr/share/zoneinfo/%s", name);
    struct stat facts;
    const bool is_known = !strchr(name, '.') && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    free(path);
    if (is_known || strcmp(name, "UTC") == 0)
        return STATUS_OK;
    return fail(error, "'%s' is no time zone of this host: write one such as Europe/Berlin or UTC",
                name);
}
