/* SPDX-License-Identifier: MIT */

/* The element's properties. Any thread may call these functions.
 *
 * Setters write a draft, which is published once for each g_object_set call.
 * Frames see only published settings, so none gets half of a change. */
#pragma once

#include <gst/gst.h>

#include "core/filter/settings.h"
#include "gst/gstcudaconvbackend.h"
#include "gst/gstcudaconvboxes.h"
#include "gst/gstcudaconvtexts.h"

/* What the application asks for, whether or not it can hold. */
typedef struct {
  ConvSettings settings; /* with the last kernel that could be read */
  gchar *fault; /* a GRefString: why a kernel text cannot be, or NULL */
  GstCudaConvBoxRequest boxes;
} GstCudaConvRequest;

void gst_cuda_conv_request_clear (GstCudaConvRequest *request);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (
    GstCudaConvRequest, gst_cuda_conv_request_clear)

typedef struct {
  GMutex lock;
  GstCudaConvTexts texts;
  gchar *rectangles, *labels; /* as they were set */
  GstCudaConvRequest draft, published;
  GstCudaConvBackendChoice choice;
  GstCudaConvActiveBackend active;
} GstCudaConvProperties;

void gst_cuda_conv_properties_install (GObjectClass *klass);

void gst_cuda_conv_properties_init (GstCudaConvProperties *properties);
void gst_cuda_conv_properties_clear (GstCudaConvProperties *properties);

/* These two return FALSE for an unknown id. */
gboolean gst_cuda_conv_properties_set (
    GstCudaConvProperties *properties, guint id, const GValue *value);
gboolean gst_cuda_conv_properties_get (
    GstCudaConvProperties *properties, guint id, GValue *value);

/* For GObject's dispatch_properties_changed. */
void gst_cuda_conv_properties_publish (
    GstCudaConvProperties *properties, guint n_changed, GParamSpec **changed);

/* A copy of the published request, with the values that `object`'s control
 * curves have at `stream_time`, if that is valid. */
GstCudaConvRequest gst_cuda_conv_properties_snapshot (
    GstCudaConvProperties *properties, GstObject *object,
    GstClockTime stream_time);

GstCudaConvBackendChoice gst_cuda_conv_properties_get_choice (
    GstCudaConvProperties *properties);

GstCudaConvActiveBackend gst_cuda_conv_properties_get_active (
    GstCudaConvProperties *properties);

/* Notifies `object`'s active-backend. */
void gst_cuda_conv_properties_set_active (GstCudaConvProperties *properties,
    GObject *object, GstCudaConvActiveBackend active);
