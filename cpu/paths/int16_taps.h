/* SPDX-License-Identifier: MIT */

/* A sum's taps as pairs of 16-bit integers, where that keeps the accuracy
 * promise. */
#pragma once

#include "core/plan/plane.h"
#include "cpu/dsp/int16.h"

typedef struct {
  ConvRowPass across; /* without taps unless the sum is separable */
  ConvRingPass down;
  gint ring_rows; /* each of which holds two rows of the picture */
} ConvPairing;

/* For the fusion's sum without its `source_gain`. NULL if it would be too
 * coarse. */
ConvPairing *conv_pairing_new (const ConvPlaneOperation *fusion);
void conv_pairing_free (ConvPairing *pairing);
