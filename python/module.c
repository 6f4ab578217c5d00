/* SPDX-License-Identifier: MIT */

/* cudaconv._native: the library's calls, without the GIL. _native.pyi has their
 * signatures. */

#include "python/dlpack.h"

#include "lib/convolve.h"

#define CONTEXT_NAME "cudaconv.context"

/* Makes a call of the library without the GIL, and gives None or raises. */
#define CALL(call) \
  ({ \
    PyThreadState *const thread = PyEval_SaveThread (); \
    const CudaconvStatus status = (call); \
\
    PyEval_RestoreThread (thread); \
    status == CUDACONV_OK ? Py_NewRef (Py_None) : raise_status (status); \
  })

static PyObject *
raise_status (CudaconvStatus status)
{
  PyObject *type = PyExc_RuntimeError;

  if (status == CUDACONV_ERROR_ARGUMENT)
    type = PyExc_ValueError;
  else if (status == CUDACONV_ERROR_NO_MEMORY)
    type = PyExc_MemoryError;
  PyErr_SetString (type, cudaconv_error_message ());
  return NULL;
}

static int
read_context (PyObject *capsule, void *context)
{
  CudaconvContext **read = context;

  *read = PyCapsule_GetPointer (capsule, CONTEXT_NAME);
  return *read != NULL;
}

/* It may wait for the GPU. */
static void
free_context (PyObject *capsule)
{
  CudaconvContext *context = PyCapsule_GetPointer (capsule, CONTEXT_NAME);
  PyThreadState *const thread = PyEval_SaveThread ();

  cudaconv_context_free (context);
  PyEval_RestoreThread (thread);
}

static CudaconvStatus
open_context (int device, void *stream, CudaconvContext **context)
{
  CudaconvContextParams params = CUDACONV_CONTEXT_PARAMS_INIT;

  params.backend = device < 0 ? CUDACONV_BACKEND_CPU : CUDACONV_BACKEND_CUDA;
  params.device = device < 0 ? 0 : device;

  const CudaconvStatus status = cudaconv_context_new (&params, context);

  return status == CUDACONV_OK ? cudaconv_context_set_stream (*context, stream)
                               : status;
}

static PyObject *
new_context (PyObject *module, PyObject *args)
{
  CudaconvContext *context = NULL;
  PyObject *handle = NULL;
  int device = 0;

  if (!PyArg_ParseTuple (args, "iO!", &device, &PyLong_Type, &handle))
    return NULL;

  void *stream = PyLong_AsVoidPtr (handle);
  PyObject *done =
      PyErr_Occurred () ? NULL : CALL (open_context (device, stream, &context));
  PyObject *capsule =
      done ? PyCapsule_New (context, CONTEXT_NAME, free_context) : NULL;

  Py_XDECREF (done);
  if (!capsule)
    cudaconv_context_free (context);
  return capsule;
}

static int
read_window (PyObject *tuple, void *params)
{
  CudaconvConvParams *read = params;

  *read = (CudaconvConvParams) CUDACONV_CONV_PARAMS_INIT;
  read->correlate = 1;
  return PyArg_Parse (tuple, "(iiii)", &read->shape, &read->border,
      &read->anchor_y, &read->anchor_x);
}

static PyObject *
correlate (PyObject *module, PyObject *args)
{
  CudaconvContext *context = NULL;
  CudaconvStack in;
  CudaconvStack out;
  CudaconvMatrix kernel;
  CudaconvConvParams params;
  int sign = 0;

  if (!PyArg_ParseTuple (args, "O&O&O&O&O&i", read_context, &context,
          conv_py_read_stack, &in, conv_py_read_stack, &out, read_window,
          &params, conv_py_read_matrix, &kernel, &sign))
    return NULL;
  return CALL (sign
          ? conv_conv2_in_pairs (context, &in, &kernel, sign, &params, &out)
          : cudaconv_conv2_stack (context, &in, &kernel, &params, &out));
}

static PyObject *
correlate_separable (PyObject *module, PyObject *args)
{
  CudaconvContext *context = NULL;
  CudaconvStack in;
  CudaconvStack out;
  CudaconvMatrix column;
  CudaconvMatrix row;
  CudaconvConvParams params;

  if (!PyArg_ParseTuple (args, "O&O&O&O&O&O&", read_context, &context,
          conv_py_read_stack, &in, conv_py_read_stack, &out, read_window,
          &params, conv_py_read_matrix, &column, conv_py_read_matrix, &row))
    return NULL;
  return CALL (cudaconv_conv2_separable_stack (
      context, &in, &row, &column, &params, &out));
}

static PyObject *
luminance (PyObject *module, PyObject *args)
{
  CudaconvContext *context = NULL;
  CudaconvMatrix rgb;
  CudaconvMatrix gray;
  int weights = 0;

  if (!PyArg_ParseTuple (args, "O&O&O&i", read_context, &context,
          conv_py_read_rgb, &rgb, conv_py_read_matrix, &gray, &weights))
    return NULL;
  return CALL (cudaconv_luminance (context, &rgb, weights, &gray));
}

static PyObject *
opponency (PyObject *module, PyObject *args)
{
  CudaconvContext *context = NULL;
  CudaconvMatrix rgb;
  CudaconvMatrix rg;
  CudaconvMatrix by;
  CudaconvOpponencyParams params = CUDACONV_OPPONENCY_PARAMS_INIT;

  if (!PyArg_ParseTuple (args, "O&O&O&O&ddd", read_context, &context,
          conv_py_read_rgb, &rgb, conv_py_read_matrix, &rg, conv_py_read_matrix,
          &by, &params.threshold, &params.lo, &params.hi))
    return NULL;
  return CALL (cudaconv_opponency (context, &rgb, &params, &rg, &by));
}

PyMODINIT_FUNC PyInit__native (void);

PyMODINIT_FUNC
PyInit__native (void)
{
  static PyMethodDef methods[] = {
    { "new_context", new_context, METH_VARARGS },
    { "correlate", correlate, METH_VARARGS },
    { "correlate_separable", correlate_separable, METH_VARARGS },
    { "luminance", luminance, METH_VARARGS },
    { "opponency", opponency, METH_VARARGS },
    { NULL },
  };
  static PyModuleDef module = {
    PyModuleDef_HEAD_INIT,
    .m_name = "cudaconv._native",
    .m_methods = methods,
  };

  return PyModuleDef_Init (&module);
}
