/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvproperties.h"

#include "gst/gstcudaconvenums.h"

enum {
  PROP_SIGMA = 1,
  PROP_SIGMA_Y,
  PROP_RADIUS,
  PROP_AMOUNT,
  PROP_BORDER,
  PROP_ALPHA_MODE,
  PROP_BACKEND,
  PROP_CUDA_DEVICE_ID,
  PROP_N_THREADS,
  PROP_ACTIVE_BACKEND,
  N_PROPERTIES,
};

#define WRITABLE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define WHILE_PLAYING (WRITABLE | GST_PARAM_MUTABLE_PLAYING)
#define CONTROLLABLE (WHILE_PLAYING | GST_PARAM_CONTROLLABLE)
#define UNTIL_READY (WRITABLE | GST_PARAM_MUTABLE_READY)

static GParamSpec *specs[N_PROPERTIES];

static const GstCudaConvBackendChoice default_choice = { .cuda_device_id = -1 };

static void
describe_settings (void)
{
  const ConvSettings defaults = conv_settings_default ();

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
  specs[PROP_BORDER] =
      g_param_spec_enum ("border", "Border", "What lies outside the frame",
          gst_cuda_conv_border_get_type (), defaults.border, WHILE_PLAYING);
  specs[PROP_ALPHA_MODE] = g_param_spec_enum ("alpha-mode", "Alpha mode",
      "What happens to an alpha channel", gst_cuda_conv_alpha_mode_get_type (),
      defaults.alpha_mode, WHILE_PLAYING);
}

static void
describe_backend (void)
{
  specs[PROP_BACKEND] = g_param_spec_enum ("backend", "Backend",
      "Where to compute", gst_cuda_conv_backend_get_type (),
      default_choice.backend, UNTIL_READY);
  specs[PROP_CUDA_DEVICE_ID] = g_param_spec_int ("cuda-device-id",
      "CUDA device ID", "The GPU to use (-1 = the first)", -1, G_MAXINT,
      default_choice.cuda_device_id, UNTIL_READY);
  specs[PROP_N_THREADS] = g_param_spec_uint ("n-threads", "Threads",
      "Threads of the CPU backend (0 = chosen from the machine)", 0, G_MAXUINT,
      default_choice.n_threads, UNTIL_READY);
  specs[PROP_ACTIVE_BACKEND] = g_param_spec_enum ("active-backend",
      "Active backend", "Where the element computes now",
      gst_cuda_conv_active_backend_get_type (),
      GST_CUDA_CONV_ACTIVE_BACKEND_NONE,
      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
}

void
gst_cuda_conv_properties_install (GObjectClass *klass)
{
  describe_settings ();
  describe_backend ();
  g_object_class_install_properties (klass, N_PROPERTIES, specs);
}

void
gst_cuda_conv_properties_init (GstCudaConvProperties *properties)
{
  g_mutex_init (&properties->lock);
  properties->draft = properties->published = conv_settings_default ();
  properties->choice = default_choice;
  properties->active = GST_CUDA_CONV_ACTIVE_BACKEND_NONE;
}

void
gst_cuda_conv_properties_clear (GstCudaConvProperties *properties)
{
  g_mutex_clear (&properties->lock);
}

static gboolean
write_setting (ConvSettings *settings, guint id, const GValue *value)
{
  switch (id) {
    case PROP_SIGMA:
      settings->sigma = g_value_get_double (value);
      return TRUE;
    case PROP_SIGMA_Y:
      settings->sigma_y = g_value_get_double (value);
      return TRUE;
    case PROP_RADIUS:
      settings->radius = g_value_get_int (value);
      return TRUE;
    case PROP_AMOUNT:
      settings->amount = g_value_get_double (value);
      return TRUE;
    case PROP_BORDER:
      settings->border = g_value_get_enum (value);
      return TRUE;
    case PROP_ALPHA_MODE:
      settings->alpha_mode = g_value_get_enum (value);
      return TRUE;
    default:
      return FALSE;
  }
}

static gboolean
read_setting (const ConvSettings *settings, guint id, GValue *value)
{
  switch (id) {
    case PROP_SIGMA:
      g_value_set_double (value, settings->sigma);
      return TRUE;
    case PROP_SIGMA_Y:
      g_value_set_double (value, settings->sigma_y);
      return TRUE;
    case PROP_RADIUS:
      g_value_set_int (value, settings->radius);
      return TRUE;
    case PROP_AMOUNT:
      g_value_set_double (value, settings->amount);
      return TRUE;
    case PROP_BORDER:
      g_value_set_enum (value, settings->border);
      return TRUE;
    case PROP_ALPHA_MODE:
      g_value_set_enum (value, settings->alpha_mode);
      return TRUE;
    default:
      return FALSE;
  }
}

gboolean
gst_cuda_conv_properties_set (
    GstCudaConvProperties *properties, guint id, const GValue *value)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&properties->lock);

  switch (id) {
    case PROP_BACKEND:
      properties->choice.backend = g_value_get_enum (value);
      return TRUE;
    case PROP_CUDA_DEVICE_ID:
      properties->choice.cuda_device_id = g_value_get_int (value);
      return TRUE;
    case PROP_N_THREADS:
      properties->choice.n_threads = g_value_get_uint (value);
      return TRUE;
    default:
      return write_setting (&properties->draft, id, value);
  }
}

