/* SPDX-License-Identifier: MIT */

#include "tests/bench/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/suite.h"

/* Primes, so that the rows fall on every row of any tile. */
#define CHECKED_ROW_STEP 23
#define LARGE_KERNEL_ROW_STEP 499

typedef struct {
  const gchar *name, *response;
  gdouble gain, bias, taps[9];
} NamedKernel;

static const NamedKernel named_kernels[] = {
  { "sobel", "linear", 1, 0, { 1, 0, -1, 2, 0, -2, 1, 0, -1 } },
  { "edges", "magnitude", 0.25, 0, { 1, 0, -1, 2, 0, -2, 1, 0, -1 } },
  { "scharr", "linear", 1, 0, { 3, 0, -3, 10, 0, -10, 3, 0, -3 } },
  { "laplacian", "linear", 1, 0, { 0, 1, 0, 1, -4, 1, 0, 1, 0 } },
  { "detail", "linear", 8, 0.5, { 0, 1, 0, 1, -4, 1, 0, 1, 0 } },
  { "sharpen", "linear", 1, 0, { 0, -1, 0, -1, 5, -1, 0, -1, 0 } },
  { "emboss", "linear", 1, 0, { -2, -1, 0, -1, 1, 1, 0, 1, 2 } },
};

/* NULL for an empty name. */
static Kernel *
make_kernel (const gchar *name)
{
  const gint side =
      (gint) g_ascii_strtoll (name + strcspn (name, G_CSET_DIGITS), NULL, 10);

  for (gsize i = 0; i < G_N_ELEMENTS (named_kernels); i++) {
    if (!g_str_equal (name, named_kernels[i].name))
      continue;

    Kernel *kernel = kernel_new (3, 3, named_kernels[i].taps);

    kernel->response = named_kernels[i].response;
    kernel->gain = named_kernels[i].gain;
    kernel->bias = named_kernels[i].bias;
    return kernel;
  }
  if (g_str_has_prefix (name, "dense"))
    return kernel_new_noise (side, side);
  if (g_str_has_prefix (name, "axes"))
    return kernel_new_noise_axes (side, side);
  if (g_str_has_prefix (name, "product"))
    return kernel_multiply_out (kernel_new_noise_axes (side, side));
  if (g_str_has_prefix (name, "box"))
    return kernel_new_box (side);
  return g_str_has_prefix (name, "disk") ? kernel_new_disk (side) : NULL;
}

enum {
  WORK_EFFECT,
  WORK_SIGMA,
  WORK_AMOUNT,
  WORK_KERNEL,
  WORK_RESPONSE,
  WORK_ALPHA,
  N_WORK_FIELDS,
};

/* All but the border. Returns the kernel, if the work has one. */
static Kernel *
parse_work (const gchar *const *fields, Effect *effect)
{
  Kernel *kernel = make_kernel (fields[WORK_KERNEL]);
  const gboolean is_noise = kernel && !kernel->normalize &&
      strpbrk (fields[WORK_KERNEL], G_CSET_DIGITS);

  *effect = *fields[WORK_EFFECT]
      ? effect_named (g_intern_string (fields[WORK_EFFECT]))
      : blur_by_default (g_ascii_strtod (fields[WORK_SIGMA], NULL));
  if (*fields[WORK_AMOUNT])
    effect->amount = g_ascii_strtod (fields[WORK_AMOUNT], NULL);
  if (kernel && *fields[WORK_RESPONSE])
    kernel->response = g_intern_string (fields[WORK_RESPONSE]);
  if (is_noise && !*fields[WORK_SIGMA] &&
      !g_str_equal (fields[WORK_ALPHA], "keep"))
    effect->alpha_mode = "filter";
  if (g_str_equal (fields[WORK_ALPHA], "premultiply"))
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

/* 0 for a field that is empty. */
static gint
number_at (const gchar *const *fields, guint index)
{
  return (gint) g_ascii_strtoll (fields[index], NULL, 10);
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
  N_REGION_FIELDS,
};

static Boxes *
place_boxes (const gchar *const *fields, const GstVideoInfo *info)
{
  Boxes *boxes = boxes_new (g_intern_string (fields[REGION_KIND]),
      number_at (fields, REGION_FEATHER));

  boxes->are_ellipses = *fields[REGION_ELLIPSES] != 0;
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
    WORK
  };
  enum {
    BORDER = WORK + N_WORK_FIELDS,
    REGION
  };
  g_autoptr (GRegex) syntax = g_regex_new (
      "^(\\w+)(?:/(GRAY8|GRAY16_LE))?:([1-9]\\d{0,4})x([1-9]\\d{0,4})(i?)"
      "(?:\\+(\\d{1,4}))?:"
      "(?:([a-z-]+)\\+)?"
      "(?=[-\\w])(?:(obscure|pixelate|fill)|(?:(-?\\d+\\.?\\d*)(?:x(\\d+\\.?\\d*))?,?)?"
      "(?:(sobel|edges|scharr|laplacian|detail|sharpen|emboss|"
      "(?:dense|axes|product|box|disk)[1-9]\\d{0,2})(?:-(absolute|magnitude))?)?)"
      "(?:-(keep|translucent|premultiply))?"
      "(?::(replicate|zero|reflect|mirror|wrap))?"
      "(?::(inside|outside)(?:(-figure|-diagonal|-closeup|-polygon|-mask)|([1-9]\\d{0,4})x([1-9]\\d{0,3}))"
      "(-ellipses)?(?:-moving)?(?:\\+(\\d{1,3}))?)?$",
      0, 0, NULL);

  if (!g_regex_match (syntax, name, 0, NULL))
    return FALSE;

  g_auto (GStrv) found = g_regex_split (syntax, name, 0);
  const gchar *fields[REGION + N_REGION_FIELDS];

  /* Empty fields at the end are missing. */
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    fields[i] = i < g_strv_length (found) ? found[i] : "";

  const gint width = (gint) g_ascii_strtoll (fields[WIDTH], NULL, 10);
  const gint height = (gint) g_ascii_strtoll (fields[HEIGHT], NULL, 10);

  *kernel = parse_work (&fields[WORK], &work->effect);
  work->is_translucent = *fields[WORK + WORK_ALPHA] &&
      !g_str_equal (fields[WORK + WORK_ALPHA], "keep");
  if (*fields[BORDER])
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
  if (!*fields[REGION])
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
bench_median_of (gdouble *numbers, gsize count)
{
  qsort (numbers, count, sizeof *numbers, compare_times);
  return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

gdouble
bench_median (gdouble times[BENCH_REPEATS])
{
  return bench_median_of (times, BENCH_REPEATS);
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
