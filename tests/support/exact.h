/* SPDX-License-Identifier: MIT */

/* The blur and the kernel as the manual defines them, on one component, in
 * double precision. It includes nothing of the product, so that no mistake can
 * be in both. */
#pragma once

#include <gst/video/video.h>

#include "tests/support/effect.h"

typedef struct {
  const guint8 *data;
  gssize step, stride;
  gint width, height;
  gint x_shift, y_shift;
  gdouble black, range;
} Component;

Component component_of (const GstVideoFrame *frame, gint index);
gdouble component_code (const Component *component, gint x, gint y);

/* A component after the blur. Rows are computed when they are first needed. */
typedef struct Blurred Blurred;

/* Signals are first multiplied by `alpha`, unless that is NULL. */
Blurred *blurred_new (
    const Effect *effect, const Component *in, const Component *alpha);
void blurred_free (Blurred *blurred);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Blurred, blurred_free)

typedef enum {
  USE_KERNEL,
  USE_TRANSPOSED_KERNEL,
  KEEP_FROM_KERNEL,
} KernelUse;

/* The kernel step after that. */
typedef struct Convolved Convolved;

Convolved *convolved_new (
    const Effect *effect, Blurred *source, KernelUse use, gint width);
void convolved_free (Convolved *convolved);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Convolved, convolved_free)

/* The signals of a row, valid until the next call. */
const gdouble *convolved_row (Convolved *convolved, gint y);
