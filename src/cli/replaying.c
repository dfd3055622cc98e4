#include "cli/replaying.h"

#include "cli/console_flags.h"

enum status replaying_new_console(const struct session *session, struct console **console,
                                  struct error *error)
{
    struct config *config = config_new();
    const struct console_settings settings = console_settings_from_flags(session, config);
    enum status status = config_load_user(config, error);

    if (status == STATUS_OK)
        status = console_new(&settings, console, error);
    config_free(config);
    return status;
}
