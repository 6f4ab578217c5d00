/* SPDX-License-Identifier: MIT */

/* A matrix in brackets, as in MATLAB, NumPy, JSON or C, and its scale. */
#pragma once

#include "core/parse/table.h"

/* The text holds a [ or a {. */
gboolean conv_brackets_read (
    ConvTable *table, const gchar *text, GError **error);
