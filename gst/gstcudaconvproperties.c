/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvproperties.h"

#include <math.h>
#include <string.h>

#include "core/parse/read.h"
#include "gst/gstcudaconvshapeproperties.h"

/* The four properties that give the kernel. */
typedef enum {
  KERNEL_MATRIX,
  KERNEL_LOCATION,
  KERNEL_X,
  KERNEL_Y,
  N_KERNEL_PROPERTIES,
} KernelProperty;

/* The value of one of them. All fields are NULL if it is unset. */
typedef struct {
  gchar *text;        /* as it was set */
  ConvKernel *kernel; /* if the text could be parsed */
  gchar *parse_error; /* if not: a GRefString */
} KernelValue;

typedef struct {
  KernelValue values[N_KERNEL_PROPERTIES]; /* as they were last set */
  /* The kernels in force. While a value is bad, these are the last good ones.
   */
  ConvKernel *good[N_KERNEL_PROPERTIES];
} KernelProperties;

struct GstCudaConvProperties {
  GstObject *element;                /* which owns them */
  GMutex lock;                       /* for all that follows */
  KernelProperties kernels;          /* from which the draft gets its kernel */
  GstCudaConvShapeProperties shapes; /* and its fixed shapes */
  gchar *labels;                     /* as they were set */
  GstCudaConvRequest draft;          /* what setters write */
  GstCudaConvRequest published;      /* what frames read */
  GstCudaConvBackendChoice choice;   /* for the next start */
  GstCudaConvActiveBackend active;   /* the backend that runs */
};

#define SETTING(field) \
  G_STRUCT_OFFSET (GstCudaConvProperties, draft.settings.field)
#define REGIONS(field) \
  G_STRUCT_OFFSET (GstCudaConvProperties, draft.boxes.regions.field)
#define CHOICE(field) G_STRUCT_OFFSET (GstCudaConvProperties, choice.field)

/* Where each property is kept, except for the strings and the mask. A field has
 * the type of its property, and an enum the size of a gint. */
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
  [PROP_REGION_SHAPE] = REGIONS (shape),
  [PROP_REGION_PADDING_RATIO] = REGIONS (padding_ratio),
  [PROP_REGION_FEATHER] = REGIONS (feather),
  [PROP_REGION_HOLD] = REGIONS (hold),
  [PROP_REGION_EFFECT] = SETTING (effect.kind),
  [PROP_REGION_CELLS] = SETTING (effect.cells),
  [PROP_FILL_COLOR] = SETTING (effect.color),
  [PROP_BACKEND] = CHOICE (backend),
  [PROP_CUDA_DEVICE_ID] = CHOICE (cuda_device_id),
  [PROP_N_THREADS] = CHOICE (n_threads),
  [PROP_ACTIVE_BACKEND] = G_STRUCT_OFFSET (GstCudaConvProperties, active),
};

static GParamSpec *pspecs[N_PROPERTIES];

void
gst_cuda_conv_box_request_copy (
    GstCudaConvBoxRequest *to, const GstCudaConvBoxRequest *from)
{
  gst_cuda_conv_box_request_clear (to);
  *to = (GstCudaConvBoxRequest) {
    .regions = from->regions,
    .parse_error =
        from->parse_error ? g_ref_string_acquire (from->parse_error) : NULL,
    .labels = from->labels ? g_hash_table_ref (from->labels) : NULL,
  };
  gst_cuda_conv_shapes_add (&to->shapes, &from->shapes);
}

void
gst_cuda_conv_box_request_clear (GstCudaConvBoxRequest *request)
{
  gst_cuda_conv_shapes_clear (&request->shapes);
  g_clear_pointer (&request->parse_error, g_ref_string_release);
  g_clear_pointer (&request->labels, g_hash_table_unref);
}

static void
clear_kernel (GstCudaConvRequest *request)
{
  conv_settings_clear (&request->settings);
  g_clear_pointer (&request->parse_error, g_ref_string_release);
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
  to->parse_error =
      from->parse_error ? g_ref_string_acquire (from->parse_error) : NULL;
  gst_cuda_conv_box_request_copy (&to->boxes, &from->boxes);
}

