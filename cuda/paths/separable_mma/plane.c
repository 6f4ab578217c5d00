/* SPDX-License-Identifier: MIT */

#include "cuda/paths/separable_mma/plane.h"

#include "core/precision/half.h"

G_STATIC_ASSERT (2 * CONV_SEPARABLE_MMA_MAX_RADIUS < CONV_HALF_MAX_TAPS);

/* The row pass of some channels. */
typedef struct {
  ConvSum sum;
  gint spacing; /* of its taps, in the kernel's pixels */
  gint unit;    /* the plane's pixels that share a sample */
} RowPass;

/* The channels that run as one of the kernel's. */
static gint
count_joined (const ConvPlaneOperation *fusion)
{
  return fusion->channels == 2 && !fusion->is_packed_422 ? 2 : 1;
}

static RowPass
find_row_pass (const ConvPlaneOperation *fusion, gint channel)
{
  const gint unit = conv_plane_is_422_chroma (fusion, channel) ? 2 : 1;

  return (RowPass) { conv_plane_sum_of (fusion, channel),
    unit * count_joined (fusion), unit };
}

static gint
count_row_passes (const ConvPlaneOperation *fusion)
{
  return fusion->is_packed_422 ? 2 : 1;
}

/* How far the kernel extends the input on an axis that grows by `growth`. */
static gint
axis_reach (const ConvStencil *taps, gint growth)
{
  const gint last = taps->left + taps->top + conv_stencil_count (taps) - 1;

  return MAX (conv_stencil_reach (taps), growth + MAX (last, 0));
}

static ConvSize
find_reach (const ConvPlaneOperation *fusion)
{
  const gint growth = fusion->out.width - fusion->in.width;
  ConvSize reach = { 0,
    axis_reach (&fusion->sum.down, fusion->out.height - fusion->in.height) };

  for (gint i = 0; i < count_row_passes (fusion); i++) {
    const RowPass pass = find_row_pass (fusion, i);

    reach.width = MAX (reach.width,
        pass.unit *
            axis_reach (&pass.sum.across, conv_divide_up (growth, pass.unit)));
  }
  return reach;
}

static gboolean
channels_differ (const ConvPlaneOperation *fusion)
{
  const gint passes = count_row_passes (fusion);

  for (gint i = passes; i < CONV_CHANNEL_PERIOD; i++) {
    if (!conv_channel_equal (&fusion->bytes[i], &fusion->bytes[i % passes]))
      return TRUE;
  }
  return fusion->kept != CONV_NO_CHANNEL;
}

static gboolean
has_instance (const ConvPlaneOperation *fusion)
{
  const ConvCoding *coding = &fusion->geometry.coding;

  /* The samples of two channels take turns in one of the kernel's. */
  if (fusion->channels == 2 && channels_differ (fusion))
    return FALSE;
  /* The border would start in the middle of a pair. */
  if (fusion->is_packed_422)
    return fusion->in.width % 2 == 0;
  return coding->type == CONV_SAMPLE_U8 ||
      (coding->max == CONV_SEPARABLE_MMA_WORD_MAX && fusion->channels <= 2);
}

static gboolean
can_run (const ConvPlaneOperation *fusion)
{
  return conv_sum_is_separable (&fusion->sum) &&
      conv_plane_is_linear (fusion) && conv_plane_keeps_in_place (fusion) &&
      has_instance (fusion) &&
      MAX (fusion->in.width, fusion->in.height) <= G_MAXINT16;
}

ConvSeparableMmaShape
conv_separable_mma_plane_shape (const ConvPlaneOperation *fusion)
{
  static const gint built[] = { 2, 3, 4, 5, CONV_SEPARABLE_MMA_MAX_BANDS };
  const gint joined = count_joined (fusion);
  const ConvSize reach = find_reach (fusion);

  for (gsize i = 0; i < G_N_ELEMENTS (built); i++) {
    if (MAX (reach.width * joined, reach.height) <=
        conv_separable_mma_halo (built[i]))
      return (
          ConvSeparableMmaShape) { conv_sample_bytes (&fusion->geometry.coding),
        fusion->channels / joined, can_run (fusion) ? built[i] : 0 };
  }
  return (ConvSeparableMmaShape) { 0 };
}

