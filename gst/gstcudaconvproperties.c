/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvproperties.h"

#include "gst/gstcudaconvspecs.h"

#define SETTING(field) \
  G_STRUCT_OFFSET (GstCudaConvProperties, draft.settings.field)
#define REGIONS(field) \
  G_STRUCT_OFFSET (GstCudaConvProperties, draft.boxes.regions.field)
#define CHOICE(field) G_STRUCT_OFFSET (GstCudaConvProperties, choice.field)

/* Where each property but the texts is kept. A field has the type of its
 * property, and an enum the size of a gint. */
static const glong offsets[N_PROPERTIES] = {
  [PROP_SIGMA] = SETTING (sigma),
  [PROP_SIGMA_Y] = SETTING (sigma_y),
  [PROP_RADIUS] = SETTING (radius),
  [PROP_AMOUNT] = SETTING (amount),
  [PROP_NORMALIZE] = SETTING (normalize),
  [PROP_CORRELATE] = SETTING (correlate),
  [PROP_ANCHOR_X] = SETTING (anchor_x),
  [PROP_ANCHOR_Y] = SETTING (anchor_y),
  [PROP_SHAPE] = SETTING (shape),
  [PROP_BORDER] = SETTING (border),
  [PROP_RESPONSE] = SETTING (response),
  [PROP_GAIN] = SETTING (gain),
  [PROP_BIAS] = SETTING (bias),
  [PROP_ALPHA_MODE] = SETTING (alpha_mode),
  [PROP_COLOR] = SETTING (color),
  [PROP_COLOR_THRESHOLD] = SETTING (color_threshold),
  [PROP_REGION] = REGIONS (region),
  [PROP_REGION_SOURCE] = REGIONS (source),
  [PROP_REGION_PADDING_RATIO] = REGIONS (padding_ratio),
  [PROP_REGION_FEATHER] = REGIONS (feather),
  [PROP_REGION_HOLD] = REGIONS (hold),
  [PROP_BACKEND] = CHOICE (backend),
  [PROP_CUDA_DEVICE_ID] = CHOICE (cuda_device_id),
  [PROP_N_THREADS] = CHOICE (n_threads),
  [PROP_ACTIVE_BACKEND] = G_STRUCT_OFFSET (GstCudaConvProperties, active),
};

static GParamSpec *specs[N_PROPERTIES];

static void
clear_kernel (GstCudaConvRequest *request)
{
  conv_settings_clear (&request->settings);
  g_clear_pointer (&request->fault, g_ref_string_release);
}

void
gst_cuda_conv_request_clear (GstCudaConvRequest *request)
{
  clear_kernel (request);
  gst_cuda_conv_box_request_clear (&request->boxes);
}

static void
request_copy (GstCudaConvRequest *to, const GstCudaConvRequest *from)
{
  gst_cuda_conv_request_clear (to);
  conv_settings_copy (&to->settings, &from->settings);
  to->fault = from->fault ? g_ref_string_acquire (from->fault) : NULL;
  gst_cuda_conv_box_request_copy (&to->boxes, &from->boxes);
}

void
gst_cuda_conv_properties_install (GObjectClass *klass)
{
  gst_cuda_conv_specs_create (specs);
  g_object_class_install_properties (klass, N_PROPERTIES, specs);
}

void
gst_cuda_conv_properties_init (GstCudaConvProperties *properties)
{
  g_mutex_init (&properties->lock);
  properties->draft.settings = conv_settings_default ();
  properties->draft.boxes.regions.hold = CONV_DEFAULT_HOLD;
  properties->published = properties->draft;
  properties->choice = gst_cuda_conv_default_choice;
  properties->active = GST_CUDA_CONV_ACTIVE_BACKEND_NONE;
}

void
gst_cuda_conv_properties_clear (GstCudaConvProperties *properties)
{
  gst_cuda_conv_texts_clear (&properties->texts);
  g_free (properties->rectangles);
  g_free (properties->labels);
  gst_cuda_conv_request_clear (&properties->draft);
  gst_cuda_conv_request_clear (&properties->published);
  g_mutex_clear (&properties->lock);
}

static void
write_field (gpointer field, const GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    *(gdouble *) field = g_value_get_double (value);
  else if (G_VALUE_HOLDS_ENUM (value))
    *(gint *) field = g_value_get_enum (value);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    *(gboolean *) field = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_UINT (value))
    *(guint *) field = g_value_get_uint (value);
  else if (G_VALUE_HOLDS_UINT64 (value))
    *(guint64 *) field = g_value_get_uint64 (value);
  else
    *(gint *) field = g_value_get_int (value);
}

static void
read_field (gconstpointer field, GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, *(const gdouble *) field);
  else if (G_VALUE_HOLDS_ENUM (value))
    g_value_set_enum (value, *(const gint *) field);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, *(const gboolean *) field);
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, *(const guint *) field);
  else if (G_VALUE_HOLDS_UINT64 (value))
    g_value_set_uint64 (value, *(const guint64 *) field);
  else
    g_value_set_int (value, *(const gint *) field);
}

/* These three read the text before they take the lock, which every frame needs.
 */
