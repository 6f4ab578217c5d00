/* SPDX-License-Identifier: MIT */

/* Validates settings: it rejects those that conflict, and warns of those that
 * are most likely a mistake. Messages name the element's properties. */
#pragma once

#include "core/filter/settings.h"

typedef enum {
  CONV_WARNING_IDLE_RADIUS,
  CONV_WARNING_IDLE_SHAPE,
  CONV_WARNING_IDLE_ANCHOR,
  CONV_WARNING_BRIGHT_KERNEL,
  CONV_N_WARNINGS,
} ConvWarning;

/* What validation needs to know of the input. */
typedef struct {
  ConvSize size;
  gboolean is_interlaced; /* some of its frames, or all */
} ConvInput;

gboolean conv_settings_check (
    const ConvSettings *settings, ConvInput input, GError **error);

/* Sets `result` to as much of `asked` as is valid, and takes the rest from
 * `last`. It only borrows the kernel. Unless `size_change` is NULL, the result
 * must also change the size by that much. Returns FALSE if not even `last` is
 * valid. */
gboolean conv_settings_reconcile (const ConvSettings *asked,
    const ConvSettings *last, ConvInput input, const ConvSize *size_change,
    ConvSettings *result);

/* A sentence or two for the user, or NULL if that warning does not apply. */
gchar *conv_settings_warning (
    const ConvSettings *settings, ConvWarning warning);
