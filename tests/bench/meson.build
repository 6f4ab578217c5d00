# Only two of OpenCV's libraries are linked. Others bring their own GStreamer.
opencv = dependency('opencv5', 'opencv4', include_type: 'system', required: get_option('opencv'))
have_opencv = opencv.found() and add_languages('cpp',
  native: false, required: get_option('opencv'))
opencv_deps = []
if have_opencv
  opencv_deps += opencv.partial_dependency(compile_args: true, includes: true)
  foreach name : ['opencv_imgproc', 'opencv_core']
    opencv_deps += cc.find_library(name, dirs: opencv.get_variable(pkgconfig: 'libdir'))
  endforeach
endif
summary('OpenCV in the benchmark', have_opencv, bool_yn: true)

bench_cpu = executable('bench-cpu',
  'cpu.c',
  'bench.c',
  'runners.c',
  have_opencv ? 'opencv.cpp' : 'opencv_missing.c',
  dependencies: [support_dep, opencv_deps],
)
benchmark('cpu', bench_cpu, timeout: 0, verbose: true)

bench_text = executable('bench-text', 'text.c', 'bench.c', dependencies: support_dep)
benchmark('text', bench_text, timeout: 0, verbose: true)

bench_hold = executable('bench-hold', 'hold.c', 'bench.c', dependencies: support_dep)
benchmark('hold', bench_hold, timeout: 0, verbose: true)

bench_thin = executable('bench-thin', 'thin.c', 'bench.c', dependencies: support_dep)
foreach backend : ['cpu', 'cuda']
  benchmark('thin-' + backend, bench_thin, args: backend, timeout: 0, verbose: true)
endforeach

foreach name : ['scale', 'shapes']
  program = executable('bench-' + name, name + '.c', 'bench.c', dependencies: support_dep)
  foreach route : ['cpu-tuned', 'cuda-tuned']
    benchmark(name + '-' + route, program, args: route, timeout: 0, verbose: true)
  endforeach
endforeach

if not have_cuda
  subdir_done()
endif

npp_prefix = get_option('npp-prefix')
if npp_prefix == ''
  npp_prefix = toolkit_bin / '..'
endif
npp_dirs = [npp_prefix / 'lib64', npp_prefix / 'lib', toolkit_bin / '../lib64']
npp_args = toolkit_args + ['-isystem' + npp_prefix / 'include']

# Static libraries first: they make a program that runs on any GPU host.
npp_deps = []
foreach names : [
  ['nppicc_static', 'nppif_static', 'nppc_static', 'culibos', 'cudart_static'],
  ['nppicc', 'nppif', 'nppc'],
]
  libraries = []
  complete = npp_deps.length() == 0
  foreach name : names
    libraries += cc.find_library(name, dirs: npp_dirs, required: false)
    complete = complete and libraries[-1].found()
  endforeach
  if complete
    npp_deps = libraries
  endif
endforeach

have_npp = npp_deps.length() > 0 and cc.has_header('npp.h', args: npp_args)
summary('NPP in the benchmark', have_npp, bool_yn: true)

foreach name, more : {'gpu': ['draw.c', 'rotation.c'], 'matrices': []}
  program = executable('bench-' + name,
    name + '.c',
    'bench.c',
    'timer.c',
    more,
    have_npp ? 'npp.c' : 'npp_missing.c',
    c_args: npp_args,
    link_args: have_npp ? ['-lstdc++', '-ldl', '-lrt'] : [],
    dependencies: [support_dep, have_npp ? npp_deps : []],
  )
  benchmark(name, program, timeout: 0, verbose: true)
endforeach

if have_gst_cuda
  bench_pipeline = executable('bench-pipeline', 'pipeline.c', 'floors.c', 'bench.c',
    dependencies: support_dep)
  benchmark('pipeline', bench_pipeline, timeout: 0, verbose: true)
endif
