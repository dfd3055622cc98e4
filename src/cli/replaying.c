#include "cli/replaying.h"

enum status replaying_new_console(const struct session *session, struct console **console,
                                  struct error *error)
{
    struct config *config = config_new();
    const struct console_settings settings = {
        .config = config,
        .theme = session_value(session, "theme"),
        .is_ascii = session_has(session, "ascii"),
        .has_mouse = session_has(session, "mouse"),
    };
    enum status status = config_load_user(config, error);

    if (status == STATUS_OK)
        status = console_new(&settings, console, error);
    config_free(config);
    return status;
}
