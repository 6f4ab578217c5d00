/* SPDX-License-Identifier: MIT */

#include "tests/support/fake_driver.h"

#include <gst/check/gstcheck.h>

FakeDriver fake_driver;

static gint handle;
#define HANDLE ((gpointer) & handle)

static gchar stream_handles[16];
static guint n_streams;
static GHashTable *pinned; /* sizes, by address */

static _Thread_local gint depth; /* of the thread's contexts */

G_LOCK_DEFINE_STATIC (counters);

/* An upload reads its source as late as CUDA allows. */
typedef struct {
  gconstpointer source;
  gsize size;
  guint8 as_queued[];
} Upload;

static GQueue uploads; /* of Upload, under that lock */

/* After a failure, nobody relies on what they carry. */
static void
finish_uploads (void)
{
  G_LOCK (counters);
  while (!g_queue_is_empty (&uploads)) {
    g_autofree Upload *next = g_queue_pop_head (&uploads);

    if (!fake_driver.failed_function)
      fake_driver.spoilt_uploads +=
          memcmp (next->source, next->as_queued, next->size) != 0;
  }
  G_UNLOCK (counters);
}

static CUresult
attempt_anywhere (const gchar *function, gint *counter)
{
  G_LOCK (counters);
  const gboolean fails = ++fake_driver.calls == fake_driver.failing_call ||
      (fake_driver.keeps_failing && fake_driver.failed_function);

  if (fails && !fake_driver.failed_function)
    fake_driver.failed_function = function;
  if (!fails && counter)
    (*counter)++;
  G_UNLOCK (counters);
  return fails ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

static CUresult
release_anywhere (gint *counter)
{
  G_LOCK (counters);
  (*counter)--;
  G_UNLOCK (counters);
  return CUDA_SUCCESS;
}

static void
need_context (void)
{
  if (depth == 0)
    g_atomic_int_inc (&fake_driver.calls_without_context);
}

static CUresult
attempt (const gchar *function, gint *counter)
{
  need_context ();
  return attempt_anywhere (function, counter);
}

static CUresult
release (gint *counter)
{
  need_context ();
  return release_anywhere (counter);
}

static CUresult
init (unsigned flags)
{
  return fake_driver.devices ? attempt_anywhere ("cuInit", NULL)
                             : CUDA_ERROR_NO_DEVICE;
}

static CUresult
get_version (int *version)
{
  *version = fake_driver.version;
  return attempt_anywhere ("cuDriverGetVersion", NULL);
}

static CUresult
get_error_name (CUresult error, const char **name)
{
  *name = "CUDA_ERROR_OUT_OF_MEMORY";
  return error == CUDA_ERROR_OUT_OF_MEMORY ? CUDA_SUCCESS
                                           : CUDA_ERROR_INVALID_VALUE;
}

static CUresult
count_devices (int *count)
{
  *count = fake_driver.devices;
  return attempt_anywhere ("cuDeviceGetCount", NULL);
}

static CUresult
get_device (CUdevice *device, int ordinal)
{
  *device = ordinal;
  return attempt_anywhere ("cuDeviceGet", NULL);
}

static CUresult
get_attribute (int *value, CUdevice_attribute attribute, CUdevice device)
{
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
    *value = fake_driver.capability / 10;
  else if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
    *value = fake_driver.capability % 10;
  else if (attribute == CU_DEVICE_ATTRIBUTE_INTEGRATED)
    *value = fake_driver.is_integrated;
  else if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
    *value = 8;
  else /* shared memory: that of a T4, or the least of later cards */
    *value = fake_driver.capability < 80 ? 64 << 10 : 99 << 10;
  return attempt_anywhere ("cuDeviceGetAttribute", NULL);
}

static CUresult
retain_context (CUcontext *context, CUdevice device)
{
  *context = HANDLE;
  fake_driver.last_device = device;
  return attempt_anywhere ("cuDevicePrimaryCtxRetain", &fake_driver.contexts);
}

static CUresult
release_context (CUdevice device)
{
  return release_anywhere (&fake_driver.contexts);
}

static CUresult
push_context (CUcontext context)
{
  const CUresult result =
      attempt_anywhere ("cuCtxPushCurrent", &fake_driver.pushes);

  depth += result == CUDA_SUCCESS;
  return result;
}

static CUresult
pop_context (CUcontext *context)
{
  const CUresult result = release (&fake_driver.pushes);

  depth--;
  return result;
}

static CUresult
get_context_device (CUdevice *device)
{
  *device = 0;
  return attempt ("cuCtxGetDevice", NULL);
}

static CUresult
create_stream (CUstream *stream, unsigned flags)
{
  *stream = (gpointer) &stream_handles[n_streams++ % sizeof stream_handles];
  return attempt ("cuStreamCreate", &fake_driver.resources);
}

static CUresult
destroy_stream (CUstream stream)
{
  return release (&fake_driver.resources);
}

static CUresult
synchronize (CUstream stream)
{
  finish_uploads ();
  return attempt ("cuStreamSynchronize", &fake_driver.waits);
}

static CUresult
synchronize_context (void)
{
  finish_uploads ();
  return attempt ("cuCtxSynchronize", NULL);
}

static CUresult
wait_for_event (CUstream stream, CUevent event, unsigned flags)
{
  return attempt ("cuStreamWaitEvent", NULL);
}

static CUresult
create_event (CUevent *event, unsigned flags)
{
  *event = HANDLE;
  return attempt ("cuEventCreate", &fake_driver.resources);
}

static CUresult
destroy_event (CUevent event)
{
  return release (&fake_driver.resources);
}

static CUresult
record_event (CUevent event, CUstream stream)
{
  return attempt ("cuEventRecord", NULL);
}

static CUresult
query_event (CUevent event)
{
  if (fake_driver.is_busy)
    return CUDA_ERROR_NOT_READY;
  finish_uploads ();
  return attempt ("cuEventQuery", NULL);
}

static CUresult
synchronize_event (CUevent event)
{
  return attempt ("cuEventSynchronize", NULL);
}

static CUresult
load_module (CUmodule *module, const void *image)
{
  if (fake_driver.refuses_ptx)
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;

  const CUresult result = attempt ("cuModuleLoadData", &fake_driver.resources);

  if (result == CUDA_SUCCESS) {
    *module = HANDLE;
    fake_driver.modules_loaded++;
  }
  return result;
}

static CUresult
unload_module (CUmodule module)
{
  return release (&fake_driver.resources);
}

static CUresult
get_function (CUfunction *function, CUmodule module, const char *name)
{
  *function = (CUfunction) g_intern_string (name);
  return attempt ("cuModuleGetFunction", NULL);
}

static CUresult
get_function_attribute (
    int *value, CUfunction_attribute attribute, CUfunction function)
{
  *value =
      attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION ? fake_driver.compiled_for : 0;
  return attempt ("cuFuncGetAttribute", NULL);
}

static CUresult
set_attribute (CUfunction function, CUfunction_attribute attribute, int value)
{
  return attempt ("cuFuncSetAttribute", NULL);
}

static CUresult
get_occupancy (int *blocks, CUfunction function, int threads, size_t shared)
{
  *blocks = 2;
  return attempt ("cuOccupancyMaxActiveBlocksPerMultiprocessor", NULL);
}

static CUresult
launch (const CUlaunchConfig *config, CUfunction function, void **params,
    void **extra)
{
  fake_driver.last_kernel = (const gchar *) function;
  fake_driver.last_shared_bytes = (gint) config->sharedMemBytes;
  fake_driver.last_stream = config->hStream;
  fake_driver.dependent_launches += (gint) config->numAttrs;
  return attempt ("cuLaunchKernel", &fake_driver.launches);
}

#define ALLOCATION_ALIGNMENT 256

static CUresult
allocate (CUdeviceptr *address, size_t size)
{
  fake_driver.device_bytes += size;
  fake_driver.peak_device_bytes =
      MAX (fake_driver.peak_device_bytes, fake_driver.device_bytes);

  /* So that free_memory can tell the size. */
  *address = FAKE_DEVICE_ADDRESS + size * ALLOCATION_ALIGNMENT;
  fake_driver.allocations++;
  return attempt ("cuMemAlloc", &fake_driver.resources);
}

static CUresult
free_memory (CUdeviceptr address)
{
  fake_driver.device_bytes -=
      (address - FAKE_DEVICE_ADDRESS) / ALLOCATION_ALIGNMENT;
  return release (&fake_driver.resources);
}

/* The element can do without pinned memory, so these never count as the failing
 * call. */
static CUresult
pin (void **data, size_t size, unsigned flags)
{
  if (fake_driver.refuses_pinning)
    return CUDA_ERROR_OUT_OF_MEMORY;
  need_context ();
  *data = g_malloc0 (size);
  G_LOCK (counters);
  g_hash_table_insert (pinned, *data, GSIZE_TO_POINTER (size));
  fake_driver.pinned_bytes += size;
  fake_driver.pinnings++;
  G_UNLOCK (counters);
  return CUDA_SUCCESS;
}

static CUresult
unpin (void *data)
{
  need_context ();
  G_LOCK (counters);
  fake_driver.pinned_bytes -=
      GPOINTER_TO_SIZE (g_hash_table_lookup (pinned, data));
  g_hash_table_remove (pinned, data);
  G_UNLOCK (counters);
  return CUDA_SUCCESS;
}

static gboolean
block_holds (gpointer start, gpointer size, gpointer byte)
{
  return (guintptr) byte - (guintptr) start < GPOINTER_TO_SIZE (size);
}

gboolean
fake_driver_has_pinned (gconstpointer byte)
{
  G_LOCK (counters);
  const gboolean has =
      g_hash_table_find (pinned, block_holds, (gpointer) byte) != NULL;
  G_UNLOCK (counters);

  return has;
}

static CUresult
/* NOLINTNEXTLINE(readability-non-const-parameter): the driver's signature */
get_pointer_type (unsigned count, CUpointer_attribute *attributes,
    void **results, CUdeviceptr address)
{
  const gboolean is_on_device = address - FAKE_DEVICE_ADDRESS < 1 << 30;
  const unsigned other_type =
      fake_driver_has_pinned (GSIZE_TO_POINTER (address)) ? CU_MEMORYTYPE_HOST
                                                          : 0;

  for (unsigned i = 0; i < count; i++) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
      *(unsigned *) results[i] =
          is_on_device ? CU_MEMORYTYPE_DEVICE : other_type;
    else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
      *(CUdeviceptr *) results[i] = is_on_device ? address : 0;
  }
  return attempt ("cuPointerGetAttributes", NULL);
}

