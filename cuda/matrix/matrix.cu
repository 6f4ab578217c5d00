/* SPDX-License-Identifier: MIT */

/* The library's kernels, for plain matrices of any type. Taps
 * are never padded with zeros, since 0 times NaN would spread NaN. Integers are
 * unsigned, so that they wrap. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/matrix/tile.cuh"

namespace {

constexpr int RUN = CONV_MATRIX_RUN;
constexpr int BLOCK_SIDE = CONV_MATRIX_BLOCK_SIDE;
constexpr int WIDTH = CONV_MATRIX_TILE_WIDTH;
constexpr int HEIGHT = CONV_MATRIX_TILE_HEIGHT;
constexpr int ODD_PITCH = CONV_MATRIX_ODD_PITCH;
constexpr int SMALL_SIDE = CONV_MATRIX_SMALL_SIDE;

/* A run is the line of neighbouring outputs that one thread sums. It takes the
 * taps along that line in chunks of up to this many. */
constexpr int CHUNK = 12;

static_assert (WIDTH * HEIGHT == CONV_MATRIX_THREADS * RUN, "a run each");
static_assert (HEIGHT == WARP, "a row for each lane");

/* `count` lines of taps, and the samples that they multiply for the first
 * output of a run. */
template <typename T>
struct Lines {
  const T *samples, *taps;
  int count;
};

/* Adds lines of N taps, TAP_PITCH apart, to a run of outputs. Samples are STEP
 * apart along the run, and 1 from line to line. */
template <int N, int STEP, int TAP_PITCH, typename T>
__device__ __forceinline__ void
add_lines (T (&sums)[RUN], Lines<T> lines)
{
#pragma unroll 1
  for (int line = 0; line < lines.count; line++) {
    const T *samples = lines.samples + line;
    const T *taps = static_cast<const T *> (
        __builtin_assume_aligned (lines.taps + line * TAP_PITCH, 16));

#pragma unroll
    for (int i = 0; i < RUN + N - 1; i++) {
#pragma unroll
      for (int k = 0; k < N; k++) {
        if (i - k >= 0 && i - k < RUN)
          sums[i - k] += taps[k] * samples[i * STEP];
      }
    }
  }
}

/* The same for lines of `length` taps, or for their first N. */
template <int N, int STEP, int TAP_PITCH, typename T>
__device__ __forceinline__ void
add_chunk (T (&sums)[RUN], Lines<T> lines, int length)
{
  if (length >= N)
    add_lines<N, STEP, TAP_PITCH> (sums, lines);
  else if constexpr (N > 1)
    add_chunk<N - 1, STEP, TAP_PITCH> (sums, lines, length);
}

__device__ __forceinline__ ConvRect
find_tile (const ConvMatrix &out, int width, int height, unsigned ahead = 0)
{
  const unsigned across = (unsigned) (out.width + width - 1) / width;
  const int x = (blockIdx.x + ahead) % across * width;
  const int y = (blockIdx.x + ahead) / across * height;

  return { x, y, min (width, out.width - x), min (height, out.height - y) };
}

/* The part of the input that a block of taps reads for a tile of the output. */
__device__ __forceinline__ ConvRect
find_input (const ConvMatrixFilter &filter, ConvRect tile, ConvRect block)
{
  return { tile.x + filter.left + block.x, tile.y + filter.top + block.y,
    tile.width + block.width - 1, tile.height + block.height - 1 };
}

/* Where this thread's run starts in the tile. Runs are vertical, so that a warp
 * reads and writes along rows at any alignment. */
__device__ __forceinline__ int2
find_run ()
{
  return make_int2 (threadIdx.x % WIDTH, threadIdx.x / WIDTH * RUN);
}

template <typename T, typename Read>
__device__ __forceinline__ void
write_run (const ConvMatrix &out, ConvRect tile, Read read)
{
  const int2 run = find_run ();
  const int rows = run.x < tile.width ? tile.height - run.y : 0;
  uint8_t *to = find_row (out, tile.y + run.y) + (tile.x + run.x) * sizeof (T);
  auto write = [&] (int count) {
#pragma unroll
    for (int i = 0; i < RUN; i++, to += out.stride) {
      if (i < count)
        *reinterpret_cast<T *> (to) = read (i);
    }
  };

  /* A whole run needs no test for each row. */
  if (rows >= RUN)
    write (RUN);
  else
    write (rows);
}

/* Starts to copy a block of taps, column by column, and the input that it
 * reads. Returns where this thread's run will find both. */
