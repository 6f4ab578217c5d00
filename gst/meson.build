element_deps = [cpu_dep, cuda_dep, gst_video_dep,
  dependency('libpng', version: '>= 1.6', include_type: 'system')]

gst_cuda_dep = dependency('gstreamer-cuda-1.0',
  version: gst_version,
  include_type: 'system',
  required: get_option('cuda-memory').require(have_cuda, error_message: 'it needs the CUDA backend'),
)
have_gst_cuda = gst_cuda_dep.found()
if have_gst_cuda
  element_deps += declare_dependency(
    compile_args: ['-DHAVE_GST_CUDA', '-DGST_USE_UNSTABLE_API'],
    dependencies: gst_cuda_dep,
  )
endif

analytics_dep = dependency('gstreamer-analytics-1.0',
  include_type: 'system', required: get_option('analytics'))
have_analytics = analytics_dep.found()
if have_analytics
  element_deps += declare_dependency(
    compile_args: '-DHAVE_ANALYTICS', dependencies: analytics_dep)
endif

# Only its headers. The one library that the element needs is loaded at run time.
deepstream_sdk = '/opt/nvidia/deepstream/deepstream'
deepstream_include = get_option('deepstream-include') == '' ? (
  deepstream_sdk / 'sources/includes') : meson.project_source_root() / get_option('deepstream-include')
deepstream_dep = declare_dependency(
  compile_args: ['-DHAVE_DEEPSTREAM', '-isystem' + deepstream_include],
  dependencies: dependency('gmodule-no-export-2.0', include_type: 'system'),
)
has_headers = import('fs').is_file(deepstream_include / 'nvds_version.h')
assert(has_headers or get_option('deepstream-include') == '',
  'deepstream-include: @0@ has no nvds_version.h'.format(deepstream_include))
have_deepstream = get_option('deepstream').require(
  has_headers and cc.compute_int('NVDS_VERSION_MAJOR',
    prefix: '#include <nvds_version.h>', dependencies: deepstream_dep) >= 8,
  error_message: 'there are no headers of DeepStream 8 or later in @0@. Set -Ddeepstream-include=DIR'.format(
    deepstream_include),
).allowed()
if have_deepstream
  element_deps += deepstream_dep
  if cc.has_member('NvOSD_RectParams', 'rotation_angle',
      prefix: '#include <nvll_osd_struct.h>', dependencies: deepstream_dep)
    element_deps += declare_dependency(compile_args: '-DHAVE_NVDS_ROTATION')
  endif
endif

# Apart from the plugin, so that tests can link it and reach inside.
element_lib = static_library('convelement',
  'gstcudaconvallocator.c',
  'gstcudaconvcaps.c',
  'gstcudaconvdetections.c',
  'gstcudaconvengine.c',
  'gstcudaconvenums.c',
  'gstcudaconvfilter.c',
  'gstcudaconvframe.c',
  'gstcudaconvholds.c',
  'gstcudaconvmask.c',
  'gstcudaconvmemories.c',
  'gstcudaconvmeta.c',
  'gstcudaconvnegotiation.c',
  'gstcudaconvparamspecs.c',
  'gstcudaconvproperties.c',
  'gstcudaconvregions.c',
  'gstcudaconvrun.c',
  'gstcudaconvsettings.c',
  'gstcudaconvshapeproperties.c',
  'gstcudaconvshapes.c',
  have_analytics ? 'gstcudaconvanalytics.c' : 'gstcudaconvanalytics_disabled.c',
  have_deepstream ? ['gstcudaconvnvds.c', 'gstcudaconvnvmm.c'] : 'gstcudaconvdeepstream_disabled.c',
  have_gst_cuda ? 'gstcudaconvinterop.c' : 'gstcudaconvinterop_disabled.c',
  dependencies: element_deps,
  gnu_symbol_visibility: 'hidden',
)

element_dep = declare_dependency(link_with: element_lib, dependencies: element_deps)

plugin_dir = get_option('libdir') / 'gstreamer-1.0'
plugin = shared_module('gstcudaconv', 'plugin.c',
  c_args: [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  dependencies: element_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
)

# GStreamer searches its own prefix and one folder of the user's, and no other.
prefix = get_option('prefix')
searched_dir = ''
if prefix == '/usr/local'
  searched_dir = dependency('gstreamer-1.0').get_variable(pkgconfig: 'pluginsdir')
elif prefix.endswith('/.local')
  searched_dir = prefix / 'share/gstreamer-1.0/plugins'
endif
if get_option('plugin-link') and searched_dir not in ['', prefix / plugin_dir]
  install_symlink('libgstcudaconv.so',
    install_dir: searched_dir, pointing_to: prefix / plugin_dir / 'libgstcudaconv.so')
endif
