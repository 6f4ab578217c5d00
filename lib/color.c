/* SPDX-License-Identifier: MIT */

/* Turns the caller's matrices and parameters into a color step for a
 * backend. */

#include "core/plan/source.h"
#include "lib/arguments.h"

/* The limit keeps sums and differences of parameters within a float's range. */
#define MAX_PARAMETER 1e30

typedef struct {
  const gchar *name; /* NULL after the last */
  const CudaconvMatrix *matrix;
} Named;

typedef struct {
  Named in;
  Named outs[CONV_MAX_MATRIX_OUTPUTS];
  gboolean makes_rgb;
} Operands;

static gboolean
read_outputs (const CudaconvContext *context, const Operands *operands,
    ConvMatrixMap *map, GError **error)
{
  const CudaconvType type =
      operands->makes_rgb ? CUDACONV_RGB_FLOAT32 : CUDACONV_FLOAT32;
  const gboolean has_several = operands->outs[1].name != NULL;

  for (gint i = 0; i < CONV_MAX_MATRIX_OUTPUTS; i++) {
    const Named *out = &operands->outs[i];

    if (!out->name || (has_several && !out->matrix))
      continue;
    if (!conv_read_matrix (
            context, out->name, out->matrix, type, &map->outs[i], error) ||
        !conv_check_size (
            out->name, &map->outs[i], map->in.width, map->in.height, error))
      return FALSE;
  }
  return TRUE;
}

static CudaconvStatus
run (CudaconvContext *context, const Operands *operands, ConvMatrixMap map)
{
  const CudaconvType type =
      operands->makes_rgb ? CUDACONV_FLOAT32 : CUDACONV_RGB_FLOAT32;
  GError *error = NULL;

  if (conv_read_matrix (context, operands->in.name, operands->in.matrix, type,
          &map.in, &error) &&
      read_outputs (context, operands, &map, &error) && map.in.data)
    context->backend->funcs->map (context->backend, &map, &error);
  return conv_status_take (error);
}

CudaconvStatus
cudaconv_luminance (CudaconvContext *context, const CudaconvMatrix *rgb,
    CudaconvLuminance weights, const CudaconvMatrix *gray)
{
  const Operands operands = { .in = { "rgb", rgb },
    .outs = { { "gray", gray } } };
  const ConvColor color = weights == CUDACONV_LUMINANCE_NTSC
      ? CONV_COLOR_LUMINANCE_NTSC
      : CONV_COLOR_LUMINANCE;
  GError *error = NULL;

  if (!conv_check_range (
          "weights", weights, 0, CUDACONV_LUMINANCE_NTSC, &error))
    return conv_status_take (error);
  return run (context, &operands,
      (ConvMatrixMap) {
          .kind = CONV_MATRIX_MAP_MIX, .weights = conv_mixes[color] });
}

CudaconvStatus
cudaconv_split_rgb (CudaconvContext *context, const CudaconvMatrix *rgb,
    const CudaconvMatrix *red, const CudaconvMatrix *green,
    const CudaconvMatrix *blue)
{
  const Operands operands = {
    .in = { "rgb", rgb },
    .outs = { { "red", red }, { "green", green }, { "blue", blue } },
  };

  return run (
      context, &operands, (ConvMatrixMap) { .kind = CONV_MATRIX_MAP_COPY });
}

CudaconvStatus
cudaconv_gray_to_rgb (CudaconvContext *context, const CudaconvMatrix *gray,
    const CudaconvMatrix *rgb)
{
  const Operands operands = {
    .in = { "gray", gray },
    .outs = { { "rgb", rgb } },
    .makes_rgb = TRUE,
  };

  return run (
      context, &operands, (ConvMatrixMap) { .kind = CONV_MATRIX_MAP_COPY });
}

static gboolean
check_opponency (const CudaconvOpponencyParams *params, GError **error)
{
  return conv_check_range ("threshold", params->threshold, -MAX_PARAMETER,
             MAX_PARAMETER, error) &&
      conv_check_range (
          "lo", params->lo, -MAX_PARAMETER, MAX_PARAMETER, error) &&
      conv_check_range ("hi", params->hi, params->lo, MAX_PARAMETER, error);
}

CudaconvStatus
cudaconv_opponency (CudaconvContext *context, const CudaconvMatrix *rgb,
    const CudaconvOpponencyParams *params, const CudaconvMatrix *rg,
    const CudaconvMatrix *by)
{
  const Operands operands = { .in = { "rgb", rgb },
    .outs = { { "rg", rg }, { "by", by } } };
  CudaconvOpponencyParams wanted = CUDACONV_OPPONENCY_PARAMS_INIT;
  GError *error = NULL;

  if (!conv_read_params (&wanted, params, &error) ||
      !check_opponency (&wanted, &error))
    return conv_status_take (error);

  const ConvMatrixMap map = {
    .kind = CONV_MATRIX_MAP_OPPONENCY,
    .least_sum = (gfloat) (3 * wanted.threshold),
    .lo = (gfloat) wanted.lo,
    .hi = (gfloat) wanted.hi,
  };

  return run (context, &operands, map);
}
