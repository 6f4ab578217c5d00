check_deps = []
foreach name : ['gstreamer-check-1.0', 'gstreamer-controller-1.0']
  check_deps += dependency(name,
    version: gst_version, include_type: 'system', required: get_option('tests'))
  if not check_deps[-1].found()
    subdir_done()
  endif
endforeach

support_sources = files(
  'support/direct.c',
  'support/effect.c',
  'support/exact.c',
  'support/filter.c',
  'support/picture.c',
  'support/random.c',
  'support/reference.c',
  'support/suite.c',
)
if have_cuda
  support_sources += files('support/fake_driver.c', 'support/gpu.c')
endif
support_dep = declare_dependency(
  link_with: static_library('support', support_sources,
    c_args: have_cuda ? ['-DHAVE_CUDA'] : [],
    dependencies: [element_dep, check_deps]),
  dependencies: [element_dep, check_deps],
)

cpu_routes = ['cpu-tuned', 'cpu-portable', 'cpu-general']
cuda_routes = ['cuda-tuned', 'cuda-general']

suites = {
  'backend': cpu_routes + cuda_routes,
  'blur': cpu_routes + cuda_routes,
  'convolve': cpu_routes + cuda_routes,
  'core': ['cpu-tuned'],
  'element': ['cpu-tuned', 'cuda-tuned'],
  'settings': ['cpu-tuned', 'cuda-tuned'],
}
if have_cuda
  suites += {'device': cuda_routes, 'driver': ['cpu-tuned']}
endif

foreach name, routes : suites
  program = executable('test-' + name, name + '.c', dependencies: support_dep)
  foreach route : routes
    test(name + '-' + route, program,
      args: route,
      suite: route.split('-')[0],
      timeout: 900,
    )
  endforeach
endforeach

test('plugin', find_program('plugin.sh'),
  args: [plugin],
  env: {'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'},
  suite: 'cpu',
  timeout: 120,
)

subdir('bench')