static gboolean
is_axis (gint id)
{
  return id == KERNEL_X || id == KERNEL_Y;
}

/* May read a file. `name` is the property's, for the error. */
static KernelValue
parse_kernel (KernelProperty id, const gchar *name, const gchar *text)
{
  KernelValue value = { 0 };
  g_autoptr (GError) error = NULL;

  if (!text)
    return value;

  value.text = g_strdup (text);
  value.kernel = id == KERNEL_LOCATION
      ? conv_kernel_read_file (text, &error)
      : conv_kernel_read (text, strlen (text),
            is_axis (id) ? CONV_TEXT_AXIS : CONV_TEXT_TYPED, &error);
  if (!value.kernel) {
    g_prefix_error (&error, "Bad %s: ", name);
    value.parse_error = g_ref_string_new (error->message);
  }
  return value;
}

static void
kernel_value_clear (KernelValue *value)
{
  g_clear_pointer (&value->text, g_free);
  g_clear_pointer (&value->kernel, conv_kernel_unref);
  g_clear_pointer (&value->parse_error, g_ref_string_release);
}

static void
accept_value (KernelProperties *kernels, gint id)
{
  ConvKernel *kernel = kernels->values[id].kernel;

  g_clear_pointer (&kernels->good[id], conv_kernel_unref);
  kernels->good[id] = kernel ? conv_kernel_ref (kernel) : NULL;
}

/* Whether setting one kernel property unsets the other. */
static gboolean
replaces (gint id, gint other)
{
  return other != id && !(is_axis (id) && is_axis (other));
}

/* While a property has a bad value, its last good kernel stays in force, and so
 * do the kernels that the value would have replaced. */
static gboolean
keeps_last_good (const KernelProperties *kernels, gint id)
{
  for (gint i = 0; i < N_KERNEL_PROPERTIES; i++) {
    if (kernels->values[i].parse_error && (i == id || replaces (i, id)))
      return TRUE;
  }
  return FALSE;
}

/* Takes `value`, and unsets the properties that it replaces. */
static void
store_kernel_value (
    KernelProperties *kernels, KernelProperty id, KernelValue value)
{
  kernel_value_clear (&kernels->values[id]);
  kernels->values[id] = value;
  for (gint i = 0; i < N_KERNEL_PROPERTIES; i++) {
    if (value.text && replaces (id, i))
      kernel_value_clear (&kernels->values[i]);
  }
  for (gint i = 0; i < N_KERNEL_PROPERTIES; i++) {
    if (!keeps_last_good (kernels, i) || (value.kernel && replaces (id, i)))
      accept_value (kernels, i);
  }
}

/* Returns NULL if there is none. */
static ConvKernel *
ref_kernel_in_force (const KernelProperties *kernels)
{
  const ConvKernel *across = kernels->good[KERNEL_X];
  const ConvKernel *down = kernels->good[KERNEL_Y];
  ConvKernel *matrix = kernels->good[KERNEL_MATRIX]
      ? kernels->good[KERNEL_MATRIX]
      : kernels->good[KERNEL_LOCATION];

  if (matrix)
    return conv_kernel_ref (matrix);
  return across || down ? conv_kernel_new_separable (across, down) : NULL;
}

/* The error of `first` if it has one, else that of another property, or NULL.
 */
static gchar *
ref_kernel_parse_error (const KernelProperties *kernels, KernelProperty first)
{
  gchar *parse_error = NULL;

  for (guint i = 0; !parse_error && i < N_KERNEL_PROPERTIES; i++)
    parse_error =
        kernels->values[(first + i) % N_KERNEL_PROPERTIES].parse_error;
  return parse_error ? g_ref_string_acquire (parse_error) : NULL;
}

gchar *
gst_cuda_conv_fold_label (const gchar *label)
{
  g_autofree gchar *valid = g_utf8_make_valid (label, -1);

  return g_utf8_casefold (g_strstrip (valid), -1);
}

