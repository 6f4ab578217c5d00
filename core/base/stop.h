/* SPDX-License-Identifier: MIT */

/* Lets the caller cancel a frame that would take minutes. */
#pragma once

#include "core/base/error.h"

typedef struct {
  /* Returns whether to cancel. It may be NULL. Any thread calls it, as often as
   * once for each row. */
  gboolean (*is_asked) (gpointer data);
  gpointer data;
} ConvStop;

/* Returns whether to go on. If not, it sets CONV_ERROR_STOPPED. */
static inline gboolean
conv_stop_check (const ConvStop *stop, GError **error)
{
  if (G_LIKELY (!stop->is_asked || !stop->is_asked (stop->data)))
    return TRUE;
  g_set_error_literal (
      error, CONV_ERROR, CONV_ERROR_STOPPED, "the frame was broken off");
  return FALSE;
}
