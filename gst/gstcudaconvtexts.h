/* SPDX-License-Identifier: MIT */

/* The four properties that give the kernel, and which of them is in force. The
 * caller sees to locking. */
#pragma once

#include "core/filter/kernel.h"

typedef enum {
  GST_CUDA_CONV_TEXT_KERNEL,
  GST_CUDA_CONV_TEXT_LOCATION,
  GST_CUDA_CONV_TEXT_X,
  GST_CUDA_CONV_TEXT_Y,
  GST_CUDA_CONV_N_TEXTS,
} GstCudaConvTextId;

/* A value and what came of reading it. All NULL if it is unset. */
typedef struct {
  gchar *text;
  ConvKernel *kernel;
  gchar *fault; /* a GRefString, in place of the kernel */
} GstCudaConvText;

/* Start it zeroed. */
typedef struct {
  GstCudaConvText values[GST_CUDA_CONV_N_TEXTS];
  /* What stands in for them while one is bad. */
  ConvKernel *good[GST_CUDA_CONV_N_TEXTS];
} GstCudaConvTexts;

/* May read a file. `name` is the property's, for the fault. */
GstCudaConvText gst_cuda_conv_text_read (
    GstCudaConvTextId id, const gchar *name, const gchar *text);

/* Takes `value`, and unsets the properties that it replaces. */
void gst_cuda_conv_texts_set (
    GstCudaConvTexts *texts, GstCudaConvTextId id, GstCudaConvText value);

/* A new reference to the last good kernel, or NULL. */
ConvKernel *gst_cuda_conv_texts_get_kernel (const GstCudaConvTexts *texts);

/* A new reference to a fault, that of `first` if it has one, or NULL. */
gchar *gst_cuda_conv_texts_get_fault (
    const GstCudaConvTexts *texts, GstCudaConvTextId first);

void gst_cuda_conv_texts_clear (GstCudaConvTexts *texts);
