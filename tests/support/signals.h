/* SPDX-License-Identifier: MIT */

/* Reading and the color step as the manual defines them, in double precision.
 * Like exact.h it includes nothing of the product. */
#pragma once

#include <gst/video/video.h>

/* One picture of a frame: all rows, or every other one from row `first` on. */
typedef struct {
  const GstVideoFrame *frame;
  gint first, count;
} Field;

/* 2 for an interlaced frame, else 1. */
gint frame_count_fields (const GstVideoFrame *frame);

typedef struct {
  guint8 *data;
  gssize step, stride;
  gint width, height;
  gint x_shift, y_shift, field_shift;
  gint shift, max;
  gdouble black, range;
} Component;

Component component_of (Field field, gint index);

/* With its unused bits. */
gint component_word (const Component *component, gint x, gint y);
gint component_code (const Component *component, gint x, gint y);
void component_set_code (const Component *component, gint x, gint y, gint code);

/* What goes into the blur. It has the size of the first part. */
typedef struct {
  Component parts[3];
  const gchar *color; /* NULL for the first part as it is */
  gdouble kr, kb;     /* 0 unless the parts are YUV */
  gdouble threshold;
  gboolean is_one; /* 1 throughout, in place of the parts' values */
  Component alpha; /* multiplies, if it has data */
  /* Multiplies too, unless it is NULL. It has a weight for each sample. */
  const gdouble *region;
  gdouble offset; /* is added last */
} Signals;

Signals signals_of_component (Field field, gint index);
Signals signals_of_map (Field field, const gchar *color, gdouble threshold);

/* A signal so close to the threshold that two results are right is NAN. */
void signals_read_row (const Signals *signals, gint y, gdouble *row);
