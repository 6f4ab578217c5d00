/* SPDX-License-Identifier: MIT */

/* Refuses a saved table whose numbers are not just its matrix: one with row or
 * column numbers, or with an empty row or column. The signs for these are
 * strict, since a kernel that is refused here no longer opens. */
#pragma once

#include "core/parse/table.h"
#include "core/parse/titles.h"

/* Before the table is read, which an empty column can mislead. */
gboolean conv_labels_check_names (
    const ConvTable *table, ConvTitles titles, GError **error);

gboolean conv_labels_check_values (
    const ConvTable *table, ConvTitles titles, GError **error);
