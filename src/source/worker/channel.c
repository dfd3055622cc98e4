#include "source/worker/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"

static void send_all(int descriptor, const char *bytes, size_t length)
{
    while (length) {
        ssize_t sent = send(descriptor, bytes, length, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return;
        bytes += sent;
        length -= (size_t)sent;
    }
}

void channel_send(const struct channel *channel, struct frame_head head, const void *payload)
{
    send_all(channel->descriptor, (const char *)&head, sizeof head);
    send_all(channel->descriptor, payload, head.length);
}

void channel_send_outcome(const struct channel *channel, enum status status,
                          const struct error *error)
{
    const char *message = status == STATUS_OK ? "" : error->message;
    channel_send(channel, (struct frame_head){FRAME_OUTCOME, status, strlen(message) + 1}, message);
}

enum status frame_outcome(const struct frame *frame, struct error *error)
{
    enum status status = (enum status)frame->head.count;
    if (status != STATUS_OK)
        error_format(error, "%s", frame->payload);
    return status;
}

/* Fills `part`, which starts `offset` bytes into the frame. False while some of it is missing. */
static bool receive_part(struct channel *channel, char *part, size_t offset, size_t length)
{
    while (channel->received < offset + length) {
        size_t done = channel->received - offset;
        ssize_t got = recv(channel->descriptor, part + done, length - done, MSG_DONTWAIT);
        if (got <= 0) {
            channel->is_closed = got == 0 || (errno != EAGAIN && errno != EINTR);
            return false;
        }
        channel->received += (size_t)got;
    }
    return true;
}

struct frame *channel_receive(struct channel *channel)
{
    struct frame *frame = &channel->frame;
    if (!receive_part(channel, (char *)&frame->head, 0, sizeof frame->head))
        return NULL;
    if (frame->head.length > channel->capacity) {
        channel->capacity = frame->head.length;
        frame->payload = memory_resize(frame->payload, channel->capacity, 1);
    }
    if (!receive_part(channel, frame->payload, sizeof frame->head, frame->head.length))
        return NULL;
    channel->received = 0;
    return frame;
}

void channel_wait(const struct channel *channel, int timeout_ms)
{
    struct pollfd input = {.fd = channel->descriptor, .events = POLLIN};
    (void)poll(&input, 1, timeout_ms);
}

void channel_close(struct channel *channel)
{
    close(channel->descriptor);
    free(channel->frame.payload);
    *channel = (struct channel){.descriptor = -1, .is_closed = true};
}
