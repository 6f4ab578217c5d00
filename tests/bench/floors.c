/* SPDX-License-Identifier: MIT */

#include "tests/bench/floors.h"

#include "cuda/runtime/pinned.h"
#include "cuda/runtime/transfer.h"
#include "tests/support/gpu.h"

#define MICROSECONDS_PER_REPEAT 100000

gdouble
runner_time (const Runner *runner, gint frames)
{
  const gint64 start = g_get_monotonic_time ();

  for (gint i = 0; i < frames; i++)
    runner->step (runner->self, i % FRAMES);
  runner->finish (runner->self);
  return (gdouble) (g_get_monotonic_time () - start) / frames;
}

/* Warms up. */
static gint
choose_frames (const Runner *runner)
{
  runner_time (runner, 2 * FRAMES);
  return conv_round_up (
      (gint) (MICROSECONDS_PER_REPEAT / runner_time (runner, FRAMES)) + 1,
      FRAMES);
}

gdouble
runner_measure (const Runner *runner)
{
  const gint frames = choose_frames (runner);
  gdouble times[BENCH_REPEATS];

  for (gint i = 0; i < BENCH_REPEATS; i++)
    times[i] = runner_time (runner, frames);
  return bench_median (times);
}

typedef struct {
  ConvCudaDevice *gpu;
  ConvBackend *backend;
  ConvCudaBuffer buffers[2][FRAMES];
  ConvFrame frames[2][FRAMES]; /* inputs, and outputs */
} Kernels;

static void
launch (gpointer self, gint frame)
{
  const Kernels *kernels = self;

  backend_run_frame (
      kernels->backend, &kernels->frames[0][frame], &kernels->frames[1][frame]);
}

static void
wait_for_launches (gpointer self)
{
  const Kernels *kernels = self;

  g_assert_true (conv_cuda_device_wait (kernels->gpu, NULL));
}

gdouble
time_kernel (const BenchCase *work, const Picture *in)
{
  Kernels kernels = { .gpu = gpu_open () };
  const Runner runner = {
    .step = launch, .finish = wait_for_launches, .self = &kernels
  };
  const ConvCudaDevice *gpu = kernels.gpu;

  kernels.backend = gpu_lend_to_backend (gpu);
  backend_set_effect (kernels.backend, &work->effect, &work->info);
  for (gint i = 0; i < FRAMES; i++) {
    const ConvPlan *plan = kernels.backend->plan;
    ConvCopy upload = { .layout = &plan->in, .from = picture_as_frame (in) };

    if (!conv_cuda_frame_reserve (
            gpu, &kernels.buffers[0][i], &plan->in, &upload.to, NULL) ||
        !conv_cuda_frame_reserve (gpu, &kernels.buffers[1][i], &plan->out,
            &kernels.frames[1][i], NULL) ||
        !conv_cuda_frame_copy (
            gpu, &upload, conv_layout_rect (&plan->in), gpu->stream, NULL))
      g_error ("cannot put the frames on the GPU");
    kernels.frames[0][i] = upload.to;
  }

  const gdouble time = runner_measure (&runner);

  for (gint i = 0; i < 2 * FRAMES; i++)
    conv_cuda_buffer_clear (&kernels.buffers[i % 2][i / 2], gpu);
  conv_backend_free (kernels.backend);
  gpu_close (kernels.gpu);
  return time;
}

/* Up, and down. Each way has its own stream. */
typedef struct {
  ConvCudaDevice *gpus[2];
  ConvCudaBuffer buffers[2];
  ConvPinned *pinned[2][FRAMES];
  __typeof__ (cuMemcpyDtoHAsync_v2) *download;
} Bus;

static void
copy_both_ways (gpointer self, gint frame)
{
  const Bus *bus = self;
  const ConvCudaDevice *up = bus->gpus[0];
  const ConvCudaDevice *down = bus->gpus[1];

  gpu_check (up,
      up->driver->cuMemcpyHtoDAsync_v2 ((CUdeviceptr) bus->buffers[0].data,
          bus->pinned[0][frame]->data, bus->buffers[0].size, up->stream));
  gpu_check (down,
      bus->download (bus->pinned[1][frame]->data,
          (CUdeviceptr) bus->buffers[1].data, bus->buffers[1].size,
          down->stream));
}

static void
wait_for_copies (gpointer self)
{
  const Bus *bus = self;

  for (gint way = 0; way < 2; way++)
    g_assert_true (conv_cuda_device_wait (bus->gpus[way], NULL));
}

gdouble
time_bus (const BenchCase *work)
{
  const gsize sizes[] = { work->info.size, work->out_info.size };
  Bus bus = { .download = gpu_driver_symbol ("cuMemcpyDtoHAsync_v2") };
  const Runner runner = {
    .step = copy_both_ways, .finish = wait_for_copies, .self = &bus
  };

  for (gint way = 0; way < 2; way++) {
    bus.gpus[way] = gpu_open ();
    bus.buffers[way] = gpu_buffer_new (bus.gpus[way], NULL, sizes[way]);
    for (gint i = 0; i < FRAMES; i++) {
      bus.pinned[way][i] = conv_pinned_new (bus.gpus[way]->context, sizes[way]);
      g_assert_nonnull (bus.pinned[way][i]);
    }
  }

  const gdouble time = runner_measure (&runner);

  for (gint way = 0; way < 2; way++) {
    for (gint i = 0; i < FRAMES; i++)
      conv_pinned_free (bus.pinned[way][i]);
    conv_cuda_buffer_clear (&bus.buffers[way], bus.gpus[way]);
    gpu_close (bus.gpus[way]);
  }
  return time;
}