template <int SIDE, typename T>
__device__ __forceinline__ Lines<T>
start_block (const ConvMatrixParams &params, ConvRect tile, ConvRect block)
{
  constexpr int PITCH = CONV_MATRIX_PITCH (SIDE);
  const ConvMatrixFilter &filter = params.filter;
  const int2 run = find_run ();
  const int i = threadIdx.x % SIDE;
  T *taps = reinterpret_cast<T *> (tile_memory ());
  const T *samples = start_tile<PITCH> (
      taps + SIDE * SIDE, params, find_input (filter, tile, block));

#pragma unroll 1
  for (int j = threadIdx.x / SIDE; i < block.width && j < block.height;
      j += CONV_MATRIX_THREADS / SIDE) {
    const int64_t at = (int64_t) (block.y + j) * filter.columns + block.x + i;

    start_copy<T> (&taps[i * SIDE + j], filter.taps + at * sizeof (T), true);
  }
  return { samples + run.y * PITCH + run.x, taps, block.width };
}

/* With few taps, memory would be idle while a block sums. So each block
 * prefetches the input of one that starts later into the L2 cache. */
template <typename T>
__device__ __forceinline__ void
prefetch_later_tile (const ConvMatrixParams &params)
{
  constexpr int LINE = count_numbers<T> (128);
  constexpr int LINES = WIDTH / LINE;

  if (threadIdx.x >= LINES * HEIGHT)
    return;

  const ConvRect tile =
      find_tile (params.out, WIDTH, HEIGHT, params.tiles_ahead);
  const int x = tile.x + threadIdx.x % LINES * LINE;
  const int y = tile.y + threadIdx.x / LINES;

  if (x < params.in.width && y < params.in.height)
    asm volatile (
        "prefetch.global.L2 [%0];" ::"l"(find_number<T> (params.in, x, y)));
}

/* For taps that fit one block and one chunk, which takes fewer registers. */
template <typename T>
__device__ __forceinline__ void
convolve_small (const ConvMatrixParams &params)
{
  const ConvMatrixFilter &filter = params.filter;
  const ConvRect tile = find_tile (params.out, WIDTH, HEIGHT);
  const Lines<T> lines = start_block<SMALL_SIDE, T> (
      params, tile, { 0, 0, filter.columns, filter.rows });
  T sums[RUN] = {};

  prefetch_later_tile<T> (params);
  finish_copies ();
  add_chunk<SMALL_SIDE, CONV_MATRIX_PITCH (SMALL_SIDE), SMALL_SIDE> (
      sums, lines, filter.rows);
  write_run<T> (params.out, tile, [&] (int i) { return sums[i]; });
}

/* Each chunk is summed by itself, which keeps long sums precise. */
template <typename T>
__device__ __forceinline__ void
add_block (T (&totals)[RUN], Lines<T> lines, int rows)
{
  constexpr int PITCH = CONV_MATRIX_PITCH (BLOCK_SIDE);

#pragma unroll 1
  for (; rows > 0; rows -= CHUNK) {
    T sums[RUN] = {};

    add_chunk<CHUNK, PITCH, BLOCK_SIDE> (sums, lines, rows);
#pragma unroll
    for (int i = 0; i < RUN; i++)
      totals[i] += sums[i];
    lines.samples += CHUNK * PITCH;
    lines.taps += CHUNK;
  }
}

template <typename T>
__device__ __forceinline__ void
convolve_dense (const ConvMatrixParams &params)
{
  const ConvMatrixFilter &filter = params.filter;
  const ConvRect tile = find_tile (params.out, WIDTH, HEIGHT);
  T totals[RUN] = {};

  for (int top = 0; top < filter.rows; top += params.block_rows) {
    for (int left = 0; left < filter.columns; left += BLOCK_SIDE) {
      const ConvRect block = { left, top,
        min (BLOCK_SIDE, filter.columns - left),
        min (params.block_rows, filter.rows - top) };

      if (left + top > 0)
        __syncthreads ();

      const Lines<T> lines = start_block<BLOCK_SIDE, T> (params, tile, block);

      finish_copies ();
      add_block (totals, lines, block.height);
    }
  }
  write_run<T> (params.out, tile, [&] (int i) { return totals[i]; });
}

/* Does one pass of a separable filter for a run, from shared memory to shared
 * memory. */
