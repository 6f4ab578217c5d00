/* SPDX-License-Identifier: MIT */

/* Smoothing with the weights of alpha and of region=outside, against the
 * reference, on every route. */

#include "core/picture/tiling.h"
#include "tests/support/direct.h"
#include "tests/support/suite.h"

static const gchar *const alpha_formats[] = { "RGBA", "BGRA", "ARGB", "ABGR",
  "AYUV", "VUYA", "RGBA64_LE" };

#define N_ALPHA_FORMATS ((gint) G_N_ELEMENTS (alpha_formats))

static Picture *
run_in_tiles (ConvBackend *backend, const Effect *effect, const Picture *in,
    ConvSize tile)
{
  const GstVideoInfo info = video_info_after (effect, &in->frame.info);
  Picture *out = picture_new (&info);
  const ConvFrame source = picture_as_frame (in);
  const ConvFrame target = picture_as_frame (out);
  const ConvTiling tiling = { { 0, 0, info.width, info.height }, tile.width,
    tile.height };

  for (gint i = 0; i < conv_tiling_count (&tiling); i++)
    backend_run_window (
        backend, &source, &target, conv_tiling_tile (&tiling, i));
  return out;
}

static Picture *
run_again (ConvBackend *backend, const Effect *effect, const Picture *in)
{
  return run_in_tiles (
      backend, effect, in, (ConvSize) { G_MAXINT16, G_MAXINT16 });
}

static Picture *
run (ConvBackend *backend, const Effect *effect, const Picture *in)
{
  backend_set_effect (backend, effect, &in->frame.info);
  return run_again (backend, effect, in);
}

static void
check (ConvBackend *backend, const Effect *effect, const Picture *in)
{
  g_autoptr (Picture) out = run (backend, effect, in);

  assert_within_a_code (effect, in, out);
}

static GstVideoInfo
frame_info (const gchar *format, gint width, gint height, gboolean has_fields)
{
  GstVideoInfo info = video_info (format, width, height);

  if (has_fields)
    info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  return info;
}

/* A filter that smooths. */
typedef struct {
  gdouble sigma, amount;
  gint box, disk;
} Smoothing;

static const Smoothing smoothings[] = {
  { .sigma = 0.6, .amount = 1 },
  { .sigma = 2, .amount = 1 },
  { .sigma = 2, .amount = 0.4 },
  { .sigma = 5, .amount = 1 },
  { .sigma = 9, .amount = 1 },
  { .sigma = 14, .amount = 0.8 },
  { .sigma = 20, .amount = 1 },
  { .box = 2 },
  { .box = 7 },
  { .disk = 3 },
  { .sigma = 1.2, .amount = 1, .disk = 2 },
};

#define N_SMOOTHINGS ((gint) G_N_ELEMENTS (smoothings))

/* Returns the effect's kernel, which has no taps for a blur alone. */
static Kernel *
make_effect (Effect *effect, gint index, const gchar *alpha_mode)
{
  const Smoothing *smoothing = &smoothings[index % N_SMOOTHINGS];
  Kernel *kernel = smoothing->disk > 0 ? kernel_new_disk (smoothing->disk)
                                       : kernel_new_box (smoothing->box);

  *effect = blur_with_sigma (smoothing->sigma);
  effect->amount = smoothing->amount;
  effect->kernel = kernel;
  effect->alpha_mode = alpha_mode;
  effect->border = borders[index % N_BORDERS];
  return kernel;
}

/* One in the middle, one over a corner, and one that leaves a narrow gap. */
static Boxes *
subjects_new (const GstVideoInfo *info, gint feather)
{
  Boxes *boxes = boxes_new ("outside", feather);

  boxes_add (boxes, info->width / 3, info->height / 3, info->width / 3,
      info->height / 2);
  boxes_add (boxes, -3, -2, 14, 11);
  boxes_add (boxes, 2 * info->width / 3 + 3, 5, 9, info->height);
  return boxes;
}

