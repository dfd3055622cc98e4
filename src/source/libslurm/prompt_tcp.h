/*
 * libslurm and slurmdbd both write a message's length and its body separately. Each body then waits
 * 40 ms for the length to be acknowledged (Nagle's algorithm against delayed ACKs), so a request
 * takes 80 ms however little it asks, and a write of 500 rows over a minute.
 */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_PROMPT_TCP_H
#define BUDGETTOP_SOURCE_LIBSLURM_PROMPT_TCP_H

#include <stdint.h>

/* Ends both waits on this process's open connections to `port`. It takes over SIGIO. */
void prompt_tcp_enable(uint16_t port);

#endif
