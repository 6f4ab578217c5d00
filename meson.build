project('cudaconvfilter', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.62',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

root_inc = include_directories('.')
gst_version = '>= 1.22'
m_dep = cc.find_library('m', required: false)
glib_dep = dependency('glib-2.0', include_type: 'system',
  not_found_message: 'Install pkg-config and the development files of GLib, such as libglib2.0-dev')

subdir('core')
subdir('cpu')
subdir('cuda')
subdir('lib')
if get_option('python')
  subdir('python')
endif
if get_option('plugin')
  gst_video_dep = dependency('gstreamer-video-1.0',
    version: gst_version, include_type: 'system')
  subdir('gst')
  subdir('pipelines')
  subdir('tests')
  summary('CUDA memory', have_gst_cuda, bool_yn: true)
  summary('Object detections', have_analytics, bool_yn: true)
  summary('DeepStream', have_deepstream, bool_yn: true)
endif

summary('CUDA backend', have_cuda, bool_yn: true)
if have_cuda
  summary('GPU machine code',
    prebuilt_modules == '' ? cuda_archs : 'as in ' + prebuilt_modules, list_sep: ' ')
endif
