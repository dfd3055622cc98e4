/*
 * --login, for sshd's ForceCommand: runs what the ssh client asked for if it only reads, and
 * nothing else. login_words.h splits the request, and login_allowed.h lists what it may be.
 */
#ifndef BUDGETTOP_CLI_LOGIN_H
#define BUDGETTOP_CLI_LOGIN_H

#include "cli/arguments.h"

/*
 * Parses what a client asked for into `arguments`, which own their texts, with --readonly and the
 * flags of `forced`, the administrator's command line. Fails with the name of what is refused. The
 * caller calls arguments_free either way.
 */
enum status login_parse(const char *request, const struct arguments *forced,
                        struct arguments *arguments, struct error *error);

/*
 * Replaces the administrator's `arguments` with those of SSH_ORIGINAL_COMMAND, and confines the
 * process: no core file, and no environment but a plain PATH, the terminal's settings and --setenv.
 * With no HOME, the user's configuration, themes and terminfo are not found. Call it before any
 * file is read.
 */
enum status login_begin(struct arguments *arguments, struct error *error);

/* Whether sshd forced this command line on a client that asked for another. */
bool login_has_other_request(int argc, char *const *argv);

#endif
