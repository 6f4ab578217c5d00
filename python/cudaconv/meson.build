python_sources = [
  '__init__.py',
  '_arrays.py',
  '_color.py',
  '_contexts.py',
  '_convolve.py',
  '_eager.py',
  '_gaussian.py',
  '_matlab.py',
  '_native.pyi',
  '_passes.py',
  '_planes.py',
  '_separable.py',
  '_signal.py',
  '_types.py',
  'py.typed',
]
python.install_sources(python_sources, subdir: 'cudaconv')

# With the library inside, so that a wheel needs only GLib.
python_module = python.extension_module('_native', '../dlpack.c', '../module.c',
  dependencies: [library_dep, python.dependency(include_type: 'system')],
  gnu_symbol_visibility: 'hidden',
  subdir: 'cudaconv',
  install: true,
  install_tag: 'python-runtime',
)

# Then the build folder holds a package that can be imported.
foreach source : python_sources
  configure_file(input: source, output: source, copy: true)
endforeach
