/* SPDX-License-Identifier: MIT */

#include "core/picture/frame.h"

#define PLANE_ALIGNMENT 256

gboolean
conv_grid_equal (const ConvGrid *a, const ConvGrid *b)
{
  return a->x_shift == b->x_shift && a->y_shift == b->y_shift &&
      a->unit_shift == b->unit_shift && a->field_shift == b->field_shift &&
      a->field == b->field;
}

static gint
shift_up (gint value, gint shift)
{
  return (value + (1 << shift) - 1) >> shift;
}

/* How many columns of samples belong to the pixels left of `x`. */
static gint
columns_before (const ConvGrid *grid, gint x)
{
  return shift_up (
      shift_up (x, grid->unit_shift) << grid->unit_shift, grid->x_shift);
}

static gint
rows_before (const ConvGrid *grid, gint y)
{
  return shift_up (
      shift_up (y, grid->y_shift) - grid->field, grid->field_shift);
}

ConvRect
conv_grid_window (const ConvGrid *grid, ConvRect pixels)
{
  const gint x = columns_before (grid, pixels.x);
  const gint y = rows_before (grid, pixels.y);

  return (ConvRect) { x, y, columns_before (grid, pixels.x + pixels.width) - x,
    rows_before (grid, pixels.y + pixels.height) - y };
}

ConvLayout
conv_layout_interlaced (const ConvLayout *progressive)
{
  const gint channels = progressive->n_components;
  ConvLayout layout = *progressive;

  layout.is_interlaced = TRUE;
  layout.n_components = CONV_MAX_FIELDS * channels;
  for (gint i = 0; i < layout.n_components; i++) {
    layout.components[i] = progressive->components[i % channels];
    layout.components[i].grid.field_shift = 1;
    layout.components[i].grid.field = i / channels;
  }
  return layout;
}

gint
conv_layout_channels (const ConvLayout *layout)
{
  return layout->n_components / (layout->is_interlaced ? CONV_MAX_FIELDS : 1);
}

ConvSize
conv_layout_component_size (const ConvLayout *layout, gint component)
{
  const ConvGrid *grid = &layout->components[component].grid;

  return (ConvSize) { shift_up (layout->width, grid->x_shift),
    rows_before (grid, layout->height) };
}

const ConvComponent *
conv_layout_plane_component (const ConvLayout *layout, gint plane)
{
  const ConvComponent *component = layout->components;

  while (component->plane != plane)
    component++;
  return component;
}

ConvRect
conv_layout_plane_window (const ConvLayout *layout, gint plane, ConvRect pixels)
{
  const ConvComponent *component = conv_layout_plane_component (layout, plane);
  ConvGrid grid = component->grid;

  grid.field_shift = 0;

  ConvRect window = conv_grid_window (&grid, pixels);

  window.x *= component->step;
  window.width *= component->step;
  return window;
}

ConvRows
conv_frame_rows (const ConvFrame *frame, const ConvComponent *component)
{
  const gint64 stride = frame->stride[component->plane];

  return (ConvRows) {
    frame->data[component->plane] + component->grid.field * stride,
    stride * (1 << component->grid.field_shift),
  };
}

gsize
conv_frame_add_residuals (
    ConvFrame *frame, const ConvLayout *layout, const guint8 *memory)
{
  gsize size = 0;

  for (gint i = 0; i < layout->n_planes; i++) {
    const ConvRect bytes =
        conv_layout_plane_window (layout, i, conv_layout_rect (layout));
    const gint64 last_row = frame->stride[i] * (bytes.height - 1);
    const guintptr first_row = (guintptr) memory + size + MAX (-last_row, 0);

    frame->to_residual[i] = (gint64) (first_row - (guintptr) frame->data[i]);
    size += ((ABS (last_row) + bytes.width) / PLANE_ALIGNMENT + 1) *
        PLANE_ALIGNMENT;
  }
  return size;
}

ConvView
conv_frame_view (
    const ConvFrame *frame, const ConvLayout *layout, gint component)
{
  const ConvComponent *info = &layout->components[component];
  const ConvSize size = conv_layout_component_size (layout, component);
  const ConvRows rows = conv_frame_rows (frame, info);

  return (ConvView) {
    .base = rows.data + info->offset,
    .step_x = info->step,
    .step_y = rows.stride,
    .width = size.width,
    .height = size.height,
    .coding = info->coding,
    .to_residual = frame->to_residual[info->plane],
  };
}
