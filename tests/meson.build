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
  'support/coverage.c',
  'support/direct.c',
  'support/effect.c',
  'support/exact.c',
  'support/filter.c',
  'support/marks.c',
  'support/matrix.c',
  'support/painted.c',
  'support/picture.c',
  'support/plain_rows.c',
  'support/random.c',
  'support/reference.c',
  'support/signals.c',
  'support/suite.c',
  'support/sums.c',
  'support/usage.c',
)
if have_cuda
  support_sources += files('support/fake_driver.c', 'support/gpu.c', 'support/playing.c')
endif
if have_gst_cuda
  support_sources += files('support/pipeline.c')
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
cuda_routes = ['cuda-tuned', 'cuda-t4', 'cuda-general']
# These paths take what the tensor cores decline, which few tests have by themselves.
float_routes = ['cuda-conv2d_f32_9x9', 'cuda-pixel_filter']

suites = {
  'backend/backend': cpu_routes + ['cpu-avx2'] + cuda_routes,
  'backend/bands': ['cpu-tuned'] + cuda_routes + float_routes,
  'backend/core': ['cpu-tuned'],
  'backend/slabs': ['cpu-tuned'],
  'backend/cpu': ['cpu-tuned'],
  'backend/dsp': ['cpu-tuned'],
  'backend/int16': ['cpu-tuned', 'cpu-avx2'],
  'backend/steps': ['cpu-tuned', 'cpu-avx2', 'cpu-portable', 'cuda-tuned', 'cuda-t4'],
  'backend/text': ['cpu-tuned'],
  'backend/weights': cpu_routes + cuda_routes,
  'backend/wide': ['cpu-tuned', 'cuda-tuned', 'cuda-t4'],
  'element/blur': cpu_routes + cuda_routes + float_routes,
  'element/boxes': ['cpu-tuned', 'cuda-tuned'],
  'element/color': cpu_routes + cuda_routes + ['cuda-pixel_filter'],
  'element/color_caps': ['cpu-tuned', 'cuda-tuned'],
  'element/convolve': cpu_routes + cuda_routes + float_routes,
  'element/effects': ['cpu-tuned', 'cpu-portable', 'cuda-tuned'],
  'element/element': ['cpu-tuned', 'cuda-tuned'],
  'element/formats': cpu_routes + ['cpu-avx2'] + cuda_routes + float_routes,
  'element/forwarding': ['cpu-tuned', 'cuda-tuned'],
  'element/hold': ['cpu-tuned', 'cuda-tuned'],
  'element/mistakes': ['cpu-tuned', 'cuda-tuned'],
  'element/neighbours': ['cpu-tuned'],
  'element/outlines': ['cpu-tuned', 'cuda-tuned'],
  'element/regions': cpu_routes + cuda_routes + float_routes,
  'element/released': ['cpu-tuned'],
  'element/settings': ['cpu-tuned', 'cuda-tuned'],
  'element/shapes': cpu_routes + cuda_routes,
  'element/sizes': ['cpu-tuned', 'cuda-tuned'],
  'element/warnings': ['cpu-tuned'],
  'element/worked': cpu_routes + cuda_routes,
  'library/fork': ['cpu-tuned', 'cuda-tuned'],
  'library/library': ['cpu-tuned', 'cuda-tuned'],
  'library/matrices': ['cpu-tuned', 'cpu-portable', 'cuda-tuned', 'cuda-t4'],
  'library/stacks': ['cpu-tuned', 'cuda-tuned', 'cuda-t4'],
  'robustness/churn': ['cpu-tuned', 'cuda-tuned'],
  'robustness/faults': ['cpu-tuned'],
  'robustness/input': ['cpu-tuned', 'cpu-general', 'cuda-tuned'],
  'robustness/scale': ['cpu-tuned', 'cuda-tuned'],
}
if have_cuda
  suites += {'backend/device': cuda_routes + float_routes, 'backend/driver': ['cpu-tuned'], 'backend/paths': ['cpu-tuned']}
endif
if have_gst_cuda
  foreach name : ['element/decoder', 'robustness/exhaustion', 'element/memory', 'robustness/races']
    suites += {name: ['cuda-tuned']}
  endforeach
endif
if have_analytics and analytics_dep.version().version_compare('>= 1.26')
  suites += {'element/segmentation': ['cpu-tuned', 'cuda-tuned']}
endif
# A sanitizer keeps freed memory.
if get_option('b_sanitize') == 'none'
  suites += {'robustness/soak': ['cpu-tuned', 'cuda-tuned']}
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
    'LSAN_OPTIONS': 'suppressions=' + (meson.current_source_dir() / 'robustness/leaks.supp'),
  },
  'segmentation': {
    'GST_PLUGIN_LOADING_WHITELIST': 'tensordecoders',
    'GST_REGISTRY': meson.current_build_dir() / 'segmentation-registry.bin',
  },
  # Meson would have malloc fill gigabytes, which no stop can break off.
  'scale': {'MALLOC_PERTURB_': '0'},
}
link_args = {'faults': ['-Wl,--wrap=g_try_malloc,--wrap=g_try_malloc0']}

foreach source, routes : suites
  name = import('fs').name(source)
  program = executable('test-' + name, source + '.c',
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

test('plugin', find_program('element/plugin.sh'),
  args: [plugin],
  env: {'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'},
  suite: 'cpu',
  timeout: 120,
)

test('exports', find_program('library/exports.sh'), args: [plugin, libcudaconv], suite: 'cpu')

test('example', find_program('library/example.sh'),
  args: executable('gradient', '../pipelines/gradient.c', dependencies: cudaconv_dep),
  suite: 'cpu',
)

test('sources', find_program('recipes/sources.sh'),
  args: [plugin],
  env: {'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'},
  suite: 'cpu',
  timeout: 300,
)

# The recipes start many programs, which would each need a sanitizer's runtime.
app_dep = dependency('gstreamer-app-1.0', include_type: 'system')
embed = executable('embed', '../pipelines/embed.c', dependencies: [app_dep, gst_video_dep])
if get_option('b_sanitize') == 'none'
  foreach name : ['background', 'downloads', 'examples', 'faces', 'failures', 'filters',
    'lookahead', 'media', 'nvdec', 'pictures', 'tracks', 'video', 'zones']
    test('recipes-' + name, find_program('recipes/run.py'),
      args: [plugin, name],
      depends: embed,
      env: {
        'EMBED': embed.full_path(),
        'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
        'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
      },
      suite: [name == 'nvdec' ? 'cuda' : 'cpu', 'recipes'],
      timeout: 900,
    )
  endforeach
endif

if get_option('python')
  foreach route : ['cpu', 'cuda']
    test('python-' + route, python,
      args: [files('python/run.py'), route],
      depends: python_module,
      # ./run test installs tests/python/requirements.txt into the second.
      env: {'PYTHONPATH': '@0@/python:@0@/python-packages'.format(meson.project_build_root())},
      suite: [route, 'python'],
      timeout: 900,
    )
  endforeach
endif

subdir('deepstream')
subdir('bench')
