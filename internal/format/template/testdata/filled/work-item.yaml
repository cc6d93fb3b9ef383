id: 01-accents
title: Drop accents from slugs
requirements:
  - R1
scope: |
  Decompose the title and remove combining marks before the existing filter.
file_contact_surface:
  - slug/
  - go.*
acceptance_tests:
  - AC1.1
  - AC1.2
depends_on: []
status: pending
notes: ""
