/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/picture.h"

#include <string.h>

#define OVERLAP (CONV_SPLINE_CELLS - 1)

G_STATIC_ASSERT (CONV_DOWNSAMPLED_MAX_TAPS == CONV_PASS_MAX_TAPS);
G_STATIC_ASSERT (CONV_DOWNSAMPLED_MAX_SHIFT == CONV_REDUCE_MAX_SHIFT);
G_STATIC_ASSERT (CONV_CHANNEL_PERIOD == CONV_DOWNSAMPLED_PERIOD);
G_STATIC_ASSERT ((CONV_SPLINE_CELLS * CONV_DOWNSAMPLED_PERIOD
                     << CONV_DOWNSAMPLED_MAX_SHIFT) <= CONV_REDUCE_SAMPLES);

void
conv_downsampled_picture_reset (ConvDownsampledPicture *picture)
{
  picture->n_planes = picture->n_sets = 0;
}

/* Returns its index, or -1. */
static gint
find_set (ConvDownsampledPicture *picture, const ConvPlaneOperation *op,
    const ConvFilter *filter)
{
  const gdouble gain = conv_plane_peak_gain (op);
  ConvDownsampledSet *set = picture->sets;

  for (gint i = 0; i < picture->n_sets; i++, set++) {
    if (conv_filter_equal (set->filter, filter) && gain <= set->gain)
      return i;
  }
  if (picture->n_sets == CONV_PASS_TAP_SETS ||
      !conv_downsampled_fit (filter, op->geometry.coding.max, gain, &set->taps))
    return -1;
  set->filter = filter;
  set->gain = gain;
  memcpy (picture->rows.taps[picture->n_sets], set->taps.across.taps,
      sizeof set->taps.across.taps);
  memcpy (picture->columns.taps[picture->n_sets], set->taps.down.taps,
      sizeof set->taps.down.taps);
  return picture->n_sets++;
}

/* The grids hold codes, which count from 0 and not from black. */
static ConvDownsampledChannel
describe_channel (
    const ConvPlaneOperation *op, gint index, const ConvDownsampledSet *set)
{
  const ConvLevels *own = &op->levels[index];
  const gint unit = conv_plane_is_422_chroma (op, index) ? 2 : 1;
  const gint step = unit * op->channels;
  ConvDownsampledChannel channel = {
    .offset = index % step,
    .step = step,
    .width = conv_divide_up (op->in.width, unit),
    .shift = set->taps.across.shift,
    .zero_sample = own->zero << op->geometry.coding.shift,
    .source_gain = 1,
  };

  if (index != op->kept) {
    channel.bias =
        (gfloat) conv_levels_fold (own, 0, conv_filter_flat_gain (set->filter))
            .offset;
    channel.gain = own->gain * set->filter->gain;
    channel.source_gain = own->gain * set->filter->source_gain;
  }
  return channel;
}

gboolean
conv_downsampled_picture_add (
    ConvDownsampledPicture *picture, const ConvPlaneOperation *op)
{
  ConvDownsampledPlane *plane = &picture->params.planes[picture->n_planes];

  *plane = (ConvDownsampledPlane) {
    .coding = op->geometry.coding,
    .border = op->filter.border,
    .height = op->in.height,
    .period = op->is_packed_422 ? CONV_DOWNSAMPLED_PERIOD : op->channels,
  };
  for (gint i = 0; i < plane->period; i++) {
    const gint set = find_set (picture, op, conv_plane_filter_of (op, i));

    /* The channels of a plane share their rows of cells. */
    if (set < 0 ||
        (i > 0 && picture->sets[set].taps.down.shift != plane->row_shift))
      return FALSE;
    picture->set_of[picture->n_planes][i] = set;
    plane->channels[i] = describe_channel (op, i, &picture->sets[set]);
    plane->row_shift = picture->sets[set].taps.down.shift;
  }
  picture->ops[picture->n_planes++] = op;
  return TRUE;
}

