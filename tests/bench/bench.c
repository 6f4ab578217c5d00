/* SPDX-License-Identifier: MIT */

#include "tests/bench/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/suite.h"

/* Primes, so that the rows fall on every row of any tile. */
#define CHECKED_ROW_STEP 23
#define LARGE_KERNEL_ROW_STEP 499

/* All but the border. Returns the kernel, if the work has one. */
static Kernel *
parse_work (const gchar *name, Effect *effect)
{
  static const gdouble sobel[] = { 1, 0, -1, 2, 0, -2, 1, 0, -1 };
  const gint side =
      (gint) g_ascii_strtoll (name + strcspn (name, G_CSET_DIGITS), NULL, 10);
  Kernel *kernel = NULL;

  *effect = blur_by_default (g_ascii_strtod (name, NULL));
  for (gint i = 0; i < N_REGION_EFFECTS; i++) {
    if (g_str_equal (name, region_effects[i]))
      *effect = effect_named (region_effects[i]);
  }
  if (g_str_equal (name, "edges")) {
    kernel = kernel_new (3, 3, sobel);
    kernel->response = "magnitude";
    kernel->gain = 0.25;
  } else if (g_str_has_prefix (name, "dense")) {
    kernel = kernel_new_noise (side, side);
  } else if (g_str_has_prefix (name, "axes")) {
    kernel = kernel_new_noise_axes (side, side);
  } else if (g_str_has_prefix (name, "product")) {
    kernel = kernel_multiply_out (kernel_new_noise_axes (side, side));
  } else if (g_str_has_prefix (name, "disk")) {
    kernel = kernel_new_disk (side);
  }
  if (side > 0 && kernel && !kernel->normalize &&
      !g_str_has_suffix (name, "-keep"))
    effect->alpha_mode = "filter";
  if (g_str_has_suffix (name, "-premultiply"))
    effect->alpha_mode = "premultiply";
  effect->kernel = kernel;
  return kernel;
}

/* `color` and `gray` may be empty. */
static gboolean
parse_color (const gchar *color, const gchar *gray, Effect *effect)
{
  effect->threshold = effect_with_color (NULL).threshold;
  for (gint i = 0; i < N_COLORS; i++) {
    if (g_str_equal (colors[i], color))
      effect->color = colors[i];
  }
  if (*gray)
    effect->format = g_intern_string (gray);
  return effect->color ? !*gray || !g_str_equal (color, "rgby")
                       : !*color && !*gray;
}

/* Each lies somewhere in a cell of its own, so that none overlap if they fit.
 */
static void
spread_boxes (Boxes *boxes, gint count, gint side, const GstVideoInfo *info)
{
  const gint columns = (gint) ceil (sqrt (count));
  const gint width = info->width / columns;
  const gint height = info->height / conv_divide_up (count, columns);
  g_autoptr (GRand) rand = g_rand_new_with_seed (count);

  for (gint i = 0; i < count; i++) {
    const gint x = g_rand_int_range (rand, 0, MAX (width - side, 0) + 1);
    const gint y = g_rand_int_range (rand, 0, MAX (height - side, 0) + 1);

    boxes_add (
        boxes, i % columns * width + x, i / columns * height + y, side, side);
  }
}

/* 0 for a field that is empty or missing. */
static gint
number_at (gchar **fields, guint index)
{
  return index < g_strv_length (fields)
      ? (gint) g_ascii_strtoll (fields[index], NULL, 10)
      : 0;
}

/* Neighbours are so close that some tiles hold two. */
static void
add_diagonal (Boxes *boxes)
{
  for (gint i = 0; i < 20; i++)
    boxes_add (boxes, 50 + 180 * i, 30 + 100 * i, 128, 128);
}

static void
add_named_shape (Boxes *boxes, const gchar *name, const GstVideoInfo *info)
{
  static const Corner window[] = { { 200, 100 }, { 1900, 300 }, { 1500, 1400 },
    { 100, 900 } };

  if (g_str_equal (name, "-mask"))
    boxes_set_figure (boxes, 256);
  else if (g_str_equal (name, "-polygon"))
    g_array_append_vals (
        boxes_add_polygon (boxes), window, G_N_ELEMENTS (window));
  else if (g_str_equal (name, "-diagonal"))
    add_diagonal (boxes);
  else if (g_str_equal (name, "-closeup"))
    boxes_add (boxes, 1000, 100, 1900, 1900);
  else
    boxes_add (boxes, info->width * 3 / 10, info->height / 5,
        info->width * 2 / 5, info->height * 4 / 5);
}

enum {
  REGION_KIND,
  REGION_NAME,
  REGION_COUNT,
  REGION_SIDE,
  REGION_ELLIPSES,
  REGION_FEATHER,
};

static Boxes *
place_boxes (gchar **fields, const GstVideoInfo *info)
{
  Boxes *boxes = boxes_new (g_intern_string (fields[REGION_KIND]),
      number_at (fields, REGION_FEATHER));

  boxes->are_ellipses =
      g_strv_contains ((const gchar *const *) fields, "-ellipses");
  if (number_at (fields, REGION_COUNT) > 0)
    spread_boxes (boxes, number_at (fields, REGION_COUNT),
        number_at (fields, REGION_SIDE), info);
  else
    add_named_shape (boxes, fields[REGION_NAME], info);
  return boxes;
}

