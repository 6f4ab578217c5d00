check_deps = []
foreach name : ['gstreamer-check-1.0', 'gstreamer-controller-1.0']
  check_deps += dependency(name,
    version: gst_version, include_type: 'system', required: get_option('tests'))
  if not check_deps[-1].found()
    subdir_done()
  endif
endforeach

support_sources = files(
  'support/boxes.c',
  'support/direct.c',
  'support/effect.c',
  'support/exact.c',
  'support/filter.c',
  'support/marks.c',
  'support/matrix.c',
  'support/picture.c',
  'support/random.c',
  'support/reference.c',
  'support/signals.c',
  'support/suite.c',
  'support/sums.c',
  'support/usage.c',
)
if have_cuda
  support_sources += files('support/fake_driver.c', 'support/gpu.c')
  support_sources += custom_target(
    input: fatbins,
    output: 'modules.c',
    command: [find_program('support/list_kernels.sh'), '@INPUT@'],
    capture: true,
  )
endif
if have_gst_cuda
  support_sources += files('support/chain.c')
endif
support_args = have_cuda ? ['-DHAVE_CUDA'] : []
support_dep = declare_dependency(
  compile_args: support_args,
  sources: get_option('b_sanitize') == 'thread' ? files('support/threads.c') : [],
  link_with: static_library('support', support_sources,
    c_args: support_args,
    dependencies: [element_dep, library_dep, check_deps]),
  dependencies: [element_dep, library_dep, check_deps],
)

cpu_routes = ['cpu-tuned', 'cpu-portable', 'cpu-general']
cuda_routes = ['cuda-tuned', 'cuda-float32', 'cuda-general']

suites = {
  'backend': cpu_routes + cuda_routes,
  'bands': ['cpu-tuned'] + cuda_routes,
  'blur': cpu_routes + cuda_routes,
  'boxes': ['cpu-tuned', 'cuda-tuned'],
  'churn': ['cpu-tuned', 'cuda-tuned'],
  'color': cpu_routes + cuda_routes,
  'convolve': cpu_routes + cuda_routes,
  'core': ['cpu-tuned'],
  'element': ['cpu-tuned', 'cuda-tuned'],
  'faults': ['cpu-tuned'],
  'fork': ['cpu-tuned', 'cuda-tuned'],
  'formats': cpu_routes + cuda_routes,
  'forwarding': ['cpu-tuned', 'cuda-tuned'],
  'hold': ['cpu-tuned', 'cuda-tuned'],
  'input': ['cpu-tuned', 'cpu-general', 'cuda-tuned'],
  'library': ['cpu-tuned', 'cuda-tuned'],
  'maps': ['cpu-tuned', 'cuda-tuned'],
  'matrices': ['cpu-tuned', 'cpu-portable', 'cuda-tuned', 'cuda-float32'],
  'mistakes': ['cpu-tuned', 'cuda-tuned'],
  'neighbours': ['cpu-tuned'],
  'pairing': ['cpu-tuned'],
  'regions': cpu_routes + cuda_routes,
  'released': ['cpu-tuned'],
  'scale': ['cpu-tuned', 'cuda-tuned'],
  'settings': ['cpu-tuned', 'cuda-tuned'],
  'sizes': ['cpu-tuned', 'cuda-tuned'],
  'text': ['cpu-tuned'],
  'warnings': ['cpu-tuned'],
  'wide': ['cpu-tuned', 'cuda-tuned', 'cuda-float32'],
  'worked': cpu_routes + cuda_routes,
}
if have_cuda
  suites += {'device': cuda_routes, 'driver': ['cpu-tuned'], 'paths': ['cpu-tuned']}
endif
if have_gst_cuda
  foreach name : ['decoder', 'exhaustion', 'memory', 'races']
    suites += {name: ['cuda-tuned']}
  endforeach
endif
# A sanitizer keeps freed memory.
if get_option('b_sanitize') == 'none'
  suites += {'soak': ['cpu-tuned', 'cuda-tuned']}
endif

# These take or measure all of the GPU's memory, or gigabytes of the host's.
solitary = ['exhaustion', 'scale', 'soak']

test_env = {'CUDACONV_TEST_DATA': meson.current_source_dir() / 'data'}
test_locale = []
localedef = find_program('localedef', required: false)
if localedef.found() and import('fs').exists('/usr/share/i18n/locales/de_DE')
  test_locale = custom_target(
    output: 'de_DE',
    command: [localedef, '-i', 'de_DE', '-f', 'ISO-8859-15', '@OUTPUT@'],
    build_by_default: true,
  )
  test_env += {'LOCPATH': meson.current_build_dir(), 'CUDACONV_TEST_LOCALE': 'de_DE'}
else
  warning('Without the sources of the locale de_DE, no test runs under a decimal comma')
endif

own_env = {
  # With every plugin's names, GLib outgrows its first table of quarks and leaks it.
  'churn': {
    'GST_PLUGIN_LOADING_WHITELIST': 'coreelements,videotestsrc',
    'GST_REGISTRY': meson.current_build_dir() / 'churn-registry.bin',
  },
  'neighbours': {
    'GST_PLUGIN_LOADING_WHITELIST': 'coreelements,app,pango,videoconvertscale,videorate,videocrop,videobox,videofilter,compositor,deinterlace',
    'GST_REGISTRY': meson.current_build_dir() / 'neighbours-registry.bin',
    'LSAN_OPTIONS': 'suppressions=' + (meson.current_source_dir() / 'leaks.supp'),
  },
  # Meson would have malloc fill gigabytes, which no stop can break off.
  'scale': {'MALLOC_PERTURB_': '0'},
}
link_args = {'faults': ['-Wl,--wrap=g_try_malloc,--wrap=g_try_malloc0']}

foreach name, routes : suites
  program = executable('test-' + name, name + '.c',
    dependencies: support_dep, link_args: link_args.get(name, []))
  foreach route : routes
    test(name + '-' + route, program,
      args: route,
      depends: test_locale,
      env: test_env + own_env.get(name, {}),
      is_parallel: name not in solitary,
      suite: route.split('-') + (name in solitary ? ['solitary'] : []),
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

test('exports', find_program('exports.sh'), args: [plugin, libcudaconv], suite: 'cpu')

test('example', find_program('example.sh'),
  args: executable('gradient', '../pipelines/gradient.c', dependencies: cudaconv_dep),
  suite: 'cpu',
)

test('sources', find_program('sources.sh'),
  args: [plugin],
  env: {'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'},
  suite: 'cpu',
  timeout: 300,
)

# The recipes start many programs, which would each need a sanitizer's runtime.
app_dep = dependency('gstreamer-app-1.0', include_type: 'system')
embed = executable('embed', '../pipelines/embed.c', dependencies: [app_dep, gst_video_dep])
if get_option('b_sanitize') == 'none'
  foreach name, suite : {'Recipes': 'cpu', 'Nvdec': 'cuda'}
    test(name.to_lower(), find_program('recipes.py'),
      args: [plugin, embed, name],
      env: {'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'},
      suite: suite,
      timeout: 600,
    )
  endforeach
endif

subdir('bench')
