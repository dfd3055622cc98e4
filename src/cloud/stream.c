#include "cloud/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cloud/span.h"

enum {
    PIECE_BYTES = 64 << 10
};

enum status stream_descriptor(int descriptor, http_sink sink, void *context, struct error *error)
{
    char bytes[PIECE_BYTES];
    for (bool is_first = true;; is_first = false) {
        ssize_t length = TEMP_FAILURE_RETRY(read(descriptor, bytes, sizeof bytes));
        if (length <= 0)
            return length == 0 ? STATUS_OK : fail(error, "%s", strerror(errno));
        struct span piece = {bytes, (size_t)length};
        if (is_first)
            span_skip(&piece, FILE_BYTE_ORDER_MARK);
        enum status status = sink(context, piece.start, piece.length, error);
        if (status != STATUS_OK)
            return status;
    }
}

enum status stream_file(const char *path, http_sink sink, void *context, struct error *error)
{
    bool is_standard_input = text_equal(path, "-");
    int descriptor = is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    enum status status = stream_descriptor(descriptor, sink, context, error);
    if (!is_standard_input)
        close(descriptor);
    return status == STATUS_OK ? STATUS_OK : fail_within(error, "%s", stream_name(path));
}

const char *stream_name(const char *path)
{
    return text_equal(path, "-") ? "standard input" : path;
}