template <int IN_STEP, int OUT_STEP, typename T>
__device__ __forceinline__ void
filter_run (T *to, const T *from, const T *taps, int length)
{
  T sums[RUN] = {};

#pragma unroll 1
  for (int i = 0; i < length; i += CHUNK) {
    add_chunk<CHUNK, IN_STEP, 0> (
        sums, Lines<T>{ from + i * IN_STEP, taps + i, 1 }, length - i);
  }
#pragma unroll
  for (int i = 0; i < RUN; i++)
    to[i * OUT_STEP] = sums[i];
}

/* The column pass comes first. In the row pass each lane takes a row, and
 * leaves its result where the input was, so that it can be written along
 * rows. */
template <typename T>
__device__ __forceinline__ void
convolve_separable (const ConvMatrixParams &params)
{
  constexpr int PITCH = CONV_MATRIX_PITCH (0);
  const ConvMatrixFilter &filter = params.filter;
  const ConvRect tile = find_tile (params.out, params.tile_width, HEIGHT);
  const int2 run = find_run ();
  const int in_column = run.y * ODD_PITCH + run.x;
  const int along_row = threadIdx.x / WARP * RUN;
  const int in_row = threadIdx.x % WARP * ODD_PITCH + along_row;
  T *row_taps = reinterpret_cast<T *> (tile_memory ());
  T *column_taps = row_taps + CONV_MATRIX_AXIS_TAPS;
  T *between = column_taps + CONV_MATRIX_AXIS_TAPS;
  T *rows = row_taps + CONV_MATRIX_SEPARABLE_START;
  const T *samples = start_tile<PITCH> (rows, params,
      find_input (filter, tile, { 0, 0, filter.columns, filter.rows }));

  if (const int i = threadIdx.x; i < filter.columns + filter.rows) {
    start_copy<T> (
        i < filter.columns ? &row_taps[i] : &column_taps[i - filter.columns],
        filter.taps + i * sizeof (T), true);
  }
  finish_copies ();
  filter_run<PITCH, ODD_PITCH> (between + in_column,
      samples + run.y * PITCH + run.x, column_taps, filter.rows);
  __syncthreads ();
  if (along_row < tile.width)
    filter_run<1, 1> (
        rows + in_row, between + in_row, row_taps, filter.columns);
  __syncthreads ();
  write_run<T> (params.out, tile,
      [&] (int i) { return rows[in_column + i * ODD_PITCH]; });
}

/* Numbers that lie `step` bytes apart. */
template <typename T>
struct Axis {
  const uint8_t *start;
  int64_t step;
  int length;

  __device__ __forceinline__ T operator[] (int i) const
  {
    return *reinterpret_cast<const T *> (start + i * step);
  }
};

/* The sum of taps[i] * read (i), in chunks as above. */
template <typename T, typename Read>
__device__ __forceinline__ T
sum_taps (const T *taps, int count, Read read)
{
  T total = 0;

#pragma unroll 1
  for (int start = 0; start < count; start += BLOCK_SIDE) {
    T sum = 0;

#pragma unroll 4
    for (int i = start; i < min (start + BLOCK_SIDE, count); i++)
      sum += taps[i] * read (i);
    total += sum;
  }
  return total;
}

/* The sum of taps[i] * read (i), with conv_matrix_add_pair. */
template <typename Read>
__device__ __forceinline__ double
sum_tap_pairs (const ConvMatrixFilter &filter, Read read)
{
  const auto *taps = reinterpret_cast<const double *> (filter.taps);
  const int radius = filter.columns * filter.rows / 2;
  const double sign = filter.pair_sign;
  double sum = taps[radius] * read (radius);

#pragma unroll 4
  for (int i = 0; i < radius; i++)
    sum = conv_matrix_add_pair (
        sum, taps[i], read (i), sign * read (2 * radius - i));
  return sum;
}

/* Applies the taps to a row or a column, from its position `first` on. On a
 * short one nearly every tap reads the border, so the usual border has its own
 * loop. */
template <bool IN_PAIRS, typename T>
__device__ __forceinline__ T
sum_along (Axis<T> axis, int first, const ConvMatrixFilter &filter)
{
  const int count = filter.columns * filter.rows;
  auto sum = [&] (auto read) {
    if constexpr (IN_PAIRS)
      return sum_tap_pairs (filter, read);
    else
      return sum_taps (reinterpret_cast<const T *> (filter.taps), count, read);
  };

  if (first >= 0 && first + count <= axis.length)
    return sum ([&] (int i) { return axis[first + i]; });
  if (filter.border == CONV_BORDER_REPLICATE)
    return sum ([&] (int i) {
      return axis[min (max (first + i, 0), axis.length - 1)];
    });
  return sum ([&] (int i) {
    const int at = conv_border_position (filter.border, first + i, axis.length);

    return at == CONV_OUTSIDE ? 0 : axis[at];
  });
}

