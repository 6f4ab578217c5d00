/* SPDX-License-Identifier: MIT */

/* libcudaconv: convolution and color conversion of plain matrices, on an NVIDIA
 * GPU or on the CPU. This header is C99 and C++, and needs none of CUDA's.
 *
 * One thread at a time may use a context. Contexts share nothing. A child after
 * fork may go on using a context on the CPU. One on the GPU gives
 * CUDACONV_ERROR_UNAVAILABLE there, and can only be freed.
 *
 * Start each struct of parameters from its _INIT macro, or pass NULL for the
 * defaults. Later releases only append fields, so a program keeps working
 * without being built again. */
#ifndef CUDACONV_H
#define CUDACONV_H

#include <stddef.h>

#ifdef __GNUC__
#define CUDACONV_API __attribute__ ((visibility ("default")))
#else
#define CUDACONV_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

typedef enum {
  CUDACONV_OK = 0,
  CUDACONV_ERROR_ARGUMENT = 1,    /* nothing was written */
  CUDACONV_ERROR_UNAVAILABLE = 2, /* the backend cannot run on this machine */
  CUDACONV_ERROR_NO_MEMORY = 3,   /* on the host or the device */
  CUDACONV_ERROR_CUDA = 4
} CudaconvStatus;

/* Why this thread's last failing call failed. It is never NULL, and is valid
 * until the thread's next call that returns a status. */
CUDACONV_API const char *cudaconv_error_message (void);

/* Contexts */

typedef struct CudaconvContext CudaconvContext;

typedef enum {
  CUDACONV_BACKEND_AUTO = 0, /* the GPU if it can be used, else the CPU */
  CUDACONV_BACKEND_CUDA = 1,
  CUDACONV_BACKEND_CPU = 2
} CudaconvBackend;

typedef struct {
  size_t size;
  /* A CUcontext that outlives this context. NULL: the primary one of `device`,
   * which the CUDA runtime uses too. */
  void *cuda_context;
  CudaconvBackend backend;
  int device;
  size_t threads; /* on the CPU. 0: chosen from the machine. */
} CudaconvContextParams;

#define CUDACONV_CONTEXT_PARAMS_INIT \
  { sizeof (CudaconvContextParams), NULL, CUDACONV_BACKEND_AUTO, 0, 0 }

/* After a failure, *context is NULL. If CUDACONV_BACKEND_AUTO ends up on the
 * CPU, cudaconv_error_message says why. */
CUDACONV_API CudaconvStatus cudaconv_context_new (
    const CudaconvContextParams *params, CudaconvContext **context);

/* Waits for queued work. `context` may be NULL. */
CUDACONV_API void cudaconv_context_free (CudaconvContext *context);

/* CUDACONV_BACKEND_CUDA or CUDACONV_BACKEND_CPU. */
CUDACONV_API CudaconvBackend cudaconv_context_get_backend (
    const CudaconvContext *context);

/* At first, and after passing NULL, every call has finished when it returns.
 * With a CUstream or cudaStream_t, work is queued there. A call whose input and
 * outputs are in device memory then does not wait, unless it needs more scratch
 * memory than earlier calls. A change waits for the stream before, which must
 * still exist. Calls cannot be captured in a CUDA graph, and
 * cudaStreamPerThread ties the context to one thread. */
CUDACONV_API CudaconvStatus cudaconv_context_set_stream (
    CudaconvContext *context, void *stream);

/* Matrices */

typedef enum {
  CUDACONV_FLOAT32 = 0,
  CUDACONV_FLOAT64 = 1,
  CUDACONV_INT32 = 2,       /* exact; a result that does not fit wraps round */
  CUDACONV_RGB_FLOAT32 = 3, /* three floats for each element */
  CUDACONV_INT64 = 4        /* exact, and wraps round like CUDACONV_INT32 */
} CudaconvType;

