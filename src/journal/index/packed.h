/* Rows as compact bytes, by their schema. Reading checks everything, so any bytes may be given. */
#ifndef BUDGETTOP_JOURNAL_INDEX_PACKED_H
#define BUDGETTOP_JOURNAL_INDEX_PACKED_H

#include "cluster/schema.h"

/* The schema has no FIELD_OBJECT or FIELD_JSON. */
void packed_add(struct buffer *bytes, const struct schema *schema, const void *row);

/* Fills `row`, with its texts and lists in `arena`. False if the bytes are not one such row. */
bool packed_read(const void *bytes, size_t length, const struct schema *schema, void *row,
                 struct arena *arena);

/* The same for any number of rows, one after another. The caller frees the array in any case. */
bool packed_read_rows(const void *bytes, size_t length, const struct schema *schema,
                      struct field_list *rows, struct arena *arena);

/* Continues a checksum with all that decides the packed form. */
uint64_t packed_layout(uint64_t sum, const struct schema *schema);

#endif
