/* SPDX-License-Identifier: MIT */

/* What the line-buffer paths share. They run a whole filter in one pass down a
 * tile, on all channels at once: each row of input goes through the row of taps
 * into a ring of lines, and each row of output is a sum over that ring. */
#pragma once

#include "cpu/paths/path.h"

/* The row pass is repeated for rows outside the frame. Longer filters are left
 * to the general path, which does not repeat it. */
#define CONV_LINES_MAX_TAPS 385

/* The first member of a path's prepared filter. */
typedef struct {
  const ConvPlaneOperation *op;
  gint64 pixel_bytes;
  const ConvTaps *across; /* NULL if there is no row pass */
  ConvRect ring;          /* the offsets that the ring holds, after that pass */
  gfloat source_gain;     /* what is added of the input, after the sums over the
                             ring */
  ConvRowResponse response; /* unless the operation is linear */
  ConvRowScale scale;
  ConvRowWeights weights; /* if the operation has an alpha */
} ConvLineFilter;

/* One tile at work. It is the first member of a path's own struct. */
typedef struct {
  const ConvLineFilter *filter;
  const ConvCpuJob *job;
  ConvRows in, out;
  gint64 to_residual;
  ConvRect rect;     /* in the plane's pixels */
  gint samples;      /* in a row of it */
  gint64 first_byte; /* of such a row, in the plane's */
  gint begin, end;   /* the pixels of a row that its taps read */
} ConvLineBuffer;

/* A path's ring, each line of which holds two rows of the picture. */
typedef struct {
  gint depth;  /* in lines */
  gsize pitch; /* in units of 4 bytes */
  gpointer memory;
  /* Makes a line of the input's rows y and y + 1. */
  void (*fill) (const ConvLineBuffer *buffer, gint y, gpointer line);
  /* Writes the output's rows y and y + 1. `lines` start at the oldest. */
  void (*write) (const ConvLineBuffer *buffer, gint y, const gpointer *lines);
} ConvLineRing;

/* Fills in `filter` and the tiles' size, or declines. */
gboolean conv_line_filter_init (ConvLineFilter *filter,
    ConvCpuPrepared *prepared, const ConvPlan *plan,
    const ConvPlaneOperation *op, const gchar **reason);

/* Declines a matrix that the general path sums faster. `tap_cost` is as in
 * cpu/paths/runs.h. */
gboolean conv_line_buffer_beats_runs (
    const ConvPlaneOperation *op, gdouble tap_cost, const gchar **reason);

ConvLineBuffer conv_line_buffer_bind (
    const ConvLineFilter *filter, const ConvCpuJob *job);

/* Goes down the tile. */
gboolean conv_line_buffer_run (
    const ConvLineBuffer *buffer, const ConvLineRing *ring, GError **error);

/* In a row from `begin` to `end`. */
static inline gint
conv_line_buffer_input_samples (const ConvLineBuffer *buffer)
{
  return (buffer->end - buffer->begin) * buffer->filter->op->channels;
}

/* Pixels begin..end-1 of any row: in place if they lie in the frame, else in
 * `room`. */
const guint8 *conv_line_buffer_read (
    const ConvLineBuffer *buffer, gint y, guint8 *room);

/* Turns `count` samples into the floats that are filtered, with their weights.
 */
void conv_line_buffer_widen (
    const ConvLineBuffer *buffer, gfloat *out, const guint8 *codes, gint count);

/* Finishes a row of sums. `spare` has room for a row, as `sums` has. `cross` is
 * NULL except for a magnitude. */
void conv_line_buffer_write (const ConvLineBuffer *buffer, gint y, gfloat *sums,
    const gfloat *cross, gfloat *spare);
