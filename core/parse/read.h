/* SPDX-License-Identifier: MIT */

/* Kernels from text, as docs/kernels.md describes it. Reading ignores the
 * locale and takes time in proportion to the text. */
#pragma once

#include "core/filter/kernel.h"
#include "core/parse/clean.h"

typedef enum {
  CONV_TEXT_TYPED, /* a matrix or a name */
  CONV_TEXT_SAVED, /* the same, but a row of 9 is accepted as a row */
  CONV_TEXT_AXIS,  /* one row or one column */
} ConvTextKind;

/* `bytes` may be anything. An error gives the cause, and the line, the row and
 * the column where there is one. */
ConvKernel *conv_kernel_read (
    const gchar *bytes, gsize size, ConvTextKind kind, GError **error);

ConvKernel *conv_kernel_read_file (const gchar *path, GError **error);

/* Whether it is a regular file. A pipe or a device could keep a reader waiting
 * for ever. */
gboolean conv_file_check (const gchar *path, guint64 *size, GError **error);
