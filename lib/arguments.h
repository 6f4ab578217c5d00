/* SPDX-License-Identifier: MIT */

/* Checks what the caller passed, once, in front of both backends. A message
 * names the argument or the field as the header does. */
#pragma once

#include "lib/context.h"
#include "lib/status.h"

static inline gboolean
conv_check_given (const gchar *name, gconstpointer pointer, GError **error)
{
  conv_require (pointer != NULL, error, "%s is NULL", name);
  return pointer != NULL;
}

/* NaN is in no range. */
gboolean conv_check_range (const gchar *name, gdouble value, gdouble least,
    gdouble most, GError **error);

/* Copies the caller's `params`, unless that is NULL, over `defaults`, which is
 * a struct of the same type from its _INIT macro. */
gboolean conv_read_params (
    gpointer defaults, gconstpointer params, GError **error);

/* Checks `given` and converts it. A matrix without elements gets NULL for its
 * data. */
gboolean conv_read_matrix (const CudaconvContext *context, const gchar *name,
    const CudaconvMatrix *given, CudaconvType type, ConvMatrix *matrix,
    GError **error);

gboolean conv_read_stack (const CudaconvContext *context, const gchar *name,
    const CudaconvStack *given, CudaconvType type, ConvMatrix *matrix,
    GError **error);

/* A matrix as a stack of one plane, which lasts for the caller's block. NULL
 * stays NULL. */
#define CONV_ONE_PLANE(matrix) \
  ((matrix) ? &(const CudaconvStack) { .first = *(matrix), .planes = 1 } : NULL)

/* Any two sizes without elements match. */
gboolean conv_check_size (const gchar *name, const ConvMatrix *matrix,
    gsize width, gsize height, GError **error);
