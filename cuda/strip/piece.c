/* SPDX-License-Identifier: MIT */

#include "cuda/strip/piece.h"

#include "cuda/common/binding.h"
#include "cuda/strip/terms.h"

#define UNIT_WORDS CONV_STRIP_UNIT_WORDS

/* As a selector, it gives the first of two words. */
#define FIRST_WORD 0x3210

static void
describe_taps (ConvStripPiece *params, gint index, const ConvFilter *kernel)
{
  const gint radius = params->kernel_radius;
  g_autoptr (ConvTaps) taps = conv_filter_to_taps (kernel);

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gint x = radius + taps->left + i % taps->columns;
    const gint y = radius + taps->top + i / taps->columns;

    params->taps[index][(2 * radius + 1) * y + x] = (gfloat) taps->weights[i];
  }
}

/* Four bytes of that sample. */
static guint32
repeat (const ConvCoding *coding, guint32 sample)
{
  return sample * (coding->type == CONV_SAMPLE_U8 ? 0x1010101 : 0x10001);
}

/* Of the pixels in a unit. */
static gint
count_pixels (const ConvComponent *component)
{
  return 4 / conv_sample_bytes (&component->coding);
}

static gint
add_plane (ConvStripHostPiece *piece, const ConvPlan *plan, gint component)
{
  const ConvComponent *own = &plan->in.components[component];
  const ConvGrid *grid = &piece->op->grid;
  ConvStripSource *source = &piece->params.source;
  gint i = 0;

  while (i < source->n_planes && piece->in[i]->plane != own->plane)
    i++;
  source->n_planes = MAX (source->n_planes, i + 1);
  piece->in[i] = own;
  source->planes[i] = (ConvStripPlane) {
    .last_row = conv_layout_component_size (&plan->in, component).height - 1,
    .span =
        own->step * count_pixels (own) >> (own->grid.x_shift - grid->x_shift),
    .y_shift = own->grid.y_shift - grid->y_shift,
  };
  return i;
}

/* `byte` of the result comes from `place` in a unit. */
static void
select_byte (guint32 selectors[3], gint byte, gint place)
{
  selectors[place / 8] |= place % 8 << 4 * byte;
  selectors[2] |= (place / 8 * 4 + byte) << 4 * byte;
}

/* Returns its index. */
static gint
add_input (ConvStripHostPiece *piece, const ConvPlan *plan, gint component)
{
  const ConvComponent *own = &plan->in.components[component];
  const gint bytes = conv_sample_bytes (&own->coding);
  ConvStripSource *source = &piece->params.source;
  ConvStripInput *input = &source->inputs[source->n_inputs];

  source->has_words = bytes == 2;
  source->bits = (own->coding.max << own->coding.shift) * 0x10001U;
  *input = (ConvStripInput) {
    .plane = add_plane (piece, plan, component),
    .step = own->step,
    .offset = own->offset,
    .x_shift = own->grid.x_shift - piece->op->grid.x_shift,
    .black = repeat (&own->coding, own->coding.zero << own->coding.shift),
  };
  for (gint i = 0; i < 4; i++) {
    select_byte (input->selectors[0], i,
        4 * input->plane + (i / bytes >> input->x_shift) * own->step +
            own->offset + i % bytes);
    select_byte (input->selectors[1], i, 4 * source->n_inputs + i);
  }
  return source->n_inputs++;
}

/* Kernels take codes where they lie in their words. */
static void
add_colors (
    ConvStripHostPiece *piece, const ConvPlan *plan, const ConvSource *own)
{
  ConvStripSource *source = &piece->params.source;
  ConvYuvMatrix *matrix = &source->map.matrix;
  gfloat *factors[] = { &matrix->luma, &matrix->red_cr, &matrix->green_cb,
    &matrix->green_cr, &matrix->blue_cb };

  source->map = own->map;
  for (gsize i = 0; i < G_N_ELEMENTS (factors); i++)
    *factors[i] = ldexpf (*factors[i], -plan->in.components[0].coding.shift);
  for (gint i = 0; i < 3; i++) {
    const ConvCoding *coding = &plan->in.components[own->components[i]].coding;

    add_input (piece, plan, own->components[i]);
    source->color_starts[i] =
        (gfloat) - (CONV_STRIP_BIAS + (coding->zero << coding->shift));
  }
}

