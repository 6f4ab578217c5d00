/* SPDX-License-Identifier: MIT */

/* Taps as whole multiples of a unit, for integer arithmetic on 8-bit codes.
 * Each multiple is written in base 256, with digits of -128..127. */
#pragma once

#include "core/filter/taps.h"

#define CONV_FIXED_MAX_DIGITS 3

typedef struct {
  gint digits;
  gdouble unit;
  gdouble sum; /* of the rounded taps */
  gint32 multiples[];
} ConvFixed;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvFixed, g_free)

/* With the fewest digits that are accurate when the result is multiplied by
 * `gain`. NULL if the most are not. */
ConvFixed *conv_fixed_new (const ConvTaps *taps, gdouble gain);

/* Digit 0 is the lowest. */
gint8 conv_fixed_digit (gint32 multiple, gint digit);
