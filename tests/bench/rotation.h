/* SPDX-License-Identifier: MIT */

/* The frames in device memory that a case cycles through. */
#pragma once

#include "tests/bench/bench.h"
#include "tests/bench/timer.h"

/* Start it with `gpu`, and the rest zeroed. */
typedef struct {
  ConvCudaDevice *gpu;
  ConvBackend *backend; /* the one being timed */

  BenchCase work;
  Picture *in;
  GpuPicture sources[TIMER_FRAMES], targets[TIMER_FRAMES];
  GstVideoInfo target_info;
  Boxes *moved; /* for odd frames, or NULL */
} Rotation;

/* Keeps the sources if they suit this case too. */
void rotation_start (Rotation *frames, const BenchCase *work);
void rotation_clear (Rotation *frames);

/* They are poisoned, so that an output that is not written is wrong. */
void rotation_make_targets (Rotation *frames, const Effect *effect);

/* For a Timer, whose data is the rotation. */
void rotation_filter (gpointer data, gint frame);
void rotation_copy (gpointer data, gint frame);
