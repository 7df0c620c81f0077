# A race joins two files, so the whole project is checked, not only the files that are staged.
- id: heddle
  name: heddle check
  description: Find data races and deadlocks by static analysis. Needs heddle on PATH.
  entry: heddle check
  language: system
  files: (\.[chi]|(^|/)heddle\.json)$
  pass_filenames: false
  require_serial: true
