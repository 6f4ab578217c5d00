/* SPDX-License-Identifier: MIT */

/* Brings a strip of the input into shared memory, a tile of 16 rows at a time,
 * with the border filled in. */
#pragma once

#include "cuda/paths/separable_mma/block.cuh"

/* A few lanes of one warp share each row of a tile. Bytes beyond the taps'
 * radius are not cleared: they are only multiplied by zeros, and any byte is a
 * finite number. Tiles are named by their offset in `ring`.
 *
 * With IS_WEIGHTS it fetches the region's weights instead. */
template <typename Shape, bool IS_WEIGHTS = false>
class Fetcher {
public:
  __device__ Fetcher (const ConvSeparableMmaPlane &plane,
      const Segment &segment, uint8_t *ring,
      const ConvSeparableMmaTables *tables)
      : plane (plane), ring (ring), tables (tables), left (segment.left),
        top (segment.top - plane.radius_y),
        rows (min (segment.bottom, plane.height) + plane.radius_y - top)
  {
    const int row_bytes = plane.width * pixel_bytes ();
    const int radius_bytes = plane.radius_x * pixel_bytes ();
    const int first = first_line () + 16 * part ();
    const int vectors_end = is_aligned () ? row_bytes & -16 : 0;

    first_row = pinned (segment.top - Shape::HALO + row_in_tile ());
    source = (const uint8_t *) pinned ((uintptr_t) input () + first);
    target =
        pinned ((uint32_t) __cvta_generic_to_shared (ring + line ()) + first);
    vector_bytes =
        pinned (min (left + STRIP + radius_bytes, vectors_end) - first);
    skips_first = pinned (first < first_vector ());

    const bool at_side = left == 0 || left + STRIP + radius_bytes > row_bytes;

    has_words = vectors_end < min (left + STRIP + radius_bytes, row_bytes) ||
        (at_side && wraps_by_words ());
    has_border = (at_side && !wraps_by_words ()) ||
        (plane.border == CONV_BORDER_ZERO &&
            (top < 0 || top + rows > plane.height));
  }

  /* Starts to copy what lies in the frame. */
  __device__ __forceinline__ void request (int step, int tile)
  {
    const int row = source_row (step);

    if (row >= 0)
      request_vectors (row, tile);
    if (UNLIKELY (has_words)) {
      if (!is_aligned ())
        request_unaligned (row, tile);
      if (row >= 0)
        request_rest (row, tile);
    }
  }

  /* Adds the border to a tile that has arrived. */
  __device__ __forceinline__ void complete (int step, int tile) const
  {
    if (!HAS_ASYNC_COPIES && source_row (step) >= 0)
      copies.finish (target + tile, [&] (int at) { return takes_vector (at); });
    if (UNLIKELY (has_border))
      add_border (ring + tile + line (), source_row (step));
  }

  __device__ bool meets_border () const
  {
    return has_border;
  }

  __device__ bool leaves_gaps () const
  {
    return has_words || has_border;
  }

  /* Whether this thread's part of a complete tile has these bits in each word.
   * The radius must be the whole halo. */
  __device__ __forceinline__ bool has_bits (
      int step, int tile, uint32_t bits) const
  {
    constexpr int LAST = STRIP + 2 * MARGIN - LINE;
    const uint8_t *first =
        ring + tile + row_in_tile () * Shape::PITCH + 16 * part ();
    uint32_t all = bits;

    __syncwarp ();
#pragma unroll
    for (int i = 0; i < LAST + LINE; i += LINE) {
      const uint4 vector =
          *reinterpret_cast<const uint4 *> (first + (i < LAST ? i : LAST));

      all &= vector.x & vector.y & vector.z & vector.w;
    }
    return all == bits || !is_used (first_row + step * CONV_SEPARABLE_MMA_STEP);
  }

private:
  static constexpr int CHANNELS = Shape::CHANNELS;
  static constexpr int PER_ROW =
      CONV_SEPARABLE_MMA_THREADS / CONV_SEPARABLE_MMA_STEP;
  static constexpr int STRIP = Shape::STRIP;
  static constexpr int MARGIN = Shape::MARGIN;
  static constexpr int UNUSED = CONV_OUTSIDE - 1;

  /* A row's lanes ask for one line of the cache at a time, since requests that
   * straddle two are slower. */
  static constexpr int LINE = 16 * PER_ROW;
  static constexpr int MAX_SPAN = STRIP + MARGIN +
      (STRIP % LINE ? MARGIN + LINE - 16 : (MARGIN + LINE - 1) / LINE * LINE);

  static __device__ int part ()
  {
    return threadIdx.x % PER_ROW;
  }

  static __device__ int row_in_tile ()
  {
    return threadIdx.x / PER_ROW;
  }

