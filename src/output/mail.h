/* A mail message, as RFC 5322 and MIME want it. Whatever its texts hold, they stay text. */
#ifndef BUDGETTOP_OUTPUT_MAIL_H
#define BUDGETTOP_OUTPUT_MAIL_H

#include <stdint.h>

#include "base/buffer.h"

struct attachment {
    const char *name;
    const char *type; /* "text/csv"; its bytes are UTF-8 */
    const char *bytes;
    size_t length;
};

/* All is borrowed. */
struct mail {
    const char *to; /* one address that email_check has passed */
    const char *subject;
    const char *text;
    const struct attachment *attachments;
    size_t attachment_count;
};

/* Adds the message, in ASCII and with the host's line ends, as sendmail takes it. */
void mail_format(const struct mail *mail, const char *from, int64_t time, struct buffer *message);

/* Adds wrapped lines to a mail's text, with unsafe characters replaced. Words are never cut. */
void mail_add_lines(struct buffer *text, const char *first_indent, const char *words);
/* The same, after an empty line unless it is the first. */
void mail_add_paragraph(struct buffer *text, const char *words);

#endif
