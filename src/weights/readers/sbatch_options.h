/* sbatch's options: their names, the values that they take, and what each sets in a request. */
#ifndef BUDGETTOP_WEIGHTS_READERS_SBATCH_OPTIONS_H
#define BUDGETTOP_WEIGHTS_READERS_SBATCH_OPTIONS_H

#include "rules/billing/request.h"

enum option_arity {
    TAKES_VALUE,
    MAY_TAKE_VALUE, /* only in the same word: --exclusive=user */
    TAKES_NO_VALUE,
};

struct sbatch_option {
    const char *name;
    char letter; /* 0 if it has none */
    const struct value_kind *kind;
    size_t detail;        /* the offset of its field in the request, or an enum memory_basis */
    const char *variable; /* of the environment; NULL if none, or if no cost depends on it */
};

/* Each gives NULL if sbatch has no such option. */
const struct sbatch_option *sbatch_option_of_letter(char letter);
const struct sbatch_option *sbatch_option_of_name(const char *name);
/* For an abbreviated long option. Fails if it is ambiguous. */
enum status sbatch_option_of_prefix(const char *prefix, const struct sbatch_option **option,
                                    struct error *error);
enum option_arity sbatch_option_arity(const struct sbatch_option *option);

/* Copies the value, which is "" if there is none. Fails with the option and what it expects. */
enum status sbatch_option_set(const struct sbatch_option *option, const char *value,
                              struct job_request *request, struct error *error);
/* Options from now on override those so far, as the command line overrides a script. */
void sbatch_options_override(struct job_request *request);
/* Sets those that SBATCH_ACCOUNT and its like give, with a warning for each. */
enum status sbatch_options_of_environment(struct job_request *request, struct error *error);

#endif
