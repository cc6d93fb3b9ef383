# One task, for one implementer, saved as tasks/NN-slug.yaml. Keep all nine keys
# and replace each placeholder in angle brackets. Quote a value that holds ": ",
# or that starts with "*", "[" or a backtick.

id: <NN-slug> # the file's name without .yaml, such as 01-parser
title: <one line>

# Ids from the spec, such as R1. A patch run has no spec, and leaves this empty.
requirements:
  - <requirement id>

scope: |
  <what to build, and where this task ends, for a reader who sees no other task>

# Every file the implementer may create, change or delete, tests included. Changes
# elsewhere are left out. An entry is a path from the top of the repository: a
# file, a folder, a glob, or "." for all. Tasks that share a file need depends_on.
file_contact_surface:
  - <path>

# The criteria this task helps to meet, such as AC1.1.
acceptance_tests:
  - <criterion id>

# Ids of the tasks that must be complete before this one starts.
depends_on: []

# Leave as it is: state.yaml holds the live status.
status: pending

# Starts empty. The implementer appends to it, and changes no other key.
notes: ""