typedef enum {
  CUDACONV_MEMORY_HOST = 0,
  CUDACONV_MEMORY_DEVICE = 1 /* needs CUDACONV_BACKEND_CUDA */
} CudaconvMemory;

/* The caller's memory, row by row. Only an output's elements are written, so
 * const may be cast away for an input, and they may overlap the input. Data and
 * stride are aligned to the size of a number. Each side is at most 2^27, and
 * their product at most 2^36. A matrix without elements needs no data. This
 * struct will not grow. */
typedef struct {
  void *data;
  size_t width, height; /* in elements */
  ptrdiff_t stride;     /* bytes from row to row, of either sign. 0: no gap. */
  CudaconvType type;
  CudaconvMemory memory;
} CudaconvMatrix;

/* Convolution. All matrices of a call have one type, which is not RGB. */

/* The output's length on an axis, for an input of L and a kernel of N. As in
 * MATLAB, N = 0 gives L, and L = 0 gives N in full; the output is then zeros.
 */
typedef enum {
  CUDACONV_SHAPE_SAME = 0, /* L */
  CUDACONV_SHAPE_FULL = 1, /* L + N - 1 */
  CUDACONV_SHAPE_VALID = 2 /* L - N + 1, or 0 for a longer kernel */
} CudaconvShape;

/* What lies around a b c d. */
typedef enum {
  CUDACONV_BORDER_REPLICATE = 0, /* a a [a b c d] d d */
  CUDACONV_BORDER_ZERO = 1,      /* 0 0 [a b c d] 0 0 */
  CUDACONV_BORDER_REFLECT = 2,   /* b a [a b c d] d c */
  CUDACONV_BORDER_MIRROR = 3,    /* c b [a b c d] c b */
  CUDACONV_BORDER_WRAP = 4       /* c d [a b c d] a b */
} CudaconvBorder;

typedef struct {
  size_t size;
  CudaconvShape shape;
  CudaconvBorder border;
  /* For CUDACONV_SHAPE_SAME, the tap that lies on the output element, counted
   * from 0. -1: N / 2, rounded down. */
  int anchor_x, anchor_y;
  int correlate; /* not 0: the kernel is not rotated by 180 degrees */
  int reserved;  /* 0 */
} CudaconvConvParams;

/* These give the results of MATLAB's conv2. */
#define CUDACONV_CONV_PARAMS_INIT \
  { sizeof (CudaconvConvParams), CUDACONV_SHAPE_FULL, CUDACONV_BORDER_ZERO, \
    -1, -1, 0, 0 }

/* The width that an output must have, from those of the input and the kernel;
 * or the height from theirs. */
CUDACONV_API size_t cudaconv_output_length (
    size_t input, size_t kernel, CudaconvShape shape);

/* A kernel is best in host memory: fetching it from the device waits for the
 * stream. It is free for other use on return. */
CUDACONV_API CudaconvStatus cudaconv_conv2 (CudaconvContext *context,
    const CudaconvMatrix *in, const CudaconvMatrix *kernel,
    const CudaconvConvParams *params, const CudaconvMatrix *out);

/* The same for the kernel that is the product of two vectors: `row` works along
 * rows, and `column` along columns. Each may lie either way, and one may be
 * NULL to leave its axis alone. MATLAB writes this as conv2 (column, row, in).
 */
CUDACONV_API CudaconvStatus cudaconv_conv2_separable (CudaconvContext *context,
    const CudaconvMatrix *in, const CudaconvMatrix *row,
    const CudaconvMatrix *column, const CudaconvConvParams *params,
    const CudaconvMatrix *out);

typedef struct {
  size_t size;
  double sigma;   /* 0..1024 */
  double sigma_y; /* up to 1024. Negative: the same as sigma. */
  int radius;     /* taps on each side, up to 3072. -1: 3 sigma, rounded up. */
  CudaconvBorder border;
} CudaconvGaussianParams;