static void
set_kernel_text (GstCudaConvProperties *properties, guint id, const gchar *text)
{
  const GstCudaConvTextId which = id - PROP_KERNEL;
  const GstCudaConvText value =
      gst_cuda_conv_text_read (which, specs[id]->name, text);
  GstCudaConvRequest *draft = &properties->draft;

  g_mutex_lock (&properties->lock);
  gst_cuda_conv_texts_set (&properties->texts, which, value);
  clear_kernel (draft);
  draft->settings.kernel = gst_cuda_conv_texts_get_kernel (&properties->texts);
  draft->fault = gst_cuda_conv_texts_get_fault (&properties->texts, which);
  g_mutex_unlock (&properties->lock);
}

static void
set_rectangles (GstCudaConvProperties *properties, const gchar *text)
{
  GstCudaConvBoxRequest *draft = &properties->draft.boxes;
  GstCudaConvBoxRequest read = gst_cuda_conv_boxes_read_rectangles (text);

  g_mutex_lock (&properties->lock);
  g_free (properties->rectangles);
  properties->rectangles = g_strdup (text);
  read.regions = draft->regions;
  read.labels = g_steal_pointer (&draft->labels);
  gst_cuda_conv_box_request_clear (draft);
  *draft = read;
  g_mutex_unlock (&properties->lock);
}

static void
set_labels (GstCudaConvProperties *properties, const gchar *text)
{
  GstCudaConvBoxRequest *draft = &properties->draft.boxes;
  GHashTable *labels = gst_cuda_conv_boxes_read_labels (text);

  g_mutex_lock (&properties->lock);
  g_free (properties->labels);
  properties->labels = g_strdup (text);
  g_clear_pointer (&draft->labels, g_hash_table_unref);
  draft->labels = labels;
  g_mutex_unlock (&properties->lock);
}

static void
set_text (GstCudaConvProperties *properties, guint id, const gchar *text)
{
  if (text && !*text)
    text = NULL;
  if (id == PROP_RECTANGLES)
    set_rectangles (properties, text);
  else if (id == PROP_REGION_LABELS)
    set_labels (properties, text);
  else
    set_kernel_text (properties, id, text);
}

static const gchar *
peek_text (const GstCudaConvProperties *properties, guint id)
{
  if (id == PROP_RECTANGLES)
    return properties->rectangles;
  if (id == PROP_REGION_LABELS)
    return properties->labels;
  return properties->texts.values[id - PROP_KERNEL].text;
}

gboolean
gst_cuda_conv_properties_set (
    GstCudaConvProperties *properties, guint id, const GValue *value)
{
  if (id < PROP_SIGMA || id >= N_PROPERTIES)
    return FALSE;
  if (G_VALUE_HOLDS_STRING (value)) {
    set_text (properties, id, g_value_get_string (value));
    return TRUE;
  }
  g_mutex_lock (&properties->lock);
  write_field (G_STRUCT_MEMBER_P (properties, offsets[id]), value);
  g_mutex_unlock (&properties->lock);
  return TRUE;
}

gboolean
gst_cuda_conv_properties_get (
    GstCudaConvProperties *properties, guint id, GValue *value)
{
  if (id < PROP_SIGMA || id >= N_PROPERTIES)
    return FALSE;
  g_mutex_lock (&properties->lock);
  if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (value, peek_text (properties, id));
  else
    read_field (G_STRUCT_MEMBER_P (properties, offsets[id]), value);
  g_mutex_unlock (&properties->lock);
  return TRUE;
}

void
gst_cuda_conv_properties_publish (
    GstCudaConvProperties *properties, guint n_changed, GParamSpec **changed)
{
  /* The element notifies this one itself, maybe while a draft is half done. */
  if (n_changed == 1 && changed[0] == specs[PROP_ACTIVE_BACKEND])
    return;

  g_mutex_lock (&properties->lock);
  request_copy (&properties->published, &properties->draft);
  g_mutex_unlock (&properties->lock);
}

/* Reads the curve without setting the property. Setting it from the streaming
 * thread would publish whatever draft the application is writing. */
static void
read_curve (
    GstCudaConvRequest *request, guint id, GstObject *object, GstClockTime time)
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
  if (!G_VALUE_HOLDS_DOUBLE (value) || !isnan (g_value_get_double (value)))
    write_field (
        G_STRUCT_MEMBER_P (request,
            offsets[id] - G_STRUCT_OFFSET (GstCudaConvProperties, draft)),
        value);
  g_value_unset (value);
}

GstCudaConvRequest
gst_cuda_conv_properties_snapshot (GstCudaConvProperties *properties,
    GstObject *object, GstClockTime stream_time)
{
  GstCudaConvRequest request = { 0 };

  g_mutex_lock (&properties->lock);
  request_copy (&request, &properties->published);
  g_mutex_unlock (&properties->lock);

  for (guint id = PROP_SIGMA; id < N_PROPERTIES; id++) {
    if ((specs[id]->flags & GST_PARAM_CONTROLLABLE) &&
        GST_CLOCK_TIME_IS_VALID (stream_time))
      read_curve (&request, id, object, stream_time);
  }
  return request;
}

GstCudaConvBackendChoice
gst_cuda_conv_properties_get_choice (GstCudaConvProperties *properties)
{
  g_mutex_lock (&properties->lock);
  const GstCudaConvBackendChoice choice = properties->choice;
  g_mutex_unlock (&properties->lock);

  return choice;
}

GstCudaConvActiveBackend
gst_cuda_conv_properties_get_active (GstCudaConvProperties *properties)
{
  g_mutex_lock (&properties->lock);
  const GstCudaConvActiveBackend active = properties->active;
  g_mutex_unlock (&properties->lock);

  return active;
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