  __device__ const uint8_t *input () const
  {
    return IS_WEIGHTS ? plane.weights : plane.frames.in;
  }

  __device__ int stride () const
  {
    return IS_WEIGHTS ? plane.weights_stride : plane.frames.in_stride;
  }

  __device__ bool is_aligned () const
  {
    return IS_WEIGHTS || plane.frames.in_aligned;
  }

  __device__ bool wraps_by_words () const
  {
    return !IS_WEIGHTS && plane.wraps_by_words;
  }

  __device__ uint32_t zero_pixel () const
  {
    return IS_WEIGHTS ? HALF_ONES : plane.zero_pixel;
  }

  __device__ int pixel_bytes () const
  {
    /* Only interleaved chroma has two weights for a pixel. */
    if (IS_WEIGHTS)
      return plane.pixel_bytes == 2 ? 4 : 2;
    return CHANNELS == 1 ? plane.pixel_bytes : CHANNELS;
  }

  __device__ int to_pixels (int bytes) const
  {
    return CHANNELS == 1 ? bytes >> pixel_bytes () / 2 : bytes / CHANNELS;
  }

  __device__ int first_vector () const
  {
    return max (left - plane.radius_x * pixel_bytes (), 0) & -16;
  }

  __device__ int first_line () const
  {
    return first_vector () & -LINE;
  }

  /* Where in a tile this row's byte 0 would be. */
  __device__ int line () const
  {
    return row_in_tile () * Shape::PITCH + MARGIN - left;
  }

  __device__ bool is_used (int y) const
  {
    return (unsigned) (y - top) < (unsigned) rows;
  }

  __device__ int source_row (int step) const
  {
    const int y = first_row + step * CONV_SEPARABLE_MMA_STEP;
    const bool used = is_used (y);
    int row = used ? y : UNUSED;

    if (used && (unsigned) y >= (unsigned) plane.height) {
      const int beyond = y < 0 ? y : y - plane.height;

      __builtin_assume (beyond >= -CONV_SEPARABLE_MMA_MAX_RADIUS &&
          beyond < CONV_SEPARABLE_MMA_MAX_RADIUS);
      row = plane.border_rows[CONV_SEPARABLE_MMA_MAX_RADIUS + beyond];
    }
    return row;
  }

  __device__ bool takes_vector (int offset) const
  {
    return offset < vector_bytes && (offset > 0 || !skips_first);
  }

  __device__ __forceinline__ void request_vectors (int row, int tile)
  {
    copies.start (target + tile, source + (int64_t) row * stride (),
        [&] (int at) { return takes_vector (at); });
  }

  /* For rows that are not aligned to 16 bytes. Each lane copies a word, so it
   * takes the whole warp to ask for a line of the cache. */
  __device__ __forceinline__ void request_unaligned (
      int own_row, int tile) const
  {
    constexpr int WARP_ROWS = 32 / PER_ROW;
    const int first = first_vector () + 4 * (int) (threadIdx.x % 32);
    const int bytes = min (left + STRIP + plane.radius_x * pixel_bytes (),
                          plane.width * pixel_bytes () & -4) -
        first;
    const auto to = (uint32_t) __cvta_generic_to_shared (ring + tile + line () -
        row_in_tile () % WARP_ROWS * Shape::PITCH + first);

#pragma unroll
    for (int j = 0; j < WARP_ROWS; j++) {
      const int row = __shfl_sync (~0U, own_row, j * PER_ROW);
      const uint8_t *from = input () + first + (int64_t) row * stride ();

#pragma unroll
      for (int i = 0; i < STRIP + 2 * MARGIN; i += 4 * 32) {
        if (row >= 0 && i < bytes)
          copy_async<4> (to + j * Shape::PITCH + i, from + i);
      }
    }
  }

  /* Requests the end of a row that fills no whole vector, and the wrap
   * border. */
  __device__ void request_rest (int row, int tile) const
  {
    const uint8_t *from = input () + (int64_t) row * stride ();
    const auto to = (uint32_t) __cvta_generic_to_shared (ring + tile + line ());
    const int row_bytes = plane.width * pixel_bytes ();
    const int radius_bytes = plane.radius_x * pixel_bytes ();
    const int end = min (left + STRIP, row_bytes) + radius_bytes;
    auto copy_words = [&] (int first, int limit, int shift) {
#pragma unroll 1
      for (int x = first + 4 * part (); x < limit; x += 4 * PER_ROW)
        copy_async<4> (to + x, from + x + shift, min (limit - x, 4));
    };

    copy_words (
        row_bytes & (is_aligned () ? -16 : -4), min (end, row_bytes), 0);
    if (wraps_by_words ()) {
      copy_words ((left - radius_bytes) & -4, 0, row_bytes);
      copy_words (row_bytes, end, -row_bytes);
    }
  }

