/* SPDX-License-Identifier: MIT */

/* Which settings cannot hold, and which are most likely a mistake. Messages
 * name the element's properties. */
#pragma once

#include "core/filter/settings.h"

typedef enum {
  CONV_WARNING_IDLE_RADIUS,
  CONV_WARNING_IDLE_SHAPE,
  CONV_WARNING_IDLE_ANCHOR,
  CONV_WARNING_BRIGHT_KERNEL,
  CONV_N_WARNINGS,
} ConvWarning;

/* What the rules need to know of the input. */
typedef struct {
  ConvSize size;
  gboolean is_interlaced; /* some of its frames, or all */
} ConvInput;

gboolean conv_settings_check (
    const ConvSettings *settings, ConvInput input, GError **error);

/* As much of `asked` as holds, with the rest from `last`, whose kernel it may
 * borrow. Unless `growth` is NULL, the result must also have that growth.
 * Returns FALSE if not even `last` will do. */
gboolean conv_settings_reconcile (const ConvSettings *asked,
    const ConvSettings *last, ConvInput input, const ConvSize *growth,
    ConvSettings *result);

/* A sentence or two for the user, or NULL if there is no such doubt. */
gchar *conv_settings_warning (const ConvSettings *settings, ConvWarning doubt);
