/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvspecs.h"

#include "core/region/regions.h"
#include "gst/gstcudaconvenums.h"

#define WRITABLE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define WHILE_PLAYING (WRITABLE | GST_PARAM_MUTABLE_PLAYING)
#define CONTROLLABLE (WHILE_PLAYING | GST_PARAM_CONTROLLABLE)
#define UNTIL_READY (WRITABLE | GST_PARAM_MUTABLE_READY)

const GstCudaConvBackendChoice gst_cuda_conv_default_choice = {
  .cuda_device_id = -1
};

static void
describe_blur (GParamSpec **specs, ConvSettings defaults)
{
  specs[PROP_SIGMA] = g_param_spec_double ("sigma", "Sigma",
      "Width of the Gaussian in pixels (negative sharpens)", -CONV_MAX_SIGMA,
      CONV_MAX_SIGMA, defaults.sigma, CONTROLLABLE);
  specs[PROP_SIGMA_Y] = g_param_spec_double ("sigma-y", "Vertical sigma",
      "Vertical width of the Gaussian in pixels (negative = same as sigma)", -1,
      CONV_MAX_SIGMA, defaults.sigma_y, CONTROLLABLE);
  specs[PROP_RADIUS] = g_param_spec_int ("radius", "Radius",
      "Taps on each side of the Gaussian's centre (-1 = 3 sigma, rounded up)",
      -1, CONV_MAX_RADIUS, defaults.radius, WHILE_PLAYING);
  specs[PROP_AMOUNT] = g_param_spec_double ("amount", "Amount",
      "Strength of the blur or the sharpening", 0, CONV_MAX_AMOUNT,
      defaults.amount, CONTROLLABLE);
}

static void
describe_texts (GParamSpec **specs)
{
  specs[PROP_KERNEL] = g_param_spec_string ("kernel", "Kernel",
      "A matrix such as \"[1 2 1; 2 4 2; 1 2 1]/16\", or identity, sharpen, laplacian, emboss, sobel-x, sobel-y, box:N, disk:R or gaussian:N:SIGMA",
      NULL, WHILE_PLAYING);
  specs[PROP_KERNEL_LOCATION] =
      g_param_spec_string ("kernel-location", "Kernel location",
          "A file that holds a kernel, which is read when this is set", NULL,
          WHILE_PLAYING);
  specs[PROP_KERNEL_X] = g_param_spec_string ("kernel-x", "Row taps",
      "The row of a separable kernel (unset = 1)", NULL, WHILE_PLAYING);
  specs[PROP_KERNEL_Y] = g_param_spec_string ("kernel-y", "Column taps",
      "The column of a separable kernel (unset = 1)", NULL, WHILE_PLAYING);
}

static void
describe_kernel (GParamSpec **specs, ConvSettings defaults)
{
  specs[PROP_NORMALIZE] = g_param_spec_boolean ("normalize", "Normalize",
      "Divide the kernel by its sum, unless that is zero", defaults.normalize,
      WHILE_PLAYING);
  specs[PROP_CORRELATE] = g_param_spec_boolean ("correlate", "Correlate",
      "Do not flip the kernel, as in OpenCV and FFmpeg (no effect on named kernels)",
      defaults.correlate, WHILE_PLAYING);
  specs[PROP_ANCHOR_X] = g_param_spec_int ("anchor-x", "Anchor column",
      "The kernel's column that lies on the output pixel, from 0 (-1 = the middle)",
      -1, CONV_MAX_AXIS_TAPS - 1, defaults.anchor_x, WHILE_PLAYING);
  specs[PROP_ANCHOR_Y] = g_param_spec_int ("anchor-y", "Anchor row",
      "The kernel's row that lies on the output pixel, from 0 (-1 = the middle)",
      -1, CONV_MAX_AXIS_TAPS - 1, defaults.anchor_y, WHILE_PLAYING);
  specs[PROP_SHAPE] =
      g_param_spec_enum ("shape", "Shape", "The size of the kernel's output",
          gst_cuda_conv_shape_get_type (), defaults.shape, WHILE_PLAYING);
  specs[PROP_BORDER] =
      g_param_spec_enum ("border", "Border", "What lies outside the frame",
          gst_cuda_conv_border_get_type (), defaults.border, WHILE_PLAYING);
}