  __device__ bool pixels_are (int bytes) const
  {
    /* A kernel for one channel also runs interleaved chroma, whose pixels have
     * two samples. */
    return (bytes == Shape::PIXEL_BYTES ||
               (CHANNELS == 1 && bytes == 2 * Shape::PIXEL_BYTES)) &&
        pixel_bytes () == bytes;
  }

  __device__ uint32_t read_pixel (const uint8_t *pixels, int x) const
  {
    if (x == CONV_OUTSIDE)
      return zero_pixel ();
    if (pixels_are (4))
      return reinterpret_cast<const uint32_t *> (pixels)[x];
    if (pixels_are (3))
      return pixels[3 * x] | pixels[3 * x + 1] << 8 | pixels[3 * x + 2] << 16;
    return pixels_are (1) ? pixels[x]
                          : reinterpret_cast<const uint16_t *> (pixels)[x];
  }

  __device__ void write_pixel (uint8_t *pixels, int x, uint32_t pixel) const
  {
    if (pixels_are (4)) {
      reinterpret_cast<uint32_t *> (pixels)[x] = pixel;
    } else if (pixels_are (3)) {
      pixels[3 * x] = pixel;
      pixels[3 * x + 1] = pixel >> 8;
      pixels[3 * x + 2] = pixel >> 16;
    } else if (pixels_are (1)) {
      pixels[x] = pixel;
    } else {
      reinterpret_cast<uint16_t *> (pixels)[x] = pixel;
    }
  }

  /* Reads the pixel that an entry of the border's tables names. */
  __device__ uint32_t read_border (const uint8_t *pixels, int entry) const
  {
    const uint32_t pixel = read_pixel (pixels, tables[0].border_columns[entry]);

    if (Shape::TABLES == 1)
      return pixel;
    return __byte_perm (
        pixel, read_pixel (pixels, tables[1].border_columns[entry]), 0x50);
  }

  __device__ void add_border (uint8_t *pixels, int row) const
  {
    __syncwarp ();
    if (row == CONV_OUTSIDE)
      fill_with_zero (pixels);
    else if (row != UNUSED)
      extend_row (pixels, row);
  }

  __device__ void fill_with_zero (uint8_t *pixels) const
  {
    const int end = to_pixels (left + STRIP) + plane.radius_x;

#pragma unroll 1
    for (int x = to_pixels (left) - plane.radius_x + part (); x < end;
        x += PER_ROW)
      write_pixel (pixels, x, zero_pixel ());
  }

  /* Fills `count` pixels from `x` on, by the border's entries from `first` on.
   * All reads come first, so that their latencies overlap: a block at the edge
   * that is slower than the others holds up the whole launch. */
  __device__ void fill_side (
      uint8_t *pixels, const uint8_t *inside, int x, int first, int count) const
  {
    constexpr int PER_LANE = (Shape::HALO + PER_ROW - 1) / PER_ROW;
    uint32_t values[PER_LANE];

#pragma unroll
    for (int j = 0; j < PER_LANE; j++) {
      const int i = j * PER_ROW + part ();

      values[j] = i < count ? read_border (inside, first + i) : 0;
    }
#pragma unroll
    for (int j = 0; j < PER_LANE; j++) {
      if (j * PER_ROW + part () < count)
        write_pixel (pixels, x + j * PER_ROW + part (), values[j]);
    }
  }

  __device__ void extend_row (uint8_t *pixels, int row) const
  {
    /* The pixels that a border repeats are in the tile already, except for the
     * wrap border, or if the output is larger and the strip starts past the
     * input. */
    const uint8_t *inside =
        plane.border == CONV_BORDER_WRAP || to_pixels (left) >= plane.width
        ? input () + (int64_t) row * stride ()
        : pixels;
    const int radius = plane.radius_x;
    const int after = radius + min (to_pixels (left + STRIP) - plane.width, 0);

    /* A strip is wider than any radius, so only the first has a left border. */
    if (left == 0)
      fill_side (pixels, inside, -radius,
          CONV_SEPARABLE_MMA_MAX_RADIUS - radius, radius);
    if (after > 0)
      fill_side (
          pixels, inside, plane.width, CONV_SEPARABLE_MMA_MAX_RADIUS, after);
  }

  const ConvSeparableMmaPlane &plane;
  uint8_t *const ring;
  const ConvSeparableMmaTables *const tables;
  const int left;
  const int top, rows; /* that the taps read */
  int first_row;       /* this thread's */

  /* This thread's first 16-byte vector, in row 0 of the plane and in the first
   * tile, and how many bytes from there on are copied as vectors. */
  const uint8_t *source;
  uint32_t target;
  int vector_bytes;
  bool skips_first, has_words, has_border;
  VectorCopies<(MAX_SPAN + LINE - 1) / LINE, LINE> copies;
};