/* Returns the set of folded labels, or NULL if `text` names none. */
static GHashTable *
parse_labels (const gchar *text)
{
  g_auto (GStrv) names = g_strsplit (text ? text : "", ",", -1);
  GHashTable *labels =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (gchar **name = names; *name; name++)
    g_hash_table_add (labels, gst_cuda_conv_fold_label (*name));
  g_hash_table_remove (labels, "");
  if (g_hash_table_size (labels) == 0)
    g_clear_pointer (&labels, g_hash_table_unref);
  return labels;
}

void
gst_cuda_conv_properties_install (GObjectClass *klass)
{
  gst_cuda_conv_param_specs_create (pspecs);
  g_object_class_install_properties (klass, N_PROPERTIES, pspecs);
}

GstCudaConvProperties *
gst_cuda_conv_properties_new (GstObject *element)
{
  GstCudaConvProperties *properties = g_new0 (GstCudaConvProperties, 1);

  properties->element = element;
  g_mutex_init (&properties->lock);
  properties->draft.settings = conv_settings_default ();
  properties->draft.boxes.regions.hold = CONV_DEFAULT_HOLD;
  properties->published = properties->draft;
  properties->choice = gst_cuda_conv_default_choice;
  properties->active = GST_CUDA_CONV_ACTIVE_BACKEND_NONE;
  return properties;
}

