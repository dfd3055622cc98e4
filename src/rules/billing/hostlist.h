/* Slurm's host lists: "login,hpc[01-12,15],rack[1-2]n[1-4]". */
#ifndef BUDGETTOP_RULES_BILLING_HOSTLIST_H
#define BUDGETTOP_RULES_BILLING_HOSTLIST_H

#include "base/error.h"

#define HOSTLIST_MAX_HOSTS 250000

/* The name lasts for the call only. A failure ends the walk and is passed on. */
typedef enum status (*host_visitor)(void *context, const char *name, struct error *error);

/* Visits each name in order. Fails on bad syntax, or past HOSTLIST_MAX_HOSTS. */
enum status hostlist_each(const char *list, host_visitor visit, void *context, struct error *error);

#endif
