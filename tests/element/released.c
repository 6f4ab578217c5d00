/* SPDX-License-Identifier: MIT */

/* What programs rely on. A release may add to these lists, and never changes
 * what is on them. tests/library/exports.sh has the symbols. */

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/filter.h"

static gchar *
describe_enum (const GParamSpecEnum *spec)
{
  GString *text = g_string_new (NULL);

  for (const GEnumValue *value = spec->enum_class->values; value->value_nick;
      value++)
    g_string_append_printf (text, "%s=%d ", value->value_nick, value->value);
  g_string_append_printf (text, "default %d", spec->default_value);
  return g_string_free (text, FALSE);
}

static gchar *
describe_values (GParamSpec *spec)
{
  const GParamSpecDouble *real = (gpointer) spec;
  const GParamSpecInt *whole = (gpointer) spec;
  const GParamSpecUInt *count = (gpointer) spec;

  if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    return g_strdup_printf ("double %g..%g default %g", real->minimum,
        real->maximum, real->default_value);
  }
  if (G_IS_PARAM_SPEC_INT (spec)) {
    return g_strdup_printf ("int %d..%d default %d", whole->minimum,
        whole->maximum, whole->default_value);
  }
  if (G_IS_PARAM_SPEC_UINT (spec))
    return g_strdup_printf ("uint default %u", count->default_value);
  if (G_IS_PARAM_SPEC_UINT64 (spec))
    return g_strdup_printf ("uint64 default %" G_GUINT64_FORMAT,
        G_PARAM_SPEC_UINT64 (spec)->default_value);
  if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    return g_strdup_printf (
        "boolean default %d", G_PARAM_SPEC_BOOLEAN (spec)->default_value);
  if (G_IS_PARAM_SPEC_STRING (spec))
    return g_strdup ("string");
  if (G_IS_PARAM_SPEC_BOXED (spec))
    return g_strdup (g_type_name (spec->value_type));
  return describe_enum (G_PARAM_SPEC_ENUM (spec));
}

GST_START_TEST (properties_are_as_released)
{
  enum {
    PLAYING = G_PARAM_WRITABLE | GST_PARAM_MUTABLE_PLAYING,
    CONTROLLABLE = PLAYING | GST_PARAM_CONTROLLABLE,
    READY = G_PARAM_WRITABLE | GST_PARAM_MUTABLE_READY,
  };
  static const struct {
    const gchar *name, *values;
    gint flags;
  } released[] = {
    { "sigma", "double -1024..1024 default 0", CONTROLLABLE },
    { "sigma-y", "double -1..1024 default -1", CONTROLLABLE },
    { "radius", "int -1..3072 default -1", PLAYING },
    { "amount", "double 0..16 default 1", CONTROLLABLE },
    { "border", "replicate=0 zero=1 reflect=2 mirror=3 wrap=4 default 0",
        PLAYING },
    { "alpha-mode", "blur=0 keep=1 filter=2 premultiply=3 auto=4 default 4",
        PLAYING },
    { "kernel", "string", PLAYING },
    { "kernel-location", "string", PLAYING },
    { "kernel-x", "string", PLAYING },
    { "kernel-y", "string", PLAYING },
    { "normalize", "boolean default 0", PLAYING },
    { "correlate", "boolean default 0", PLAYING },
    { "anchor-x", "int -1..4094 default -1", PLAYING },
    { "anchor-y", "int -1..4094 default -1", PLAYING },
    { "shape", "same=0 full=1 valid=2 default 0", PLAYING },
    { "response", "linear=0 absolute=1 magnitude=2 default 0", PLAYING },
    { "gain", "double -1000..1000 default 1", CONTROLLABLE },
    { "bias", "double -1..1 default 0", CONTROLLABLE },
    { "color",
        "none=0 luminance=1 luminance-ntsc=2 luma=3 red=4 green=5 blue=6 rg=7 by=8 rgby=9 default 0",
        PLAYING },
    { "color-threshold", "double 0..1 default 0.1", CONTROLLABLE },
    { "region", "frame=0 inside=1 outside=2 default 0", PLAYING },
    { "region-source", "all=0 rectangles=1 meta=2 default 0", PLAYING },
    { "rectangles", "string", PLAYING },
    { "polygons", "string", PLAYING },
    { "mask-location", "string", PLAYING },
    { "mask", "GstSample", PLAYING },
    { "region-shape", "box=0 ellipse=1 mask=2 default 0", PLAYING },
    { "region-effect", "filter=0 obscure=1 pixelate=2 fill=3 default 0",
        PLAYING },
    { "region-cells", "int 1..1024 default 4", PLAYING },
    { "fill-color", "uint default 4278190080", PLAYING },
    { "region-labels", "string", PLAYING },
    { "region-padding-ratio", "double 0..4 default 0", CONTROLLABLE },
    { "region-feather", "int 0..1024 default 0", CONTROLLABLE },
    { "region-hold", "uint64 default 500000000", PLAYING },
    { "backend", "auto=0 cuda=1 cpu=2 default 0", READY },
    { "cuda-device-id", "int -1..2147483647 default -1", READY },
    { "n-threads", "uint default 0", READY },
    { "active-backend", "none=0 cuda=1 cpu=2 default 0", 0 },
  };
  g_autoptr (Filter) filter = filter_new ("");
  GObject *object = G_OBJECT (filter->element);

  for (gsize i = 0; i < G_N_ELEMENTS (released); i++) {
    GParamSpec *spec = g_object_class_find_property (
        G_OBJECT_GET_CLASS (object), released[i].name);
    g_autofree gchar *values = describe_values (spec);
    g_auto (GValue) value = G_VALUE_INIT;

    assert_equals_string (values, released[i].values);
    assert_equals_int (spec->flags & (CONTROLLABLE | READY), released[i].flags);
    g_object_get_property (object, spec->name, &value);
    fail_unless (g_param_value_defaults (spec, &value), "%s", spec->name);
  }
}
GST_END_TEST

