/* SPDX-License-Identifier: MIT */

/* The SIMD loops read and write past the end of a line, so they never see the
 * caller's memory. The lines that a tile reads are first copied to scratch
 * memory, with their border. A separable filter does its first pass on the
 * way. */

#include "cpu/matrix/tile.h"

#include <string.h>

#include "core/picture/pitch.h"
#include "cpu/matrix/pairs.h"

G_STATIC_ASSERT (CONV_ROW_OVERRUN <= CONV_WORK_PADDING);

/* Up to this width, gathering columns costs less than summing short rows. */
#define MAX_TRANSPOSED_WIDTH 96

static ConvLines
find_lines (const ConvMatrix *matrix, gboolean is_transposed)
{
  const gssize bytes = conv_number_bytes (matrix->number);

  if (is_transposed)
    return (ConvLines) {
      .data = matrix->data,
      .step = matrix->stride,
      .stride = bytes,
      .plane_stride = matrix->plane_stride,
      .length = matrix->height,
      .count = matrix->width,
    };
  return (ConvLines) {
    .data = matrix->data,
    .step = bytes,
    .stride = matrix->stride,
    .plane_stride = matrix->plane_stride,
    .length = matrix->width,
    .count = matrix->height,
  };
}

static ConvRect
transpose (ConvRect rect)
{
  return (ConvRect) { rect.y, rect.x, rect.height, rect.width };
}

ConvMatrixConvolution
conv_matrix_convolution (const ConvDsp *dsp, const ConvMatrixFilter *filter,
    const ConvMatrix *in, const ConvMatrix *out)
{
  const gint bytes = conv_number_bytes (in->number);
  const gboolean transposes =
      out->width <= MAX_TRANSPOSED_WIDTH && out->height > out->width;
  const ConvRect extent = { filter->left, filter->top, filter->columns,
    filter->rows };
  ConvMatrixConvolution job = {
    .mac = dsp->mac[in->number],
    .bytes = bytes,
    .in = find_lines (in, transposes),
    .out = find_lines (out, transposes),
    .is_transposed = transposes,
    .border = filter->border,
    .extent = transposes ? transpose (extent) : extent,
    .second = *filter,
  };

  if (filter->is_separable) {
    const ConvMatrixFilter row = conv_matrix_filter_row (filter);
    const ConvMatrixFilter column = conv_matrix_filter_column (filter, bytes);

    job.first = transposes ? column : row;
    job.second = transposes ? row : column;
  }
  return job;
}

/* A size that the compiler knows makes each memcpy one move. */
static void
copy_numbers (ConvLines to, ConvLines from, gsize bytes)
{
  if (to.step == (gssize) bytes && from.step == to.step) {
    memcpy (to.data, from.data, to.length * bytes);
    return;
  }
  for (gint i = 0; i < to.length; i++) {
    if (bytes == sizeof (gdouble))
      memcpy (
          to.data + i * to.step, from.data + i * from.step, sizeof (gdouble));
    else
      memcpy (
          to.data + i * to.step, from.data + i * from.step, sizeof (gfloat));
  }
}

static ConvLines
cut_line (const ConvLines *lines, gint x, gint y, gint length)
{
  return (ConvLines) {
    .data = lines->data + y * lines->stride + x * lines->step,
    .step = lines->step,
    .length = length,
  };
}

/* Fills line[begin..end-1], which stand for the numbers from x on. */
static void
fill_border (const ConvMatrixConvolution *job, ConvPoint from, guint8 *line,
    gint begin, gint end)
{
  for (gint i = begin; i < end; i++) {
    const gint x =
        conv_border_position (job->border, from.x + i, job->in.length);

    if (x == CONV_OUTSIDE)
      memset (line + i * job->bytes, 0, job->bytes);
    else
      memcpy (line + i * job->bytes, cut_line (&job->in, x, from.y, 1).data,
          job->bytes);
  }
}

/* `from.y` is a line of the input, or CONV_OUTSIDE. */
static void
read_line (
    const ConvMatrixConvolution *job, ConvPoint from, gint count, guint8 *line)
{
  const gint left = CLAMP (-from.x, 0, count);
  const gint right = CLAMP (job->in.length - from.x, left, count);
  const ConvLines inner = {
    .data = line + left * job->bytes,
    .step = (gssize) job->bytes,
    .length = right - left,
  };

  if (from.y == CONV_OUTSIDE) {
    memset (line, 0, count * job->bytes);
    return;
  }
  fill_border (job, from, line, 0, left);
  if (right > left)
    copy_numbers (inner,
        cut_line (&job->in, from.x + left, from.y, inner.length), job->bytes);
  fill_border (job, from, line, right, count);
}

/* What the tap in column i and row j multiplies. The first reads the start of
 * lines[0]. */
static gconstpointer
find_source (
    const ConvMatrixConvolution *job, guint8 *const *lines, gint i, gint j)
{
  return job->is_transposed ? lines[i] + j * job->bytes
                            : lines[j] + i * job->bytes;
}

