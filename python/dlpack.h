/* SPDX-License-Identifier: MIT */

/* Reads DLPack capsules as the library's matrices. These are converters for the
 * format O& of PyArg_ParseTuple. They only borrow: the capsule stays unused,
 * and keeps its array alive. The array must be packed in C order. */
#pragma once

#include <Python.h>

/* To a CudaconvStack, whose planes are the last two axes. */
int conv_py_read_stack (PyObject *capsule, void *stack);

/* To a CudaconvMatrix, from two axes. */
int conv_py_read_matrix (PyObject *capsule, void *matrix);

/* To a CudaconvMatrix of RGB, from float32 with the shape (height, width, 3).
 */
int conv_py_read_rgb (PyObject *capsule, void *matrix);