/* For an output that would fill little of the other kernels' tiles, and taps in
 * one row or column, and for all sums in pairs. A thread sums one element,
 * straight from the cache. */
template <typename T, bool IN_PAIRS = false>
__device__ __forceinline__ void
convolve_thin (const ConvMatrixParams &params)
{
  const ConvMatrixFilter &filter = params.filter;
  const ConvMatrix &in = params.in;
  const int width = params.tile_width;
  const ConvRect tile =
      find_tile (params.out, width, CONV_MATRIX_THREADS / width);
  const int x = tile.x + (threadIdx.x & (width - 1));
  const int y = tile.y + (threadIdx.x >> (__ffs (width) - 1));

  if (x >= params.out.width || y >= params.out.height)
    return;

  T *to = reinterpret_cast<T *> (find_row (params.out, y)) + x;

  if (filter.rows == 1)
    *to = sum_along<IN_PAIRS, T> (
        { find_row (in, y), sizeof (T), in.width }, x + filter.left, filter);
  else
    *to = sum_along<IN_PAIRS, T> (
        { find_row (in, 0) + x * sizeof (T), in.stride, in.height },
        y + filter.top, filter);
}

} // namespace

/* `blocks` is how many must fit on a multiprocessor, which limits the number of
 * registers. */
#define INSTANCE(name, function, blocks) \
  static_assert (CONV_MATRIX_THREADS * (blocks) <= 1536, \
      "more threads than a multiprocessor of sm_86, sm_89 or sm_120 holds"); \
  extern "C" __global__ void __launch_bounds__ ( \
      CONV_MATRIX_THREADS, MIN_BLOCKS (blocks)) \
      name (const __grid_constant__ ConvMatrixParams params) \
  { \
    wait_for_prior_kernel (); \
    (function) (params); \
  }

/* A multiprocessor of a Turing card holds no more than four blocks. */
#define MIN_BLOCKS(blocks) (__CUDA_ARCH__ < 800 && (blocks) > 4 ? 4 : (blocks))

INSTANCE (matrix_small_float32, convolve_small<float>, 6)
INSTANCE (matrix_small_float64, convolve_small<double>, 3)
INSTANCE (matrix_small_int32, convolve_small<uint32_t>, 6)
INSTANCE (matrix_small_int64, convolve_small<uint64_t>, 3)
INSTANCE (matrix_dense_float32, convolve_dense<float>, 4)
INSTANCE (matrix_dense_float64, convolve_dense<double>, 2)
INSTANCE (matrix_dense_int32, convolve_dense<uint32_t>, 4)
INSTANCE (matrix_dense_int64, convolve_dense<uint64_t>, 2)
INSTANCE (matrix_separable_float32, convolve_separable<float>, 5)
INSTANCE (matrix_separable_float64, convolve_separable<double>, 2)
INSTANCE (matrix_separable_int32, convolve_separable<uint32_t>, 5)
INSTANCE (matrix_separable_int64, convolve_separable<uint64_t>, 2)
INSTANCE (matrix_thin_float32, convolve_thin<float>, 6)
INSTANCE (matrix_thin_float64, convolve_thin<double>, 6)
INSTANCE (matrix_thin_int32, convolve_thin<uint32_t>, 6)
INSTANCE (matrix_thin_int64, convolve_thin<uint64_t>, 6)
INSTANCE (matrix_pairs_float64, (convolve_thin<double, true>), 6)

/* All reads come before the first write, so that their latencies overlap. */
extern "C" __global__ void
matrix_map (const __grid_constant__ ConvMatrixMap map)
{
  wait_for_prior_kernel ();

  constexpr int ROWS = CONV_MATRIX_MAP_ROWS;
  const ConvRect tile = find_tile (map.in, CONV_MATRIX_THREADS, ROWS);
  const int x = tile.x + min ((int) threadIdx.x, tile.width - 1);
  ConvRgb colors[ROWS];

#pragma unroll
  for (int i = 0; i < ROWS; i++)
    colors[i] =
        conv_matrix_color (&map.in, x, tile.y + min (i, tile.height - 1));
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    if ((int) threadIdx.x < tile.width && i < tile.height)
      conv_matrix_map_write (&map, x, tile.y + i, colors[i]);
  }
}
