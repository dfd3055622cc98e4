/* The clusters that a console is connected to, and turning from one to another. */
#include <stdlib.h>

#include "journal/resolve.h"
#include "ui/frame/state.h"

static void leave_cluster(struct console *console)
{
    dialog_close(&console->dialog);
    answers_clear(&console->answers);
    task_free(console->resolving);
    task_free(console->writing);
    live_index_free(console->live_usage);
    priced_snapshot_free(console->priced);
    free(console->poll_request.sent);
    console->resolving = NULL;
    console->writing = NULL;
    console->feed = NULL;
    console->timer_ran_at = 0;
    console->live_usage = NULL;
    console->journal = NULL;
    console->priced = NULL;
    console->own_jobs = (struct job_counts){0};
    console->poll_request.sent = NULL;
    console->prompt.kind = PROMPT_CLOSED;
    console->staleness.message[0] = '\0';
    console->version++;
}

static void enter_cluster(struct console *console, size_t position)
{
    const struct link *link = &console->links[position];
    struct source *source = link->connection.source;
    console->link_in_view = position;
    console->connection = link->connection;
    console->journal = link->journal;
    console->feed = link->feed;
    if (!link->connection.is_readonly && !source->is_simulated)
        console->resolving = task_start(source, TASK_READS, journal_resolve_task, link->journal);
    console_notify(console, (struct console_event){.kind = EVENT_CONNECTED});
}

void console_disconnect(struct console *console)
{
    leave_cluster(console);
    while (console->link_count > 0) {
        const struct link *link = &console->links[--console->link_count];
        feed_close(link->feed);
        journal_close(link->journal);
    }
}

static void add_link(struct console *console, const struct connection *connection)
{
    struct link *link = &console->links[console->link_count++];
    link->connection = *connection;
    /* First, so that the feed's worker has the books. */
    link->journal = journal_open(connection->config, connection->source);
    link->feed = feed_open(connection->source, connection->config->poll_seconds);
}

void console_connect(struct console *console, const struct connection *connection)
{
    console_disconnect(console);
    if (connection->source) {
        add_link(console, connection);
        enter_cluster(console, 0);
    } else {
        console->connection = *connection;
        console_notify(console, (struct console_event){.kind = EVENT_CONNECTED});
    }
}

void console_connect_several(struct console *console, const struct connection *connections,
                             size_t count)
{
    console_disconnect(console);
    for (size_t i = 0; i < count; i++)
        add_link(console, &connections[i]);
    enter_cluster(console, 0);
    console_show_pane(console, PANE_CLUSTERS);
}

const struct connection *console_connection(const struct console *console)
{
    return &console->connection;
}

bool console_switch_cluster(struct console *console, size_t position)
{
    if (position == console->link_in_view)
        return true;
    if (console->writing) {
        console_say(console, STYLE_WARNING, "A change is still being written to %s.",
                    console->connection.name);
        return false;
    }
    /* Nobody looks at its users' rows any longer. */
    feed_focus(console->feed, &(struct read_request){.users_of_accounts = "", .users = ""});
    leave_cluster(console);
    console_watch_accounts(console, "");
    console->marks_serial++;
    console->has_chosen_scope &= !console->is_scope_own;
    enter_cluster(console, position);
    console_take_poll(console);
    return true;
}