gboolean
conv_separable_mma_plane_mixes (const ConvPlaneOperation *fusion)
{
  return channels_differ (fusion) || fusion->sum.source_gain != 0 ||
      fusion->gray_channels;
}

static void
place_taps (guint16 *table, const ConvStencil *taps, const ConvHalfAxis *axis,
    gint spacing)
{
  const gint first =
      CONV_SEPARABLE_MMA_TAPS / 2 + (taps->left + taps->top) * spacing;

  for (gint i = 0; i < conv_stencil_count (taps); i++)
    table[first + i * spacing] = axis->bits[i];
}

/* The border moves whole units of 1 or 2 positions. */
static void
tabulate_border (
    gint16 *table, ConvBorder border, gint length, gint reach, gint unit)
{
  const gint shift = unit / 2;

  for (gint i = -reach; i < reach; i++) {
    const gint x = i < 0 ? i : length + i;
    const gint inside =
        conv_border_position (border, x >> shift, length >> shift);

    table[CONV_SEPARABLE_MMA_MAX_RADIUS + i] =
        (gint16) (inside == CONV_OUTSIDE ? inside
                                         : inside * unit + (x & shift));
  }
}

/* The kernel's sums count from the middle code, and not from black. */
static void
describe_channel (ConvSeparableMmaPlane *plane,
    const ConvPlaneOperation *fusion, gint index, const ConvSum *sum,
    gdouble correction)
{
  const ConvChannel *channel = &fusion->bytes[index];
  const gint middle = conv_half_middle (fusion);
  const gdouble share =
      fusion->gray_channels >> index & 1 ? fusion->gray_weights[index] : 1;
  const gdouble gain = share * channel->gain;

  if (index == fusion->kept) {
    plane->offset[index] = (gfloat) middle;
    plane->source_gain[index] = 1;
    return;
  }
  plane->offset[index] = (gfloat) (share * channel->offset +
      gain * (middle - channel->zero) * conv_sum_flat_gain (sum));
  plane->gain[index] = (gfloat) (gain * correction * sum->gain);
  plane->source_gain[index] = (gfloat) (gain * sum->source_gain);
}

static gboolean
describe_row_pass (
    ConvSeparableMmaPlane *plane, const ConvPlaneOperation *fusion, gint index)
{
  const RowPass pass = find_row_pass (fusion, index);
  ConvSeparableMmaTables *tables = &plane[index].tables;
  ConvHalfTaps taps;

  if (!conv_half_round_taps (fusion, &pass.sum, &taps))
    return FALSE;
  *tables = (ConvSeparableMmaTables) { 0 };
  place_taps (tables->row_taps, &pass.sum.across, &taps.across, pass.spacing);
  place_taps (tables->column_taps, &pass.sum.down, &taps.down, 1);
  tabulate_border (tables->border_columns, fusion->border, plane->width,
      plane->radius_x, pass.unit);
  plane[index].row_start =
      (gfloat) (-(CONV_HALF_BIAS + conv_half_middle (fusion)) *
          taps.across.sum);
  for (gint i = index; i < fusion->channels; i += count_row_passes (fusion))
    describe_channel (plane, fusion, i, &pass.sum,
        taps.across.correction * taps.down.correction);
  return TRUE;
}

gboolean
conv_separable_mma_plane_describe (
    ConvSeparableMmaPlane *plane, const ConvPlaneOperation *fusion)
{
  const ConvSize size = fusion->in;
  const ConvSize reach = find_reach (fusion);

  *plane = (ConvSeparableMmaPlane) {
    .width = size.width,
    .height = size.height,
    .pixel_bytes = fusion->geometry.step,
    .radius_x = reach.width,
    .radius_y = reach.height,
    .border = fusion->border,
    .wraps_by_words = fusion->border == CONV_BORDER_WRAP &&
        size.width * fusion->geometry.step % 4 == 0 &&
        size.width >= reach.width,
    .shift = fusion->geometry.coding.shift,
    .zero_pixel = conv_plane_zero_word (fusion),
  };
  tabulate_border (
      plane->border_rows, fusion->border, size.height, reach.height, 1);
  for (gint i = 0; i < count_row_passes (fusion); i++) {
    if (!describe_row_pass (plane, fusion, i))
      return FALSE;
  }
  return TRUE;
}