void
gst_cuda_conv_properties_free (GstCudaConvProperties *properties)
{
  for (gint i = 0; i < N_KERNEL_PROPERTIES; i++) {
    kernel_value_clear (&properties->kernels.values[i]);
    g_clear_pointer (&properties->kernels.good[i], conv_kernel_unref);
  }
  gst_cuda_conv_shape_properties_clear (&properties->shapes);
  g_free (properties->labels);
  gst_cuda_conv_request_clear (&properties->draft);
  gst_cuda_conv_request_clear (&properties->published);
  g_mutex_clear (&properties->lock);
  g_free (properties);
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

/* These three read the value before they take the lock, which every frame
 * needs. */
static void
set_kernel_property (
    GstCudaConvProperties *properties, guint id, const gchar *text)
{
  const KernelProperty which = id - PROP_KERNEL;
  const KernelValue value = parse_kernel (which, pspecs[id]->name, text);
  GstCudaConvRequest *draft = &properties->draft;

  g_mutex_lock (&properties->lock);
  store_kernel_value (&properties->kernels, which, value);
  clear_kernel (draft);
  draft->settings.kernel = ref_kernel_in_force (&properties->kernels);
  draft->parse_error = ref_kernel_parse_error (&properties->kernels, which);
  g_mutex_unlock (&properties->lock);
}

/* The old sample is freed without the lock, since that may call the
 * application.
 */
static void
set_shape_property (
    GstCudaConvProperties *properties, guint id, const GValue *value)
{
  GstCudaConvBoxRequest *draft = &properties->draft.boxes;
  g_auto (GstCudaConvShapeProperties) change =
      gst_cuda_conv_shape_properties_parse (id, pspecs[id]->name, value);

  g_mutex_lock (&properties->lock);
  gst_cuda_conv_shape_properties_swap (&properties->shapes, id, &change);
  gst_cuda_conv_shapes_clear (&draft->shapes);
  g_clear_pointer (&draft->parse_error, g_ref_string_release);
  draft->parse_error = gst_cuda_conv_shape_properties_collect (
      &properties->shapes, id, &draft->shapes);
  g_mutex_unlock (&properties->lock);
}

static void
set_labels (GstCudaConvProperties *properties, const gchar *text)
{
  GstCudaConvBoxRequest *draft = &properties->draft.boxes;
  GHashTable *labels = parse_labels (text);

  g_mutex_lock (&properties->lock);
  g_free (properties->labels);
  properties->labels = g_strdup (text);
  g_clear_pointer (&draft->labels, g_hash_table_unref);
  draft->labels = labels;
  g_mutex_unlock (&properties->lock);
}

static void
set_string (GstCudaConvProperties *properties, guint id, const gchar *text)
{
  if (text && !*text)
    text = NULL;
  if (id == PROP_REGION_LABELS)
    set_labels (properties, text);
  else
    set_kernel_property (properties, id, text);
}

static const gchar *
peek_string (const GstCudaConvProperties *properties, guint id)
{
  const guint which = id - PROP_KERNEL;

  return which < N_KERNEL_PROPERTIES ? properties->kernels.values[which].text
                                     : properties->labels;
}

gboolean
gst_cuda_conv_properties_set (
    GstCudaConvProperties *properties, guint id, const GValue *value)
{
  if (id < PROP_SIGMA || id >= N_PROPERTIES)
    return FALSE;
  if (gst_cuda_conv_is_shape_property (id)) {
    set_shape_property (properties, id, value);
    return TRUE;
  }
  if (G_VALUE_HOLDS_STRING (value)) {
    set_string (properties, id, g_value_get_string (value));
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
  if (gst_cuda_conv_is_shape_property (id))
    gst_cuda_conv_shape_properties_get (&properties->shapes, id, value);
  else if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (value, peek_string (properties, id));
  else
    read_field (G_STRUCT_MEMBER_P (properties, offsets[id]), value);
  g_mutex_unlock (&properties->lock);
  return TRUE;
}

void
gst_cuda_conv_properties_publish (
    GstCudaConvProperties *properties, guint n_changed, GParamSpec **changed)
{
  /* The element notifies this one itself, maybe while another thread is in the
   * middle of a change. */
  if (n_changed == 1 && changed[0] == pspecs[PROP_ACTIVE_BACKEND])
    return;

  g_mutex_lock (&properties->lock);
  request_copy (&properties->published, &properties->draft);
  g_mutex_unlock (&properties->lock);
}

/* Reads the binding without setting the property. Setting it from the streaming
 * thread would publish whatever draft the application is writing. */
static void
read_control_binding (
    GstCudaConvRequest *request, guint id, GstObject *object, GstClockTime time)
{
  g_autoptr (GstObject) binding =
      (GstObject *) gst_object_get_control_binding (object, pspecs[id]->name);

  if (!binding ||
      gst_control_binding_is_disabled (GST_CONTROL_BINDING (binding)))
    return;

  g_autofree GValue *value =
      gst_control_binding_get_value (GST_CONTROL_BINDING (binding), time);

  if (!value)
    return;
  /* An absolute binding may leave the property's range. */
  g_param_value_validate (pspecs[id], value);
  if (!G_VALUE_HOLDS_DOUBLE (value) || !isnan (g_value_get_double (value)))
    write_field (
        G_STRUCT_MEMBER_P (request,
            offsets[id] - G_STRUCT_OFFSET (GstCudaConvProperties, draft)),
        value);
  g_value_unset (value);
}

GstCudaConvRequest
gst_cuda_conv_properties_snapshot (
    GstCudaConvProperties *properties, GstClockTime stream_time)
{
  GstCudaConvRequest request = { 0 };

  g_mutex_lock (&properties->lock);
  request_copy (&request, &properties->published);
  g_mutex_unlock (&properties->lock);

  for (guint id = PROP_SIGMA; id < N_PROPERTIES; id++) {
    if ((pspecs[id]->flags & GST_PARAM_CONTROLLABLE) &&
        GST_CLOCK_TIME_IS_VALID (stream_time))
      read_control_binding (&request, id, properties->element, stream_time);
  }
  request.has_idle_filter = conv_settings_yield_to_effect (&request.settings);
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
gst_cuda_conv_properties_set_active (
    GstCudaConvProperties *properties, GstCudaConvActiveBackend active)
{
  g_mutex_lock (&properties->lock);
  properties->active = active;
  g_mutex_unlock (&properties->lock);

  g_object_notify_by_pspec (
      G_OBJECT (properties->element), pspecs[PROP_ACTIVE_BACKEND]);
}
