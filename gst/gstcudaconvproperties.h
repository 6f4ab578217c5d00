/* SPDX-License-Identifier: MIT */

/* Stores the element's properties. Any thread may call these functions.
 *
 * Setters write a draft, which is published once for each g_object_set call.
 * Frames see only published settings, so none gets only a part of a change. */
#pragma once

#include "core/filter/settings.h"
#include "gst/gstcudaconvparamspecs.h"
#include "gst/gstcudaconvshapes.h"

/* The region properties. It owns a reference to each pointer, and what they
 * point to never changes. */
typedef struct {
  ConvRegions regions;      /* those that are numbers */
  GstCudaConvShapes shapes; /* those that are fixed */
  gchar *parse_error;       /* a GRefString if one of them is bad, else NULL */
  GHashTable *labels;       /* a set of folded labels; NULL for all */
} GstCudaConvBoxRequest;

void gst_cuda_conv_box_request_copy (
    GstCudaConvBoxRequest *to, const GstCudaConvBoxRequest *from);
void gst_cuda_conv_box_request_clear (GstCudaConvBoxRequest *request);

/* The form in which labels are compared: case-folded, without outer spaces. */
gchar *gst_cuda_conv_fold_label (const gchar *label);

/* What the application asks for, whether or not it is valid. */
typedef struct {
  ConvSettings settings;       /* with the last kernel that could be parsed */
  gchar *parse_error;          /* a GRefString if a kernel is bad, else NULL */
  GstCudaConvBoxRequest boxes; /* where the filter applies */
  gboolean has_idle_filter;    /* an effect has replaced a filter that is set */
} GstCudaConvRequest;

void gst_cuda_conv_request_clear (GstCudaConvRequest *request);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (
    GstCudaConvRequest, gst_cuda_conv_request_clear)

typedef struct GstCudaConvProperties GstCudaConvProperties;

void gst_cuda_conv_properties_install (GObjectClass *klass);

GstCudaConvProperties *gst_cuda_conv_properties_new (GstObject *element);
void gst_cuda_conv_properties_free (GstCudaConvProperties *properties);

/* These two return FALSE for an unknown id. */
gboolean gst_cuda_conv_properties_set (
    GstCudaConvProperties *properties, guint id, const GValue *value);
gboolean gst_cuda_conv_properties_get (
    GstCudaConvProperties *properties, guint id, GValue *value);

/* For GObject's dispatch_properties_changed. */
void gst_cuda_conv_properties_publish (
    GstCudaConvProperties *properties, guint n_changed, GParamSpec **changed);

/* A copy of the published request, with the values that the element's control
 * bindings have at `stream_time`, if that is valid. An effect leaves no other
 * setting in it. */
GstCudaConvRequest gst_cuda_conv_properties_snapshot (
    GstCudaConvProperties *properties, GstClockTime stream_time);

GstCudaConvBackendChoice gst_cuda_conv_properties_get_choice (
    GstCudaConvProperties *properties);

GstCudaConvActiveBackend gst_cuda_conv_properties_get_active (
    GstCudaConvProperties *properties);

/* Also notifies the element's active-backend property. */
void gst_cuda_conv_properties_set_active (
    GstCudaConvProperties *properties, GstCudaConvActiveBackend active);
