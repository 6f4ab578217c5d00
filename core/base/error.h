/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

#define CONV_ERROR (conv_error_quark ())

typedef enum {
  CONV_ERROR_UNAVAILABLE, /* the backend cannot run on this machine */
  CONV_ERROR_INVALID,     /* the caller's frame, window or options */
  CONV_ERROR_TEXT,        /* a kernel text, or its file */
  CONV_ERROR_SETTINGS,    /* settings that cannot hold together */
  CONV_ERROR_NO_MEMORY,
  CONV_ERROR_CUDA,
  CONV_ERROR_STOPPED,
} ConvError;

GQuark conv_error_quark (void);