GST_START_TEST (alpha_weights_every_filter_and_border)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);

  for (gint i = 0; i < N_SMOOTHINGS * N_BORDERS; i++) {
    const GstVideoInfo info =
        frame_info (alpha_formats[__i__], 151, 43, i % 3 == 0);
    g_autoptr (Picture) in = picture_new_logo (&info);
    Effect effect;
    g_autoptr (Kernel) kernel =
        make_effect (&effect, i, i % 2 ? "premultiply" : "auto");

    check (backend, &effect, in);
  }
}
GST_END_TEST

GST_START_TEST (outside_weights_every_filter_and_border)
{
  static const gint feathers[] = { 0, 1, 12 };
  g_autoptr (ConvBackend) backend = route_backend_new (2);

  for (gint i = 0; i < N_SMOOTHINGS * N_BORDERS; i++) {
    const GstVideoInfo info =
        frame_info (formats[__i__], 90 + i % 2, 42 + i % 4, i % 7 < 2);
    g_autoptr (Picture) in = picture_new_logo (&info);
    g_autoptr (Boxes) boxes = subjects_new (&info, feathers[i % 3]);
    Effect effect;
    g_autoptr (Kernel) kernel = make_effect (
        &effect, i, alpha_modes[(i + i / N_BORDERS) % N_ALPHA_MODES]);

    effect.boxes = boxes;
    check (backend, &effect, in);
  }
}
GST_END_TEST

GST_START_TEST (color_steps_take_weights)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);

  for (gint i = 0; i < 2 * N_COLORS; i++) {
    const GstVideoInfo info = frame_info (formats[__i__], 90, 42, i % 5 == 0);
    g_autoptr (Picture) in = picture_new_logo (&info);
    g_autoptr (Boxes) boxes = subjects_new (&info, i % 3 * 4);
    Effect effect;
    g_autoptr (Kernel) kernel = make_effect (&effect, i + __i__, "auto");

    effect.color = colors[i / 2];
    effect.threshold = 0.1;
    /* Regions need the output in the input's format. */
    if (i % 2 &&
        g_str_equal (reference_format (&effect, &info), formats[__i__]))
      effect.boxes = boxes;
    check (backend, &effect, in);
  }
}
GST_END_TEST

/* The weights are applied before them. Past some gain half precision declines.
 */
GST_START_TEST (gain_bias_and_shapes_follow_the_weights)
{
  static const gdouble gains[] = { -1, 0.5, 1.2, 3 };
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  const GstVideoInfo info = video_info (alpha_formats[__i__], 151, 43);
  g_autoptr (Picture) in = picture_new_logo (&info);
  g_autoptr (Boxes) inside = subjects_new (&info, 5);
  g_autoptr (Boxes) outside = subjects_new (&info, 5);

  inside->region = "inside";
  for (gint i = 0; i < 4 * N_SMOOTHINGS; i++) {
    Effect effect;
    g_autoptr (Kernel) kernel =
        make_effect (&effect, i, i % 3 ? "auto" : "premultiply");

    kernel->gain = gains[i % 4];
    kernel->bias = (1 - kernel->gain) / 2;
    if (kernel->columns > 0 && i % 2)
      kernel->shape = shapes[1 + i / 2 % 2];
    else if (i % 3 > 0)
      effect.boxes = i % 3 == 1 ? inside : outside;
    check (backend, &effect, in);
  }
}
GST_END_TEST

/* An even alpha has the same rounding error everywhere, which could drift. */
GST_START_TEST (weights_are_accurate_on_dark_and_bright_noise)
{
  static const gint ranges[][2] = { { 0, 255 }, { 0, 15 }, { 240, 255 } };
  static const gint alphas[] = { 255, 0, 129, 17, -1 };
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  const gchar *format = __i__ < N_LAYOUTS ? layouts[__i__] : "AYUV";
  const GstVideoInfo info = video_info (format, 130, 70);
  g_autoptr (Boxes) boxes = subjects_new (&info, 8);

  for (gint i = 0; i < 6 * N_SMOOTHINGS; i++) {
    g_autoptr (Picture) in =
        picture_new_noise (&info, ranges[i % 3][0], ranges[i % 3][1]);
    Effect effect;
    g_autoptr (Kernel) kernel = make_effect (&effect, i, "auto");

    effect.border = "mirror";
    if (alphas[i % 5] >= 0)
      picture_fill_alpha (
          in, (Box) { 0, 0, info.width, info.height }, alphas[i % 5]);
    if (i % 2 && alphas[i % 5] != 0)
      effect.boxes = boxes;

    g_autoptr (Picture) out = run (backend, &effect, in);

    assert_accurate_on_noise (&effect, in, out);
  }
}
GST_END_TEST

