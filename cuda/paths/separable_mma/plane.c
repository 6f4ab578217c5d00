/* SPDX-License-Identifier: MIT */

#include "cuda/paths/separable_mma/plane.h"

G_STATIC_ASSERT (2 * CONV_SEPARABLE_MMA_MAX_RADIUS < CONV_HALF_MAX_TAPS);

/* The row pass of some channels. */
typedef struct {
  const ConvFilter *filter;
  gint spacing; /* of its taps, in the kernel's pixels */
  gint unit;    /* the plane's pixels that share a sample */
} RowPass;

/* The channels that run as one of the kernel's. */
static gint
count_joined (const ConvPlaneOperation *op)
{
  return op->channels == 2 && !op->is_packed_422 ? 2 : 1;
}

static RowPass
find_row_pass (const ConvPlaneOperation *op, gint channel)
{
  const gint unit = conv_plane_is_422_chroma (op, channel) ? 2 : 1;

  return (RowPass) { conv_plane_filter_of (op, channel),
    unit * count_joined (op), unit };
}

static gint
count_row_passes (const ConvPlaneOperation *op)
{
  return op->is_packed_422 ? 2 : 1;
}

/* How far the kernel extends the input on an axis whose size changes by that
 * much. */
static gint
axis_radius (const ConvTaps *taps, gint size_change)
{
  const gint last = conv_taps_first_offset (taps) + conv_taps_count (taps) - 1;

  return MAX (conv_extent_radius (conv_taps_extent (taps)),
      size_change + MAX (last, 0));
}

static ConvSize
find_radius (const ConvPlaneOperation *op)
{
  const gint size_change = op->out.width - op->in.width;
  ConvSize radius = { 0,
    axis_radius (op->filter.down, op->out.height - op->in.height) };

  for (gint i = 0; i < count_row_passes (op); i++) {
    const RowPass pass = find_row_pass (op, i);

    radius.width = MAX (radius.width,
        pass.unit *
            axis_radius (
                pass.filter->across, conv_divide_up (size_change, pass.unit)));
  }
  return radius;
}

static gboolean
channels_differ (const ConvPlaneOperation *op)
{
  const gint passes = count_row_passes (op);

  for (gint i = passes; i < CONV_CHANNEL_PERIOD; i++) {
    if (!conv_levels_equal (&op->levels[i], &op->levels[i % passes]))
      return TRUE;
  }
  return op->kept != CONV_NO_CHANNEL;
}

static gboolean
check_format (const ConvPlaneOperation *op, const gchar **reason)
{
  const ConvCoding *coding = &op->geometry.coding;

  /* The samples of two channels alternate in one of the kernel's. */
  if (op->channels == 2 && channels_differ (op))
    return conv_decline (
        reason, "it needs the same gain and bias in two channels");
  /* The border would start between two pixels that share their chroma. */
  if (op->is_packed_422 && op->in.width % 2 != 0)
    return conv_decline (reason, "it takes packed 4:2:2 only at even widths");
  if (coding->type != CONV_SAMPLE_U8 &&
      (coding->max != CONV_SEPARABLE_MMA_WORD_MAX || op->channels > 2 ||
          op->is_packed_422))
    return conv_decline (
        reason, "it takes 8 or 10 bits, the latter only in planar formats");
  if (MAX (op->in.width, op->in.height) > G_MAXINT16)
    return conv_decline (reason, "it takes planes of up to 32767 a side");
  return TRUE;
}

gboolean
conv_separable_mma_find_shape (const ConvPlaneOperation *op,
    gboolean has_region, ConvSeparableMmaShape *shape, const gchar **reason)
{
  static const gint plain_bands[] = { 2, 3, 4, 5, 7, 0 };
  static const gint region_bands[] = { 2, 4, 7, 0 };
  const gint joined = count_joined (op);
  const ConvSize radius = find_radius (op);

  for (const gint *bands = has_region ? region_bands : plain_bands; *bands;
      bands++) {
    *shape = (ConvSeparableMmaShape) {
      .sample_bytes = conv_sample_bytes (&op->geometry.coding),
      .channels = op->channels / joined,
      .bands = *bands,
      .warp_bytes =
          conv_separable_mma_warp_bytes (op->channels / joined, has_region),
      .has_region = has_region,
    };
    if (MAX (radius.width * joined, radius.height) <=
        conv_separable_mma_halo (shape->bands))
      return check_format (op, reason);
  }
  return conv_decline (reason,
      "it takes a radius of up to " G_STRINGIFY (
          CONV_SEPARABLE_MMA_MAX_RADIUS) ", or half that across interleaved chroma");
}

