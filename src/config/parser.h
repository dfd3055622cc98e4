/* Reads the text of a configuration file. */
#ifndef BUDGETTOP_CONFIG_PARSER_H
#define BUDGETTOP_CONFIG_PARSER_H

#include "config/config.h"

enum config_owner {
    CONFIG_OF_SITE,
    CONFIG_OF_USER,
};

/* Fails with the path and the line. After a failure `config` is fit only to be freed. */
enum status config_parse_as(struct config *config, enum config_owner owner, const char *text,
                            const char *path, struct error *error);

#endif