/* As from a BGRx source that calls itself BGRA. */
GST_START_TEST (a_transparent_frame_keeps_its_blurred_colors)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  const GstVideoInfo info = video_info (alpha_formats[__i__], 90, 42);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Boxes) boxes = subjects_new (&info, 6);

  picture_fill_alpha (in, (Box) { 0, 0, info.width, info.height }, 0);
  for (gint i = 0; i < 2 * N_SMOOTHINGS; i++) {
    Effect effect;
    g_autoptr (Kernel) kernel = make_effect (&effect, i, "auto");

    effect.boxes = i % 2 ? boxes : NULL;

    g_autoptr (Picture) out = run (backend, &effect, in);

    effect.alpha_mode = "blur";
    assert_within_a_code (&effect, in, out);
  }
}
GST_END_TEST

static Picture *
picture_new_subject (const GstVideoInfo *info, Box box, gint ground_alpha)
{
  Picture *picture = picture_new_noise (info, 10, 60);

  picture_fill_alpha (
      picture, (Box) { 0, 0, info->width, info->height }, ground_alpha);
  picture_fill_alpha (picture, box, 255);
  return picture;
}

static guint8 *
pixel_at (const Picture *picture, gint64 x, gint y)
{
  return picture_row (picture, 0, y) +
      x * picture->frame.info.finfo->pixel_stride[0];
}

static void
set_all_bits (Picture *picture, Box box)
{
  for (gint y = box.y; y < box.y + box.height; y++) {
    guint8 *first = pixel_at (picture, box.x, y);

    memset (first, 0xff, pixel_at (picture, box.x + box.width, y) - first);
  }
}

/* The reference promises nothing where the ground is transparent, or where a
 * kernel without a centre reads only the subject. */
GST_START_TEST (a_subject_lends_nothing_where_nothing_else_does)
{
  static const gdouble shift[] = { 1, 0, 0, 0, 0 };
  static const Box box = { 30, 10, 40, 20 };
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  g_autoptr (Boxes) boxes = boxes_new ("outside", 0);
  const GstVideoInfo info = video_info (alpha_formats[__i__], 90, 42);

  boxes_add (boxes, box.x, box.y, box.width, box.height);
  for (gint i = 0; i < 2 * N_SMOOTHINGS + 2; i++) {
    const gboolean shifts = i >= 2 * N_SMOOTHINGS;
    g_autoptr (Picture) in = picture_new_subject (&info, box, shifts ? 255 : 0);
    g_autoptr (Kernel) moving = kernel_new (5, 1, shift);
    Effect effect;
    g_autoptr (Kernel) kernel =
        make_effect (&effect, i, i % 2 ? "premultiply" : "auto");

    effect.boxes = boxes;
    if (shifts) {
      effect.sigma = 0;
      effect.kernel = moving;
    }

    g_autoptr (Picture) dark = run (backend, &effect, in);

    set_all_bits (in, box);

    g_autoptr (Picture) bright = run_again (backend, &effect, in);

    set_all_bits (dark, box);
    fail_unless (pictures_equal (dark, bright), "filter %d", i);
    fail_if (shifts &&
        memcmp (pixel_at (in, box.x - 1, box.y),
            pixel_at (bright, box.x - 1, box.y),
            info.finfo->pixel_stride[0]) != 0);
  }
}
GST_END_TEST

