/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvallocator.h"

#include <gst/video/video.h>
#include <string.h>

#include "cuda/runtime/pinned.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

/* A pool drops a buffer whose memory is still shared, and some do on every
 * frame. Pinning anew would take longer than the frame. */
#define MAX_SPARES 4

struct _GstCudaConvAllocator {
  GstAllocator parent;
  ConvCudaContext *context; /* that pins memory, or NULL */
  GQueue spares; /* of ConvPinned, the latest first; under the object's lock */
};

G_DEFINE_TYPE (
    GstCudaConvAllocator, gst_cuda_conv_allocator, GST_TYPE_ALLOCATOR)

/* What a pinned GstMemory holds on to. */
typedef struct {
  GstCudaConvAllocator *allocator; /* gets it back as a spare */
  ConvPinned *pinned;              /* the bytes */
} PinnedBlock;

static void
give_back (gpointer data)
{
  g_autofree PinnedBlock *block = data;
  GQueue *spares = &block->allocator->spares;

  GST_OBJECT_LOCK (block->allocator);
  g_queue_push_head (spares, block->pinned);
  ConvPinned *oldest =
      spares->length > MAX_SPARES ? g_queue_pop_tail (spares) : NULL;
  GST_OBJECT_UNLOCK (block->allocator);

  g_clear_pointer (&oldest, conv_pinned_free);
  gst_object_unref (block->allocator);
}

static gint
differs_in_size (gconstpointer pinned, gconstpointer size)
{
  return ((const ConvPinned *) pinned)->size != GPOINTER_TO_SIZE (size);
}

static ConvPinned *
take_pinned (GstCudaConvAllocator *self, gsize size)
{
  GST_OBJECT_LOCK (self);
  const GList *link = g_queue_find_custom (
      &self->spares, GSIZE_TO_POINTER (size), differs_in_size);
  ConvPinned *spare = link ? link->data : NULL;

  g_queue_remove (&self->spares, spare);
  GST_OBJECT_UNLOCK (self);

  return spare ? spare : conv_pinned_new (self->context, size);
}

static GstMemory *
wrap (guint8 *block, gsize size, const GstAllocationParams *params,
    gpointer owner, GDestroyNotify release)
{
  guint8 *start = block + (-(guintptr) block & params->align);

  memset (start, 0, params->prefix);
  memset (start + params->prefix + size, 0, params->padding);
  return gst_memory_new_wrapped (params->flags, start,
      params->prefix + size + params->padding, params->prefix, size, owner,
      release);
}

static GstMemory *
gst_cuda_conv_allocator_alloc (
    GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  const gsize room = params->prefix + size + params->padding + params->align;
  GstCudaConvAllocator *self = GST_CUDA_CONV_ALLOCATOR (allocator);
  ConvPinned *pinned = self->context ? take_pinned (self, room) : NULL;

  if (pinned) {
    const PinnedBlock owner = {
      .allocator = gst_object_ref (self),
      .pinned = pinned,
    };

    return wrap (pinned->data, size, params, g_memdup2 (&owner, sizeof owner),
        give_back);
  }
  if (self->context)
    GST_WARNING_OBJECT (self,
        "cannot pin %" G_GSIZE_FORMAT
        " bytes, so their transfers will be slower",
        size);

  guint8 *block = g_try_malloc (MAX (room, 1));

  return block ? wrap (block, size, params, block, g_free) : NULL;
}

static void
gst_cuda_conv_allocator_finalize (GObject *object)
{
  GstCudaConvAllocator *self = GST_CUDA_CONV_ALLOCATOR (object);

  g_queue_clear_full (&self->spares, (GDestroyNotify) conv_pinned_free);
  g_clear_pointer (&self->context, conv_cuda_context_unref);
  G_OBJECT_CLASS (gst_cuda_conv_allocator_parent_class)->finalize (object);
}

static void
gst_cuda_conv_allocator_init (GstCudaConvAllocator *self)
{
  GST_ALLOCATOR (self)->mem_type = GST_ALLOCATOR_SYSMEM;
}

static void
gst_cuda_conv_allocator_class_init (GstCudaConvAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cuda_conv_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = gst_cuda_conv_allocator_alloc;
}

GstAllocator *
gst_cuda_conv_allocator_new (ConvCudaContext *context)
{
  GstCudaConvAllocator *self =
      g_object_new (gst_cuda_conv_allocator_get_type (), NULL);

  self->context = context ? conv_cuda_context_ref (context) : NULL;
  return gst_object_ref_sink (self);
}

/* A sink with a pool of its own would copy any other frame, and on one thread.
 */
static gboolean
has_special_pool (GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  return pool && G_OBJECT_TYPE (pool) != GST_TYPE_VIDEO_BUFFER_POOL &&
      G_OBJECT_TYPE (pool) != GST_TYPE_BUFFER_POOL;
}

void
gst_cuda_conv_allocator_put_in_query (GstAllocator *allocator, GstQuery *query)
{
  g_autoptr (GstAllocator) named = NULL;
  g_autoptr (GstAllocator) usual = gst_allocator_find (NULL);
  GstAllocationParams params = { .align = 15 };

  if (has_special_pool (query))
    return;
  if (gst_query_get_n_allocation_params (query) == 0)
    gst_query_add_allocation_param (query, NULL, &params);
  gst_query_parse_nth_allocation_param (query, 0, &named, &params);
  if (!named || named == usual)
    gst_query_set_nth_allocation_param (query, 0, allocator, &params);
}

void
gst_cuda_conv_log_allocation (
    GstObject *element, const gchar *what, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstAllocator) allocator = NULL;
  guint size = 0;
  guint least = 0;
  guint most = 0;

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &least, &most);
  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  GST_DEBUG_OBJECT (element,
      "%s: pool %s (size %u, min %u, max %u), allocator %s, %s video meta",
      what, pool ? G_OBJECT_TYPE_NAME (pool) : "none", size, least, most,
      allocator ? G_OBJECT_TYPE_NAME (allocator) : "default",
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL)
          ? "with"
          : "without");
}
