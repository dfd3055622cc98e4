/* cmocka, after the headers that it expects its user to have included. */
#ifndef BUDGETTOP_TESTS_CHECK_H
#define BUDGETTOP_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* Both define fail(): in a test it is cmocka's. */
#include "base/error.h"
#undef fail

#include <cmocka.h>

#endif
