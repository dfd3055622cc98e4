/* A copy of a recording that names nobody. Figures, prices, dates and TRES stay as they are. */
#ifndef BUDGETTOP_RECORDING_ANONYMISE_H
#define BUDGETTOP_RECORDING_ANONYMISE_H

#include "recording/recording.h"

/* Which of people's own words stay, with aliases for the names that the recording knows. */
enum kept_notes {
    KEEP_NO_NOTES,
    KEEP_CAPTIONS, /* and the sentences of tasks */
    KEEP_CAPTIONS_AND_REASONS,
};

/* Adds the copy's lines to `copy`. Fails at a damaged line. */
enum status anonymise_recording(const struct recording *recording, enum kept_notes kept_notes,
                                struct buffer *copy, struct error *error);

#endif