gboolean
gst_cuda_conv_properties_get (
    GstCudaConvProperties *properties, guint id, GValue *value)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&properties->lock);

  switch (id) {
    case PROP_BACKEND:
      g_value_set_enum (value, properties->choice.backend);
      return TRUE;
    case PROP_CUDA_DEVICE_ID:
      g_value_set_int (value, properties->choice.cuda_device_id);
      return TRUE;
    case PROP_N_THREADS:
      g_value_set_uint (value, properties->choice.n_threads);
      return TRUE;
    case PROP_ACTIVE_BACKEND:
      g_value_set_enum (value, properties->active);
      return TRUE;
    default:
      return read_setting (&properties->draft, id, value);
  }
}

void
gst_cuda_conv_properties_publish (
    GstCudaConvProperties *properties, guint n_changed, GParamSpec **changed)
{
  /* The element notifies this one itself, maybe while a draft is half done. */
  if (n_changed == 1 && changed[0] == specs[PROP_ACTIVE_BACKEND])
    return;

  g_mutex_lock (&properties->lock);
  properties->published = properties->draft;
  g_mutex_unlock (&properties->lock);
}

/* Reads the curve without setting the property. Setting it from the streaming
 * thread would publish whatever draft the application is writing. */
static void
read_curve (
    ConvSettings *settings, guint id, GstObject *object, GstClockTime time)
{
  g_autoptr (GstObject) binding =
      (GstObject *) gst_object_get_control_binding (object, specs[id]->name);

  if (!binding ||
      gst_control_binding_is_disabled (GST_CONTROL_BINDING (binding)))
    return;

  g_autofree GValue *value =
      gst_control_binding_get_value (GST_CONTROL_BINDING (binding), time);

  if (!value)
    return;
  /* An absolute binding may leave the property's range. */
  g_param_value_validate (specs[id], value);
  if (!isnan (g_value_get_double (value)))
    write_setting (settings, id, value);
  g_value_unset (value);
}

ConvSettings
gst_cuda_conv_properties_snapshot (GstCudaConvProperties *properties,
    GstObject *object, GstClockTime stream_time)
{
  g_mutex_lock (&properties->lock);
  ConvSettings settings = properties->published;
  g_mutex_unlock (&properties->lock);

  for (guint id = PROP_SIGMA; id < N_PROPERTIES; id++) {
    if ((specs[id]->flags & GST_PARAM_CONTROLLABLE) &&
        GST_CLOCK_TIME_IS_VALID (stream_time))
      read_curve (&settings, id, object, stream_time);
  }
  return settings;
}

GstCudaConvBackendChoice
gst_cuda_conv_properties_get_choice (GstCudaConvProperties *properties)
{
  g_mutex_lock (&properties->lock);
  const GstCudaConvBackendChoice choice = properties->choice;
  g_mutex_unlock (&properties->lock);

  return choice;
}

void
gst_cuda_conv_properties_set_active (GstCudaConvProperties *properties,
    GObject *object, GstCudaConvActiveBackend active)
{
  g_mutex_lock (&properties->lock);
  properties->active = active;
  g_mutex_unlock (&properties->lock);

  g_object_notify_by_pspec (object, specs[PROP_ACTIVE_BACKEND]);
}
