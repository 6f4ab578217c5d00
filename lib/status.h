/* SPDX-License-Identifier: MIT */

/* Turns an internal GError into the status and the message that callers see. */
#pragma once

#include <glib.h>

#include "lib/cudaconv.h"

/* Keeps the message for this thread, and frees `error`. NULL is success. */
CudaconvStatus conv_status_take (GError *error);

/* Sets CONV_ERROR_INVALID unless the condition holds, which it returns. */
gboolean conv_require (gboolean condition, GError **error, const gchar *format,
    ...) G_GNUC_PRINTF (3, 4);
