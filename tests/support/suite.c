/* SPDX-License-Identifier: MIT */

#include "tests/support/suite.h"

#include "cpu/backend.h"
#include "cuda/backend.h"
#include "gst/gstcudaconvfilter.h"

#define EXIT_SKIPPED 77
#define TIMEOUT_SECONDS 300

const gchar *const formats[N_FORMATS] = { "RGBA", "BGRA", "ARGB", "ABGR",
  "RGBx", "BGRx", "xRGB", "xBGR", "RGB", "BGR", "GRAY8", "NV12", "I420", "GBR",
  "RGBP", "RGBA64_LE", "GRAY16_LE", "NV21", "YV12", "Y42B", "Y444", "YUY2",
  "UYVY", "AYUV", "VUYA", "P010_10LE", "P016_LE", "I420_10LE", "I422_10LE",
  "Y444_10LE", "Y444_16LE" };
const gchar *const colors[N_COLORS] = { "luminance", "luminance-ntsc", "luma",
  "red", "green", "blue", "rg", "by", "rgby" };
const gchar *const shapes[N_SHAPES] = { "same", "full", "valid" };
const gchar *const alpha_modes[N_ALPHA_MODES] = { "blur", "keep", "filter",
  "premultiply", "auto" };
const gchar *const layouts[N_LAYOUTS] = { "RGBA", "RGB", "GRAY8", "NV12",
  "I420", "YUY2", "P010_10LE", "RGBA64_LE" };
const gchar *const region_effects[N_REGION_EFFECTS] = { "obscure", "pixelate",
  "fill" };

const gchar *const borders[N_BORDERS] = { "replicate", "zero", "reflect",
  "mirror", "wrap" };

static const gchar *route = "cpu-tuned";

gboolean
route_is_cuda (void)
{
  return g_str_has_prefix (route, "cuda-");
}

gboolean
route_is_general (void)
{
  return g_str_has_suffix (route, "-general");
}

static ConvBackend *
try_backend (guint n_threads, GError **error)
{
  if (route_is_cuda ()) {
    g_autoptr (ConvCudaContext) context =
        conv_cuda_context_new_primary (-1, error);

    return context ? conv_cuda_backend_new (context, n_threads, error) : NULL;
  }
  return conv_cpu_backend_new (n_threads, error);
}

ConvBackend *
route_backend_new (guint n_threads)
{
  GError *error = NULL;
  ConvBackend *backend = try_backend (n_threads, &error);

  g_assert_no_error (error);
  return backend;
}

CudaconvContext *
route_matrix_context_new (guint n_threads)
{
  return matrix_context_new (
      route_is_cuda () ? CUDACONV_BACKEND_CUDA : CUDACONV_BACKEND_CPU,
      n_threads);
}

/* The path that the route forces, or "". */
static const gchar *
find_forced_path (void)
{
  static const gchar *const others[] = { "tuned", "avx2", "portable", "t4",
    NULL };
  const gchar *variant = strchr (route, '-') + 1;

  return g_strv_contains (others, variant) ? "" : variant;
}

static gboolean
select_route (const gchar *name)
{
  static const gchar *const routes[] = { "cpu-tuned", "cpu-avx2",
    "cpu-portable", "cpu-general", "cuda-tuned", "cuda-t4", "cuda-general",
    "cuda-conv2d_f32_9x9", "cuda-pixel_filter", NULL };

  if (!g_strv_contains (routes, name))
    return FALSE;
  route = name;
  g_setenv ("CUDACONV_PATH", find_forced_path (), TRUE);
  if (g_str_equal (route, "cuda-t4"))
    g_setenv ("CUDACONV_LIMITS", "t4", TRUE);
  /* It heeds only the names of instruction sets. */
  g_setenv ("CUDACONV_CPU", strchr (route, '-') + 1, TRUE);
  /* CUDA does not survive a fork. */
  if (route_is_cuda ())
    g_setenv ("CK_FORK", "no", TRUE);
  return TRUE;
}

int
run_suite (int argc, char **argv, Suite *(*make_suite) (void) )
{
  g_autoptr (GError) error = NULL;

  if (!select_route (argc > 1 ? argv[1] : route)) {
    g_printerr ("unknown route %s\n", argv[1]);
    return EXIT_FAILURE;
  }

  /* Held throughout, which spares each test the making of a CUDA context. */
  g_autoptr (ConvBackend) probe = try_backend (1, &error);

  if (!probe) {
    g_printerr ("%s cannot run: %s\n", route, error->message);
    return g_strcmp0 (g_getenv ("CUDACONV_REQUIRE_GPU"), "1") == 0
        ? EXIT_FAILURE
        : EXIT_SKIPPED;
  }
  /* The element is linked in. Few suites need others, and those say so. */
  g_setenv ("GST_REGISTRY_DISABLE", "yes", FALSE);
  gst_check_init (NULL, NULL);
  GST_ELEMENT_REGISTER (cudaconvfilter, NULL);
  return gst_check_run_suite (make_suite (), route, argv[0]) == 0
      ? EXIT_SUCCESS
      : EXIT_FAILURE;
}

void
suite_enable_plugins (void)
{
  g_setenv ("GST_REGISTRY_DISABLE", "no", TRUE);
}

TCase *
suite_add_case (Suite *suite, const gchar *name)
{
  TCase *tcase = tcase_create (name);

  tcase_set_timeout (tcase, TIMEOUT_SECONDS);
  suite_add_tcase (suite, tcase);
  return tcase;
}

static void
assert_accuracy (const Effect *effect, const Picture *in, const Picture *out,
    gboolean (*holds) (Accuracy))
{
  const GstVideoInfo *info = &in->frame.info;
  const Accuracy accuracy = picture_compare (effect, in, out);
  g_autofree gchar *settings = effect_describe (effect);

  fail_unless (holds (accuracy),
      "%s %dx%d %s stride %d, %s: worst %.3f, nearest %.1f%%, drift %.3f",
      GST_VIDEO_INFO_NAME (info), info->width, info->height,
      gst_video_interlace_mode_to_string (info->interlace_mode),
      info->stride[0], settings, accuracy.worst, 100 * accuracy.nearest_share,
      accuracy.drift);
}

void
assert_within_a_code (
    const Effect *effect, const Picture *in, const Picture *out)
{
  assert_accuracy (effect, in, out, accuracy_is_within_a_code);
}

void
assert_accurate_on_noise (
    const Effect *effect, const Picture *in, const Picture *out)
{
  assert_accuracy (effect, in, out, accuracy_holds_on_noise);
}
