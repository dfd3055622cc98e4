/* Mail addresses as people type them. */
#ifndef BUDGETTOP_BASE_EMAIL_H
#define BUDGETTOP_BASE_EMAIL_H

#include "base/buffer.h"

/* One plain address, or several with commas. Nothing that passes can break out of a mail header. */
enum status email_check(const char *addresses, struct error *error);

/* Adds to `list`, with commas and no spaces, each of them that is valid and that it lacks. */
void email_add_each(struct buffer *list, const char *addresses);

#endif