static CUresult
upload (CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
  Upload *queued = g_malloc (sizeof *queued + size);

  queued->source = from;
  queued->size = size;
  memcpy (queued->as_queued, from, size);
  G_LOCK (counters);
  g_queue_push_tail (&uploads, queued);
  fake_driver.bytes_uploaded += size;
  G_UNLOCK (counters);
  return attempt ("cuMemcpyHtoDAsync", &fake_driver.uploads);
}

static CUresult
set_bytes (CUdeviceptr to, unsigned char byte, size_t size, CUstream stream)
{
  return attempt ("cuMemsetD8Async", NULL);
}

static CUresult
download (void *to, CUdeviceptr from, size_t size, CUstream stream)
{
  memset (to, fake_driver.device_byte, size);
  return attempt ("cuMemcpyDtoHAsync", NULL);
}

static CUresult
copy_rows (const CUDA_MEMCPY2D *copy, CUstream stream)
{
  const gboolean is_up = copy->srcMemoryType == CU_MEMORYTYPE_HOST;

  if (fake_driver.refuses_pitches && copy->Height > 1)
    return CUDA_ERROR_INVALID_VALUE;
  fake_driver.pageable_copies +=
      !fake_driver_has_pinned (is_up ? copy->srcHost : copy->dstHost);
  *(is_up ? &fake_driver.bytes_up : &fake_driver.bytes_down) +=
      copy->WidthInBytes * copy->Height;
  return attempt ("cuMemcpy2DAsync", NULL);
}