static void
assert_templates_hold (const gchar *memory, const gchar *format)
{
  static const gchar *const pads[][2] = { { "sink", "16384" },
    { "src", "20478" } };
  g_autoptr (Filter) filter = filter_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (pads); i++) {
    const GstPadTemplate *template =
        gst_element_get_pad_template (filter->element, pads[i][0]);
    g_autofree gchar *text = g_strdup_printf (
        "video/x-raw%s, format=%s, width=[1,%s], height=%s, framerate=[0/1,1000/1], "
        "interlace-mode={progressive,interleaved,mixed}",
        memory, format, pads[i][1], pads[i][1]);
    g_autoptr (GstCaps) caps = gst_caps_from_string (text);

    fail_unless (gst_caps_is_subset (caps, template->caps), "%s", text);
  }
}

GST_START_TEST (formats_are_as_released)
{
  assert_templates_hold ("",
      "{RGBA,BGRA,ARGB,ABGR,RGBx,BGRx,xRGB,xBGR,RGB,BGR,GBR,RGBP,RGBA64_LE,"
      "GRAY8,GRAY16_LE,NV12,NV21,I420,YV12,Y42B,Y444,YUY2,UYVY,AYUV,VUYA,"
      "P010_10LE,P016_LE,I420_10LE,I422_10LE,Y444_10LE,Y444_16LE}");
#ifdef HAVE_GST_CUDA
  static const gchar *const in_cuda[] = {
    "RGBA",
    "BGRA",
    "ARGB",
    "ABGR",
    "RGBx",
    "BGRx",
    "RGB",
    "BGR",
    "GBR",
    "RGBP",
    "NV12",
    "NV21",
    "I420",
    "YV12",
    "Y42B",
    "Y444",
    "YUY2",
    "UYVY",
    "P010_10LE",
    "P016_LE",
    "I420_10LE",
    "I422_10LE",
    "Y444_16LE",
#if GST_CHECK_VERSION(1, 24, 0)
    "Y444_10LE",
#endif
#if GST_CHECK_VERSION(1, 26, 0)
    "VUYA",
#endif
  };

  for (gsize i = 0; i < G_N_ELEMENTS (in_cuda); i++)
    assert_templates_hold ("(memory:CUDAMemory)", in_cuda[i]);
#endif
}
GST_END_TEST

