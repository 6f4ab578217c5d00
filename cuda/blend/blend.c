/* SPDX-License-Identifier: MIT */

#include "cuda/blend/blend.h"

#include "core/region/tiles.h"

G_STATIC_ASSERT (
    CONV_MASK_MAX_SIDE <= CONV_BLEND_TILE_WIDTH << CONV_BLEND_COLUMN_BITS);
G_STATIC_ASSERT (
    CONV_MASK_MAX_SIDE <= CONV_BLEND_TILE_HEIGHT << CONV_BLEND_ROW_BITS);
G_STATIC_ASSERT (sizeof (ConvBlendParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const unsigned long long conv_blend_fatbin[];

static const ConvSize tile_size = { CONV_BLEND_TILE_WIDTH,
  CONV_BLEND_TILE_HEIGHT };

void
conv_cuda_blend_init (ConvCudaBlend *blend, const ConvCudaDevice *device)
{
  *blend = (ConvCudaBlend) { .module = { .device = device,
                                 .fatbin = conv_blend_fatbin } };
}

void
conv_cuda_blend_clear (ConvCudaBlend *blend)
{
  conv_cuda_buffer_clear (&blend->residuals, blend->module.device);
  conv_cuda_parts_clear (&blend->parts, blend->module.device);
  conv_cuda_module_clear (&blend->module);
}

gboolean
conv_cuda_blend_add_residuals (ConvCudaBlend *blend, ConvFrame *out,
    const ConvLayout *layout, GError **error)
{
  if (!conv_cuda_buffer_reserve (&blend->residuals, blend->module.device,
          conv_frame_add_residuals (out, layout, NULL), error))
    return FALSE;
  conv_frame_add_residuals (out, layout, blend->residuals.data);
  return TRUE;
}

static gboolean
pass_parts (
    ConvCudaBlend *blend, ConvMask *mask, ConvPartList *list, GError **error)
{
  if (!conv_cuda_parts_update (
          &blend->parts, blend->module.device, mask, error))
    return FALSE;
  *list = blend->parts.list;
  return TRUE;
}

/* Lists the tiles on an edge, and those whose kind is not as in `before`, which
 * may be NULL. Returns their number, or 0 if they are too many. */
static gint
list_tiles (const GByteArray *kinds, const GByteArray *before, ConvRect cells,
    ConvBlendTile *list)
{
  gint count = 0;

  for (gint i = 0; i < cells.width * cells.height; i++) {
    if (kinds->data[i] != CONV_TILE_ON_EDGE &&
        (!before || before->data[i] == kinds->data[i]))
      continue;
    if (count == CONV_BLEND_MAX_LISTED)
      return 0;
    list[count++] = (ConvBlendTile) { i % cells.width, i / cells.width };
  }
  return count;
}

void
conv_cuda_order_tiles (const ConvMask *mask, ConvRect pixels,
    ConvTileOrder *order, ConvCudaLaunch *launch)
{
  const ConvRect cells = conv_rect_cells (pixels, tile_size);

  order->left = cells.x * tile_size.width;
  order->top = cells.y * tile_size.height;
  order->n_listed = 0;
  if (mask->parts->len <= CONV_BLEND_MAX_LISTED) {
    g_autoptr (GByteArray) kinds =
        conv_region_sort_tiles (mask, pixels, tile_size);

    order->n_listed = list_tiles (kinds, NULL, cells, order->listed);
  }
  order->listed_rows = conv_divide_up (order->n_listed, cells.width);
  launch->grid[0] = cells.width;
  launch->grid[1] = order->listed_rows + cells.height;
  launch->threads = CONV_BLEND_THREADS;
}

gboolean
conv_cuda_blend_run (ConvCudaBlend *blend, ConvMask *mask,
    const ConvBlend *work, ConvRect pixels, GError **error)
{
  ConvBlendParams params = { *work };
  ConvCudaLaunch launch = { .kernel = "blend_tiles" };

  conv_cuda_order_tiles (mask, pixels, &params.order, &launch);
  return pass_parts (blend, mask, &params.parts, error) &&
      conv_cuda_module_launch (&blend->module, &launch, &params, error);
}

static ConvRect
find_pixels (const ConvWeighTargets *targets)
{
  ConvRect pixels = { 0 };

  for (gint i = 0; i < targets->n_planes; i++)
    pixels = conv_rect_union (
        pixels, conv_weight_plane_pixels (&targets->planes[i]));
  return pixels;
}

gboolean
conv_cuda_blend_weigh (ConvCudaBlend *blend, ConvMask *mask,
    const ConvMask *held, const ConvWeighTargets *targets, GError **error)
{
  const ConvRect tiles = conv_rect_round_out (find_pixels (targets), tile_size);
  ConvWeighParams params = { *targets, tiles.x, tiles.y };
  ConvCudaLaunch launch = { .kernel = "weigh_tiles",
    .threads = CONV_BLEND_THREADS };

  if (held && conv_mask_equal (held, mask))
    return TRUE;
  if (held &&
      MAX (held->parts->len, mask->parts->len) <= CONV_BLEND_MAX_LISTED) {
    g_autoptr (GByteArray) before =
        conv_region_sort_tiles (held, tiles, tile_size);
    g_autoptr (GByteArray) kinds =
        conv_region_sort_tiles (mask, tiles, tile_size);

    params.n_listed = launch.grid[0] = list_tiles (
        kinds, before, conv_rect_cells (tiles, tile_size), params.listed);
  }
  if (params.n_listed == 0)
    conv_cuda_launch_include (&launch, tiles, tile_size);
  return pass_parts (blend, mask, &params.parts, error) &&
      conv_cuda_module_launch (&blend->module, &launch, &params, error);
}