GST_START_TEST (auto_is_blur_unless_the_filter_smooths)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  const GstVideoInfo info = video_info (alpha_formats[__i__], 90, 42);
  g_autoptr (Picture) in = picture_new_logo (&info);

  for (gint i = 0; i < 6; i++) {
    g_autoptr (Kernel) kernel =
        i == 0 ? kernel_new_noise (3, 3) : kernel_new_box (3);
    Effect effect = blur_with_sigma (i == 1 ? -1 : 1);

    effect.kernel = kernel;
    effect.amount = i == 2 ? 1.01 : 1;
    kernel->normalize = i != 3;
    kernel->response = i == 4 ? "absolute" : "linear";

    g_autoptr (Picture) as_blur = run (backend, &effect, in);

    effect.alpha_mode = "auto";

    g_autoptr (Picture) as_auto = run (backend, &effect, in);

    /* Only the last one smooths. */
    assert_equals_int (pictures_equal (as_auto, as_blur), i < 5);
  }
}
GST_END_TEST

/* Opaque or transparent but for a few patches, some at the frame's edge. So
 * most cells are even, and one that is wrongly taken for that shows. */
static Picture *
picture_new_patchy (const GstVideoInfo *info, GRand *rand, gint ground)
{
  Picture *picture = picture_new_noise (info, 0, 255);

  picture_fill_alpha (
      picture, (Box) { 0, 0, info->width, info->height }, ground);
  for (gint i = 0; i < 2; i++) {
    const gint x = g_rand_boolean (rand)
        ? g_rand_int_range (rand, 0, 5) * 256 - 20
        : info->width - 20;
    const gint y = g_rand_boolean (rand) ? g_rand_int_range (rand, 0, 9) * 32
                                         : info->height - 20;

    picture_fill_alpha (picture, (Box) { x, y, 20, 20 }, 255 - ground);
  }
  return picture;
}

/* In bands on a GPU, after another picture, so that a late row is a wrong one.
 */
static Picture *
run_in_bands (ConvBackend *backend, const Effect *effect, const Picture *in)
{
  g_autoptr (Picture) other = picture_new (&in->frame.info);

  picture_free (run_again (backend, effect, other));
  g_setenv ("CUDACONV_BAND_ROWS", "24", TRUE);

  Picture *out = run_again (backend, effect, in);

  g_unsetenv ("CUDACONV_BAND_ROWS");
  return out;
}

GST_START_TEST (the_second_sweep_goes_wherever_weights_are_uneven)
{
  static const gchar *const some_formats[] = { "RGBA", "ARGB", "RGBA64_LE",
    "NV12", "P010_10LE", "YUY2" };
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = __i__ % 2; i < 2 * N_SMOOTHINGS; i += 2) {
    const GstVideoInfo info =
        frame_info (some_formats[__i__], 1030, 301, i % 3 == 0);
    g_autoptr (Picture) in =
        picture_new_patchy (&info, rand, i % 4 < 2 ? 255 : 0);
    g_autoptr (Boxes) boxes =
        boxes_new ("outside", g_rand_int_range (rand, 0, 2) * 9);
    Effect effect;
    g_autoptr (Kernel) kernel =
        make_effect (&effect, i, i % 7 ? "auto" : "premultiply");

    boxes_add (boxes, g_rand_int_range (rand, 0, 2) * 385, 130, 300, 171);
    if (!GST_VIDEO_INFO_HAS_ALPHA (&info) || i % 3 == 1)
      effect.boxes = boxes;

    g_autoptr (Picture) whole = run (backend, &effect, in);
    g_autoptr (Picture) tiled =
        run_in_tiles (backend, &effect, in, (ConvSize) { 300, 77 });
    g_autoptr (Picture) banded = run_in_bands (backend, &effect, in);
    g_autofree gchar *settings = effect_describe (&effect);

    assert_within_a_code (&effect, in, whole);
    fail_unless (pictures_equal (whole, tiled), "tiles: %s", settings);
    fail_unless (pictures_equal (whole, banded), "bands: %s", settings);
  }
}
GST_END_TEST

/* A block of the GPU starts with the kernel for opaque pixels, and goes back
 * when it meets another. Where that happens depends on the window. */
GST_START_TEST (one_pixel_in_an_opaque_frame_lends_no_color)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info (__i__ % 2 ? "ARGB" : "RGBA", 259, 2100);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  Effect effect;
  g_autoptr (Kernel) kernel = make_effect (&effect, __i__, "auto");

  picture_punch_holes (in, rand, 40, 1);

  g_autoptr (Picture) whole = run (backend, &effect, in);
  g_autoptr (Picture) tiled =
      run_in_tiles (backend, &effect, in, (ConvSize) { 100, 333 });

  assert_accurate_on_noise (&effect, in, whole);
  fail_unless (pictures_equal (whole, tiled));
}
GST_END_TEST