gboolean
conv_separable_mma_mixes (const ConvPlaneOperation *op)
{
  return channels_differ (op) || op->filter.source_gain != 0 ||
      op->gray_channels;
}

static void
place_taps (guint16 *table, const ConvTaps *taps, const ConvHalfAxis *axis,
    gint spacing)
{
  const gint first =
      CONV_SEPARABLE_MMA_TAPS / 2 + conv_taps_first_offset (taps) * spacing;

  for (gint i = 0; i < conv_taps_count (taps); i++)
    table[first + i * spacing] = axis->bits[i];
}

/* The border moves whole units of 1 or 2 positions. */
static void
tabulate_border (
    gint16 *table, ConvBorder border, gint length, gint radius, gint unit)
{
  const gint shift = unit / 2;

  for (gint i = -radius; i < radius; i++) {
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
describe_channel (ConvSeparableMmaPlane *plane, const ConvPlaneOperation *op,
    gint index, const ConvFilter *filter, gdouble correction)
{
  const ConvLevels *levels = &op->levels[index];
  const gint middle = conv_half_middle (op);
  const gdouble share =
      op->gray_channels >> index & 1 ? op->gray_weights[index] : 1;
  const gdouble gain = share * levels->gain;

  if (index == op->kept) {
    plane->offset[index] = (gfloat) middle;
    plane->source_gain[index] = 1;
    return;
  }
  plane->offset[index] = (gfloat) (share *
      conv_levels_fold (levels, middle, conv_filter_flat_gain (filter)).offset);
  plane->gain[index] = (gfloat) (gain * correction * filter->gain);
  plane->source_gain[index] = (gfloat) (gain * filter->source_gain);
}

void
conv_separable_mma_place_taps (ConvSeparableMmaPlane *plane,
    const ConvPlaneOperation *op, gint index, const ConvHalfTaps *taps)
{
  const RowPass pass = find_row_pass (op, index);
  ConvSeparableMmaTables *tables = &plane[index].tables;

  *tables = (ConvSeparableMmaTables) { 0 };
  place_taps (
      tables->row_taps, pass.filter->across, &taps->across, pass.spacing);
  place_taps (tables->column_taps, pass.filter->down, &taps->down, 1);
  tabulate_border (tables->border_columns, op->filter.border, plane->width,
      plane->radius_x, pass.unit);
}

static gboolean
describe_row_pass (
    ConvSeparableMmaPlane *plane, const ConvPlaneOperation *op, gint index)
{
  const ConvFilter *filter = conv_plane_filter_of (op, index);
  ConvHalfTaps taps;

  if (!conv_half_round_taps (op, filter, &taps))
    return FALSE;
  conv_separable_mma_place_taps (plane, op, index, &taps);
  plane[index].row_start =
      (gfloat) (-(CONV_HALF_BIAS + conv_half_middle (op)) * taps.across.sum);
  for (gint i = index; i < op->channels; i += count_row_passes (op))
    describe_channel (
        plane, op, i, filter, taps.across.correction * taps.down.correction);
  return TRUE;
}

void
conv_separable_mma_describe_input (ConvSeparableMmaPlane *plane,
    const ConvPlaneOperation *op, gint least_radius)
{
  const ConvSize size = op->in;
  const ConvSize own = find_radius (op);
  const ConvSize radius = { MAX (own.width, least_radius), own.height };

  *plane = (ConvSeparableMmaPlane) {
    .width = size.width,
    .height = size.height,
    .pixel_bytes = op->geometry.step,
    .radius_x = radius.width,
    .radius_y = radius.height,
    .border = op->filter.border,
    .wraps_by_words = op->filter.border == CONV_BORDER_WRAP &&
        size.width * op->geometry.step % 4 == 0 && size.width >= radius.width,
    .shift = op->geometry.coding.shift,
    .zero_pixel = conv_plane_zero_word (op),
  };
  tabulate_border (
      plane->border_rows, op->filter.border, size.height, radius.height, 1);
}

gboolean
conv_separable_mma_describe (
    ConvSeparableMmaPlane *plane, const ConvPlaneOperation *op)
{
  conv_separable_mma_describe_input (plane, op, 0);
  for (gint i = 0; i < count_row_passes (op); i++) {
    if (!describe_row_pass (plane, op, i))
      return FALSE;
  }
  return TRUE;
}
