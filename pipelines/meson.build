# Each recipe is installed with what it runs, and as the command cudaconv-NAME.
recipes_dir = get_option('datadir') / 'cudaconvfilter' / 'recipes'

foreach name : ['background', 'blur', 'edges', 'faces', 'fade-in', 'gallery', 'kernel',
  'luminance', 'nvdec', 'rgby', 'rtsp', 'sharpen', 'webcam', 'zones']
  install_data(name + '.sh', install_dir: recipes_dir, install_mode: 'rwxr-xr-x')
  install_symlink('cudaconv-' + name,
    install_dir: get_option('bindir'),
    pointing_to: get_option('prefix') / recipes_dir / name + '.sh',
  )
endforeach

install_data('recipe.py', install_dir: recipes_dir, install_mode: 'rwxr-xr-x')
install_data('README.md', 'motion.txt', 'requirements.txt', install_dir: recipes_dir)
install_subdir('runner', install_dir: recipes_dir, exclude_directories: '__pycache__')
