/* SPDX-License-Identifier: MIT */

/* Pictures for tests and benchmarks: a buffer that stays mapped. */
#pragma once

#include "tests/support/reference.h"
#include "tests/support/signals.h"

typedef struct {
  GstVideoFrame frame;
} Picture;

/* Every byte of a new picture's memory, padding included. */
#define PICTURE_POISON 0xee

GstVideoInfo video_info (const gchar *format, gint width, gint height);

/* That of the output, with default strides. */
GstVideoInfo video_info_after (const Effect *effect, const GstVideoInfo *in);

/* Gives each row `padding` more bytes than it needs, each plane an offset of as
 * many, and negative strides if `bottom_up`. */
void video_info_pad (GstVideoInfo *info, gint padding, gboolean bottom_up);

/* The buffer has a GstVideoMeta with the strides and offsets of `info`. */
Picture *picture_new (const GstVideoInfo *info);

/* Seeded noise of codes low..high, on a scale of 8 bits. For 0..255 every bit
 * is noise, the unused ones too. */
Picture *picture_new_noise (const GstVideoInfo *info, gint low, gint high);

/* Sets the alpha of the pixels in `box`, on a scale of 8 bits, if there is any.
 * The box may reach past the picture. */
void picture_fill_alpha (const Picture *picture, Box box, gint alpha);
void picture_make_opaque (const Picture *picture);

/* Makes it opaque but for that many transparent squares at random places. */
void picture_punch_holes (
    const Picture *picture, GRand *rand, gint count, gint side);

/* Noise, with alpha that is noise, opaque, transparent and faint in turn. */
Picture *picture_new_logo (const GstVideoInfo *info);

/* Black and white fields of that size, moved by one sample in each component.
 */
Picture *picture_new_checkers (
    const GstVideoInfo *info, gint width, gint height);

/* Takes the buffer, for reading. */
Picture *picture_from_buffer (const GstVideoInfo *info, GstBuffer *buffer);

void picture_free (Picture *picture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, picture_free)

/* A copy of the buffer, to push. */
GstBuffer *picture_to_buffer (const Picture *picture);

/* Copies the picture into the buffer, whatever its memory. Returns the buffer.
 */
GstBuffer *buffer_fill (GstBuffer *buffer, const Picture *picture);

Component picture_component (const Picture *picture, gint index);

guint8 *picture_row (const Picture *picture, gint plane, gint y);
gint picture_row_bytes (const GstVideoInfo *info, gint plane);
gint picture_rows (const GstVideoInfo *info, gint plane);

/* Whether the rows hold the same bytes, whatever the strides. */
gboolean pictures_equal (const Picture *a, const Picture *b);

Accuracy picture_compare (
    const Effect *effect, const Picture *in, const Picture *out);
