/* SPDX-License-Identifier: MIT */

/* Seeded settings. */
#pragma once

#include <gst/video/video.h>

#include "tests/support/effect.h"

/* Any legal blur with a sigma of up to 70. */
Effect random_blur (GRand *rand);

/* Any kernel step of up to 40x40 that holds for frames of that size. */
Kernel *random_kernel (GRand *rand, const GstVideoInfo *info);

/* That kernel, with any border and alpha mode, and now and then after a blur.
 */
Effect random_effect (GRand *rand, const Kernel *kernel);

/* TRUE about once in so many calls. */
gboolean one_in (GRand *rand, gint times);

/* With a threshold, and perhaps a gray format. */
void random_add_color (GRand *rand, Effect *effect);