/* The cells that the plane's window is interpolated from. */
static ConvRect
find_filtered_cells (
    const ConvDownsampledPlane *plane, const ConvDownsampledChannel *channel)
{
  const ConvPlaneFrames *frames = &plane->frames;
  const gint bytes = conv_sample_bytes (&plane->coding) * channel->step
      << channel->shift;

  return (ConvRect) { frames->left / bytes - OVERLAP,
    (frames->top >> plane->row_shift) - OVERLAP,
    conv_cells_touched (frames->left, frames->right, bytes) + OVERLAP,
    conv_cells_touched (frames->top, frames->bottom, 1 << plane->row_shift) +
        OVERLAP };
}

/* The grids' memory, as it is handed out. */
typedef struct {
  gfloat *memory;
  gsize used;
} Scratch;

static gfloat *
take_floats (Scratch *scratch, gsize count)
{
  scratch->used += count;
  return scratch->memory ? scratch->memory + (scratch->used - count) : NULL;
}

/* The filtered grid takes the place of the reduced one. */
static void
lay_out_channel (ConvDownsampledPicture *picture,
    ConvDownsampledChannel *channel, gint set, ConvRect out, Scratch *scratch)
{
  const ConvDownsampledAxis *across = &picture->sets[set].taps.across;
  const ConvDownsampledAxis *down = &picture->sets[set].taps.down;
  const ConvRect in = { out.x + across->first, out.y + down->first,
    out.width + across->count - 1, out.height + down->count - 1 };
  const gint in_pitch = conv_round_up (in.height, CONV_PASS_RUN);
  const gint out_pitch = conv_round_up (out.width, CONV_PASS_RUN);
  gfloat *ends = take_floats (
      scratch, (gsize) in_pitch * conv_round_up (in.width, CONV_PASS_RUN));
  gfloat *between = take_floats (scratch, (gsize) in.height * out_pitch);

  channel->reduced = (ConvDownsampledGrid) { ends, in_pitch, in };
  channel->filtered = (ConvDownsampledGrid) { ends, out_pitch, out };
  picture->rows.passes[picture->n_passes] = (ConvDownsampledPass) { ends,
    between, in_pitch, out_pitch, in.height, out.width, set, across->count };
  picture->columns.passes[picture->n_passes++] =
      (ConvDownsampledPass) { between, ends, out_pitch, out_pitch, out.width,
        out.height, set, down->count };
}

static void
lay_out_tiles (ConvDownsampledPlane *plane)
{
  gint begin = G_MAXINT;
  gint unit = 1; /* the samples of the widest cell */

  plane->end = G_MININT;
  for (gint i = 0; i < plane->period; i++) {
    const ConvDownsampledChannel *channel = &plane->channels[i];
    const ConvRect *cells = &channel->reduced.cells;
    const gint own = channel->step << channel->shift;

    unit = MAX (unit, own);
    begin = MIN (begin, cells->x * own);
    plane->end = MAX (plane->end, (cells->x + cells->width + OVERLAP) * own);
  }
  plane->advance = CONV_REDUCE_SAMPLES - OVERLAP * unit;
  /* Tiles also start where a thread's four samples are one load. */
  while (unit % 4 != 0)
    unit *= 2;
  plane->advance -= plane->advance % unit;
  plane->begin = begin - conv_modulo (begin, unit);
}

gsize
conv_downsampled_picture_lay_out (
    ConvDownsampledPicture *picture, gfloat *memory)
{
  Scratch scratch = { .used = 0 };

  scratch.memory = memory;
  picture->n_passes = 0;
  for (gint i = 0; i < picture->n_planes; i++) {
    ConvDownsampledPlane *plane = &picture->params.planes[i];

    for (gint j = 0; j < plane->period; j++) {
      ConvDownsampledChannel *channel = &plane->channels[j];

      if (channel->offset == j)
        lay_out_channel (picture, channel, picture->set_of[i][j],
            find_filtered_cells (plane, channel), &scratch);
      else
        *channel = plane->channels[channel->offset];
    }
    lay_out_tiles (plane);
  }
  return scratch.used;
}