/* The maps of a pixel differ only in their kind, and in what that kind uses. */
static void
add_map (ConvStripHostPiece *piece, const ConvPlan *plan, const ConvSource *own)
{
  ConvStripSource *source = &piece->params.source;

  if (source->n_inputs == 0)
    add_colors (piece, plan, own);
  if (conv_source_is_signed (own))
    source->map.least_sum = own->map.least_sum;
  source->n_unmapped--;
}

/* Finds where each of the component's four bytes lies in a unit. In packed
 * 4:2:2, a luma's pixel has one of the two chroma samples. */
static void
find_places (
    ConvStripHostPiece *piece, const ConvComponent *component, gint places[4])
{
  ConvStripTarget *target = &piece->params.target;
  const gint bytes = conv_sample_bytes (&component->coding);
  gint plane = 0;

  while (
      plane < target->n_planes && piece->out[plane]->plane != component->plane)
    plane++;
  if (plane == target->n_planes)
    piece->out[target->n_planes++] = component;
  for (gint i = 0; i < 4; i++)
    places[i] = 4 * plane + i / bytes * target->step +
        component->offset % target->step + i % bytes;
}

/* Four bytes of the channel's codes, and of their residuals. */
static void
encode_constant (
    const ConvPlan *plan, const ConvChannel *channel, guint32 words[2])
{
  const ConvCoding *coding = &conv_plan_target (plan, channel)->coding;

  words[0] = repeat (coding, conv_encode (coding, channel->finish.bias));
  words[1] =
      repeat (coding, conv_encode_residual (coding, channel->finish.bias));
}

static void
add_constant (
    ConvStripHostPiece *piece, const ConvPlan *plan, const ConvChannel *channel)
{
  guint32 words[2];
  gint places[4];

  encode_constant (plan, channel, words);
  find_places (piece, conv_plan_target (plan, channel), places);
  for (gint i = 0; i < 2 * 4; i++) {
    const gint place = places[i % 4];

    piece->params.target.constants[i / 4][place / 4] |=
        (words[i / 4] >> i % 4 * 8 & G_MAXUINT8) << place % 4 * 8;
  }
}

static void
add_channel (
    ConvStripHostPiece *piece, gint index, const ConvPlan *plan, guint targets)
{
  ConvStripChannel *channel = &piece->params.target.channels[index];

  for (gint i = 0; i < UNIT_WORDS; i++)
    channel->selectors[i] = FIRST_WORD;
  for (; targets; targets = conv_rest_of (targets)) {
    gint places[4];

    find_places (piece, &plan->out.components[conv_first_of (targets)], places);
    for (gint i = 0; i < 4; i++) {
      guint32 *selector = &channel->selectors[places[i] / 4];

      *selector = (*selector & ~(0xfU << places[i] % 4 * 4)) |
          (4 + i) << places[i] % 4 * 4;
    }
  }
}

static void
add_region (ConvStripSource *source, const ConvStripWish *wish)
{
  source->has_region = TRUE;
  source->has_float_region = wish->has_float_weights;
  source->region.last_row = source->height - 1;
}

static void
add_terms (ConvStripHostPiece *piece, const ConvSteps *steps,
    const ConvStripWish *wish)
{
  const ConvChannel *all = steps->op->channels;
  ConvStripSource *source = &piece->params.source;
  gint channels[CONV_STRIP_MAX_TERMS];

  source->n_terms = source->n_unmapped =
      conv_strip_list_terms (steps, channels);
  for (gint i = 0; i < steps->op->n_computed; i++) {
    if (all[i].source.map.kind != CONV_MAP_NONE)
      add_map (piece, steps->plan, &all[i].source);
  }
  for (gint i = 0; i < source->n_terms; i++) {
    if (channels[i] == CONV_STRIP_REGION)
      add_region (source, wish);
    else
      add_channel (piece, i, steps->plan, all[channels[i]].targets);
    if (channels[i] != CONV_STRIP_REGION && i < source->n_unmapped)
      source->terms[i].input =
          add_input (piece, steps->plan, all[channels[i]].source.components[0]);
    conv_strip_describe_term (&piece->params, i, channels[i], steps, wish);
  }
}

/* Of a patch, along that many samples. */
static guint
count_places (gint length)
{
  return MAX (length - CONV_STRIP_PATCH + 1, 0);
}

static ConvStripTarget
start_target (const ConvSteps *steps)
{
  const ConvComponent *first =
      conv_plan_target (steps->plan, steps->op->channels);

  return (ConvStripTarget) {
    .window = conv_grid_window (
        &steps->op->grid, conv_layout_rect (&steps->plan->out)),
    .step = first->step,
    .span = first->step * count_pixels (first),
    .has_words = first->coding.type == CONV_SAMPLE_U16,
    .shift = first->coding.shift,
    .max = (gfloat) first->coding.max,
    .is_partial = steps->op->grid.unit_shift > 0 ||
        steps->op->features & CONV_FEATURE_PART_OF_PLANE,
  };
}

