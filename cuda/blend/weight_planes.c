/* SPDX-License-Identifier: MIT */

#include "cuda/blend/weight_planes.h"

#include "cuda/runtime/transfer.h"

void
conv_cuda_weights_reset (ConvCudaWeights *weights)
{
  weights->targets.n_planes = 0;
  g_clear_pointer (&weights->weighed, conv_mask_unref);
}

/* Only chroma has a second grid. */
static gint
find_plane (const ConvWeighTargets *targets, const ConvGrid *grid)
{
  return targets->n_planes > 0 &&
      !conv_grid_equal (grid, &targets->planes[0].grid);
}

static gint
number_bytes (gint halves)
{
  return halves > 0 ? sizeof (guint16) : sizeof (gfloat);
}

void
conv_cuda_weights_add (
    ConvCudaWeights *weights, const ConvOperation *op, gint halves)
{
  ConvWeighTargets *targets = &weights->targets;
  const gint index = find_plane (targets, &op->grid);

  targets->n_planes = MAX (targets->n_planes, index + 1);
  targets->halves[index] = halves;
  targets->planes[index] = (ConvWeightPlane) {
    .pitch = conv_round_up (op->in.width * MAX (halves, 1),
        CONV_CUDA_ROW_ALIGNMENT / number_bytes (halves)),
    .window = { 0, 0, op->in.width, op->in.height },
    .grid = op->grid,
  };
}

static gint64
row_bytes (const ConvWeighTargets *targets, gint index)
{
  return targets->planes[index].pitch * number_bytes (targets->halves[index]);
}

static gboolean
lay_out (ConvCudaWeights *weights, const ConvCudaDevice *device, GError **error)
{
  ConvWeighTargets *targets = &weights->targets;
  gsize starts[CONV_WEIGH_MAX_PLANES] = { 0 };
  gsize bytes = 0;

  for (gint i = 0; i < targets->n_planes; i++) {
    starts[i] = bytes;
    bytes += row_bytes (targets, i) * targets->planes[i].window.height;
  }
  if (!conv_cuda_buffer_reserve (&weights->memory, device, bytes, error))
    return FALSE;
  for (gint i = 0; i < targets->n_planes; i++)
    targets->planes[i].data = weights->memory.data + starts[i];
  return TRUE;
}

gboolean
conv_cuda_weights_update (ConvCudaWeights *weights, ConvCudaBlend *blend,
    ConvMask *mask, GError **error)
{
  if (weights->targets.n_planes == 0)
    return TRUE;

  g_autoptr (ConvMask) previous = g_steal_pointer (&weights->weighed);

  if ((!previous && !lay_out (weights, blend->module.device, error)) ||
      !conv_cuda_blend_weigh (blend, mask, previous, &weights->targets, error))
    return FALSE;
  weights->weighed = conv_mask_ref (mask);
  return TRUE;
}

void
conv_cuda_weights_clear (ConvCudaWeights *weights, const ConvCudaDevice *device)
{
  conv_cuda_weights_reset (weights);
  conv_cuda_buffer_clear (&weights->memory, device);
}

ConvRows
conv_cuda_weights_rows (const ConvCudaWeights *weights, const ConvGrid *grid)
{
  const gint index = find_plane (&weights->targets, grid);

  return (ConvRows) { weights->targets.planes[index].data,
    row_bytes (&weights->targets, index) };
}
