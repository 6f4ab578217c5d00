/* SPDX-License-Identifier: MIT */

/* Pictures as backends see them: components, with no format behind them. */
#pragma once

#include <glib.h>

#include "core/picture/finish.h"
#include "core/picture/map.h"

#define CONV_MAX_FIELDS 2
#define CONV_MAX_COMPONENTS (CONV_MAX_FIELDS * CONV_MAX_CHANNELS)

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
  gint offset, step; /* bytes into a row, and from sample to sample */
  ConvGrid grid;
  ConvRole role;
  ConvCoding coding;
} ConvComponent;

/* What all frames of a stream share. The components are R, G and B, or Y, Cb
 * and Cr, or gray, and then perhaps alpha or a byte of padding. An interlaced
 * layout has them twice: for the even rows, and for the odd ones. */
typedef struct {
  gint width, height;
  gint n_planes, n_components;
  ConvComponent components[CONV_MAX_COMPONENTS];
  gboolean is_interlaced;
  gdouble kr, kb; /* the shares of R and of B in Y */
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
  /* To the rounding residuals, as in ConvView. Only backends set it. */
  gint64 to_residual[CONV_MAX_PLANES];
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

/* How many cells of a grid that starts at 0 the span begin..end-1 touches. */
static inline gint
conv_cells_touched (gint begin, gint end, gint cell)
{
  return conv_divide_up (end, cell) - begin / cell;
}

static inline ConvSize
conv_size_add (ConvSize a, ConvSize b)
{
  return (ConvSize) { a.width + b.width, a.height + b.height };
}

static inline ConvSize
conv_size_max (ConvSize a, ConvSize b)
{
  return (ConvSize) { MAX (a.width, b.width), MAX (a.height, b.height) };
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

static inline gdouble
conv_rect_area (ConvRect rect)
{
  return (gdouble) rect.width * rect.height;
}

static inline ConvRect
conv_rect_intersect (ConvRect a, ConvRect b)
{
  const gint x = MAX (a.x, b.x);
  const gint y = MAX (a.y, b.y);

  return (ConvRect) { x, y, MIN (a.x + a.width, b.x + b.width) - x,
    MIN (a.y + a.height, b.y + b.height) - y };
}

/* The smallest rectangle that holds both. */
static inline ConvRect
conv_rect_union (ConvRect a, ConvRect b)
{
  const gint x = MIN (a.x, b.x);
  const gint y = MIN (a.y, b.y);

  if (conv_rect_is_empty (a) || conv_rect_is_empty (b))
    return conv_rect_is_empty (b) ? a : b;
  return (ConvRect) { x, y, MAX (a.x + a.width, b.x + b.width) - x,
    MAX (a.y + a.height, b.y + b.height) - y };
}

/* The cells that a rectangle touches, in a grid that starts at (0, 0). */
static inline ConvRect
conv_rect_cells (ConvRect rect, ConvSize cell)
{
  return (ConvRect) { rect.x / cell.width, rect.y / cell.height,
    conv_cells_touched (rect.x, rect.x + rect.width, cell.width),
    conv_cells_touched (rect.y, rect.y + rect.height, cell.height) };
}

/* The rectangle that those cells fill. */
static inline ConvRect
conv_rect_round_out (ConvRect rect, ConvSize cell)
{
  const ConvRect cells = conv_rect_cells (rect, cell);

  return (ConvRect) { cells.x * cell.width, cells.y * cell.height,
    cells.width * cell.width, cells.height * cell.height };
}

static inline ConvRect
conv_layout_rect (const ConvLayout *layout)
{
  return (ConvRect) { 0, 0, layout->width, layout->height };
}

gboolean conv_grid_equal (const ConvGrid *a, const ConvGrid *b);

/* The samples that belong to a window of frame pixels. A sample goes with the
 * top left pixel of its unit, so windows that tile the frame tile each
 * component. At an odd width the last unit has a spare sample, past the
 * component's size. */
ConvRect conv_grid_window (const ConvGrid *grid, ConvRect pixels);

/* The layout that treats each frame as two pictures, one for each field. */
ConvLayout conv_layout_interlaced (const ConvLayout *progressive);

/* The number of components in one picture. */
gint conv_layout_channels (const ConvLayout *layout);

/* In a frame of one or two rows, the second field may have none. */
ConvSize conv_layout_component_size (const ConvLayout *layout, gint component);

/* The first component in one of the layout's planes. */
const ConvComponent *conv_layout_plane_component (
    const ConvLayout *layout, gint plane);

/* conv_grid_window for both fields of a plane, with x and width in bytes. */
ConvRect conv_layout_plane_window (
    const ConvLayout *layout, gint plane, ConvRect pixels);

/* The rows that hold a component, from their first byte. */
typedef struct {
  guint8 *data;
  gint64 stride;
} ConvRows;

ConvRows conv_frame_rows (
    const ConvFrame *frame, const ConvComponent *component);

/* Places the frame's rounding residuals in `memory`, in rows that are aligned
 * like the frame's own. Returns the bytes needed. To ask for only that, pass
 * NULL for `memory`. */
gsize conv_frame_add_residuals (
    ConvFrame *frame, const ConvLayout *layout, const guint8 *memory);

ConvView conv_frame_view (
    const ConvFrame *frame, const ConvLayout *layout, gint component);
