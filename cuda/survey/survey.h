/* SPDX-License-Identifier: MIT */

/* The survey of alpha on the GPU. It runs on a stream of its own, beside the
 * first sweep, so the GPU has work while the host waits for the answer. Calls
 * need the context entered. */
#pragma once

#include "core/weights/survey.h"
#include "cuda/runtime/module.h"
#include "cuda/survey/params.h"

/* Start it zeroed, and do not move it. */
typedef struct {
  ConvCudaDevice device; /* the backend's, with the survey's stream */
  CUevent input_is_ready;
  ConvCudaModule module;
  ConvCudaBuffer notes;
  ConvSurvey survey;
  ConvRect window;
} ConvCudaSurvey;

/* Queues the reading of `in`, behind what is on the device's stream by now. If
 * it succeeds, one of the next two must follow. */
gboolean conv_cuda_survey_start (ConvCudaSurvey *self,
    const ConvCudaDevice *device, const ConvPlan *plan, const ConvFrame *in,
    ConvRect window, GError **error);

/* Waits for it. Returns the parts of the window (ConvRect) in which alpha is
 * uneven, or NULL. */
GArray *conv_cuda_survey_finish (ConvCudaSurvey *self, GError **error);

/* Only waits, since the kernel must not outlive the input. */
void conv_cuda_survey_cancel (ConvCudaSurvey *self);

void conv_cuda_survey_clear (ConvCudaSurvey *self);
