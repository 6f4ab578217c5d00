/* SPDX-License-Identifier: MIT */

#include "core/taps.h"

#include <math.h>

/* Farther out a tap is under 1e-12 of the centre one. It changes no code, and
 * would soon be a subnormal float, which is slow on many CPUs. */
#define VISIBLE_SIGMAS 7.5

static ConvTaps *
taps_new (gint first, gint last)
{
  const gint length = last - first + 1;
  ConvTaps *taps = g_malloc0 (sizeof (ConvTaps) + length * sizeof (gdouble));

  taps->first = first;
  taps->length = length;
  return taps;
}

ConvTaps *
conv_taps_new_gaussian (gdouble sigma, gint radius)
{
  const gint asked = radius < 0 ? (gint) ceil (3 * sigma) : radius;
  const gint reach = MIN (asked, (gint) (VISIBLE_SIGMAS * sigma));
  ConvTaps *taps = taps_new (-reach, reach);
  gdouble sum = 0;

  for (gint i = -reach; i <= reach; i++) {
    const gdouble sigmas = i == 0 ? 0 : i / sigma;

    taps->weights[reach + i] = exp (-sigmas * sigmas / 2);
    sum += taps->weights[reach + i];
  }
  for (gint i = 0; i < taps->length; i++)
    taps->weights[i] /= sum;
  return taps;
}

static gint
half_down (gint offset)
{
  return (gint) floor (offset / 2.0);
}

static gint
half_up (gint offset)
{
  return (gint) ceil (offset / 2.0);
}

ConvTaps *
conv_taps_new_folded (const ConvTaps *taps)
{
  ConvTaps *folded = taps_new (
      half_down (taps->first), half_up (taps->first + taps->length - 1));

  for (gint i = 0; i < taps->length; i++) {
    const gint offset = taps->first + i;

    folded->weights[half_down (offset) - folded->first] += taps->weights[i] / 2;
    folded->weights[half_up (offset) - folded->first] += taps->weights[i] / 2;
  }
  return folded;
}
