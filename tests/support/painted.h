/* SPDX-License-Identifier: MIT */

/* What `obscure`, `pixelate` and `fill` put in a region, as the manual defines
 * it. Like exact.h it includes nothing of the product. */
#pragma once

#include "tests/support/coverage.h"
#include "tests/support/effect.h"

/* For one component, in both fields. */
typedef struct Painted Painted;

Painted *painted_new (const Effect *effect, const Coverage *coverage,
    const GstVideoFrame *in, gint index);
void painted_free (Painted *painted);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Painted, painted_free)

/* The signal that a shape gives a sample. */
gdouble painted_signal (Painted *painted, guint shape, gint x, gint y);

/* The samples of a component that lie in one of a box's cells. It may be empty.
 */
Box cell_samples (
    Box box, const Component *component, gint cells, gint column, gint row);
