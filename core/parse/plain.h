/* SPDX-License-Identifier: MIT */

/* A matrix without brackets: typed in one line, or saved as a table. */
#pragma once

#include "core/parse/table.h"

gboolean conv_plain_read (ConvTable *table, const gchar *text, GError **error);
