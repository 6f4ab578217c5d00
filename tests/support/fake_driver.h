/* SPDX-License-Identifier: MIT */

/* A fake CUDA driver. It computes nothing, so it serves to test error paths
 * and bookkeeping, never pixels. */
#pragma once

#include "cuda/runtime/driver.h"

/* What it allocates, and the start of a GiB that it takes for device memory. */
#define FAKE_DEVICE_ADDRESS ((guintptr) 1 << 48)

typedef struct {
  /* What it claims. */
  gint version, devices, capability;
  gint compiled_for;    /* the capability of the kernels' code */
  gboolean refuses_ptx; /* which is all that the build has for its card */
  gboolean is_integrated;
  gboolean refuses_pinning, refuses_pitches;
  gboolean is_busy;   /* so that work ends only when it is waited for */
  guint8 device_byte; /* what all of its memory holds */
  /* The calls so far that can fail, and the one of them that does, from 1. */
  gint calls, failing_call;
  gboolean keeps_failing;       /* as after a kernel's fault */
  const gchar *failed_function; /* the first */
  gint calls_without_context;   /* of those that need one */
  /* What has been made or entered, less what has been freed or left. */
  gint resources, contexts, pushes;
  gsize pinned_bytes;
  gint allocations, pinnings, launches, dependent_launches, pageable_copies;
  gsize bytes_up, bytes_down, device_bytes, peak_device_bytes;
  gsize bytes_uploaded; /* other than frames */
  gint waits, uploads, modules_loaded;
  gint spoilt_uploads;  /* whose source changed while they were queued */
  CUdevice last_device; /* whose context was retained */
  const gchar *last_kernel;
  CUstream last_stream;   /* of a launch */
  gint last_shared_bytes; /* likewise */
} FakeDriver;

extern FakeDriver fake_driver;

/* Resets it to one sm_90 device that never fails, and makes backends use it. */
void fake_driver_install (void);
void fake_driver_remove (void);

gboolean fake_driver_has_pinned (gconstpointer byte);

void fake_driver_assert_nothing_held (void);