#define CUDACONV_GAUSSIAN_PARAMS_INIT \
  { sizeof (CudaconvGaussianParams), 1, -1, -1, CUDACONV_BORDER_REPLICATE }

/* For float32 and float64. It keeps the size, and its taps sum to 1. */
CUDACONV_API CudaconvStatus cudaconv_gaussian (CudaconvContext *context,
    const CudaconvMatrix *in, const CudaconvGaussianParams *params,
    const CudaconvMatrix *out);

/* Stacks. Each plane is filtered by itself, as by the function above of that
 * name, but all of them share the launches or the threads. `in` and `out` have
 * the same number of planes. */

/* Planes that are laid out like the first. They lie apart, or their rows take
 * turns. There are at most 2^27 planes, and 2^36 elements in all. This struct
 * will not grow. */
typedef struct {
  CudaconvMatrix first;
  size_t planes;
  ptrdiff_t stride; /* bytes from plane to plane, of either sign. 0: no gap. */
} CudaconvStack;

/* A correlation does not fetch a kernel that lies in device memory without
 * gaps. It reads it on the stream, as it does the input. */
CUDACONV_API CudaconvStatus cudaconv_conv2_stack (CudaconvContext *context,
    const CudaconvStack *in, const CudaconvMatrix *kernel,
    const CudaconvConvParams *params, const CudaconvStack *out);

CUDACONV_API CudaconvStatus cudaconv_conv2_separable_stack (
    CudaconvContext *context, const CudaconvStack *in,
    const CudaconvMatrix *row, const CudaconvMatrix *column,
    const CudaconvConvParams *params, const CudaconvStack *out);

CUDACONV_API CudaconvStatus cudaconv_gaussian_stack (CudaconvContext *context,
    const CudaconvStack *in, const CudaconvGaussianParams *params,
    const CudaconvStack *out);

/* Color. All matrices of a call have one size. `rgb` is CUDACONV_RGB_FLOAT32,
 * and the others are CUDACONV_FLOAT32. Of several outputs, those that are not
 * wanted may be NULL. */

typedef enum {
  CUDACONV_LUMINANCE_MEAN = 0, /* (R + G + B) / 3 */
  CUDACONV_LUMINANCE_NTSC = 1  /* 0.298936 R + 0.587043 G + 0.114021 B */
} CudaconvLuminance;

CUDACONV_API CudaconvStatus cudaconv_luminance (CudaconvContext *context,
    const CudaconvMatrix *rgb, CudaconvLuminance weights,
    const CudaconvMatrix *gray);

CUDACONV_API CudaconvStatus cudaconv_split_rgb (CudaconvContext *context,
    const CudaconvMatrix *rgb, const CudaconvMatrix *red,
    const CudaconvMatrix *green, const CudaconvMatrix *blue);

CUDACONV_API CudaconvStatus cudaconv_gray_to_rgb (CudaconvContext *context,
    const CudaconvMatrix *gray, const CudaconvMatrix *rgb);

typedef struct {
  size_t size;
  double threshold; /* of the mean luminance */
  double lo, hi;    /* lo <= hi */
} CudaconvOpponencyParams;

#define CUDACONV_OPPONENCY_PARAMS_INIT \
  { sizeof (CudaconvOpponencyParams), 0.1, 0, 1 }

/* With S = R + G + B, (r, g, b) = (R, G, B) (hi - lo) / S, and c clamping to
 * lo..hi:
 *
 *   rg = c (r - (g + b) / 2) - c (g - (r + b) / 2)
 *   by = c (b - (r + g) / 2) - c (r + g - 2 b - 2 |r - g|)
 *
 * Both are lo where S is 0 or under 3 threshold. */
CUDACONV_API CudaconvStatus cudaconv_opponency (CudaconvContext *context,
    const CudaconvMatrix *rgb, const CudaconvOpponencyParams *params,
    const CudaconvMatrix *rg, const CudaconvMatrix *by);

#ifdef __cplusplus
}
#endif

#endif