/* A GPU keeps its planes of weights from frame to frame. */
GST_START_TEST (the_weights_follow_a_subject_that_moves)
{
  static const Box places[] = { { 100, 20, 400, 150 }, { 230, 60, 400, 100 },
    { 0, 0, 0, 0 }, { 380, 10, 9, 9 }, { 0, 0, 690, 190 },
    { 500, 100, 50, 50 } };
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  const GstVideoInfo info = video_info (layouts[__i__], 700, 200);
  g_autoptr (Picture) in = picture_new_logo (&info);
  Effect effect = blur_by_default (3);

  backend_set_effect (backend, &effect, &info);
  for (gsize i = 0; i < G_N_ELEMENTS (places); i++) {
    g_autoptr (Boxes) boxes = boxes_new ("outside", 4);

    g_array_append_val (boxes->list, places[i]);
    effect.boxes = boxes;
    backend_set_boxes (backend, boxes, &info);

    g_autoptr (Picture) out = run_again (backend, &effect, in);

    assert_within_a_code (&effect, in, out);
  }
}
GST_END_TEST

/* Around the sizes of vectors, tiles and strips. */
GST_START_TEST (sizes_from_one_pixel)
{
  static const gint sizes[][2] = { { 1, 1 }, { 1, 37 }, { 41, 1 }, { 2, 2 },
    { 3, 5 }, { 64, 32 }, { 65, 33 }, { 129, 6 }, { 257, 19 } };
  g_autoptr (ConvBackend) backend = route_backend_new (2);

  for (gint i = 0; i < (gint) G_N_ELEMENTS (sizes) * 2 * N_BORDERS; i++) {
    const gint *size = sizes[i / (2 * N_BORDERS)];
    const GstVideoInfo info =
        frame_info (layouts[__i__], size[0], size[1], i % 3 == 0);
    g_autoptr (Picture) in = picture_new_logo (&info);
    g_autoptr (Boxes) boxes = boxes_new ("outside", i % 4);
    Effect effect;
    g_autoptr (Kernel) kernel = make_effect (&effect, i, "auto");

    boxes_add (boxes, size[0] / 2, size[1] / 2, 4, 4);
    effect.boxes = i % 2 ? boxes : NULL;
    check (backend, &effect, in);
  }
}
GST_END_TEST

static Suite *
weights_suite (void)
{
  Suite *suite = suite_create ("weights");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_loop_test (
      small, alpha_weights_every_filter_and_border, 0, N_ALPHA_FORMATS);
  tcase_add_loop_test (
      large, outside_weights_every_filter_and_border, 0, N_FORMATS);
  tcase_add_loop_test (large, color_steps_take_weights, 0, N_FORMATS);
  tcase_add_loop_test (
      small, gain_bias_and_shapes_follow_the_weights, 0, N_ALPHA_FORMATS);
  tcase_add_loop_test (
      large, weights_are_accurate_on_dark_and_bright_noise, 0, N_LAYOUTS + 1);
  tcase_add_loop_test (
      small, a_transparent_frame_keeps_its_blurred_colors, 0, N_ALPHA_FORMATS);
  tcase_add_loop_test (small, a_subject_lends_nothing_where_nothing_else_does,
      0, N_ALPHA_FORMATS);
  tcase_add_loop_test (
      small, auto_is_blur_unless_the_filter_smooths, 0, N_ALPHA_FORMATS);
  tcase_add_loop_test (
      large, the_second_sweep_goes_wherever_weights_are_uneven, 0, 6);
  tcase_add_loop_test (
      large, one_pixel_in_an_opaque_frame_lends_no_color, 0, 7);
  tcase_add_loop_test (
      small, the_weights_follow_a_subject_that_moves, 0, N_LAYOUTS);
  tcase_add_loop_test (small, sizes_from_one_pixel, 0, N_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, weights_suite);
}
