/* The site's configuration, with the user's display settings and credentials applied on top. */
#ifndef BUDGETTOP_CONFIG_CONFIG_H
#define BUDGETTOP_CONFIG_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/name_index.h"
#include "cluster/snapshot.h"
#include "config/rate.h"

/* Of a price that names none. */
#define CONFIG_DEFAULT_TRES "billing"

/* A `price from` line. */
struct dated_price {
    uint32_t day; /* as date_day_number gives it */
    struct ratio price;
    const struct dated_price *next; /* of the same section, in no order */
};

/* [money], [account NAME] or [qos NAME]. What is not set is "", invalid or 0, and is inherited. */
struct rate_section {
    const char *holder; /* "chem" or "qos:grant"; "" for [money] */
    const char *tres;
    struct ratio price;
    const struct dated_price *dated_prices;
    struct ratio safety;
    struct period period;
    const char *code; /* a cost centre */
    const char *email;
    int line;
};

struct rest_settings {
    const char *url;
    const char *user;
    const char *token_file;
    const char *token_command;
    const char *ca_file;
};

struct percentages {
    const struct ratio *items; /* rising */
    size_t count;
};

struct notify_settings {
    const char *command; /* takes a message on standard input; "" switches mail off */
    const char *from;
    struct percentages percent;
    int64_t days_before_end;
    int64_t timeout_seconds; /* of the command, for one message */
};

struct display_settings {
    const char *theme;
    bool ascii;
    bool mouse;
};

/* A line of [keys]. The console knows the actions, and checks both sides. */
struct key_binding {
    const char *action;
    const char *keys;
    const char *path;
    int line;
};

/* The sections that name one cluster: [rest NAME], [money NAME] and those that end in "on NAME". */
struct cluster_sections {
    const char *name;   /* in lower case */
    int line;           /* of the first */
    bool has_rates;     /* any but [rest NAME] */
    struct config *own; /* only what they set; the texts are in the arena of the whole */
};

/* Texts are never NULL: "" is not set. */
struct config {
    const char *path; /* of the site's file; "" if there is none */
    struct currency currency;
    struct ratio energy_price; /* of a kWh; invalid if not set */
    struct rate_section money;
    struct rate_section *sections;
    size_t section_count;
    bool has_dated_prices;
    const char *timezone; /* for zone_enter; NULL, the viewer's, only in the demo and recordings */
    const char *journal_path;
    bool opens_reasons;      /* [journal] open_reasons */
    int64_t timeout_seconds; /* [slurm] timeout: when a command gives up */
    int64_t poll_seconds;    /* [slurm] poll: the console's shortest pause between polls */
    struct rest_settings rest;
    struct notify_settings notify;
    struct display_settings display;
    struct key_binding *bindings;
    size_t binding_count;
    struct cluster_sections *clusters; /* no other member has what they set: see clusters.h */
    size_t cluster_count;
    const struct config *whole; /* what config_for_cluster made this from; else NULL */

    struct arena arena;
    struct name_index sections_by_holder;
};

enum config_scope {
    CONFIG_OF_SITE,
    CONFIG_OF_USER,
};

/* The defaults. The caller frees it with config_free, which allows NULL. */
struct config *config_new(void) NEVER_NULL;
void config_free(struct config *config);

/* `named` if it is not NULL, else $BUDGETTOP_CONFIG, else /etc/budgettop.conf. */
const char *config_site_path(const char *named);
/* Only the default site file may be missing. Failures name the file and the line. */
enum status config_load_site(struct config *config, const char *named, struct error *error);
/* Adds the user's file, if there is one. It may not set money, the journal or mail. */
enum status config_load_user(struct config *config, struct error *error);
/* Reads `text` as a site file that is called `path`. */
enum status config_parse(struct config *config, const char *text, const char *path,
                         struct error *error);
/* The same for the site's file or a user's. After a failure `config` is fit only to be freed. */
enum status config_parse_as(struct config *config, enum config_scope scope, const char *text,
                            const char *path, struct error *error);
/* Adds the money settings alone, in the form that config_parse reads. */
void config_format_rates(const struct config *config, struct buffer *text);

/*
 * The holder's own rate. With a NULL holder, the site's. A `price from` line counts once sync has
 * posted it, since that also converts the limit.
 */
struct rate config_rate(const struct config *config, const struct snapshot *snapshot,
                        const struct holder *holder);
/* The day of the `price from` line that sync has posted for it, or above it; 0 for none. */
uint32_t config_posted_price_day(const struct config *config, const struct snapshot *snapshot,
                                 const struct holder *holder);

/* Its rate by the lines up to `day`, posted or not. `price_from` gets that line's day, or 0. */
struct rate config_rate_on(const struct config *config, const struct snapshot *snapshot,
                           const struct holder *holder, uint32_t day, uint32_t *price_from);

/* The rate that usage on an earlier day had: by the lines up to that day which have been posted. */
struct rate config_rate_then(const struct config *config, const struct snapshot *snapshot,
                             const struct holder *holder, uint32_t day);

/* The first day after `day` that has a `price from` line in any section; 0 if there is none. */
uint32_t config_next_price_day(const struct config *config, uint32_t day);

/* Its own rate if `tres` is its own TRES or NULL; else that TRES in hours, with no price. */
struct rate config_rate_of_tres(const struct config *config, const struct snapshot *snapshot,
                                const struct holder *holder, const char *tres);
/* From `starts` and `ends`, inherited like the rate; else Slurm's own reset period, if any. */
struct period config_period(const struct config *config, const struct snapshot *snapshot,
                            const struct holder *holder);

struct contact {
    const char *code;
    const char *email;
};

/* Each is inherited like the rate; "" if it is set nowhere. */
struct contact config_contact(const struct config *config, const struct snapshot *snapshot,
                              const struct holder *holder);

#endif
