# The one that pip runs, or else the first on PATH.
python = import('python').find_installation('python3', pure: false)

subdir('cudaconv')
