/* Gives an outbox's mails to the configured command, and has the journal note those that went. */
#ifndef BUDGETTOP_CHANGE_NOTIFY_DELIVERY_H
#define BUDGETTOP_CHANGE_NOTIFY_DELIVERY_H

#include "change/notify/outbox.h"

/*
 * Makes runs take turns, so that two at once send once: read the books after taking it. It is not
 * the journal's lock if that can be avoided, so that a slow mail server holds up no change.
 */
struct mail_lock {
    int descriptor;          /* or -1 */
    struct journal *journal; /* whose lock is held instead; or NULL */
};

/* Waits for the turn. Fails if this user cannot write the journal. */
enum status mail_lock_take(struct mail_lock *lock, struct journal *journal,
                           const struct config *config, struct error *error);
void mail_lock_release(struct mail_lock *lock);

/*
 * Each letter becomes sent or failed, which is no failure of the call. It fails, and sends no more,
 * if the journal cannot note what is sent.
 */
enum status outbox_deliver(struct outbox *outbox, struct error *error);

#endif
