id: 01-join
title: Join words
requirements: [R1]
scope: |
  Replace spaces.
file_contact_surface: [slug/]
acceptance_tests:
  - AC1.1
  - AC1.2
  - exit code: 0
depends_on: []
status: pending
notes: ""
