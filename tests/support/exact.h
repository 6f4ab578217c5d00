/* SPDX-License-Identifier: MIT */

/* The blur and the kernel as the manual defines them, on one component, in
 * double precision. It includes nothing of the product, so that no mistake can
 * be in both. */
#pragma once

#include "tests/support/effect.h"
#include "tests/support/signals.h"

/* The position in 0..length-1 that the border reads for `position`, or a
 * negative one where the border is zero. */
gint exact_find_source (const gchar *border, gint position, gint length);

/* A component after the blur. Rows are computed when they are first needed. */
typedef struct Blurred Blurred;

Blurred *blurred_new (const Effect *effect, const Signals *signals);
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
