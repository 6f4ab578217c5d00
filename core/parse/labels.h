/* SPDX-License-Identifier: MIT */

/* Refuses a saved table that holds more or less than the matrix: one with row
 * or column numbers, or with an empty row or column. It asks for strong
 * evidence, since a file that is refused by mistake cannot be used as it is. */
#pragma once

#include "core/parse/table.h"
#include "core/parse/titles.h"

/* Checks the names of the columns. Call it before reading the values, since an
 * empty column would make that fail with a misleading cause. */
gboolean conv_labels_check_names (
    const ConvTable *table, ConvTitles titles, GError **error);

gboolean conv_labels_check_values (
    const ConvTable *table, ConvTitles titles, GError **error);