void
fake_driver_install (void)
{
  static const ConvCudaDriver table = {
    .cuInit = init,
    .cuDriverGetVersion = get_version,
    .cuGetErrorName = get_error_name,
    .cuDeviceGetCount = count_devices,
    .cuDeviceGet = get_device,
    .cuDeviceGetAttribute = get_attribute,
    .cuDevicePrimaryCtxRetain = retain_context,
    .cuDevicePrimaryCtxRelease_v2 = release_context,
    .cuCtxPushCurrent_v2 = push_context,
    .cuCtxPopCurrent_v2 = pop_context,
    .cuCtxGetDevice = get_context_device,
    .cuCtxSynchronize = synchronize_context,
    .cuStreamCreate = create_stream,
    .cuStreamDestroy_v2 = destroy_stream,
    .cuStreamSynchronize = synchronize,
    .cuStreamWaitEvent = wait_for_event,
    .cuEventCreate = create_event,
    .cuEventDestroy_v2 = destroy_event,
    .cuEventQuery = query_event,
    .cuEventRecord = record_event,
    .cuEventSynchronize = synchronize_event,
    .cuModuleLoadData = load_module,
    .cuModuleUnload = unload_module,
    .cuModuleGetFunction = get_function,
    .cuFuncGetAttribute = get_function_attribute,
    .cuFuncSetAttribute = set_attribute,
    .cuOccupancyMaxActiveBlocksPerMultiprocessor = get_occupancy,
    .cuLaunchKernelEx = launch,
    .cuMemAlloc_v2 = allocate,
    .cuMemFree_v2 = free_memory,
    .cuMemHostAlloc = pin,
    .cuMemFreeHost = unpin,
    .cuPointerGetAttributes = get_pointer_type,
    .cuMemsetD8Async = set_bytes,
    .cuMemcpyHtoDAsync_v2 = upload,
    .cuMemcpyDtoHAsync_v2 = download,
    .cuMemcpy2DAsync_v2 = copy_rows,
  };

  fake_driver = (FakeDriver) {
    .version = CUDA_VERSION, .devices = 1, .capability = 90, .compiled_for = 90
  };
  g_queue_clear_full (&uploads, g_free);
  if (!pinned)
    pinned = g_hash_table_new_full (NULL, NULL, g_free, NULL);
  conv_cuda_driver_replace (&table);
}

void
fake_driver_remove (void)
{
  conv_cuda_driver_replace (NULL);
}

void
fake_driver_assert_nothing_held (void)
{
  assert_equals_int (fake_driver.resources, 0);
  assert_equals_int (fake_driver.contexts, 0);
  assert_equals_int (fake_driver.pushes, 0);
  assert_equals_int (fake_driver.pinned_bytes, 0);
  assert_equals_int (fake_driver.spoilt_uploads, 0);
  /* Freeing is still tried where the context cannot be entered. */
  if (!fake_driver.keeps_failing &&
      g_strcmp0 (fake_driver.failed_function, "cuCtxPushCurrent") != 0)
    assert_equals_int (fake_driver.calls_without_context, 0);
}
