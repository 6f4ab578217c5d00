/* SPDX-License-Identifier: MIT */

/* Pictures as backends see them: components, with no format behind them. */
#pragma once

#include <glib.h>

#include "core/sample.h"

#define CONV_MAX_COMPONENTS 4
#define CONV_MAX_PLANES 4

typedef struct {
  gint x, y;
} ConvPoint;

typedef struct {
  gint width, height;
} ConvSize;

typedef enum {
  CONV_ROLE_LIGHT, /* R, G, B, gray or Y */
  CONV_ROLE_CHROMA,
  CONV_ROLE_ALPHA,
} ConvRole;

typedef struct {
  gint plane;
  gint offset, step;     /* bytes into a row, and from sample to sample */
  gint x_shift, y_shift; /* 1 on an axis of half the size */
  ConvRole role;
  ConvCoding coding;
} ConvComponent;

/* What all frames of a stream share. */
typedef struct {
  gint width, height;
  gint n_planes, n_components;
  ConvComponent components[CONV_MAX_COMPONENTS];
} ConvLayout;

typedef enum {
  CONV_MEMORY_HOST,
  CONV_MEMORY_DEVICE,
} ConvMemory;

/* Where one frame lies. A stride may be negative. */
typedef struct {
  ConvMemory memory;
  guint8 *data[CONV_MAX_PLANES];
  gint64 stride[CONV_MAX_PLANES];
} ConvFrame;

static inline gint
conv_divide_up (gint value, gint divisor)
{
  return (value + divisor - 1) / divisor;
}

static inline gint
conv_round_up (gint value, gint multiple)
{
  return conv_divide_up (value, multiple) * multiple;
}

static inline ConvSize
conv_size_add (ConvSize a, ConvSize b)
{
  return (ConvSize) { a.width + b.width, a.height + b.height };
}

static inline gboolean
conv_size_equal (ConvSize a, ConvSize b)
{
  return a.width == b.width && a.height == b.height;
}

static inline gboolean
conv_rect_is_empty (ConvRect rect)
{
  return rect.width <= 0 || rect.height <= 0;
}

static inline ConvRect
conv_layout_rect (const ConvLayout *layout)
{
  return (ConvRect) { 0, 0, layout->width, layout->height };
}

/* The samples of a component that belong to a window of frame pixels. A
 * subsampled one goes with its top left pixel, so windows that tile the frame
 * tile each component. */
ConvRect conv_component_window (
    const ConvComponent *component, ConvRect pixels);

ConvSize conv_layout_component_size (const ConvLayout *layout, gint component);

/* The first component in one of the layout's planes. It stands for the plane's
 * size and step. */
const ConvComponent *conv_layout_plane_component (
    const ConvLayout *layout, gint plane);

/* conv_component_window for a plane, with x and width in bytes. */
ConvRect conv_layout_plane_window (
    const ConvLayout *layout, gint plane, ConvRect pixels);

ConvView conv_frame_view (
    const ConvFrame *frame, const ConvLayout *layout, gint component);
