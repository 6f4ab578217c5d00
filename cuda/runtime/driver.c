/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/driver.h"

#include <gmodule.h>
#include <unistd.h>

#include "core/base/error.h"

#define LIBRARY "libcuda.so.1"

typedef struct {
  ConvCudaDriver table;
  GError *error;
} Library;

static gconstpointer replacement;
static gint owner; /* the process that initialized the driver, or 0 */

static gpointer
find_symbol (GModule *module, const gchar *name, GError **error)
{
  gpointer symbol = NULL;

  if (!g_module_symbol (module, name, &symbol) && !*error) {
    g_set_error (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
        "the NVIDIA driver is too old: it lacks %s", name);
  }
  return symbol;
}

/* The library stays loaded: the driver's threads outlive its users. */
static gpointer
load_library (gpointer unused)
{
  static Library library;
  GModule *module = g_module_open (LIBRARY, G_MODULE_BIND_LOCAL);

  if (!module) {
    g_set_error (&library.error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
        "no NVIDIA driver is installed (%s)", g_module_error ());
    return &library;
  }
#define LOAD(name) \
  library.table.name = find_symbol (module, #name, &library.error);
  CONV_CUDA_DRIVER_FUNCTIONS (LOAD)
#undef LOAD
  return &library;
}

static const ConvCudaDriver *
find_table (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const ConvCudaDriver *table = g_atomic_pointer_get (&replacement);

  if (table)
    return table;

  const Library *library = g_once (&once, load_library, NULL);

  if (library->error) {
    g_propagate_error (error, g_error_copy (library->error));
    return NULL;
  }
  return &library->table;
}

/* Machine code runs on any driver of its toolkit's major version, or later.
 * PTX needs the minor version too, which loading a kernel checks. */
static gboolean
check_version (const ConvCudaDriver *driver, GError **error)
{
  gint version = 0;

  if (!CONV_CUDA_CALL (driver, error, cuDriverGetVersion, &version))
    return FALSE;
  if (version / 1000 >= CUDA_VERSION / 1000)
    return TRUE;
  g_set_error (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
      "the NVIDIA driver is too old: it offers CUDA %d.%d, and this build needs %d.0",
      version / 1000, version % 1000 / 10, CUDA_VERSION / 1000);
  return FALSE;
}

static gboolean
initialize (const ConvCudaDriver *driver, GError **error)
{
  const CUresult result = driver->cuInit (0);

  if (result != CUDA_ERROR_NO_DEVICE)
    return conv_cuda_check (driver, result, "cuInit", error);
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
      "the NVIDIA driver finds no device");
  return FALSE;
}

gboolean
conv_cuda_driver_check_process (GError **error)
{
  const gint process = g_atomic_int_get (&owner);

  if (process == 0 || process == getpid ())
    return TRUE;
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
      "CUDA does not work after fork, once the parent has used it. Fork earlier, start a new program, or use the CPU");
  return FALSE;
}

const ConvCudaDriver *
conv_cuda_driver_get (GError **error)
{
  const ConvCudaDriver *driver = find_table (error);

  if (!driver || !conv_cuda_driver_check_process (error) ||
      !check_version (driver, error) || !initialize (driver, error))
    return NULL;
  g_atomic_int_set (&owner, getpid ());
  return driver;
}

void
conv_cuda_driver_replace (const ConvCudaDriver *driver)
{
  g_atomic_pointer_set (&replacement, driver);
}

gboolean
conv_cuda_check (const ConvCudaDriver *driver, CUresult result,
    const gchar *call, GError **error)
{
  const gchar *name = NULL;

  if (result == CUDA_SUCCESS)
    return TRUE;
  if (driver->cuGetErrorName (result, &name) != CUDA_SUCCESS)
    name = "an unknown error";
  g_set_error (error, CONV_ERROR,
      result == CUDA_ERROR_OUT_OF_MEMORY ? CONV_ERROR_NO_MEMORY
                                         : CONV_ERROR_CUDA,
      "%s failed with %s (%d)", call, name, result);
  return FALSE;
}
