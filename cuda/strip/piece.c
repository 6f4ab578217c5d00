/* SPDX-License-Identifier: MIT */

#include "cuda/strip/piece.h"

#include "cuda/strip/terms.h"

/* A run of columns may start and end within a vector, and do so twice if it
 * passes round the frame's side. */
#define SPARE_VECTORS 2

static void
describe_taps (ConvStripPiece *params, gint index, const ConvFilter *kernel)
{
  const gint radius = params->kernel_radius;
  g_autoptr (ConvTaps) taps = conv_filter_to_taps (kernel);

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gint x = radius + taps->left + i % taps->columns;
    const gint y = radius + taps->top + i / taps->columns;

    params->taps[index][(2 * radius + 1) * x + y] = (gfloat) taps->weights[i];
  }
}

/* A plane's unit is that of its coarsest component. */
static gint
add_plane (ConvStripHostPiece *piece, const ConvPlan *plan, gint component)
{
  const ConvComponent *own = &plan->in.components[component];
  const ConvSize size = conv_layout_component_size (&plan->in, component);
  ConvStripSource *source = &piece->params.source;
  gint i = 0;

  while (i < source->n_planes && piece->in[i]->plane != own->plane)
    i++;
  source->n_planes = MAX (source->n_planes, i + 1);
  if (own->step <= source->planes[i].unit)
    return i;
  piece->in[i] = own;
  source->planes[i] = (ConvStripPlane) {
    .height = size.height,
    .vectors = conv_divide_up (size.width * own->step, 16),
    .unit = own->step,
    .x_shift = own->grid.x_shift - piece->op->grid.x_shift,
    .y_shift = own->grid.y_shift - piece->op->grid.y_shift,
  };
  return i;
}

/* Returns its index. */
static gint
add_input (ConvStripHostPiece *piece, const ConvPlan *plan, gint component)
{
  const ConvComponent *own = &plan->in.components[component];
  ConvStripSource *source = &piece->params.source;

  source->has_words = own->coding.type == CONV_SAMPLE_U16;
  source->bits = own->coding.max << own->coding.shift;
  source->inputs[piece->n_inputs] = (ConvStripInput) {
    .plane = add_plane (piece, plan, component),
    .step = own->step,
    .offset = own->offset,
    .x_shift = own->grid.x_shift - piece->op->grid.x_shift,
  };
  return piece->n_inputs++;
}

/* Its plane comes last, so that a kernel can leave it out. */
static void
add_region (ConvStripSource *source, gboolean has_floats)
{
  const gint bytes = has_floats ? sizeof (gfloat) : sizeof (guint16);

  source->has_region = TRUE;
  source->has_float_region = has_floats;
  source->region = (ConvStripInput) { source->n_planes, bytes };
  source->planes[source->n_planes++] = (ConvStripPlane) {
    .height = source->height,
    .vectors = conv_divide_up (source->width * bytes, 16),
    .unit = bytes,
  };
}

static void
add_colors (
    ConvStripHostPiece *piece, const ConvPlan *plan, const ConvSource *own)
{
  ConvStripSource *source = &piece->params.source;
  ConvYuvMatrix *matrix = &source->map.matrix;
  gfloat *factors[] = { &matrix->luma, &matrix->red_cr, &matrix->green_cb,
    &matrix->green_cr, &matrix->blue_cb };

  source->has_map = TRUE;
  source->map = own->map;
  for (gsize i = 0; i < G_N_ELEMENTS (factors); i++)
    *factors[i] /= (gfloat) CONV_STRIP_CODE_UNIT;
  for (gint i = 0; i < 3; i++) {
    const ConvCoding *coding = &plan->in.components[own->components[i]].coding;

    add_input (piece, plan, own->components[i]);
    source->color_scale =
        (gfloat) ldexp (CONV_STRIP_CODE_UNIT, 149 - coding->shift);
    source->color_starts[i] = (gfloat) (-coding->zero * CONV_STRIP_CODE_UNIT);
  }
}

/* The maps of a pixel differ only in their kind, and in what that kind uses. */
static void
add_map (ConvStripHostPiece *piece, const ConvPlan *plan, const ConvSource *own)
{
  ConvMap *map = &piece->params.source.map;

  if (!piece->params.source.has_map)
    add_colors (piece, plan, own);
  if (conv_source_is_signed (own))
    map->least_sum = (gfloat) (own->map.least_sum *
        (own->map.is_yuv ? 1 : CONV_STRIP_CODE_UNIT));
}

