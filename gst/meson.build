element_deps = [cpu_dep, cuda_dep, gst_video_dep]

# Apart from the plugin, so that tests can link it and reach inside.
element_lib = static_library('convelement',
  'gstcudaconvbackend.c',
  'gstcudaconvcaps.c',
  'gstcudaconvenums.c',
  'gstcudaconvfilter.c',
  'gstcudaconvframe.c',
  'gstcudaconvjudge.c',
  'gstcudaconvlayout.c',
  'gstcudaconvmaps.c',
  'gstcudaconvmeta.c',
  'gstcudaconvoffers.c',
  'gstcudaconvproperties.c',
  'gstcudaconvspecs.c',
  'gstcudaconvtexts.c',
  dependencies: element_deps,
  gnu_symbol_visibility: 'hidden',
)

element_dep = declare_dependency(link_with: element_lib, dependencies: element_deps)

plugin = shared_module('gstcudaconv', 'plugin.c',
  c_args: [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  dependencies: element_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
