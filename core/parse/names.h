/* SPDX-License-Identifier: MIT */

/* The named kernels. */
#pragma once

#include "core/filter/taps.h"

/* Whether the text is one word, with or without parameters. */
gboolean conv_text_is_name (const gchar *text);

ConvTaps *conv_name_to_matrix (const gchar *name, GError **error);