static ConvStripPlace
add_place (ConvStripHostPiece *piece, const ConvComponent *component)
{
  ConvStripTarget *target = &piece->params.target;
  gint i = 0;

  while (i < target->n_planes && piece->out[i]->plane != component->plane)
    i++;
  if (i == target->n_planes)
    piece->out[target->n_planes++] = component;
  return (ConvStripPlace) { i, component->offset };
}

static void
add_constant (
    ConvStripHostPiece *piece, const ConvPlan *plan, const ConvChannel *channel)
{
  const ConvComponent *component = conv_plan_target (plan, channel);
  ConvStripTarget *target = &piece->params.target;

  target->constants[target->n_constants++] = (ConvStripConstant) {
    add_place (piece, component),
    conv_encode (&component->coding, channel->finish.bias),
    conv_encode_residual (&component->coding, channel->finish.bias),
  };
}

static void
add_channel (
    ConvStripHostPiece *piece, gint index, const ConvPlan *plan, guint targets)
{
  ConvStripChannel *channel = &piece->params.target.channels[index];

  for (; targets; targets = conv_rest_of (targets))
    channel->places[channel->n_places++] =
        add_place (piece, &plan->out.components[conv_first_of (targets)]);
}

static void
add_terms (ConvStripHostPiece *piece, const ConvSteps *steps,
    const ConvStripWish *wish)
{
  const ConvChannel *all = steps->op->channels;
  ConvStripSource *source = &piece->params.source;
  gint channels[CONV_STRIP_MAX_TERMS];

  source->n_terms = conv_strip_list_terms (steps, wish, channels);
  for (gint i = 0; i < source->n_terms; i++) {
    if (channels[i] != CONV_STRIP_REGION &&
        all[channels[i]].source.map.kind != CONV_MAP_NONE)
      add_map (piece, steps->plan, &all[channels[i]].source);
  }
  for (gint i = 0; i < source->n_terms; i++) {
    const ConvChannel *channel = &all[MAX (channels[i], 0)];

    if (channels[i] != CONV_STRIP_REGION &&
        channel->source.map.kind == CONV_MAP_NONE)
      source->terms[i].input =
          add_input (piece, steps->plan, channel->source.components[0]);
    if (channels[i] != CONV_STRIP_REGION && wish->channels >> channels[i] & 1)
      add_channel (piece, i, steps->plan, channel->targets);
    conv_strip_describe_term (&piece->params, i, channels[i], steps, wish);
  }
  if (!source->has_alpha)
    source->alpha = source->terms[0].input;
  if (source->n_terms > 0 && source->terms[source->n_terms - 1].by_region)
    add_region (source, wish->has_float_weights);
}

/* With a power of two as the levels, a tie stays one. */
static ConvStripTarget
start_target (const ConvComponent *first, const ConvStripWish *wish)
{
  const gfloat levels = (gfloat) (first->coding.max + wish->has_ties);

  return (ConvStripTarget) {
    .step = first->step,
    .sample_bytes = conv_sample_bytes (&first->coding),
    .shift = first->coding.shift,
    .has_residuals = wish->has_residuals,
    .levels = levels,
    .top = (gfloat) first->coding.max / levels,
  };
}

static void
find_whether_partial (ConvStripPiece *params)
{
  ConvStripTarget *target = &params->target;
  gint samples = target->n_constants;

  for (gint i = 0; i < params->source.n_terms; i++)
    samples += target->channels[i].n_places;
  target->is_partial =
      samples * target->sample_bytes < target->n_planes * target->step;
}

void
conv_strip_piece_describe (ConvStripHostPiece *piece, const ConvSteps *steps,
    const ConvStripWish *wish)
{
  const ConvOperation *op = steps->op;

  *piece = (ConvStripHostPiece) {
    .params = {
      .source = { .width = op->in.width, .height = op->in.height, .border = steps->border },
      .target = start_target (conv_plan_target (steps->plan, op->channels), wish),
      .kernel_radius = conv_steps_kernel_radius (steps),
    },
    .op = op,
  };
  if (steps->kernel)
    describe_taps (&piece->params, 0, steps->kernel);
  if (steps->cross)
    describe_taps (&piece->params, 1, steps->cross);
  add_terms (piece, steps, wish);
  for (gint i = op->n_computed; i < op->n_channels; i++) {
    if (wish->channels >> i & 1)
      add_constant (piece, steps->plan, &op->channels[i]);
  }
  find_whether_partial (&piece->params);
}

