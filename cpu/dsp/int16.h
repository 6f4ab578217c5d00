/* SPDX-License-Identifier: MIT */

/* The vector loops for 16-bit integers. One instruction multiplies two samples
 * by two taps and adds the products, which is twice the work of a float's. Sums
 * are exact, so it changes no byte how samples are paired. */
#pragma once

#include <glib.h>

/* The sums run on to a multiple of this many samples. */
#define CONV_PAIR_BLOCK 32

typedef struct {
  gint16 first, second;
} ConvPair;

/* Neighbouring taps of a row, for neighbouring pixels. */
typedef struct {
  ConvPair *taps;
  gint count;
  gint step;  /* in samples, from one pair of taps to the next */
  gint shift; /* the bits that are rounded off each sum, 1 to 16 */
} ConvRowPass;

/* The taps with which two rows of output read the same two rows of the ring. */
typedef struct {
  gint row;    /* of the ring, from its oldest */
  gint offset; /* in samples */
  ConvPair upper, lower;
} ConvPairTerm;

typedef struct {
  ConvPairTerm *terms;
  gint count;
  gfloat unit; /* what a sum counts, in codes */
} ConvRingPass;

/* Arguments of two pointers are an upper and a lower row. */
typedef struct {
  void (*pair_up) (
      ConvPair *out, const guint8 *first, const guint8 *second, gint count);
  /* Pairs the sums of one line with those of the other. */
  void (*weigh_lines) (ConvPair *out, ConvPair *const lines[2],
      const ConvRowPass *pass, gint count);
  void (*weigh_ring) (gfloat *const out[2], ConvPair *const *ring,
      const ConvRingPass *pass, gint count);
} ConvPairFuncs;

extern const ConvPairFuncs conv_pairs_avx2;
