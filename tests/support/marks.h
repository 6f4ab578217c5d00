/* SPDX-License-Identifier: MIT */

/* Shows where regions apply, with a filter that turns black frames white. */
#pragma once

#include "tests/support/filter.h"

#define WIDTH 40
#define HEIGHT 30
#define WHOLE "0 0 40 30"
#define NOTHING "0 0 0 0"

/* Started, with caps of GRAY8 in that size. */
Filter *marking_filter (const gchar *properties);

GstBuffer *black_frame (const GstVideoInfo *info);

/* Adds a region of interest of 2x2 pixels. Returns the buffer. */
GstBuffer *with_box (GstBuffer *buffer, const gchar *label, gint x, gint y);

/* The box around all that is not black: "x y width height". */
gchar *picture_find_marks (const Picture *out);

/* `expected` is that box for the output. The first takes the buffer, and the
 * second pushes a black frame. */
void assert_marks_on (Filter *filter, GstBuffer *in, const gchar *expected);
void assert_marks (Filter *filter, const gchar *expected);
