/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvparamspecs.h"

#include "core/filter/settings.h"
#include "core/region/regions.h"

#define WRITABLE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define WHILE_PLAYING (WRITABLE | GST_PARAM_MUTABLE_PLAYING)
#define CONTROLLABLE (WHILE_PLAYING | GST_PARAM_CONTROLLABLE)
#define UNTIL_READY (WRITABLE | GST_PARAM_MUTABLE_READY)

const GstCudaConvBackendChoice gst_cuda_conv_default_choice = {
  .cuda_device_id = -1
};

static void
describe_blur (GParamSpec **pspecs, ConvSettings defaults)
{
  /**
   * GstCudaConvFilter:sigma:
   *
   * The standard deviation of a Gaussian blur, in pixels. A negative value
   * sharpens with an unsharp mask of that width, and 0 turns the blur off.
   */
  pspecs[PROP_SIGMA] = g_param_spec_double ("sigma", "Sigma",
      "Width of the Gaussian in pixels (negative sharpens)", -CONV_MAX_SIGMA,
      CONV_MAX_SIGMA, defaults.sigma, CONTROLLABLE);

  /**
   * GstCudaConvFilter:sigma-y:
   *
   * The standard deviation down the columns, if it differs from the one along
   * the rows. Set it to 0 for a purely horizontal blur.
   */
  pspecs[PROP_SIGMA_Y] = g_param_spec_double ("sigma-y", "Vertical sigma",
      "Vertical width of the Gaussian in pixels (negative = same as sigma)", -1,
      CONV_MAX_SIGMA, defaults.sigma_y, CONTROLLABLE);

  /**
   * GstCudaConvFilter:radius:
   *
   * Where the Gaussian is cut off. The default is 3 sigma on each axis, or
   * 5 sigma on an axis whose sigma is over 16.
   */
  pspecs[PROP_RADIUS] = g_param_spec_int ("radius", "Radius",
      "Taps on each side of the Gaussian's centre "
      "(-1 = 3 sigma, or 5 sigma past sigma 16, rounded up)",
      -1, CONV_MAX_RADIUS, defaults.radius, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:amount:
   *
   * How much of the blur or the sharpening is applied: 0 leaves the picture as
   * it is, and 1 is the plain filter.
   */
  pspecs[PROP_AMOUNT] = g_param_spec_double ("amount", "Amount",
      "Strength of the blur or the sharpening", 0, CONV_MAX_AMOUNT,
      defaults.amount, CONTROLLABLE);
}

static void
describe_kernel_properties (GParamSpec **pspecs)
{
  /**
   * GstCudaConvFilter:kernel:
   *
   * A convolution kernel, as a matrix or by name. It is applied after the blur.
   * Setting it unsets the other three kernel properties.
   */
  pspecs[PROP_KERNEL] = g_param_spec_string ("kernel", "Kernel",
      "A matrix such as \"[1 2 1; 2 4 2; 1 2 1]/16\", or identity, sharpen, laplacian, emboss, sobel-x, sobel-y, box:N, disk:R or gaussian:N:SIGMA",
      NULL, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:kernel-location:
   *
   * Like #GstCudaConvFilter:kernel, but from a file. Set it again to read the
   * file again.
   */
  pspecs[PROP_KERNEL_LOCATION] =
      g_param_spec_string ("kernel-location", "Kernel location",
          "A file that holds a kernel, which is read when this is set", NULL,
          WHILE_PLAYING);

  /**
   * GstCudaConvFilter:kernel-x:
   *
   * The horizontal taps of a separable kernel. Setting it unsets
   * #GstCudaConvFilter:kernel and #GstCudaConvFilter:kernel-location.
   */
  pspecs[PROP_KERNEL_X] = g_param_spec_string ("kernel-x", "Row taps",
      "The row of a separable kernel (unset = 1)", NULL, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:kernel-y:
   *
   * The vertical taps that go with #GstCudaConvFilter:kernel-x.
   */
  pspecs[PROP_KERNEL_Y] = g_param_spec_string ("kernel-y", "Column taps",
      "The column of a separable kernel (unset = 1)", NULL, WHILE_PLAYING);
}

static void
describe_kernel_options (GParamSpec **pspecs, ConvSettings defaults)
{
  /**
   * GstCudaConvFilter:normalize:
   *
   * Scales the kernel so that it keeps the picture's brightness.
   */
  pspecs[PROP_NORMALIZE] = g_param_spec_boolean ("normalize", "Normalize",
      "Divide the kernel by its sum, unless that is zero", defaults.normalize,
      WHILE_PLAYING);

  /**
   * GstCudaConvFilter:correlate:
   *
   * Lays the kernel on the picture as it is written. A convolution turns it by
   * 180 degrees first.
   */
  pspecs[PROP_CORRELATE] = g_param_spec_boolean ("correlate", "Correlate",
      "Do not flip the kernel, as in OpenCV and FFmpeg (no effect on named kernels)",
      defaults.correlate, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:anchor-x:
   *
   * Shifts the kernel sideways. It applies only with `shape=same`.
   */
  pspecs[PROP_ANCHOR_X] = g_param_spec_int ("anchor-x", "Anchor column",
      "The kernel's column that lies on the output pixel, from 0 (-1 = the middle)",
      -1, CONV_MAX_AXIS_TAPS - 1, defaults.anchor_x, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:anchor-y:
   *
   * Shifts the kernel up or down. It applies only with `shape=same`.
   */
  pspecs[PROP_ANCHOR_Y] = g_param_spec_int ("anchor-y", "Anchor row",
      "The kernel's row that lies on the output pixel, from 0 (-1 = the middle)",
      -1, CONV_MAX_AXIS_TAPS - 1, defaults.anchor_y, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:shape:
   *
   * With `full` or `valid` the output is larger or smaller than the input, by
   * the size of the kernel minus one. Downstream must accept that size.
   */
  pspecs[PROP_SHAPE] =
      g_param_spec_enum ("shape", "Shape", "The size of the kernel's output",
          gst_cuda_conv_shape_get_type (), defaults.shape, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:border:
   *
   * The pixels that the blur and the kernel read beyond the edges of the frame.
   */
  pspecs[PROP_BORDER] =
      g_param_spec_enum ("border", "Border", "What lies outside the frame",
          gst_cuda_conv_border_get_type (), defaults.border, WHILE_PLAYING);
}

static void
describe_result (GParamSpec **pspecs, ConvSettings defaults)
{
  /**
   * GstCudaConvFilter:response:
   *
   * Keeps the sign of the filtered value, or drops it. For edges in every
   * direction, use `magnitude` with `kernel=sobel-x`.
   */
  pspecs[PROP_RESPONSE] = g_param_spec_enum ("response", "Response",
      "What is made of the filtered value", gst_cuda_conv_response_get_type (),
      defaults.response, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:gain:
   *
   * A factor that is applied after #GstCudaConvFilter:response.
   */
  pspecs[PROP_GAIN] =
      g_param_spec_double ("gain", "Gain", "Multiplies the result",
          -CONV_MAX_GAIN, CONV_MAX_GAIN, defaults.gain, CONTROLLABLE);

  /**
   * GstCudaConvFilter:bias:
   *
   * An offset that is applied after #GstCudaConvFilter:gain. With 0.5, a signed
   * result lies around mid-gray.
   */
  pspecs[PROP_BIAS] = g_param_spec_double ("bias", "Bias",
      "Is added last, as a share of black to white", -1, 1, defaults.bias,
      CONTROLLABLE);

  /**
   * GstCudaConvFilter:alpha-mode:
   *
   * Whether alpha is filtered too. With `auto`, a filter that smooths takes no
   * color from transparent pixels. `premultiply` does that for any filter.
   */
  pspecs[PROP_ALPHA_MODE] = g_param_spec_enum ("alpha-mode", "Alpha mode",
      "What happens to an alpha channel", gst_cuda_conv_alpha_mode_get_type (),
      defaults.alpha_mode, WHILE_PLAYING);
}

static void
describe_color (GParamSpec **pspecs, ConvSettings defaults)
{
  /**
   * GstCudaConvFilter:color:
   *
   * Replaces the picture by one color channel, which comes out as a gray
   * picture, or with `rgby` by three, which come out as RGB. The output may
   * then have another format than the input.
   */
  pspecs[PROP_COLOR] = g_param_spec_enum ("color", "Color",
      "The color channels that are computed from each pixel, before it is filtered",
      gst_cuda_conv_color_get_type (), defaults.color, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:color-threshold:
   *
   * Sets the opponency of dark pixels to 0, since their hue is mostly noise.
   */
  pspecs[PROP_COLOR_THRESHOLD] = g_param_spec_double ("color-threshold",
      "Color threshold", "The luminance under which RG and BY are 0", 0, 1,
      defaults.color_threshold, CONTROLLABLE);
}

static void
describe_regions (GParamSpec **pspecs)
{
  /**
   * GstCudaConvFilter:region:
   *
   * Filters only the inside or the outside of shapes. They come from
   * #GstCudaConvFilter:rectangles, #GstCudaConvFilter:polygons and
   * #GstCudaConvFilter:mask, and from regions of interest, object detections
   * and segmentation masks in the metadata. Put the element straight after the
   * detector, since many elements drop boxes.
   */
  pspecs[PROP_REGION] =
      g_param_spec_enum ("region", "Region", "Where the filter applies",
          gst_cuda_conv_region_get_type (), CONV_REGION_FRAME, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:region-source:
   *
   * Restricts the shapes to those that are properties, or to the metadata.
   */
  pspecs[PROP_REGION_SOURCE] =
      g_param_spec_enum ("region-source", "Region source", "Which shapes count",
          gst_cuda_conv_region_source_get_type (), CONV_REGION_SOURCE_ALL,
          WHILE_PLAYING);

  /**
   * GstCudaConvFilter:region-shape:
   *
   * An ellipse follows a head more closely than its box. It leaves the box's
   * corners out, so give it some padding.
   */
  pspecs[PROP_REGION_SHAPE] = g_param_spec_enum ("region-shape", "Region shape",
      "What a box covers", gst_cuda_conv_region_shape_get_type (),
      CONV_REGION_SHAPE_BOX, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:region-labels:
   *
   * Selects boxes in the metadata by label, such as `face,person`. It does not
   * affect the shapes that are properties.
   */
  pspecs[PROP_REGION_LABELS] = g_param_spec_string ("region-labels",
      "Region labels",
      "The labels of the metadata boxes to use, with commas between them, in any letter case (unset = all)",
      NULL, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:region-padding-ratio:
   *
   * A margin for detectors whose boxes are tight. With 0.5 a box becomes twice
   * as wide and twice as high.
   */
  pspecs[PROP_REGION_PADDING_RATIO] =
      g_param_spec_double ("region-padding-ratio", "Region padding ratio",
          "Grows each box on every side by this share of its width and height",
          0, CONV_MAX_PADDING_RATIO, 0, CONTROLLABLE);

  /**
   * GstCudaConvFilter:region-feather:
   *
   * Blends the filtered and the unfiltered picture around each shape.
   */
  pspecs[PROP_REGION_FEATHER] = g_param_spec_int ("region-feather",
      "Region feather", "Width in pixels of the soft edge around a shape", 0,
      CONV_MAX_FEATHER, 0, CONTROLLABLE);

  /**
   * GstCudaConvFilter:region-hold:
   *
   * Keeps a face hidden in the frames in which the detector misses it.
   */
  pspecs[PROP_REGION_HOLD] = g_param_spec_uint64 ("region-hold", "Region hold",
      "Nanoseconds for which region=inside keeps a metadata box after the detector has lost it",
      0, G_MAXUINT64, CONV_DEFAULT_HOLD, WHILE_PLAYING);
}

static void
describe_fixed_shapes (GParamSpec **pspecs)
{
  /**
   * GstCudaConvFilter:rectangles:
   *
   * Boxes that apply to every frame, such as `10 20 100 50; 50% 0 50% 25%`.
   */
  pspecs[PROP_RECTANGLES] = g_param_spec_string ("rectangles", "Rectangles",
      "Fixed boxes as \"x y width height; ...\", in pixels or as shares of the frame such as 12.5%",
      NULL, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:polygons:
   *
   * Outlines that apply to every frame, such as `10,10 90,20 50%,80%`.
   */
  pspecs[PROP_POLYGONS] = g_param_spec_string ("polygons", "Polygons",
      "Fixed outlines as \"x,y x,y x,y ...; ...\", in pixels or as shares of the frame such as 12.5%",
      NULL, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:mask-location:
   *
   * Like #GstCudaConvFilter:mask, but from a file, which is read when this is
   * set. Setting either unsets the other.
   */
  pspecs[PROP_MASK_LOCATION] = g_param_spec_string ("mask-location",
      "Mask location",
      "A PNG picture that is stretched over the frame, and is opaque or white on the shape",
      NULL, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:mask:
   *
   * A shape with soft edges, such as a segmentation model gives. Set it in a
   * probe on the sink pad to apply it from that frame on.
   */
  pspecs[PROP_MASK] = g_param_spec_boxed ("mask", "Mask",
      "A GRAY8 picture that is stretched over the frame, and is white on the shape",
      GST_TYPE_SAMPLE, WHILE_PLAYING);
}

static void
describe_effect (GParamSpec **pspecs, ConvEffect defaults)
{
  /**
   * GstCudaConvFilter:region-effect:
   *
   * `obscure` and `pixelate` hide a shape equally well at any size. Only `fill`
   * cannot be undone. All three replace the color step and the filter.
   */
  pspecs[PROP_REGION_EFFECT] = g_param_spec_enum ("region-effect",
      "Region effect", "What is put in the region",
      gst_cuda_conv_region_effect_get_type (), defaults.kind, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:region-cells:
   *
   * More cells show more. With 16, software can recognize faces.
   */
  pspecs[PROP_REGION_CELLS] = g_param_spec_int ("region-cells", "Region cells",
      "Cells on each axis of a shape's box, for obscure and pixelate", 1,
      CONV_MAX_CELLS, defaults.cells, WHILE_PLAYING);

  /**
   * GstCudaConvFilter:fill-color:
   *
   * Its alpha goes to the frame's alpha channel, if there is one. The input
   * never shows through.
   */
  pspecs[PROP_FILL_COLOR] = g_param_spec_uint ("fill-color", "Fill color",
      "The color of region-effect=fill, as big-endian ARGB", 0, G_MAXUINT32,
      defaults.color, WHILE_PLAYING);
}

static void
describe_backend (GParamSpec **pspecs, GstCudaConvBackendChoice defaults)
{
  /**
   * GstCudaConvFilter:backend:
   *
   * With `auto`, the element posts a warning and uses the CPU if no GPU works.
   * It is read on the way from READY to PAUSED.
   */
  pspecs[PROP_BACKEND] =
      g_param_spec_enum ("backend", "Backend", "Where to compute",
          gst_cuda_conv_backend_get_type (), defaults.backend, UNTIL_READY);

  /**
   * GstCudaConvFilter:cuda-device-id:
   *
   * With -1 the element follows the neighbouring CUDA elements, and takes the
   * first GPU if there are none.
   */
  pspecs[PROP_CUDA_DEVICE_ID] = g_param_spec_int ("cuda-device-id",
      "CUDA device ID",
      "The GPU to use (-1 = that of the neighbouring elements, or else the first)",
      -1, G_MAXINT, defaults.cuda_device_id, UNTIL_READY);

  /**
   * GstCudaConvFilter:n-threads:
   *
   * With 0 there is one thread for each processor, up to a limit.
   */
  pspecs[PROP_N_THREADS] = g_param_spec_uint ("n-threads", "Threads",
      "Threads that filter on the CPU, or copy frames for the GPU (0 = chosen from the machine)",
      0, G_MAXUINT, defaults.n_threads, UNTIL_READY);

  /**
   * GstCudaConvFilter:active-backend:
   *
   * What #GstCudaConvFilter:backend has led to. It is notified when the element
   * starts and stops.
   */
  pspecs[PROP_ACTIVE_BACKEND] = g_param_spec_enum ("active-backend",
      "Active backend", "Where the element computes now",
      gst_cuda_conv_active_backend_get_type (),
      GST_CUDA_CONV_ACTIVE_BACKEND_NONE,
      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
}

void
gst_cuda_conv_param_specs_create (GParamSpec *pspecs[N_PROPERTIES])
{
  describe_blur (pspecs, conv_settings_default ());
  describe_kernel_properties (pspecs);
  describe_kernel_options (pspecs, conv_settings_default ());
  describe_result (pspecs, conv_settings_default ());
  describe_color (pspecs, conv_settings_default ());
  describe_regions (pspecs);
  describe_fixed_shapes (pspecs);
  describe_effect (pspecs, conv_settings_default ().effect);
  describe_backend (pspecs, gst_cuda_conv_default_choice);
}
