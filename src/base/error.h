/* How a call fails: it returns a status other than STATUS_OK and leaves a message for a person. */
#ifndef BUDGETTOP_BASE_ERROR_H
#define BUDGETTOP_BASE_ERROR_H

/* The values are the program's exit statuses. */
enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,    /* failed or refused; nothing changed */
    STATUS_USAGE = 2,     /* the command line is wrong */
    STATUS_UNCERTAIN = 3, /* a write's outcome is partial or unknown */
};

/* The message starts in lower case, has no full stop, names the cause and, if it can, the fix. */
struct error {
    char message[1024];
};

#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

/* Both accept error->message among the values. */
void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "context: " before the message. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Macros, so that static analysis sees which status `return fail(...)` gives. */
#define fail(error, ...) (error_format((error), __VA_ARGS__), STATUS_FAILED)
#define fail_usage(error, ...) (error_format((error), __VA_ARGS__), STATUS_USAGE)
#define fail_uncertain(error, ...) (error_format((error), __VA_ARGS__), STATUS_UNCERTAIN)
#define fail_within(error, ...) (error_prefix((error), __VA_ARGS__), STATUS_FAILED)

#endif