GST_START_TEST (the_librarys_values_are_as_released)
{
  static const gint in_order[][6] = {
    { CUDACONV_OK, CUDACONV_ERROR_ARGUMENT, CUDACONV_ERROR_UNAVAILABLE,
        CUDACONV_ERROR_NO_MEMORY, CUDACONV_ERROR_CUDA, -1 },
    { CUDACONV_BACKEND_AUTO, CUDACONV_BACKEND_CUDA, CUDACONV_BACKEND_CPU, -1 },
    { CUDACONV_FLOAT32, CUDACONV_FLOAT64, CUDACONV_INT32, CUDACONV_RGB_FLOAT32,
        -1 },
    { CUDACONV_MEMORY_HOST, CUDACONV_MEMORY_DEVICE, -1 },
    { CUDACONV_SHAPE_SAME, CUDACONV_SHAPE_FULL, CUDACONV_SHAPE_VALID, -1 },
    { CUDACONV_BORDER_REPLICATE, CUDACONV_BORDER_ZERO, CUDACONV_BORDER_REFLECT,
        CUDACONV_BORDER_MIRROR, CUDACONV_BORDER_WRAP, -1 },
    { CUDACONV_LUMINANCE_MEAN, CUDACONV_LUMINANCE_NTSC, -1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (in_order); i++) {
    for (gint value = 0; in_order[i][value] >= 0; value++)
      assert_equals_int (in_order[i][value], value);
  }
}
GST_END_TEST

#define HAS_TYPE(value, ...) \
  __builtin_types_compatible_p (__typeof__ (value), __VA_ARGS__)

/* Offsets are those of 64-bit Linux. */
#define assert_field(defaults, field, Type, offset, value) \
  fail_unless (HAS_TYPE ((defaults).field, Type) && \
          offsetof (__typeof__ (defaults), field) == (offset) && \
          (defaults).field == (value), \
      #defaults "." #field " has changed")

GST_START_TEST (the_librarys_structs_are_as_released)
{
  const CudaconvMatrix matrix = { 0 };
  const CudaconvContextParams context = CUDACONV_CONTEXT_PARAMS_INIT;
  const CudaconvConvParams conv = CUDACONV_CONV_PARAMS_INIT;
  const CudaconvGaussianParams gaussian = CUDACONV_GAUSSIAN_PARAMS_INIT;
  const CudaconvOpponencyParams opponency = CUDACONV_OPPONENCY_PARAMS_INIT;

  assert_equals_int (sizeof matrix, 40);
  assert_field (context, size, size_t, 0, sizeof context);
  assert_field (conv, size, size_t, 0, sizeof conv);
  assert_field (gaussian, size, size_t, 0, sizeof gaussian);
  assert_field (opponency, size, size_t, 0, sizeof opponency);
  assert_field (matrix, data, void *, 0, NULL);
  assert_field (matrix, width, size_t, 8, 0);
  assert_field (matrix, height, size_t, 16, 0);
  assert_field (matrix, stride, ptrdiff_t, 24, 0);
  assert_field (matrix, type, CudaconvType, 32, 0);
  assert_field (matrix, memory, CudaconvMemory, 36, 0);
  assert_field (context, cuda_context, void *, 8, NULL);
  assert_field (context, backend, CudaconvBackend, 16, CUDACONV_BACKEND_AUTO);
  assert_field (context, device, int, 20, 0);
  assert_field (context, threads, size_t, 24, 0);
  assert_field (conv, shape, CudaconvShape, 8, CUDACONV_SHAPE_FULL);
  assert_field (conv, border, CudaconvBorder, 12, CUDACONV_BORDER_ZERO);
  assert_field (conv, anchor_x, int, 16, -1);
  assert_field (conv, anchor_y, int, 20, -1);
  assert_field (conv, correlate, int, 24, 0);
  assert_field (gaussian, sigma, double, 8, 1);
  assert_field (gaussian, sigma_y, double, 16, -1);
  assert_field (gaussian, radius, int, 24, -1);
  assert_field (
      gaussian, border, CudaconvBorder, 28, CUDACONV_BORDER_REPLICATE);
  assert_field (opponency, threshold, double, 8, 0.1);
  assert_field (opponency, lo, double, 16, 0);
  assert_field (opponency, hi, double, 24, 1);
}
GST_END_TEST

/* The structs of parameters as release 0.1.0 has them. A program that was built
 * then passes these, whatever today's header says. */
typedef struct {
  guint64 size;
  gpointer cuda_context;
  gint32 backend, device;
  guint64 threads;
} FirstContextParams;

typedef struct {
  guint64 size;
  gint32 shape, border, anchor_x, anchor_y, correlate, reserved;
} FirstConvParams;

typedef struct {
  guint64 size;
  gdouble sigma, sigma_y;
  gint32 radius, border;
} FirstGaussianParams;

typedef struct {
  guint64 size;
  gdouble threshold, lo, hi;
} FirstOpponencyParams;

#define FIRST_SIZE 32

/* A read past its end meets a page that cannot be read. */
static gconstpointer
at_end_of_memory (gconstpointer params)
{
  const gsize page = sysconf (_SC_PAGESIZE);
  guint8 *pages = mmap (NULL, 2 * page, PROT_READ | PROT_WRITE,
      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  fail_if (pages == MAP_FAILED || mprotect (pages + page, page, PROT_NONE));
  return memcpy (pages + page - FIRST_SIZE, params, FIRST_SIZE);
}

GST_START_TEST (the_library_takes_structs_of_their_first_size)
{
  const FirstContextParams on_cpu = { FIRST_SIZE, NULL, 2, 0, 1 };
  const FirstConvParams correlation = { FIRST_SIZE, 2, 1, -1, -1, 1, 0 };
  const FirstGaussianParams into_zeros = { FIRST_SIZE, 1, 0, 1, 1 };
  const FirstOpponencyParams up_to_ten = { FIRST_SIZE, 0.1, 0, 10 };
  gfloat red[] = { 1, 0, 0 };
  gfloat taps[] = { 2, 3, 4 };
  gfloat result = 1;
  const CudaconvMatrix one = { &result, 1, 1 };
  g_autoptr (CudaconvContext) context = NULL;

  assert_ok (cudaconv_context_new (at_end_of_memory (&on_cpu), &context));
  assert_equals_int (
      cudaconv_context_get_backend (context), CUDACONV_BACKEND_CPU);
  assert_ok (
      cudaconv_gaussian (context, &one, at_end_of_memory (&into_zeros), &one));
  fail_unless (fabs (result - 1 / (1 + 2 * exp (-0.5))) < 1e-6);
  assert_ok (cudaconv_conv2 (context, &(CudaconvMatrix) { red, 3, 1 },
      &(CudaconvMatrix) { taps, 3, 1 }, at_end_of_memory (&correlation), &one));
  fail_unless (result == 2);
  assert_ok (cudaconv_opponency (context,
      &(CudaconvMatrix) { red, 1, 1, 0, CUDACONV_RGB_FLOAT32 },
      at_end_of_memory (&up_to_ten), &one, NULL));
  fail_unless (result == 10);
}
GST_END_TEST

typedef CudaconvContext *Context;
typedef const CudaconvMatrix *View;

#define assert_function(name, Result, ...) \
  fail_unless (HAS_TYPE (name, Result (__VA_ARGS__)), #name " has changed")

GST_START_TEST (the_librarys_functions_are_as_released)
{
  assert_function (cudaconv_error_message, const char *, void);
  assert_function (cudaconv_context_new, CudaconvStatus,
      const CudaconvContextParams *, Context *);
  assert_function (cudaconv_context_free, void, Context);
  assert_function (
      cudaconv_context_get_backend, CudaconvBackend, const CudaconvContext *);
  assert_function (
      cudaconv_context_set_stream, CudaconvStatus, Context, void *);
  assert_function (
      cudaconv_output_length, size_t, size_t, size_t, CudaconvShape);
  assert_function (cudaconv_conv2, CudaconvStatus, Context, View, View,
      const CudaconvConvParams *, View);
  assert_function (cudaconv_conv2_separable, CudaconvStatus, Context, View,
      View, View, const CudaconvConvParams *, View);
  assert_function (cudaconv_gaussian, CudaconvStatus, Context, View,
      const CudaconvGaussianParams *, View);
  assert_function (cudaconv_luminance, CudaconvStatus, Context, View,
      CudaconvLuminance, View);
  assert_function (
      cudaconv_split_rgb, CudaconvStatus, Context, View, View, View, View);
  assert_function (cudaconv_gray_to_rgb, CudaconvStatus, Context, View, View);
  assert_function (cudaconv_opponency, CudaconvStatus, Context, View,
      const CudaconvOpponencyParams *, View, View);
}
GST_END_TEST

static Suite *
released_suite (void)
{
  Suite *suite = suite_create ("released");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_test (tcase, properties_are_as_released);
  tcase_add_test (tcase, formats_are_as_released);
  tcase_add_test (tcase, the_librarys_values_are_as_released);
  tcase_add_test (tcase, the_librarys_structs_are_as_released);
  tcase_add_test (tcase, the_library_takes_structs_of_their_first_size);
  tcase_add_test (tcase, the_librarys_functions_are_as_released);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, released_suite);
}