void
conv_strip_piece_describe (ConvStripHostPiece *piece, const ConvSteps *steps,
    const ConvStripWish *wish)
{
  const ConvOperation *op = steps->op;

  *piece = (ConvStripHostPiece) {
    .params = {
      .source = { .width = op->in.width, .height = op->in.height, .patch_lefts = count_places (op->in.width), .patch_tops = count_places (op->in.height), .border = steps->border },
      .target = start_target (steps),
      .kernel_radius = conv_steps_kernel_radius (steps),
    },
    .op = op,
  };
  if (steps->kernel)
    describe_taps (&piece->params, 0, steps->kernel);
  if (steps->cross)
    describe_taps (&piece->params, 1, steps->cross);
  add_terms (piece, steps, wish);
  for (gint i = op->n_computed; i < op->n_channels; i++)
    add_constant (piece, steps->plan, &op->channels[i]);
}

static void
add_fill (ConvStripHostPiece *piece, const ConvPlan *plan,
    const ConvOperation *chroma)
{
  piece->chroma = chroma;
  piece->chroma_planes = conv_plan_target_planes (plan, chroma);
  piece->params.fill = (ConvStripFill) {
    .step = conv_plan_target (plan, chroma->channels)->step,
    .x_shift = chroma->grid.x_shift,
    .y_shift = chroma->grid.y_shift,
  };
  encode_constant (plan, chroma->channels, piece->params.fill.words);
}

/* Cb and Cr are the same code. */
void
conv_strip_piece_add_chroma (ConvStripHostPiece *piece, const ConvPlan *plan,
    const ConvOperation *chroma)
{
  if (chroma->features & CONV_FEATURE_PART_OF_PLANE) {
    add_constant (piece, plan, chroma->channels);
    piece->params.target.is_partial = FALSE;
  } else {
    add_fill (piece, plan, chroma);
  }
}

/* A kernel's terms are moved, so that two vectors hold a patch's row and its
 * neighbours. */
gint
conv_strip_piece_lay_out (ConvStripPiece *params, gint width, gint padding)
{
  const gint margin = conv_strip_margin (params->kernel_radius);

  params->width = width;
  params->window_pitch = (width + padding) * (gint) sizeof (gfloat);
  params->window_bytes = params->window_pitch * (CONV_STRIP_STEP + 2 * margin);
  for (gint i = 0; i < params->source.n_terms; i++) {
    ConvStripTerm *term = &params->source.terms[i];

    term->window = i * params->window_bytes +
        2 * margin * params->window_pitch +
        (term->is_convolved ? margin * (gint) sizeof (gfloat) : 0);
  }
  return params->source.n_terms * params->window_bytes;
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

static void
bind_source (
    ConvStripHostPiece *piece, const ConvCudaJob *job, ConvRows weights)
{
  ConvStripSource *source = &piece->params.source;

  source->is_aligned = TRUE;
  for (gint i = 0; i < source->n_planes; i++) {
    const ConvRows rows = conv_frame_rows (job->in, piece->in[i]);

    source->planes[i].rows = rows.data;
    source->planes[i].stride = (gint) rows.stride;
    source->is_aligned &= conv_rows_are_aligned (rows, 16);
  }
  source->region.rows = weights.data;
  source->region.stride = (gint) weights.stride;
}

void
conv_strip_piece_bind (ConvStripHostPiece *piece, const ConvCudaJob *job,
    ConvRows weights, ConvRect soft)
{
  ConvStripTarget *target = &piece->params.target;

  target->is_aligned = TRUE;
  for (gint i = 0; i < target->n_planes; i++) {
    const ConvRows rows = conv_frame_rows (job->out, piece->out[i]);

    target->planes[i] = (ConvStripTargetPlane) { rows.data,
      job->out->to_residual[piece->out[i]->plane], (gint) rows.stride };
    target->is_aligned &= conv_rows_are_aligned (rows, 16);
  }
  target->window = conv_grid_window (&piece->op->grid, job->pixels);
  target->soft = conv_grid_window (&piece->op->grid, soft);
  target->patch_lefts = count_places (target->window.width);
  target->patch_tops = count_places (target->window.height);
  bind_source (piece, job, weights);
  bind_fill (piece, job);
}
