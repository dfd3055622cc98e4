/* A dialog's lines on what there is to share out. Each adds nothing if there is no such figure. */
#ifndef BUDGETTOP_UI_FRAME_DIALOG_SHARES_H
#define BUDGETTOP_UI_FRAME_DIALOG_SHARES_H

#include "ui/frame/dialog.h"

/* What the budget's parent has not given out. Gives that parent, or NULL if it added nothing. */
const struct holder *dialog_add_parent_line(struct dialog *dialog,
                                            const struct priced_snapshot *priced,
                                            const struct balance *balance);
/* What a split among the dialog's holders has with no total. */
void dialog_add_split_line(struct dialog *dialog, const struct priced_snapshot *priced);

#endif
