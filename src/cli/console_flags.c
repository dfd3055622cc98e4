#include "cli/console_flags.h"

enum status console_from_flags(const struct session *session, const struct config *config,
                               struct console **console, struct error *error)
{
    const struct console_settings settings = {config, session_value(session, "theme"),
                                              session_has(session, "ascii"),
                                              session_has(session, "mouse")};
    return console_new(&settings, console, error);
}

enum status console_for_recording(const struct session *session, struct console **console,
                                  struct error *error)
{
    struct config *config = config_new();
    enum status status = config_load_user(config, error);
    if (status == STATUS_OK)
        status = console_from_flags(session, config, console, error);
    config_free(config);
    return status;
}
