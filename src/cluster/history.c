#include "cluster/history.h"

#include <stdlib.h>

void usage_history_free(struct usage_history *history)
{
    free(history->samples);
    arena_free(&history->arena);
    *history = (struct usage_history){0};
}

void transaction_log_free(struct transaction_log *log)
{
    free(log->entries);
    arena_free(&log->arena);
    *log = (struct transaction_log){0};
}