static void
sum_pairs (const ConvMatrixConvolution *job, const ConvMatrixFilter *filter,
    guint8 *const *lines, gint length, guint8 *sums)
{
  const gdouble *taps = (const gdouble *) filter->taps;
  const gint across = filter->columns > 1;
  const gint down = !across;
  const gint radius = filter->columns * filter->rows / 2;
  gconstpointer centre =
      find_source (job, lines, across * radius, down * radius);

  job->mac (sums, &centre, &taps[radius], 1, length, FALSE);
  for (gint i = 0, far = 2 * radius; i < radius; i++, far--) {
    const ConvPair pair = {
      .tap = taps[i],
      .sign = filter->pair_sign,
      .before = find_source (job, lines, across * i, down * i),
      .after = find_source (job, lines, across * far, down * far),
    };

    conv_add_pair (pair, (gdouble *) sums, length);
  }
}

static void
sum_line (const ConvMatrixConvolution *job, const ConvMatrixFilter *filter,
    guint8 *const *lines, gint length, guint8 *sums)
{
  const guint8 *taps = filter->taps;
  gconstpointer sources[CONV_TAP_BLOCK];
  gint count = 0;

  for (gint j = 0; j < filter->rows; j++) {
    for (gint i = 0; i < filter->columns; i++) {
      const gboolean is_last =
          i == filter->columns - 1 && j == filter->rows - 1;

      sources[count++] = find_source (job, lines, i, j);
      if (count == CONV_TAP_BLOCK || is_last) {
        job->mac (sums, sources, taps, count, length, taps != filter->taps);
        taps += count * job->bytes;
        count = 0;
      }
    }
  }
}

static gsize
padded_bytes (gint count, gsize bytes)
{
  return conv_work_pitch (count + CONV_ROW_OVERRUN) * bytes;
}

/* A tile's scratch. */
typedef struct {
  ConvRect read; /* of the input, border included */
  gint length;   /* of the tile */
  guint8 *held;  /* lines, as the second pass takes them */
  gsize pitch;
  guint8 *spare;  /* one more line */
  guint8 **lines; /* for each line of `read`, the held one */
} Work;

static guint8 *
hold_line (
    const ConvMatrixConvolution *job, const Work *work, gint y, gint slot)
{
  guint8 *held = work->held + slot * work->pitch;

  read_line (job, (ConvPoint) { work->read.x, y }, work->read.width,
      job->first.taps ? work->spare : held);
  if (job->first.taps)
    sum_line (job, &job->first, &work->spare, work->length, held);
  return held;
}

/* If the input has fewer lines than the tile reads, the border repeats them.
 * Each is then held once, and a line of zeros after them. */
static void
hold_lines (const ConvMatrixConvolution *job, const Work *work)
{
  const gint count = job->in.count;
  const gboolean is_thin = count < work->read.height;

  for (gint y = 0; is_thin && y < count + (job->border == CONV_BORDER_ZERO);
      y++)
    hold_line (job, work, y < count ? y : CONV_OUTSIDE, y);
  for (gint i = 0; i < work->read.height; i++) {
    const gint y = conv_border_position (job->border, work->read.y + i, count);

    work->lines[i] = is_thin
        ? work->held + (y == CONV_OUTSIDE ? count : y) * work->pitch
        : hold_line (job, work, y, i);
  }
}

static gboolean
reserve_work (const ConvMatrixConvolution *job, ConvRect tile,
    ConvScratch *scratch, Work *work, GError **error)
{
  const ConvRect read = { tile.x + job->extent.x, tile.y + job->extent.y,
    tile.width + job->extent.width - 1, tile.height + job->extent.height - 1 };
  const gsize pitch =
      padded_bytes (job->first.taps ? tile.width : read.width, job->bytes);
  const gsize spare_at = MIN (read.height, job->in.count + 1) * pitch;
  const gsize lines_at = spare_at + padded_bytes (read.width, job->bytes);
  guint8 *held = conv_scratch_reserve (
      scratch, lines_at + read.height * sizeof (guint8 *), error);

  if (held)
    *work = (Work) {
      .read = read,
      .length = tile.width,
      .held = held,
      .pitch = pitch,
      .spare = held + spare_at,
      .lines = (guint8 **) (held + lines_at),
    };
  return held != NULL;
}

gboolean
conv_matrix_convolve_tile (const ConvMatrixConvolution *job, ConvRect tile,
    ConvScratch *scratch, GError **error)
{
  Work work;

  if (!reserve_work (job, tile, scratch, &work, error))
    return FALSE;
  hold_lines (job, &work);
  for (gint y = 0; y < tile.height; y++) {
    (job->second.pair_sign ? sum_pairs : sum_line) (
        job, &job->second, work.lines + y, tile.width, work.spare);
    copy_numbers (cut_line (&job->out, tile.x, tile.y + y, tile.width),
        (ConvLines) { .data = work.spare, .step = (gssize) job->bytes },
        job->bytes);
  }
  return TRUE;
}
