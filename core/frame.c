/* SPDX-License-Identifier: MIT */

#include "core/frame.h"

ConvRect
conv_component_window (const ConvComponent *component, ConvRect pixels)
{
  const gint across = 1 << component->x_shift;
  const gint down = 1 << component->y_shift;
  const gint x = conv_divide_up (pixels.x, across);
  const gint y = conv_divide_up (pixels.y, down);

  return (ConvRect) { x, y,
    conv_divide_up (pixels.x + pixels.width, across) - x,
    conv_divide_up (pixels.y + pixels.height, down) - y };
}

ConvSize
conv_layout_component_size (const ConvLayout *layout, gint component)
{
  const ConvRect whole = conv_component_window (
      &layout->components[component], conv_layout_rect (layout));

  return (ConvSize) { whole.width, whole.height };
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
  ConvRect window = conv_component_window (component, pixels);

  window.x *= component->step;
  window.width *= component->step;
  return window;
}

ConvView
conv_frame_view (
    const ConvFrame *frame, const ConvLayout *layout, gint component)
{
  const ConvComponent *info = &layout->components[component];
  const ConvSize size = conv_layout_component_size (layout, component);

  return (ConvView) {
    .base = frame->data[info->plane] + info->offset,
    .step_x = info->step,
    .step_y = frame->stride[info->plane],
    .width = size.width,
    .height = size.height,
    .coding = info->coding,
  };
}
