fixed:
  type: thresher
prompts:
  path:
    hint: a database file, which is created if it is missing
    default: dev.thresher
  threads:
    hint: how many models to build at once
    type: int
    default: 4