static gboolean
is_format (const gchar *name)
{
  for (gint i = 0; i < N_FORMATS; i++) {
    if (g_str_equal (formats[i], name))
      return TRUE;
  }
  return FALSE;
}

static gboolean
parse_case (const gchar *name, BenchCase *work, Kernel **kernel, Boxes **boxes)
{
  enum {
    FORMAT = 1,
    GRAY,
    WIDTH,
    HEIGHT,
    FIELDS,
    PADDING,
    COLOR,
    WORK,
    BORDER,
    REGION
  };
  g_autoptr (GRegex) syntax = g_regex_new (
      "^(\\w+)(?:/(GRAY8|GRAY16_LE))?:([1-9]\\d{0,4})x([1-9]\\d{0,4})(i?)"
      "(?:\\+(\\d{1,4}))?:"
      "(?:([a-z-]+)\\+)?"
      "((?:-?\\d+\\.?\\d*|edges|obscure|pixelate|fill|(?:dense|axes|product|disk)[1-9]\\d{0,2})"
      "(?:-keep|-translucent|-premultiply)?)"
      "(?::(replicate|zero|reflect|mirror|wrap))?"
      "(?::(inside|outside)(?:(-figure|-diagonal|-closeup|-polygon|-mask)|([1-9]\\d{0,4})x([1-9]\\d{0,3}))"
      "(-ellipses)?(?:-moving)?(?:\\+(\\d{1,3}))?)?$",
      0, 0, NULL);

  if (!g_regex_match (syntax, name, 0, NULL))
    return FALSE;

  g_auto (GStrv) fields = g_regex_split (syntax, name, 0);
  const gint width = (gint) g_ascii_strtoll (fields[WIDTH], NULL, 10);
  const gint height = (gint) g_ascii_strtoll (fields[HEIGHT], NULL, 10);

  *kernel = parse_work (fields[WORK], &work->effect);
  work->is_translucent = g_str_has_suffix (fields[WORK], "-translucent") ||
      g_str_has_suffix (fields[WORK], "-premultiply");
  if (fields[BORDER] && *fields[BORDER])
    work->effect.border = g_intern_string (fields[BORDER]);
  if (!is_format (fields[FORMAT]) ||
      !parse_color (fields[COLOR], fields[GRAY], &work->effect) ||
      MAX (width, height) > 16384 || fabs (work->effect.sigma) > 1024 ||
      effect_kernel (&work->effect)->columns > 255)
    return FALSE;
  work->info = video_info (fields[FORMAT], width, height);
  if (*fields[FIELDS])
    work->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  work->padding = *fields[PADDING]
      ? (gint) g_ascii_strtoll (fields[PADDING], NULL, 10)
      : -1;
  work->out_info = video_info_after (&work->effect, &work->info);
  if (g_strv_length (fields) <= REGION + 1)
    return TRUE;
  work->is_moving = strstr (name, "-moving") != NULL;
  work->effect.boxes = *boxes = place_boxes (&fields[REGION], &work->info);
  return work->out_info.finfo == work->info.finfo;
}

int
bench_run_cases (const gchar *const *names, BenchFunc func, gpointer data)
{
  int status = EXIT_SUCCESS;

  for (; *names; names++) {
    g_autoptr (Kernel) kernel = NULL;
    g_autoptr (Boxes) boxes = NULL;
    BenchCase work = { 0 };

    if (!parse_case (*names, &work, &kernel, &boxes)) {
      g_printerr (
          "Bad case \"%s\". One looks like NV12:1920x1080:2.5, "
          "RGBA:640x480:dense7:wrap or YUY2/GRAY8:720x576i:luminance+edges.\n",
          *names);
      return EXIT_FAILURE;
    }
    if (!func (data, *names, &work))
      status = EXIT_FAILURE;
  }
  return status;
}

Picture *
bench_new_input (const BenchCase *work)
{
  Picture *in = picture_new_noise (&work->info, 0, 255);

  if (!work->is_translucent)
    picture_make_opaque (in);
  return in;
}

static int
compare_times (const void *a, const void *b)
{
  const gdouble difference = *(const gdouble *) a - *(const gdouble *) b;

  return (difference > 0) - (difference < 0);
}

gdouble
bench_median (gdouble times[BENCH_REPEATS])
{
  qsort (times, BENCH_REPEATS, sizeof *times, compare_times);
  return times[BENCH_REPEATS / 2];
}

Accuracy
bench_compare (const Effect *effect, const Picture *in, const Picture *out)
{
  return reference_compare (effect, &in->frame, &out->frame,
      effect_kernel (effect)->columns > 31 || fabs (effect->sigma) > 64
          ? LARGE_KERNEL_ROW_STEP
          : CHECKED_ROW_STEP);
}

void
bench_print_number (gint width, gint decimals, gdouble number)
{
  if (isnan (number))
    g_print (" %*s", width, "-");
  else
    g_print (" %*.*f", width, decimals, number);
}
