/* A copy of a recording that names nobody. Figures, prices, dates and TRES stay as they are. */
#ifndef BUDGETTOP_RECORDING_ANONYMISE_H
#define BUDGETTOP_RECORDING_ANONYMISE_H

#include "recording/recording.h"

/*
 * Adds the copy's lines to `copy`. With `keeps_notes`, reasons and captions stay, with aliases
 * for the names that the recording knows. Fails at a damaged line.
 */
enum status anonymise_recording(const struct recording *recording, bool keeps_notes,
                                struct buffer *copy, struct error *error);

#endif
