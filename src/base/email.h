/* Mail addresses as people type them. */
#ifndef BUDGETTOP_BASE_EMAIL_H
#define BUDGETTOP_BASE_EMAIL_H

#include "base/error.h"

/* One plain address, or several with commas. Nothing that passes can break out of a mail header. */
enum status email_check(const char *addresses, struct error *error);

#endif