static void
add_fill (ConvStripHostPiece *piece, const ConvPlan *plan,
    const ConvOperation *chroma)
{
  const ConvComponent *first = conv_plan_target (plan, chroma->channels);
  const gfloat gray = chroma->channels[0].finish.bias;

  piece->chroma = chroma;
  piece->chroma_planes = conv_plan_target_planes (plan, chroma);
  piece->params.fill = (ConvStripFill) {
    .step = first->step,
    .x_shift = chroma->grid.x_shift,
    .y_shift = chroma->grid.y_shift,
    .bytes = conv_encode (&first->coding, gray) *
        (first->coding.type == CONV_SAMPLE_U8 ? 0x1010101U : 0x10001U),
    .residuals = conv_encode_residual (&first->coding, gray) * 0x1010101U,
  };
}

/* Cb and Cr are the same code. In packed 4:2:2, each pixel has it beside its
 * luma. */
void
conv_strip_piece_add_chroma (ConvStripHostPiece *piece, const ConvPlan *plan,
    const ConvOperation *chroma)
{
  ConvStripTarget *target = &piece->params.target;

  if (chroma->features & CONV_FEATURE_PART_OF_PLANE) {
    add_constant (piece, plan, chroma->channels);
    target->constants[0].place.offset %= target->step;
    find_whether_partial (&piece->params);
  } else {
    add_fill (piece, plan, chroma);
  }
}

static gint
size_tile (ConvStripSource *source, gint columns)
{
  gint bytes = 0;

  for (gint i = 0; i < source->n_planes; i++) {
    ConvStripPlane *plane = &source->planes[i];
    const gint units = (columns >> plane->x_shift) + plane->x_shift;
    const gint row =
        conv_round_up (units * plane->unit, 16) + 16 * SPARE_VECTORS;

    plane->tile_offset = bytes;
    bytes += conv_round_up (row, CONV_STRIP_PANEL) * CONV_STRIP_STEP;
  }
  return bytes;
}

void
conv_strip_piece_lay_out (ConvStripPiece *params, gint columns, gint rows)
{
  ConvStripTarget *target = &params->target;
  const gint window_bytes = params->source.n_terms * (gint) sizeof (gfloat) *
      conv_strip_window_floats (params->kernel_radius);

  params->tile_bytes = size_tile (&params->source, columns);
  target->plane_bytes = CONV_STRIP_WIDTH * target->step * rows;
  params->source_tile = target->plane_bytes * target->n_planes
      << target->has_residuals;
  params->window = params->source_tile +
      (params->uses_source ? params->tile_bytes * rows / CONV_STRIP_STEP : 0);
  params->path_memory =
      params->window + (rows == CONV_STRIP_STEP ? window_bytes : 0);
}

static void
bind_fill (ConvStripHostPiece *piece, const ConvCudaJob *job)
{
  ConvStripFill *fill = &piece->params.fill;

  fill->n_planes = 0;
  for (guint left = piece->chroma_planes; left; left = conv_rest_of (left)) {
    const gint i = conv_first_of (left);

    fill->planes[fill->n_planes++] = (ConvStripTargetPlane) { job->out->data[i],
      job->out->to_residual[i], (gint) job->out->stride[i] };
    fill->window = conv_grid_window (&piece->chroma->grid, job->pixels);
  }
}

void
conv_strip_piece_bind (
    ConvStripHostPiece *piece, const ConvCudaJob *job, ConvRows weights)
{
  ConvStripSource *source = &piece->params.source;
  ConvStripTarget *target = &piece->params.target;

  for (gint i = 0; i < source->n_planes; i++) {
    const ConvRows rows =
        piece->in[i] ? conv_frame_rows (job->in, piece->in[i]) : weights;

    source->planes[i].rows = rows.data;
    source->planes[i].stride = (gint) rows.stride;
  }
  for (gint i = 0; i < target->n_planes; i++) {
    const ConvRows rows = conv_frame_rows (job->out, piece->out[i]);

    target->planes[i] = (ConvStripTargetPlane) { rows.data,
      job->out->to_residual[piece->out[i]->plane], (gint) rows.stride };
  }
  target->window = conv_grid_window (&piece->op->grid, job->pixels);
  bind_fill (piece, job);
}
