# Apart from the shared library, so that tests can link it and reach inside.
library_lib = static_library('convlibrary',
  'arguments.c',
  'color.c',
  'context.c',
  'convolve.c',
  'gaussian.c',
  'status.c',
  dependencies: [cpu_dep, cuda_dep],
  gnu_symbol_visibility: 'hidden',
)

library_dep = declare_dependency(link_with: library_lib, dependencies: [cpu_dep, cuda_dep])

libcudaconv = shared_library('cudaconv',
  link_whole: library_lib,
  dependencies: [cpu_dep, cuda_dep],
  version: '0.1.0', # its first number is in the name that programs link to
  install: true,
)
install_headers('cudaconv.h')

cudaconv_dep = declare_dependency(link_with: libcudaconv, include_directories: '.')
meson.override_dependency('cudaconv', cudaconv_dep)

import('pkgconfig').generate(libcudaconv,
  description: 'Convolution and color conversion of plain matrices, on NVIDIA GPUs or the CPU')
