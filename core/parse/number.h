/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* Whether all of the text is a number or a fraction of two. NaN and Inf count.
 * A comma is taken for a decimal point. */
gboolean conv_number_parse (const gchar *text, gsize length, gdouble *value);
