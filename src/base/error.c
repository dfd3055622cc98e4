#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_format(struct error *error, const char *format, ...)
{
    struct error formatted;
    va_list values;
    va_start(values, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, values);
    va_end(values);
    *error = formatted;
}

void error_prefix(struct error *error, const char *format, ...)
{
    struct error context;
    va_list values;
    va_start(values, format);
    vsnprintf(context.message, sizeof context.message, format, values);
    va_end(values);
    error_format(error, "%s: %s", context.message, error->message);
}