static void
describe_result (GParamSpec **specs, ConvSettings defaults)
{
  specs[PROP_RESPONSE] = g_param_spec_enum ("response", "Response",
      "What is made of the filtered value", gst_cuda_conv_response_get_type (),
      defaults.response, WHILE_PLAYING);
  specs[PROP_GAIN] =
      g_param_spec_double ("gain", "Gain", "Multiplies the result",
          -CONV_MAX_GAIN, CONV_MAX_GAIN, defaults.gain, CONTROLLABLE);
  specs[PROP_BIAS] = g_param_spec_double ("bias", "Bias",
      "Is added last, as a share of black to white", -1, 1, defaults.bias,
      CONTROLLABLE);
  specs[PROP_ALPHA_MODE] = g_param_spec_enum ("alpha-mode", "Alpha mode",
      "What happens to an alpha channel", gst_cuda_conv_alpha_mode_get_type (),
      defaults.alpha_mode, WHILE_PLAYING);
}

static void
describe_color (GParamSpec **specs, ConvSettings defaults)
{
  specs[PROP_COLOR] = g_param_spec_enum ("color", "Color",
      "The map that is made of each pixel, before it is filtered",
      gst_cuda_conv_color_get_type (), defaults.color, WHILE_PLAYING);
  specs[PROP_COLOR_THRESHOLD] = g_param_spec_double ("color-threshold",
      "Color threshold", "The luminance under which RG and BY are 0", 0, 1,
      defaults.color_threshold, CONTROLLABLE);
}

static void
describe_regions (GParamSpec **specs)
{
  specs[PROP_REGION] =
      g_param_spec_enum ("region", "Region", "Where the filter applies",
          gst_cuda_conv_region_get_type (), CONV_REGION_FRAME, WHILE_PLAYING);
  specs[PROP_REGION_SOURCE] =
      g_param_spec_enum ("region-source", "Region source", "Which boxes count",
          gst_cuda_conv_region_source_get_type (), CONV_REGION_SOURCE_ALL,
          WHILE_PLAYING);
  specs[PROP_RECTANGLES] = g_param_spec_string ("rectangles", "Rectangles",
      "Fixed boxes as \"x y width height; ...\", in pixels or as shares of the frame such as 12.5%",
      NULL, WHILE_PLAYING);
  specs[PROP_REGION_LABELS] = g_param_spec_string ("region-labels",
      "Region labels",
      "The labels of the metadata boxes to use, with commas between them, in any letter case (unset = all)",
      NULL, WHILE_PLAYING);
  specs[PROP_REGION_PADDING_RATIO] =
      g_param_spec_double ("region-padding-ratio", "Region padding ratio",
          "Grows each box on every side by this share of its width and height",
          0, CONV_MAX_PADDING_RATIO, 0, CONTROLLABLE);
  specs[PROP_REGION_FEATHER] = g_param_spec_int ("region-feather",
      "Region feather", "Width in pixels of the soft edge around a box", 0,
      CONV_MAX_FEATHER, 0, CONTROLLABLE);
  specs[PROP_REGION_HOLD] = g_param_spec_uint64 ("region-hold", "Region hold",
      "Nanoseconds for which region=inside keeps a metadata box after the detector has lost it",
      0, G_MAXUINT64, CONV_DEFAULT_HOLD, WHILE_PLAYING);
}

static void
describe_backend (GParamSpec **specs, GstCudaConvBackendChoice defaults)
{
  specs[PROP_BACKEND] =
      g_param_spec_enum ("backend", "Backend", "Where to compute",
          gst_cuda_conv_backend_get_type (), defaults.backend, UNTIL_READY);
  specs[PROP_CUDA_DEVICE_ID] = g_param_spec_int ("cuda-device-id",
      "CUDA device ID", "The GPU to use (-1 = the first)", -1, G_MAXINT,
      defaults.cuda_device_id, UNTIL_READY);
  specs[PROP_N_THREADS] = g_param_spec_uint ("n-threads", "Threads",
      "Threads that filter on the CPU, or copy frames for the GPU (0 = chosen from the machine)",
      0, G_MAXUINT, defaults.n_threads, UNTIL_READY);
  specs[PROP_ACTIVE_BACKEND] = g_param_spec_enum ("active-backend",
      "Active backend", "Where the element computes now",
      gst_cuda_conv_active_backend_get_type (),
      GST_CUDA_CONV_ACTIVE_BACKEND_NONE,
      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
}

void
gst_cuda_conv_specs_create (GParamSpec *specs[N_PROPERTIES])
{
  describe_blur (specs, conv_settings_default ());
  describe_texts (specs);
  describe_kernel (specs, conv_settings_default ());
  describe_result (specs, conv_settings_default ());
  describe_color (specs, conv_settings_default ());
  describe_regions (specs);
  describe_backend (specs, gst_cuda_conv_default_choice);
}
